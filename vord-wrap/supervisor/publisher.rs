//! The thread that writes the record, so that a slow disk delays neither hooks nor the emulator.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::Result;
use parking_lot::{Condvar, Mutex};
use vord::logging::OrLog;
use vord::process::spawn_thread;
use vord::record::Record;
use vord::store::Lease;

use crate::settings::Settings;
use crate::warnings::warn;

const RETRY: Duration = Duration::from_secs(1);

/// The agent's start, a reply and the wrapper's exit each wait this long for the record.
pub const WRITE_TIMEOUT: Duration = Duration::from_secs(5);

/// Tells that a record is on disk, or why not.
pub struct Written(pub mpsc::Receiver<Result<(), String>>);

impl Written {
    /// For a caller that goes on in any case. The publisher itself warns of a failure.
    pub fn wait(self) {
        let written = self.0.recv_timeout(WRITE_TIMEOUT);
        written.or_log("wait for the record");
    }
}

/// The way to the publisher's thread. No call waits for the disk.
pub struct Publisher(Arc<Shared>);

#[derive(Default)]
struct Shared {
    work: Mutex<Option<Work>>,
    has_work: Condvar,
}

/// What the thread does next. A newer record takes the place of one that is still waiting.
#[derive(Default)]
struct Work {
    record: Option<Record>,
    is_last: bool,
    waiters: Vec<mpsc::Sender<Result<(), String>>>,
}

impl Publisher {
    pub fn start(settings: Arc<Settings>, lease: Lease) -> Result<Self> {
        let shared: Arc<Shared> = Arc::default();
        let writer = Writer {
            shared: shared.clone(),
            settings,
            lease,
            latest: None,
            is_written: false,
            has_published: false,
            has_warned: false,
        };
        spawn_thread("publisher", move || writer.run())?;
        Ok(Self(shared))
    }

    pub fn publish(&self, record: Record) {
        self.order(|work| work.record = Some(record));
    }

    /// Has the record written again if it has been deleted.
    pub fn check(&self) {
        self.order(|_| {});
    }

    /// For the last record that was given.
    pub fn written(&self) -> Written {
        let (waiter, written) = mpsc::channel();
        self.order(|work| work.waiters.push(waiter));
        Written(written)
    }

    /// Writes the last record, and moves it to the archive.
    pub fn close(self, record: Record) -> Written {
        let (waiter, written) = mpsc::channel();
        self.order(|work| {
            work.record = Some(record);
            work.is_last = true;
            work.waiters.push(waiter);
        });
        Written(written)
    }

    fn order(&self, add: impl FnOnce(&mut Work)) {
        add(self.0.work.lock().get_or_insert_default());
        self.0.has_work.notify_one();
    }
}

struct Writer {
    shared: Arc<Shared>,
    settings: Arc<Settings>,
    lease: Lease,
    latest: Option<Record>,
    /// Whether `latest` is on disk.
    is_written: bool,
    has_published: bool,
    has_warned: bool,
}

impl Writer {
    fn run(mut self) {
        loop {
            let work = self.next_work();
            if let Some(record) = work.record {
                if self.has_moved_account(&record) {
                    self.install_plugins(&record);
                }
                self.latest = Some(record);
                self.is_written = false;
            }
            let result = self.write(work.is_last);
            let result = result.map_err(|error| format!("{error:#}"));
            if let Err(message) = &result
                && !std::mem::replace(&mut self.has_warned, true)
            {
                warn(format!("{message}; vord-status may not show this session"));
            }
            for waiter in work.waiters {
                waiter
                    .send(result.clone())
                    .or_log("tell of a write in time");
            }
            if work.is_last {
                return;
            }
        }
    }

    /// A write that failed is tried again, since the disk may have room by then.
    fn next_work(&self) -> Work {
        let mut work = self.shared.work.lock();
        let has_work = &self.shared.has_work;
        if self.latest.is_some() && !self.is_written {
            has_work.wait_while_for(&mut work, |work| work.is_none(), RETRY);
        } else {
            has_work.wait_while(&mut work, |work| work.is_none());
        }
        work.take().unwrap_or_default()
    }

    fn write(&mut self, is_last: bool) -> Result<()> {
        let Some(record) = &self.latest else {
            return Ok(());
        };
        if is_last {
            return self.lease.close(record);
        }
        if self.has_published && !self.lease.is_intact() {
            self.is_written = false;
            self.install_plugins(record);
        }
        if self.is_written {
            return Ok(());
        }
        self.lease.publish(record)?;
        self.is_written = true;
        if !std::mem::replace(&mut self.has_published, true) {
            self.lease.leave_archive();
        }
        Ok(())
    }

    /// A launcher gave the agent another account than the one that the hooks were installed in.
    fn has_moved_account(&self, record: &Record) -> bool {
        let latest = self.latest.as_ref();
        latest.is_some_and(|latest| latest.launch.account != record.launch.account)
    }

    fn install_plugins(&self, record: &Record) {
        let Some(agent) = self.settings.agent else {
            return;
        };
        let store = &self.settings.store;
        if self.settings.hooks {
            let installed = agent.install_hooks(store, record);
            installed.or_log("install the hooks again");
        }
        if self.settings.tools {
            let installed = agent.install_tools(store, record);
            installed.or_log("install the tools again");
        }
    }
}
