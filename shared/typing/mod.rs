//! What to type, and when. A [`Task`] looks at the session and names its next step. It does no
//! I/O: the wrapper's typist holds the user's keys, presses those of the task, and keeps the time.

mod after_limit;
pub mod boxes;
mod composer;
mod keyboard;
mod send;
mod stop;

pub use after_limit::{ContinueTask, Streak};
pub use composer::{Composer, cells, cursor_line, shows, text_before_cursor};
pub use keyboard::{Field, Keyboard, PasteLimit};
pub use send::SendTask;
pub use stop::StopTask;

use crate::clock::{Millis, Moment};
use crate::screen::{Meaning, Reading};
use crate::status::{Facts, WorkerKind};
use crate::tracker::Subjects;

pub const ENTER: &[u8] = b"\r";
pub const ESCAPE_KEY: &[u8] = b"\x1b";

/// One order that takes keys.
pub trait Task: Send {
    /// Called whenever the session may have changed. It may be called again before the keys that
    /// it named are pressed, or in their place: only `sight.writes` tells that they were.
    fn next(&mut self, sight: &Sight) -> Step;
}

/// What a task wants next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Write these bytes, provided that the agent has written nothing since this sight.
    Type(Vec<u8>),
    /// Not yet. The text says what is in the way, for when the wait is given up.
    Wait(&'static str),
    /// Like `Wait`, but all is typed, so the user's keys may pass again.
    Confirm(&'static str),
    Done,
    /// It cannot go on, for this reason. Before the first write that is a refusal.
    Fail(String),
}

/// The session as a task sees it, between two of the agent's frames.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub screen: &'a vt100::Screen,
    pub reading: &'a Reading<'a>,
    pub facts: &'a Facts,
    pub subjects: &'a Subjects,
    pub keyboard: &'a Keyboard,
    pub now: Moment,
    /// How many of this task's `Type` steps have been written.
    pub writes: usize,
    /// Since the last of them, or else since the task began.
    pub since_write: Millis,
    /// Since the text up to the cursor last changed.
    pub since_edit: Millis,
}

impl Sight<'_> {
    /// By a signal, or on the screen of this very moment, which the facts may not hold yet.
    pub fn has_box(&self) -> bool {
        self.facts.open_box().is_some() || self.reading.live_box().is_some()
    }

    pub fn turn_runs(&self) -> bool {
        self.facts.turn.is_some()
            || self.facts.turn_follows(self.now)
            || self.reading.work().is_some()
    }

    /// Whether a box could be opening at this moment, still undrawn, and take an Enter.
    pub fn enter_is_unsafe(&self) -> bool {
        let mut workers = self.facts.workers.iter();
        let has_subagent =
            workers.any(|worker| worker.kind == WorkerKind::Subagent && worker.counts);
        self.keyboard.new_box_takes_enter && (has_subagent || self.turn_runs())
    }

    /// Whether a prompt that the user has typed waits in the agent's own queue.
    pub fn shows_queued_prompt(&self) -> bool {
        self.reading.find(Meaning::Queued).is_some()
    }

    pub fn composer(&self) -> Composer {
        Composer::read(self.screen, self.reading, self.keyboard)
    }
}
