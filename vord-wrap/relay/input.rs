//! The one thread that writes the agent's input: the user's keys, and vord's own bytes between them.

use std::io::stdin;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rustix::io::Errno;
use vord::clock::{Millis, Moment, SECOND};
use vord::keys::Keys;
use vord::process::spawn_thread;
use vord::report::QUERY_ANSWER;

use super::event::{Emit, Event, InputEvent};
use super::mailbox::{Mailbox, Sender, mailbox};
use super::pty::Master;
use crate::select;

/// A supervisor that is stuck must not leave the user without a keyboard.
const HOLD_LAPSES: Millis = 5 * SECOND;

/// What the input thread is told to do.
pub enum Order {
    /// Whether the terminal is the wrapper's to read. In the background, a read would stop it.
    Read(bool),
    /// Tell the agent that OSC 7501 is understood.
    AnswerQuery,
    /// Whether to leave the user's keys unread, while vord types. It lapses unless it is renewed.
    Hold(bool),
    Type {
        bytes: Vec<u8>,
        /// How much of the agent's output was known when these bytes were chosen.
        output_seen: u64,
        /// In time awake.
        deadline: Millis,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Hold {
    Off,
    /// It begins once no sequence or paste of the user's is open.
    Wanted,
    On,
}

struct Writer {
    master: Arc<Master>,
    orders: Mailbox<Order>,
    emit: Emit,
    /// Knows whether a sequence or a paste is open, and when the user last typed.
    keys: Keys,
    reads: bool,
    owes_answer: bool,
    hold: Hold,
    hold_renewed: Moment,
}

/// The thread reads nothing before it is told to. It calls `on_end` when the terminal has gone.
pub fn start(
    master: Arc<Master>,
    emit: Emit,
    on_end: impl FnOnce() + Send + 'static,
) -> Result<Sender<Order>> {
    let (sender, orders) = mailbox()?;
    let mut writer = Writer {
        master,
        orders,
        emit,
        keys: Keys::default(),
        reads: false,
        owes_answer: false,
        hold: Hold::Off,
        hold_renewed: Moment::default(),
    };
    spawn_thread("input", move || {
        writer.run();
        on_end();
    })?;
    Ok(sender)
}

impl Writer {
    fn run(&mut self) {
        let mut buffer = [0; 4096];
        loop {
            let has_keys = self.wait();
            // Orders come first: the answer to a query must reach the agent before the terminal's
            // reply to the query that follows it.
            self.obey();
            if !has_keys || !self.passes_keys() {
                continue;
            }
            match rustix::io::read(stdin(), &mut buffer) {
                Ok(length @ 1..) => self.forward(&buffer[..length]),
                // An earlier program may have left the terminal non-blocking.
                Err(Errno::INTR | Errno::AGAIN) => {}
                Ok(0) | Err(_) => return,
            }
        }
    }

    /// Tells whether the terminal has bytes to read.
    fn wait(&self) -> bool {
        let terminal = stdin();
        let mut sources = vec![self.orders.as_fd()];
        if self.passes_keys() {
            sources.push(terminal.as_fd());
        }
        let waits_for_gap = self.owes_answer || self.hold == Hold::Wanted;
        let now = Moment::now();
        let timeout = if waits_for_gap {
            Some(self.keys.open_for(now).unwrap_or(0))
        } else if self.hold == Hold::On {
            Some((self.hold_renewed + HOLD_LAPSES).since(now).max(0))
        } else {
            None
        };
        let timeout = timeout.map(|timeout| Duration::from_millis(timeout.unsigned_abs()));
        select::wait(&sources, &[], timeout).has(terminal.as_fd())
    }

    fn obey(&mut self) {
        for order in self.orders.take() {
            match order {
                Order::Read(reads) => self.reads = reads,
                Order::AnswerQuery => self.owes_answer = true,
                Order::Hold(true) => {
                    self.hold_renewed = Moment::now();
                    if self.hold == Hold::Off {
                        self.hold = Hold::Wanted;
                    }
                }
                Order::Hold(false) => self.hold = Hold::Off,
                Order::Type {
                    bytes,
                    output_seen,
                    deadline,
                } => self.type_bytes(&bytes, output_seen, deadline),
            }
        }
        if Moment::now().since(self.hold_renewed) >= HOLD_LAPSES {
            self.hold = Hold::Off;
        }
        // Inside one of the user's sequences or pastes, vord's bytes would become part of it.
        if self.keys.open_for(Moment::now()).is_some() {
            return;
        }
        if std::mem::take(&mut self.owes_answer) {
            self.master.write_all(QUERY_ANSWER.as_bytes());
        }
        if self.hold == Hold::Wanted {
            self.hold = Hold::On;
            (self.emit)(Event::Typist(InputEvent::Held));
        }
    }

    fn passes_keys(&self) -> bool {
        self.reads && self.hold != Hold::On
    }

    /// Output that the typist has not seen may be a box, which these bytes would answer.
    fn type_bytes(&self, bytes: &[u8], output_seen: u64, deadline: Millis) {
        let is_in_time = self.hold == Hold::On && vord::clock::awake() <= deadline;
        if !is_in_time || self.master.has_output_beyond(output_seen) {
            return (self.emit)(Event::Typist(InputEvent::Outdated));
        }
        self.master.write_all(bytes);
        (self.emit)(Event::Typist(InputEvent::Written));
    }

    fn forward(&mut self, bytes: &[u8]) {
        let read_at = Moment::now();
        self.master.write_all(bytes);
        for input in self.keys.read(bytes, read_at) {
            (self.emit)(Event::Input(input, read_at));
        }
    }
}
