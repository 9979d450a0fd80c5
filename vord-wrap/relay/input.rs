//! The one thread that writes the agent's input: the user's keys, and vord's own bytes between them.

use std::io::stdin;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rustix::io::Errno;
use vord::clock::Moment;
use vord::keys::Keys;
use vord::process::spawn_thread;
use vord::report::QUERY_ANSWER;

use super::event::{Emit, Event};
use super::mailbox::{Mailbox, Sender, mailbox};
use super::pty::Master;
use crate::select;

/// What the input thread is told to do.
pub enum Order {
    /// Whether the terminal is the wrapper's to read. In the background, a read would stop it.
    Read(bool),
    /// Tell the agent that OSC 7501 is understood.
    AnswerQuery,
}

struct Writer {
    master: Arc<Master>,
    orders: Mailbox<Order>,
    emit: Emit,
    /// Knows whether a sequence or a paste is open, and when the user last typed.
    keys: Keys,
    reads: bool,
    owes_answer: bool,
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
            if !has_keys || !self.reads {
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
        if self.reads {
            sources.push(terminal.as_fd());
        }
        let timeout = self.owes_answer.then(|| {
            let open_for = self.keys.open_for(Moment::now()).unwrap_or(0);
            Duration::from_millis(open_for.unsigned_abs())
        });
        select::wait(&sources, &[], timeout).has(terminal.as_fd())
    }

    fn obey(&mut self) {
        for order in self.orders.take() {
            match order {
                Order::Read(reads) => self.reads = reads,
                Order::AnswerQuery => self.owes_answer = true,
            }
        }
        // Inside one of the user's sequences or pastes, the answer would become part of it.
        if self.owes_answer && self.keys.open_for(Moment::now()).is_none() {
            self.owes_answer = false;
            self.master.write_all(QUERY_ANSWER.as_bytes());
        }
    }

    fn forward(&mut self, bytes: &[u8]) {
        let read_at = Moment::now();
        self.master.write_all(bytes);
        for input in self.keys.read(bytes, read_at) {
            (self.emit)(Event::Input(input, read_at));
        }
    }
}
