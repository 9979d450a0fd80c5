//! What is known of a session. It is stored in the record, so readers can derive the state at any later time.

use serde::{Deserialize, Serialize};

use super::{Ask, Declaration, Ending, Failure, Outcome, Source, State, Work, Worker};
use crate::clock::{Moment, UnixTime};

/// Something that holds, and how we know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact<T> {
    pub what: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    pub source: Source,
    pub rule: String,
    pub at: Moment,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub started: Moment,
    /// When the agent came up, or last began afresh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready: Option<Moment>,
    pub had_turn: bool,
    /// How many turns have begun.
    pub turn_count: u64,
    /// How many boxes have opened.
    pub box_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<Fact<Work>>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stated_box: Option<Fact<Ask>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guessed_box: Option<Fact<Ask>>,
    pub workers: Vec<Worker>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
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
    pub(super) memory: Memory,
}

/// What only the running machine needs. It changes with every byte, so it is neither stored nor compared.
#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    pub active: Moment,
    pub has_stalled: bool,
    pub box_witnesses: super::boxes::Witnesses,
    pub typed: bool,
    pub queued: Option<Moment>,
    pub flagged: Moment,
    pub cause: Option<Fact<Failure>>,
    pub quota_resets_at: Option<UnixTime>,
    /// The limit that the last turn start displaced, and when.
    pub displaced_limit: Option<(Fact<Outcome>, Moment)>,
}

impl PartialEq for Memory {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Fact<T> {
    /// The same evidence for another claim.
    pub(super) fn of<U>(&self, what: U, detail: Option<String>) -> Fact<U> {
        let detail = detail.and_then(|text| crate::text::excerpt(&text, 300));
        Fact {
            what,
            detail,
            source: self.source,
            rule: self.rule.clone(),
            at: self.at,
        }
    }
}

impl Facts {
    pub fn new(now: Moment) -> Self {
        Self {
            started: now,
            memory: Memory {
                active: now,
                ..Memory::default()
            },
            ..Self::default()
        }
    }

    /// The last output, hook or record. Known only in the wrapper.
    pub fn last_activity(&self) -> Moment {
        self.memory.active
    }

    pub fn open_box(&self) -> Option<&Fact<Ask>> {
        self.stated_box.as_ref().or(self.guessed_box.as_ref())
    }

    /// The serial number of the running turn, else of the last one. The first turn is 1.
    pub fn turn_serial(&self) -> Option<u64> {
        (self.turn_count > 0).then_some(self.turn_count)
    }

    /// The serial number of the open box. It changes whenever another box may have taken its place.
    pub fn box_serial(&self) -> Option<u64> {
        (self.box_count > 0 && self.open_box().is_some()).then_some(self.box_count)
    }

    pub fn last_outcome(&self) -> Option<Outcome> {
        self.outcome.as_ref().map(|fact| fact.what)
    }

    pub fn is_busy(&self) -> bool {
        self.turn.is_some() || self.workers.iter().any(|worker| worker.counts)
    }
}
