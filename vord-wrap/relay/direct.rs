//! Without a terminal, or in a print mode, the agent gets the wrapper's own descriptors and shares
//! its process group. No byte passes through vord.

use std::ffi::c_int;
use std::io;
use std::os::fd::AsFd;

use signal_hook::consts::{SIGCHLD, SIGCONT, SIGHUP, SIGTERM, SIGTSTP};
use vord::logging::OrLog;
use vord::os::process_group;

use super::event::{Emit, Event, announce_suspension};
use super::witness::Witness;
use crate::child::{self, Change, Child, Exit};
use crate::select;
use crate::signals::{self, Caught};

struct Run {
    agent: u32,
    emit: Emit,
    caught: Caught,
    witness: Option<Witness>,
    /// The signal that stopped the agent, while it is stopped.
    stopped_by: Option<c_int>,
}

/// Runs the agent to its end.
pub fn run(child: &Child, emit: Emit) -> io::Result<Exit> {
    let caught = Caught::new(&[SIGCHLD, SIGCONT, SIGTSTP])?;
    let witness = Witness::start().or_log("start the witness");
    let agent = child.command().spawn()?.id();
    emit(Event::Started(agent));
    let mut run = Run {
        agent,
        emit,
        caught,
        witness,
        stopped_by: None,
    };
    Ok(run
        .follow()
        .or_log("wait for the agent")
        .unwrap_or(Exit::Code(1)))
}

impl Run {
    fn follow(&mut self) -> io::Result<Exit> {
        loop {
            match child::next_change(self.agent)? {
                Some(Change::Ended(exit)) => return Ok(exit),
                Some(Change::Stopped(signal)) => {
                    self.stopped_by = Some(signal);
                    announce_suspension(&self.emit);
                }
                Some(Change::Continued) => self.note_continued(),
                // Only now that the agent is known to be stopped still: after a quick `fg`, no
                // further SIGCONT would come for the wrapper.
                None if self.stopped_by.is_some() => self.stop_with_agent(),
                None => {
                    select::wait(&[self.caught.as_fd()], &[], None);
                    self.pass_on_signals();
                }
            }
        }
    }

    /// The shell waits for the wrapper, so it learns of the agent's stop only by the wrapper's.
    fn stop_with_agent(&mut self) {
        if let Some(signal) = self.stopped_by {
            signals::stop_self(signal);
        }
        // What ends a stopped job must reach the agent before it runs on.
        self.pass_on_signals();
        signals::send(self.agent, SIGCONT);
        self.note_continued();
    }

    fn note_continued(&mut self) {
        if self.stopped_by.take().is_some() {
            (self.emit)(Event::Resumed);
        }
    }

    fn pass_on_signals(&mut self) {
        let mut signals = self.take_signals();
        let is_group_signalled = self.witness.as_mut().is_some_and(|witness| {
            let has_news = !signals.is_empty() || witness.was_killed();
            has_news && witness.was_signalled()
        });
        if is_group_signalled {
            // The witness's death can come ahead of the wrapper's own signal, or without any.
            signals.extend(self.take_signals());
            self.witness = Witness::start().or_log("start the witness");
        }
        if signals.contains(&SIGHUP) || signals.contains(&SIGTERM) {
            (self.emit)(Event::Terminating);
        }
        // The agent has had them too, unless it has left the group, as `timeout` does. A second
        // SIGINT would cut its clean-up short.
        if is_group_signalled && process_group(self.agent) == process_group(std::process::id()) {
            return;
        }
        for signal in signals {
            signals::send(self.agent, signal);
        }
    }

    /// Those that are meant for the agent.
    fn take_signals(&mut self) -> Vec<c_int> {
        let mut signals = self.caught.take();
        signals.retain(|signal| !matches!(*signal, SIGCHLD | SIGCONT));
        signals
    }
}
