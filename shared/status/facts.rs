//! What is known of a session. It is stored in the record, so that a reader can derive the state
//! at any later time.

use serde::{Deserialize, Serialize};

use super::event::{
    Ask, Declaration, Ending, Failure, Outcome, Source, StartedBy, Work, WorkerKind,
};
use super::state::State;
use crate::clock::{Millis, Moment, UnixTime};
use crate::text::excerpt;

/// A detail is cut to this length.
pub const MAX_DETAIL_CHARS: usize = 300;

/// Something that holds, and the evidence for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact<T> {
    pub what: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    pub source: Source,
    /// The name of the signal or the screen rule, for `vord-status explain`.
    pub rule: String,
    pub at: Moment,
}

/// A subagent or a background command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Worker {
    pub id: String,
    pub kind: WorkerKind,
    pub title: Option<String>,
    pub started: Moment,
    /// Its last sign of life.
    pub active: Moment,
    /// Whether it keeps the session green.
    pub counts: bool,
}

/// What a finished turn shows while a command that it started still runs: `[status] background`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Background {
    #[default]
    Working,
    Done,
}

/// All that the machine knows of one session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub started: Moment,
    /// When the agent came up, or last began a new conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready: Option<Moment>,
    pub had_turn: bool,
    /// How many turns have begun.
    pub turn_count: u64,
    /// The latest of them, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<LoggedTurn>,
    /// How many boxes have opened.
    pub box_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<Fact<Work>>,
    /// What started the latest turn. One that the end of a worker starts goes on with the same work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_by: Option<StartedBy>,
    /// When the user last gave a prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompted: Option<Moment>,
    /// How the last turn ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Fact<Outcome>>,
    /// A queued prompt is about to follow the last turn.
    pub follow_up: bool,
    /// When the present stretch of work began.
    pub busy: Moment,
    /// When the turn and its last worker had ended.
    pub settled: Moment,
    /// When the user saw the outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen: Option<Moment>,
    /// The user has been called to the outcome already, by the question that the turn ended with.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub announced: bool,
    /// The box that a report, a hook or a file tells of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stated_box: Option<Fact<Ask>>,
    /// The box that a screen rule has found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guessed_box: Option<Fact<Ask>>,
    /// The open dialog is one that the user opened.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub own_dialog: bool,
    /// When the session was resumed, if its last turn was cut off and no other has followed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut_off: Option<Moment>,
    /// The conversation that the limit stopped has been cleared, so no turn is left undone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cleared_at_limit: bool,
    /// The agent shows that it will continue by itself after the limit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub agent_continues: bool,
    /// When vord means to give a prompt after the limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub continue_at: Option<UnixTime>,
    pub workers: Vec<Worker>,
    /// A question for the user, while the session stays green.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// The agent will start its next turn by itself, at this time if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wakeup: Option<Fact<Option<UnixTime>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub declared: Option<Fact<Declaration>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stalled: Option<Moment>,
    /// Since when the terminal is known to have focus.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focused: Option<Moment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parked: Option<Moment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspended: Option<Moment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terminating: Option<Moment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<Fact<Ending>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// The raw state in which the end, or the order to stop, found the session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_state: Option<State>,
    #[serde(skip)]
    pub(super) transient: Transient,
}

/// What only the running machine needs. It changes with every byte of output, so it is neither
/// stored nor compared.
#[derive(Clone, Debug, Default)]
pub(super) struct Transient {
    pub background: Background,
    /// The last output, hook or record.
    pub active: Moment,
    /// The turn has stalled, and has made no progress since.
    pub has_stalled: bool,
    pub last_key: Option<Moment>,
    /// Since when the agent no longer shows that it will continue by itself.
    pub continuing_gone: Option<Moment>,
    /// The user has typed since the last turn, so the next turn is the user's.
    pub typed_at_rest: bool,
    /// Set by vord's keys for a message, until they start a turn.
    pub wake: Option<Wake>,
    /// The present work only answers a message, so its finish calls nobody.
    pub only_answers: bool,
    /// The last key, unless it went to a box of the agent's or sent a prompt.
    pub free_key: Option<Moment>,
    /// When a box of the agent's was last known to be open.
    pub blocked: Option<Moment>,
    pub box_witnesses: Witnesses,
    /// How often the agent has told of a person's prompt.
    pub prompt_count: u64,
    /// When the screen last showed a queued prompt.
    pub queued: Option<Moment>,
    pub flagged: Moment,
    /// A cause that has come before the end of its turn.
    pub cause: Option<Fact<Failure>>,
    pub quota_resets_at: Option<UnixTime>,
    /// When the limit was hit that was last lifted before its reset.
    pub lifted_limit: Option<Moment>,
    pub answer: Answer,
    /// Kept until something proves that the latest turn is a real one.
    pub undo: Option<Undo>,
}

/// A wake-up that is being typed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wake {
    /// The user waits for a result of this session's, or has yet to see one.
    pub owes_result: bool,
}

/// Who has told of the box that bears the latest serial number.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Witnesses {
    pub signal: bool,
    pub screen: bool,
}

/// How the model's latest words in this turn end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Answer {
    #[default]
    Unknown,
    Statement,
    Question(String),
}

/// The facts as they were just before a turn began.
#[derive(Clone, Debug)]
pub(super) struct Undo {
    pub began: Moment,
    pub before: Box<Facts>,
}

impl PartialEq for Transient {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// One turn. Its times are on the wall clock, as those in the agents' own files are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoggedTurn {
    pub serial: u64,
    pub began: Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended: Option<Millis>,
    /// A turn that was cleared away, or whose agent left, has ended without one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
}

impl<T> Fact<T> {
    /// Another claim that rests on the same evidence.
    pub(super) fn claim<U>(&self, what: U, detail: Option<String>) -> Fact<U> {
        Fact {
            what,
            detail: detail.and_then(|text| excerpt(&text, MAX_DETAIL_CHARS)),
            source: self.source,
            rule: self.rule.clone(),
            at: self.at,
        }
    }
}

impl Facts {
    pub fn new(now: Moment) -> Self {
        let mut facts = Self {
            started: now,
            ..Self::default()
        };
        facts.transient.active = now;
        facts
    }

    pub fn set_background(&mut self, background: Background) {
        self.transient.background = background;
    }

    /// The last output, hook or record. Known only in the wrapper.
    pub fn last_activity(&self) -> Moment {
        self.transient.active
    }

    /// It grows with each receipt of a prompt. Known only in the wrapper.
    pub fn prompt_count(&self) -> u64 {
        self.transient.prompt_count
    }

    /// The box on show, whoever opened it.
    pub fn open_box(&self) -> Option<&Fact<Ask>> {
        self.stated_box.as_ref().or(self.guessed_box.as_ref())
    }

    /// The serial number of the running turn, else of the last one. The first turn is 1.
    pub fn turn_serial(&self) -> Option<u64> {
        (self.turn_count > 0).then_some(self.turn_count)
    }

    /// The serial number of the open box. It changes whenever another may have taken its place.
    pub fn box_serial(&self) -> Option<u64> {
        (self.box_count > 0 && self.open_box().is_some()).then_some(self.box_count)
    }

    /// Who told of the running turn.
    pub fn turn_source(&self) -> Option<Source> {
        self.turn.as_ref().map(|turn| turn.source)
    }

    pub fn last_outcome(&self) -> Option<Outcome> {
        self.outcome.as_ref().map(|fact| fact.what)
    }

    /// Whether a turn runs, or a worker that keeps the session green.
    pub fn is_busy(&self) -> bool {
        self.turn.is_some() || self.workers.iter().any(|worker| worker.counts)
    }
}
