//! The line that a long search shows on a terminal.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use vord::logging::OrLog;

/// A search that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(700);
const MAX_UPDATES: usize = 200;

/// Counts the sessions that have been searched, on stderr.
pub struct Progress {
    total: usize,
    began: Instant,
    is_terminal: bool,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        Self {
            total,
            began: Instant::now(),
            is_terminal: io::stderr().is_terminal(),
        }
    }

    pub fn show(&self, done: usize) {
        if done.is_multiple_of(self.total / MAX_UPDATES + 1) {
            self.write(&format!("\rsearching: {done} of {} sessions", self.total));
        }
    }

    pub fn clear(&self) {
        self.write("\r\x1b[K");
    }

    fn write(&self, text: &str) {
        if self.is_terminal && self.began.elapsed() > DELAY {
            write!(io::stderr(), "{text}").or_log("show progress");
        }
    }
}
