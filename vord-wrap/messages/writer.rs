//! The thread that changes inboxes, so that no hook waits for a lock or the disk. It starts with
//! the first change, and keeps their order.

use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use anyhow::Result;
use vord::logging::OrLog;
use vord::process::spawn_thread;

type Change = Box<dyn FnOnce() -> Result<()> + Send>;

/// The way to that thread.
#[derive(Default)]
pub struct Writer(Option<(Sender<Change>, JoinHandle<()>)>);

impl Writer {
    pub fn run(&mut self, change: impl FnOnce() -> Result<()> + Send + 'static) {
        if self.0.is_none() {
            let (sender, changes) = mpsc::channel::<Change>();
            let thread = spawn_thread("inboxes", move || {
                for change in changes {
                    change().or_log("change an inbox");
                }
            });
            self.0 = Some(sender).zip(thread.or_log("start a thread for inboxes"));
        }
        if self
            .0
            .as_ref()
            .is_some_and(|(sender, _)| sender.send(Box::new(change)).is_err())
        {
            log::warn!("the thread for inboxes has ended");
        }
    }

    /// Waits for all the changes so far.
    pub fn finish(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            if thread.join().is_err() {
                log::warn!("the thread for inboxes has panicked");
            }
        }
    }
}
