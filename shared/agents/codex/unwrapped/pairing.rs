//! Which TUI shows which of the daemon's threads. No file says so, and it is worked out from their
//! folders and from the order in which they began.

use std::cmp::Reverse;
use std::path::PathBuf;

use super::thread::Thread;
use crate::os::{self, Process};

/// A TUI whose threads run in the daemon.
pub struct Client {
    pub process: Process,
    cwd: PathBuf,
}

/// How a thread can be a client's.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    /// It was loaded after the client had started, in the client's folder.
    Begun,
    /// It was loaded later too, and has had no prompt, so its folder is not known.
    Blank,
    /// It was loaded earlier, in the client's folder.
    Resumed,
    /// It was loaded later, in another folder, as with `--cd`.
    Moved,
}

impl Client {
    pub fn of(process: Process) -> Option<Self> {
        Some(Self {
            cwd: os::working_directory(process.pid)?,
            process,
        })
    }

    fn fit(&self, thread: &Thread) -> Option<Fit> {
        let is_later = thread.loaded_at >= self.process.started_at;
        match &thread.rollout {
            _ if thread.is_of_another_app() => None,
            None => is_later.then_some(Fit::Blank),
            Some(rollout) if rollout.cwd != self.cwd => is_later.then_some(Fit::Moved),
            Some(_) if is_later => Some(Fit::Begun),
            Some(_) => Some(Fit::Resumed),
        }
    }
}

/// Each thread, with the client that shows it.
pub fn pair(mut threads: Vec<Thread>, mut clients: Vec<Client>) -> Vec<(Thread, Option<Client>)> {
    // The newest client has the fewest threads to choose from.
    clients.sort_by_key(|client| Reverse(client.process.started_at));
    let mut pairs = Vec::new();
    for fit in [Fit::Begun, Fit::Blank, Fit::Resumed, Fit::Moved] {
        let mut next = 0;
        while next < clients.len() {
            match choose(&clients[next], &clients[next + 1..], &threads, fit) {
                Some(index) => pairs.push((threads.remove(index), Some(clients.remove(next)))),
                None => next += 1,
            }
        }
    }
    pairs.extend(threads.into_iter().map(|thread| (thread, None)));
    pairs
}

/// The index of the thread that a client takes.
fn choose(client: &Client, older: &[Client], threads: &[Thread], fit: Fit) -> Option<usize> {
    let fitting = (0..threads.len()).filter(|&index| client.fit(&threads[index]) == Some(fit));
    let has_rival = older.iter().any(|other| other.cwd == client.cwd);
    if has_rival || fit == Fit::Blank {
        // Any but the one that it began with may be another client's, after a `/clear`.
        fitting.min_by_key(|&index| threads[index].loaded_at)
    } else {
        fitting.max_by_key(|&index| threads[index].liveliness())
    }
}
