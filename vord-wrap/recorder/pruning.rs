//! Starts the clean-up. It runs in vord-history, so that a long history costs the wrapper no memory.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use vord::disk;
use vord::logging::OrLog;
use vord::process::spawn_thread;
use vord::recording;
use vord::store::{STATE_VARIABLE, Store};

use crate::settings::Settings;

const PRUNE_EVERY: Duration = Duration::from_hours(24);

/// Archives sessions whose wrappers were killed, and prunes once a day. The wrapper's exit may cut
/// this short.
pub fn clean_up_in_background(settings: Arc<Settings>) {
    let clean_up = move || {
        settings.store.sweep().or_log("archive ended sessions");
        prune_if_due(&settings.store).or_log("prune history");
    };
    spawn_thread("clean-up", clean_up).or_log("clean up");
}

fn prune_if_due(store: &Store) -> Result<()> {
    let marker = store.pruned_marker();
    let is_due = disk::age(&marker).is_none_or(|age| age >= PRUNE_EVERY);
    if is_due && store.archive_directory().exists() {
        disk::open(&marker)?.set_modified(SystemTime::now())?;
        prune(store, &[])?;
    }
    Ok(())
}

/// Has the recordings trimmed as one grows, since a day's output could pass their cap by far.
pub struct Trimmer {
    store: Store,
    step_bytes: u64,
    grown_bytes: u64,
    running: Option<JoinHandle<()>>,
}

impl Trimmer {
    pub fn new(store: Store, total_cap: u64) -> Self {
        Self {
            store,
            step_bytes: (total_cap / 64).max(recording::SEGMENT_BYTES as u64),
            grown_bytes: 0,
            running: None,
        }
    }

    pub fn note_growth(&mut self, bytes: u64) {
        self.grown_bytes += bytes;
        let is_idle = self.running.as_ref().is_none_or(JoinHandle::is_finished);
        if self.grown_bytes >= self.step_bytes && is_idle {
            let store = self.store.clone();
            let trim = move || {
                prune(&store, &["--recordings"]).or_log("trim the recordings");
            };
            self.running = spawn_thread("trim", trim).or_log("start trimming");
            self.grown_bytes = 0;
        }
    }
}

/// It has no time limit and may outlive the wrapper, so it is no `Subprocess`.
fn prune(store: &Store, arguments: &[&str]) -> Result<()> {
    Command::new(vord::env::sibling("vord-history")?)
        .arg("prune")
        .args(arguments)
        .env(STATE_VARIABLE, store.root())
        .process_group(0)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()?;
    Ok(())
}
