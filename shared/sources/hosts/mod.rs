//! The sessions of other hosts. A **link** is one run of ssh, with vord-status at its far end.

mod host;
mod link;
mod listing;
mod mirrors;
mod protocol;
mod request;
mod server;
mod ssh;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::JoinHandle;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use host::Reach;
pub use listing::{Clock, Listing};
pub use request::{SERVE_COMMAND, ask};
pub use server::{Server, is_linked};

use crate::clock::Moment;
use crate::destination::Destination;
use crate::logging::OrLog;
use crate::process::spawn_thread;
use crate::respond::Failure;
use crate::store::Session;
use crate::summary::{HostStatus, Summary};
use host::Host;

/// With the time to start and to clean up, a one-off listing ends within 3 s.
const LIST_TIMEOUT: Duration = Duration::from_millis(2500);

/// The hosts that the user has asked for. Each has a thread, so none delays another. Nothing
/// connects before [`Self::list`] or [`Self::watch`], and all clones share the links.
#[derive(Clone, Default)]
pub struct Hosts {
    hosts: Vec<Arc<Host>>,
    is_watched: Arc<AtomicBool>,
    has_changed: Arc<AtomicBool>,
}

/// How a host stands at one moment.
#[derive(Clone)]
pub struct Standing {
    pub name: Destination,
    pub reach: Reach,
}

impl Standing {
    /// Its public form.
    pub fn status(&self) -> HostStatus {
        let error = match &self.reach {
            Reach::Reachable => None,
            Reach::Connecting => Some("connecting".to_owned()),
            Reach::Unreachable(cause) => Some(cause.clone()),
        };
        HostStatus {
            name: self.name.to_string(),
            reachable: error.is_none(),
            error,
        }
    }
}

impl Hosts {
    /// `with_ended` adds the sessions that have ended in the last day.
    pub fn new(destinations: Vec<Destination>, with_ended: bool) -> Self {
        let mut hosts: Vec<Arc<Host>> = Vec::new();
        for destination in destinations {
            if hosts.iter().all(|host| host.destination != destination) {
                hosts.push(Arc::new(Host::new(destination, with_ended)));
            }
        }
        Self {
            hosts,
            ..Self::default()
        }
    }

    /// Asks each host once, and returns when the last has answered or is given up.
    pub fn list(&self) {
        let threads = self.start_each(|host| host.list(LIST_TIMEOUT));
        for thread in threads {
            let joined = thread.join().map_err(|_| "it has panicked");
            joined.or_log("wait for a host's thread");
        }
    }

    /// Follows each host from now on. `wake` is called when [`Self::take_change`] becomes true.
    pub fn watch(&self, wake: impl Fn() + Clone + Send + 'static) {
        self.is_watched.store(true, SeqCst);
        let has_changed = self.has_changed.clone();
        self.start_each(move |host| {
            host.watch(|| {
                if !has_changed.swap(true, SeqCst) {
                    wake();
                }
            });
        });
    }

    /// Whether there is news since the last call.
    pub fn take_change(&self) -> bool {
        self.has_changed.swap(false, SeqCst)
    }

    /// Adds the hosts' sessions to `listed`, which holds the rows of `local`, and what could not
    /// be read to `warnings`. It never waits for the network.
    pub fn add_to(
        &self,
        listed: &mut Vec<Summary>,
        warnings: &mut Vec<String>,
        local: &[Session],
        now: Moment,
    ) -> Vec<Standing> {
        let mut standings = Vec::new();
        for host in &self.hosts {
            let name = host.destination.clone();
            let (reach, listing) = host.read(now);
            mirrors::merge(listed, local, &name, listing.sessions);
            warnings.extend(listing.warnings);
            standings.push(Standing { name, reach });
        }
        standings
    }

    /// Asks on the link that watches the host, else on one of its own.
    pub fn ask<Reply: DeserializeOwned>(
        &self,
        name: &Destination,
        request: &impl Serialize,
        timeout: Duration,
    ) -> Result<Reply, Failure> {
        match self.hosts.iter().find(|host| host.destination == *name) {
            Some(host) if self.is_watched.load(SeqCst) => {
                request::ask_watched(host, request, timeout)
            }
            _ => request::ask(name, request, Some(timeout)),
        }
    }

    fn start_each(&self, job: impl Fn(&Host) + Clone + Send + 'static) -> Vec<JoinHandle<()>> {
        let mut threads = Vec::new();
        for host in &self.hosts {
            let (own, job) = (host.clone(), job.clone());
            match spawn_thread("host", move || job(&own)) {
                Ok(thread) => threads.push(thread),
                Err(error) => host.fail(&error),
            }
        }
        threads
    }
}
