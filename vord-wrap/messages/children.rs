//! A child whose wrapper is killed cannot report, so its parent's wrapper does that for it. A thread
//! sleeps on the child's lock, which costs nothing until the lock is let go.

use std::collections::HashMap;
use std::thread::JoinHandle;

use anyhow::Result;
use vord::clock::Moment;
use vord::logging::OrLog;
use vord::messages;
use vord::process::spawn_thread;
use vord::record::Record;
use vord::store::Store;

/// The children that are being watched, by their ids.
#[derive(Default)]
pub struct Children(HashMap<String, JoinHandle<()>>);

impl Children {
    /// A resumed session may have children that have outlived its last run.
    pub fn of(store: &Store, parent: &Record) -> Self {
        let mut children = Self::default();
        if parent.facts.had_turn {
            for session in store.live(Moment::now()).sessions {
                children.watch(store, parent, &session.record);
            }
        }
        children
    }

    /// Does nothing unless `child` is one of `parent`'s.
    pub fn watch(&mut self, store: &Store, parent: &Record, child: &Record) {
        self.0.retain(|_, thread| !thread.is_finished());
        if child.parent.as_ref() != Some(&parent.id) || self.0.contains_key(&child.id) {
            return;
        }
        let (store, id) = (store.clone(), child.id.clone());
        let started_in = parent.facts.turn_serial();
        let watch = move || {
            report_loss(&store, &id, started_in).or_log("report a child's loss");
        };
        if let Some(thread) = spawn_thread("child", watch).or_log("watch a child") {
            self.0.insert(child.id.clone(), thread);
        }
    }
}

fn report_loss(store: &Store, id: &str, started_in: Option<u64>) -> Result<()> {
    store.wait_for_end(id)?;
    match store.session(id) {
        // A wrapper that notes an exit code also sends the report.
        Some(child) if !child.alive && child.record.facts.exit_code.is_none() => {
            messages::report(store, &child, started_in)
        }
        _ => Ok(()),
    }
}
