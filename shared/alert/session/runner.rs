//! Runs the channels' programs, each on a thread of its own.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::alert::{Delivery, TIMEOUT};
use crate::process::spawn_thread;

/// More programs than this at once are hanging, and another would hang too.
const MAX_RUNNING: usize = 16;
/// How long a wrapper's exit waits for its last alert.
const START_TIMEOUT: Duration = Duration::from_secs(1);

/// The programs that one session's alerts have started.
pub struct Runner {
    report: fn(String),
    threads: Vec<JoinHandle<()>>,
    /// Nothing is sent on it. It closes once the last alert's programs have started.
    starting: Option<Receiver<()>>,
}

impl Runner {
    pub fn new(report: fn(String)) -> Self {
        Self {
            report,
            threads: Vec::new(),
            starting: None,
        }
    }

    pub fn start(&mut self, deliveries: Vec<Delivery>) {
        let report = self.report;
        let (is_starting, starting) = mpsc::channel();
        self.starting = Some(starting);
        self.threads.retain(|thread| !thread.is_finished());
        for mut delivery in deliveries {
            let key = delivery.key;
            if self.threads.len() >= MAX_RUNNING {
                report(format!(
                    "{key}: an alert was dropped, since earlier ones hang"
                ));
                continue;
            }
            let is_starting = is_starting.clone();
            let thread = spawn_thread("alert", move || {
                let program = delivery.start();
                drop(is_starting);
                if let Err(error) = program.and_then(|program| program.finish(TIMEOUT)) {
                    report(format!("{key}: {error:#}"));
                }
            });
            match thread {
                Ok(thread) => self.threads.push(thread),
                Err(error) => report(format!("{key}: {error:#}")),
            }
        }
    }

    /// A program that has not started when the wrapper exits never does.
    pub fn wait_until_started(&mut self) {
        if let Some(starting) = self.starting.take()
            && starting.recv_timeout(START_TIMEOUT) == Err(RecvTimeoutError::Timeout)
        {
            log::warn!("exiting before an alert's program has started");
        }
    }
}
