//! The main thread's loop: it copies output, passes signals on, and stops and starts with the agent.

use std::ffi::c_int;
use std::io;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::io::Errno;
use signal_hook::consts::{SIGCONT, SIGHUP, SIGTERM, SIGTSTP, SIGTTOU, SIGWINCH};

use super::event::{Emit, Event, announce_suspension};
use super::leader::{Leader, LeaderEvent};
use super::mailbox::{Mailbox, Sender};
use super::output::Output;
use super::pty::Master;
use super::window::{self, Window};
use super::{Order, Relay, input};
use crate::child::{Child, Exit};
use crate::select;
use crate::signals::{self, Caught};

/// How often a job in the background looks whether it has the terminal again. It is also how long
/// it waits for a signal before it stops again: `kill %1` may send its SIGCONT first.
const BACKGROUND_CHECK: Duration = Duration::from_millis(100);
/// A wrapper that was told to end gives up on a terminal that has taken nothing for this long.
const LAST_OUTPUT_TIMEOUT: Duration = Duration::from_secs(1);

/// Whose turn it is at the terminal.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Foreground,
    /// Continued without the terminal, at this time. The agent stays stopped.
    Woken(Instant),
    /// The agent runs without the terminal, to act on a signal.
    Background,
}

/// The running agent, as a job of the user's shell.
pub struct Job {
    leader: Leader,
    master: Arc<Master>,
    window: Window,
    caught: Caught,
    orders: Mailbox<Order>,
    input: Sender<input::Order>,
    output: Output,
    emit: Emit,
    place: Place,
    agent_is_stopped: bool,
    is_terminating: bool,
}

impl Job {
    /// Takes the terminal, and starts the agent.
    pub fn start(mut relay: Relay, child: &Child) -> io::Result<Self> {
        relay.window.make_raw();
        Ok(Self {
            leader: Leader::start(child, relay.slave)?,
            master: relay.master,
            window: relay.window,
            caught: relay.caught,
            orders: relay.orders,
            input: relay.input,
            output: relay.output,
            emit: relay.emit,
            place: Place::Foreground,
            agent_is_stopped: false,
            is_terminating: false,
        })
    }

    /// Runs until the agent has ended and all its output is read.
    pub fn run(&mut self) -> Exit {
        (self.emit)(Event::Started(self.leader.agent()));
        self.input.send(input::Order::Read(true));
        self.output.announcer().begin_private_output();
        loop {
            if self.is_terminating {
                // An agent that waits in a write may not get to act on the signal.
                self.output.drop_if_stalled();
            }
            let timeouts = [self.follow_place(), self.output.advance()];
            let mut sources = vec![
                self.leader.as_fd(),
                self.caught.as_fd(),
                self.orders.as_fd(),
            ];
            sources.extend(self.output.source());
            let sink = self.output.sink();
            let timeout = timeouts.into_iter().flatten().min();
            let readable = select::wait(&sources, sink.as_slice(), timeout);

            if readable.has(self.master.as_fd()) {
                self.output.read();
            }
            if readable.has(self.orders.as_fd()) {
                self.obey();
            }
            if readable.has(self.caught.as_fd()) {
                for signal in self.caught.take() {
                    self.pass_on(signal);
                }
            }
            if readable.has(self.leader.as_fd()) {
                match self.leader.event() {
                    LeaderEvent::Stopped => self.suspend(),
                    LeaderEvent::Ended(exit) => {
                        self.output.drain();
                        return exit;
                    }
                    LeaderEvent::Started(_) | LeaderEvent::Failed(_) => {}
                }
            }
        }
    }

    /// Gives the terminal the last output, and its modes and settings back. False if it would not
    /// take them, and so would block any further write.
    pub fn finish(mut self, exit: Exit) -> bool {
        self.agent_is_stopped = false;
        self.input.send(input::Order::Read(false));
        self.output.finish(exit != Exit::Code(0));
        let is_written = self.flush();
        self.window.restore();
        self.wait_for_leader();
        self.leader.reap();
        is_written
    }

    /// After a hang-up the leader stays while a launcher's agent saves its work. That agent would
    /// block on a PTY that nobody reads.
    fn wait_for_leader(&self) {
        let mut discarded = [0; 4096];
        let mut sources = vec![self.leader.as_fd(), self.master.as_fd()];
        while !select::wait(&sources, &[], None).has(self.leader.as_fd()) {
            if !matches!(
                self.master.read(&mut discarded),
                Ok(1..) | Err(Errno::AGAIN)
            ) {
                sources.truncate(1);
            }
        }
    }

