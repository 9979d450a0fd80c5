//! The copy of the output that goes to the emulator and the recording.
//!
//! A burst is slowed to the emulator's pace, so that all of it is recorded. If the emulator is
//! stuck or far too slow, the agent goes on, and only the latest output and report are kept.

use std::sync::Arc;
use std::time::Duration;

use super::backlog::Backlog;
use super::event::{Chunk, Emit, Event};

/// Enough for a whole frame.
const KEPT_BYTES: usize = 32 * 1024;
const RETRY: Duration = Duration::from_millis(20);

/// Emits the agent's output, at a pace that the supervisor can take.
pub struct Feed {
    emit: Emit,
    backlog: Arc<Backlog>,
    /// What found no room.
    held: Vec<u8>,
    holds_private: bool,
    has_skipped: bool,
    pushed_bytes: u64,
}

impl Feed {
    pub fn new(emit: Emit) -> Self {
        Self {
            emit,
            backlog: Arc::default(),
            held: Vec::new(),
            holds_private: false,
            has_skipped: false,
            pushed_bytes: 0,
        }
    }

    /// `last_report` is the agent's latest OSC 7501, as a whole sequence.
    pub fn push(&mut self, bytes: &[u8], is_private: bool, last_report: &[u8]) {
        let has_room = self.held.is_empty() && self.backlog.wait_for_room();
        self.held.extend_from_slice(bytes);
        self.pushed_bytes += bytes.len() as u64;
        self.holds_private |= is_private;
        if has_room {
            return self.flush();
        }
        if self.held.len() > 2 * KEPT_BYTES {
            let dropped = ..self.held.len() - KEPT_BYTES;
            self.held.splice(dropped, last_report.iter().copied());
            self.has_skipped = true;
        }
    }

    /// Emits what is held, if there is room now. Returns how soon to try again.
    pub fn retry(&mut self) -> Option<Duration> {
        if !self.held.is_empty() && self.backlog.is_low() {
            self.flush();
        }
        (!self.held.is_empty()).then_some(RETRY)
    }

    /// Emits what is held, with or without room.
    pub fn flush(&mut self) {
        if self.held.is_empty() {
            return;
        }
        if std::mem::take(&mut self.has_skipped) {
            (self.emit)(Event::Skipped);
        }
        let bytes = std::mem::take(&mut self.held);
        (self.emit)(Event::Output(Chunk {
            _claim: self.backlog.claim(bytes.len()),
            is_private: std::mem::take(&mut self.holds_private),
            end: self.pushed_bytes,
            bytes,
        }));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_stuck_emulator_holds_up_nothing_and_then_gets_the_last_report_and_the_last_output() {
        let (sender, events) = mpsc::channel();
        let mut feed = Feed::new(Arc::new(move |event| sender.send(event).unwrap()));
        for _ in 0..1000 {
            feed.push(&[b'x'; 4096], false, b"REPORT");
        }
        feed.push(b"END", false, b"REPORT");
        assert!(feed.retry().is_some());
        assert!(events.try_iter().count() < 100);

        assert_eq!(feed.retry(), None);
        let last: Vec<Event> = events.try_iter().collect();
        let [Event::Skipped, Event::Output(chunk)] = &last[..] else {
            panic!("the gap is not announced");
        };
        assert!(chunk.bytes.starts_with(b"REPORT") && chunk.bytes.ends_with(b"xEND"));
    }
}
