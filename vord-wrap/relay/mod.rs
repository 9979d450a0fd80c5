//! Runs the agent so that it feels bare, and emits what it sees as [`Event`]s.
//!
//! On a terminal the agent gets a PTY: the main thread copies its output (`job`, `output`) and one
//! more thread writes its input (`input`). Otherwise it gets the wrapper's descriptors (`direct`).

mod announcer;
mod backlog;
pub mod direct;
mod event;
mod feed;
mod input;
mod job;
pub mod leader;
mod mailbox;
mod modes;
mod output;
mod pty;
mod scanner;
#[cfg(test)]
mod scanner_tests;
pub mod window;
mod witness;

use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

use anyhow::Result;
use signal_hook::consts::{SIGCONT, SIGTSTP, SIGWINCH};
use vord::clock::Millis;

pub use announcer::Announcement;
pub use event::{Chunk, Emit, Event, InputEvent};
pub use job::Job;

use crate::signals::Caught;
use mailbox::{Mailbox, Sender, mailbox};
use output::Output;
use pty::Master;
use window::Window;

/// What the main thread is told to do.
enum Order {
    Announce(Announcement),
    Inject(Vec<u8>),
    /// The terminal has gone.
    HangUp,
}

/// The way to the user's terminal and the agent's input, for other threads. No call blocks.
pub struct Handle {
    main: Sender<Order>,
    input: Sender<input::Order>,
}

impl Handle {
    pub fn announce(&self, announcement: Announcement) {
        self.main.send(Order::Announce(announcement));
    }

    /// Writes a whole escape sequence of vord's own, between two of the agent's.
    pub fn inject(&self, sequence: &[u8]) {
        self.main.send(Order::Inject(sequence.to_vec()));
    }

    /// While they are held, the user's keys wait in the terminal. They follow in order.
    pub fn hold_keys(&self, is_held: bool) {
        self.input.send(input::Order::Hold(is_held));
    }

    /// Writes to the agent, unless it has written more than `output_seen` bytes itself by then, or
    /// the deadline has passed. The keys must be held.
    pub fn type_bytes(&self, bytes: Vec<u8>, output_seen: u64, deadline: Millis) {
        self.input.send(input::Order::Type {
            bytes,
            output_seen,
            deadline,
        });
    }
}

/// A PTY with all that it needs, and no agent yet.
pub struct Relay {
    master: Arc<Master>,
    slave: OwnedFd,
    window: Window,
    caught: Caught,
    orders: Mailbox<Order>,
    input: Sender<input::Order>,
    output: Output,
    emit: Emit,
}

impl Relay {
    /// With `private_id`, a vord-wrap further out is asked not to record this session.
    pub fn open(emit: Emit, private_id: Option<String>) -> Result<(Self, Handle)> {
        let (master, slave) = pty::open()?;
        let master = Arc::new(master);
        let caught = Caught::new(&[SIGWINCH, SIGCONT, SIGTSTP])?;
        let window = Window::copy_to(slave.as_fd())?;
        // The window may have changed before its signal was caught.
        emit(Event::Resized(window::size()));

        let (sender, orders) = mailbox()?;
        let on_end = {
            let sender = sender.clone();
            move || sender.send(Order::HangUp)
        };
        let input = input::start(master.clone(), emit.clone(), on_end)?;
        let handle = Handle {
            main: sender,
            input: input.clone(),
        };
        let terminal = window::open_output()?;
        let mut output = Output::new(master.clone(), terminal, input.clone(), emit.clone());
        if let Some(id) = private_id {
            output.announcer().make_private(id);
        }
        let relay = Self {
            master,
            slave,
            window,
            caught,
            orders,
            input,
            output,
            emit,
        };
        Ok((relay, handle))
    }
}