    fn obey(&mut self) {
        for order in self.orders.take() {
            match order {
                Order::Announce(announcement) => self.output.announcer().announce(announcement),
                Order::Inject(sequence) => self.output.announcer().inject(&sequence),
                Order::HangUp => self.pass_on(SIGHUP),
            }
        }
    }

    fn pass_on(&mut self, signal: c_int) {
        match signal {
            SIGWINCH => self.resize(),
            SIGTSTP => signals::send_to_group(self.leader.agent(), signal),
            // Someone stopped the wrapper alone, and the shell may have had the terminal since.
            SIGCONT if self.place == Place::Foreground => self.leave_foreground(),
            SIGCONT => {}
            _ => self.forward(signal),
        }
    }

    fn forward(&mut self, signal: c_int) {
        if matches!(signal, SIGHUP | SIGTERM) {
            self.is_terminating = true;
            (self.emit)(Event::Terminating);
        }
        if signal == SIGHUP {
            signals::send(self.leader.pid(), signal);
        } else if self.place != Place::Foreground {
            // It comes from `kill %1`, which reaches a launcher's agent too.
            signals::send_to_group(self.leader.agent(), signal);
        } else {
            signals::send(self.leader.agent(), signal);
        }
        if self.place != Place::Foreground {
            self.place = Place::Background;
            self.continue_agent();
        }
    }

    fn resize(&self) {
        // The emulator first, or it would read the agent's redraw at the old size.
        (self.emit)(Event::Resized(window::size()));
        window::copy_size(self.master.as_fd());
    }

    /// The agent has stopped, so the wrapper stops too, and the shell gets the terminal.
    fn suspend(&mut self) {
        self.agent_is_stopped = true;
        self.input.send(input::Order::Read(false));
        self.output.drain();
        self.output.announcer().end_private_output();
        self.output.advance();
        if !self.flush() {
            // It was told to end while the terminal took nothing, and must run to do so.
            self.input.send(input::Order::Read(true));
            return self.continue_agent();
        }
        announce_suspension(&self.emit);
        self.window.restore();
        signals::stop_own_job(SIGTSTP);
        self.leave_foreground();
    }

    fn leave_foreground(&mut self) {
        self.input.send(input::Order::Read(false));
        self.place = Place::Woken(Instant::now());
    }

    /// Takes the terminal again once the job has it. Returns how soon to look again.
    fn follow_place(&mut self) -> Option<Duration> {
        if self.place == Place::Foreground {
            return None;
        }
        if !window::is_in_background() {
            self.place = Place::Foreground;
            self.window.make_raw();
            self.resize();
            self.input.send(input::Order::Read(true));
            self.continue_agent();
            return None;
        }
        // After `bg`, a bare agent would stop too, as soon as it touched the terminal.
        if let Place::Woken(since) = self.place
            && since.elapsed() >= BACKGROUND_CHECK
        {
            signals::stop_own_job(SIGTTOU);
            self.place = Place::Woken(Instant::now());
            return Some(Duration::ZERO);
        }
        Some(BACKGROUND_CHECK)
    }

    fn continue_agent(&mut self) {
        if std::mem::take(&mut self.agent_is_stopped) {
            self.output.announcer().begin_private_output();
            (self.emit)(Event::Resumed);
            signals::send_to_group(self.leader.agent(), SIGCONT);
        }
    }

    /// Waits for the terminal to take all output, however slowly. Only a signal cuts that short.
    fn flush(&mut self) -> bool {
        let began = Instant::now();
        loop {
            self.output.write();
            let Some(terminal) = self.output.sink() else {
                return true;
            };
            let idle_for = self.output.idle_for().min(began.elapsed());
            let left = LAST_OUTPUT_TIMEOUT.saturating_sub(idle_for);
            if self.is_terminating && left.is_zero() {
                return false;
            }
            let timeout = self.is_terminating.then_some(left);
            select::wait(&[self.caught.as_fd()], &[terminal], timeout);
            for signal in self.caught.take() {
                if signals::asks_to_end(signal) {
                    self.is_terminating = true;
                    // An agent that has ended has given up its pid.
                    if self.agent_is_stopped {
                        signals::send(self.leader.agent(), signal);
                    }
                }
            }
        }
    }
}
