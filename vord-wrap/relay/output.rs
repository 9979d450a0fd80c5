//! From the agent to the terminal. Bytes go out first, and only then to the emulator.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::io::Errno;
use vord::escapes::CANCEL;
use vord::os;

use super::announcer::Announcer;
use super::event::{Emit, Event};
use super::feed::Feed;
use super::input::Order;
use super::mailbox::Sender;
use super::pty::Master;
use super::scanner::Scanner;

const READ_BYTES: usize = 16 * 1024;
/// While a terminal takes nothing, this much is still read, so that the light follows the agent.
const MAX_PENDING_BYTES: usize = 32 * 1024;
/// After this long with no room, the light can no longer be vouched for.
const STALLED_AFTER: Duration = Duration::from_secs(2);
/// A process that outlives the agent can keep writing. This is far more than a PTY buffers.
const MAX_DRAINED_BYTES: usize = 256 * 1024;

/// The agent's output on its way. No call waits for the agent or the terminal.
pub struct Output {
    master: Arc<Master>,
    terminal: OwnedFd,
    input: Sender<Order>,
    emit: Emit,
    scanner: Scanner,
    feed: Feed,
    buffer: Vec<u8>,
    /// What the terminal has not yet taken.
    pending: Vec<u8>,
    last_progress: Instant,
    is_stalled: bool,
    /// Every process has closed the PTY.
    has_ended: bool,
    foreground: Option<u32>,
}

impl Output {
    pub fn new(master: Arc<Master>, terminal: OwnedFd, input: Sender<Order>, emit: Emit) -> Self {
        Self {
            master,
            terminal,
            input,
            feed: Feed::new(emit.clone()),
            emit,
            scanner: Scanner::default(),
            buffer: vec![0; READ_BYTES],
            pending: Vec::new(),
            last_progress: Instant::now(),
            is_stalled: false,
            has_ended: false,
            foreground: None,
        }
    }

    pub fn announcer(&mut self) -> &mut Announcer {
        &mut self.scanner.announcer
    }

    /// The PTY, if there is room for more of its output.
    pub fn source(&self) -> Option<BorrowedFd<'_>> {
        (self.has_room() && !self.has_ended).then(|| self.master.as_fd())
    }

    /// The terminal, if something waits for it.
    pub fn sink(&self) -> Option<BorrowedFd<'_>> {
        (!self.pending.is_empty()).then(|| self.terminal.as_fd())
    }

    /// Copies one read. Returns its length, which is 0 if the PTY holds nothing.
    pub fn read(&mut self) -> usize {
        let length = match self.master.read(&mut self.buffer) {
            Ok(length @ 1..) => length,
            Err(Errno::AGAIN) => return 0,
            Ok(0) | Err(_) => {
                self.has_ended = true;
                return 0;
            }
        };
        let found = self.scanner.scan(&self.buffer[..length], &mut self.pending);
        if found.has_query {
            // Before the terminal gets these bytes, so that the answer is ahead of any reply.
            self.input.send(Order::AnswerQuery);
        }
        self.write();
        let last_report = self.scanner.last_report();
        self.feed
            .push(&self.buffer[..length], found.is_private, last_report);
        self.note_foreground();
        length
    }

    /// Reads all that the agent has written, whether or not the terminal takes it.
    pub fn drain(&mut self) {
        let mut drained = 0;
        while drained < MAX_DRAINED_BYTES {
            match self.read() {
                0 => break,
                length => drained += length,
            }
        }
        self.feed.flush();
    }

    /// Moves on all that can move. Returns how soon it must be called again.
    pub fn advance(&mut self) -> Option<Duration> {
        if self.has_room() {
            self.scanner.release(&mut self.pending);
        }
        self.write();
        let retry = self.feed.retry();
        [retry, self.check_stall()].into_iter().flatten().min()
    }

    /// Queues what leaves the terminal as the agent found it. Nothing of the agent's follows.
    pub fn finish(&mut self, died: bool) {
        let scanner = std::mem::take(&mut self.scanner);
        self.pending.extend(scanner.finish(died));
    }

    /// Gives the terminal as much as it takes now.
    pub fn write(&mut self) {
        while !self.pending.is_empty() {
            match rustix::io::write(&self.terminal, &self.pending) {
                Ok(length @ 1..) => {
                    self.pending.drain(..length);
                    self.last_progress = Instant::now();
                }
                Err(Errno::INTR | Errno::AGAIN) => return,
                // A terminal that is gone takes nothing, and the hang-up follows.
                Ok(0) | Err(_) => self.pending.clear(),
            }
        }
    }

    /// Gives up on the output that a stalled terminal has not taken.
    pub fn drop_if_stalled(&mut self) {
        if !self.has_room() && self.idle_for() >= STALLED_AFTER {
            self.pending.clear();
            // It ends a sequence whose rest was dropped.
            self.pending.push(CANCEL);
        }
    }

    /// How long the terminal has taken nothing.
    pub fn idle_for(&self) -> Duration {
        self.last_progress.elapsed()
    }

    fn has_room(&self) -> bool {
        self.pending.len() < MAX_PENDING_BYTES
    }

    /// Returns how soon a full buffer would count as a stall.
    fn check_stall(&mut self) -> Option<Duration> {
        let left = STALLED_AFTER.saturating_sub(self.idle_for());
        let is_stalled = !self.has_room() && left.is_zero();
        if is_stalled != self.is_stalled {
            self.is_stalled = is_stalled;
            (self.emit)(Event::Stalled(is_stalled));
        }
        (!self.has_room() && !is_stalled).then_some(left)
    }

    /// Asked after each read, so that a change takes its place among the output.
    fn note_foreground(&mut self) {
        let Some(group) = os::foreground_group(self.master.as_fd()) else {
            return;
        };
        if self.foreground.replace(group) != Some(group) {
            (self.emit)(Event::Foreground(group));
        }
    }
}
