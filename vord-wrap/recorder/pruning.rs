//! Starts the clean-up. It runs in vord-history, so that a long history costs the wrapper no memory.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use vord::clock::DAY;
use vord::disk;
use vord::recording;
use vord::store::Store;

use crate::settings::Settings;

/// Runs on a thread of its own after start-up, which the wrapper's exit may cut short.
pub fn clean_up(settings: &Settings) {
    let store = &settings.store;
    let marker = store.cache_file("pruned");
    let age = marker
        .metadata()
        .and_then(|file| file.modified())
        .ok()
        .and_then(|at| at.elapsed().ok());
    let is_due = age.is_none_or(|age| age >= Duration::from_millis(DAY as u64));
    if is_due
        && store.archive_directory().exists()
        && disk::open(&marker).is_ok_and(|marker| marker.set_modified(SystemTime::now()).is_ok())
    {
        prune(store, &[]);
    }
}

/// A day's output could pass the cap on all recordings by far, so one that grows has them trimmed on the way.
pub struct Trimmer {
    store: Store,
    step: u64,
    grown: u64,
    running: Option<JoinHandle<()>>,
}

impl Trimmer {
    pub fn new(store: Store, total_cap: u64) -> Self {
        Self {
            store,
            step: (total_cap / 64).max(recording::SEGMENT_BYTES as u64),
            grown: 0,
            running: None,
        }
    }

    pub fn note_growth(&mut self, bytes: u64) {
        self.grown += bytes;
        if self.grown >= self.step && self.running.as_ref().is_none_or(JoinHandle::is_finished) {
            let store = self.store.clone();
            self.running = std::thread::Builder::new()
                .spawn(move || prune(&store, &["--recordings"]))
                .ok();
            self.grown = 0;
        }
    }
}

fn prune(store: &Store, arguments: &[&str]) {
    let Ok(history) = vord::env::sibling("vord-history") else {
        return;
    };
    let mut command = Command::new(history);
    command
        .arg("prune")
        .args(arguments)
        .env("VORD_STATE_DIR", store.root())
        .process_group(0);
    let _ = command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status();
}
