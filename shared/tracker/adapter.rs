//! What an agent's adapter is given, and what it must say.

use std::path::Path;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::Value;

use crate::clock::{Millis, Moment, SECOND};
use crate::record::{About, Record};
use crate::report::Report;
use crate::screen::Rules;
use crate::status::{Ask, Event, Facts, Failure, Outcome, Source, WorkerKind};

/// Turns one agent's structured signals into events. It does no I/O.
pub trait Adapter: Send {
    fn report(&mut self, _report: &Report, _context: &mut Context) {}

    fn hook(&mut self, _payload: &Value, _context: &mut Context) {}

    fn line(&mut self, _line: &Line, _context: &mut Context) {}

    fn document(&mut self, _path: &Path, _content: &Value, _context: &mut Context) {}

    /// What the signals that have come so far leave to the screen.
    fn screen_role(&self) -> ScreenRole;

    /// Whether a hook from another process is this session's all the same.
    fn claims(&self, _payload: &Value) -> bool {
        false
    }

    /// Something that the user should be told once.
    fn advice(&self) -> Option<&'static str> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScreenRole {
    pub turns: TurnRole,
    /// The boxes that nothing else reports.
    pub boxes: &'static [Ask],
    /// Nothing else tells that a stated box was answered.
    pub closes_boxes: bool,
    pub workers: &'static [WorkerKind],
    /// Nothing else tells why a turn failed.
    pub causes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnRole {
    Never,
    /// It may begin a turn, and end it unless a structured signal has confirmed it.
    Gaps,
    Whole,
}

impl ScreenRole {
    pub const EVERYTHING: Self = Self {
        turns: TurnRole::Whole,
        boxes: &[Ask::Permission, Ask::Question, Ask::Plan, Ask::Dialog],
        closes_boxes: true,
        workers: &[WorkerKind::Subagent, WorkerKind::Command],
        causes: true,
    };
    pub const NOTHING: Self = Self {
        turns: TurnRole::Never,
        boxes: &[],
        closes_boxes: false,
        workers: &[],
        causes: false,
    };
}

pub struct Line<'a> {
    pub path: &'a Path,
    pub record: &'a Value,
    /// It was already there when the file was found.
    pub backlog: bool,
}

pub struct Context<'a> {
    facts: &'a mut Facts,
    zone: &'a TimeZone,
    source: Source,
    pub about: &'a mut About,
    pub rules: &'a Rules,
    pub now: Moment,
}

/// A file is found this soon after a turn begins to write to it.
const FOUND_WITHIN: Millis = 3 * SECOND;

impl<'a> Context<'a> {
    pub(super) fn new(
        record: &'a mut Record,
        zone: &'a TimeZone,
        rules: &'a Rules,
        source: Source,
        now: Moment,
    ) -> Self {
        Self {
            facts: &mut record.facts,
            about: &mut record.about,
            zone,
            rules,
            source,
            now,
        }
    }

    /// `rule` names the signal, for `vord-status explain`.
    pub fn say(&mut self, rule: &str, event: Event) {
        self.facts.apply(
            event,
            self.source,
            &rule[..rule.floor_char_boundary(60)],
            self.now,
        );
    }

    pub fn facts(&self) -> &Facts {
        self.facts
    }

    pub fn local_time(&self) -> ZonedDateTime {
        Timestamp::from_millisecond(self.now.wall)
            .unwrap_or_default()
            .to_zoned_datetime(self.zone.clone())
    }

    pub fn failure(&self, message: &str) -> Failure {
        self.rules.failure(message, &self.local_time())
    }

    /// Ends the turn at an error, of the kind that its words tell.
    pub fn fail(&mut self, rule: &str, message: &str) {
        let failure = if message.is_empty() {
            Failure::Unexplained
        } else {
            self.failure(message)
        };
        self.say(
            rule,
            Event::TurnEnded(Outcome::Failed(failure), Some(message.to_owned())),
        );
    }

    pub fn end_workers(&mut self, rule: &str, kind: WorkerKind) {
        let of_kind = self
            .facts
            .workers
            .iter()
            .filter(|worker| worker.kind == kind);
        for id in of_kind
            .map(|worker| worker.id.clone())
            .collect::<Vec<String>>()
        {
            self.say(rule, Event::WorkerEnded(id));
        }
    }

    /// Whether a record belongs to the history of a resumed conversation, which must change no state.
    pub fn is_history(&self, line: &Line, written: Option<Millis>) -> bool {
        line.backlog
            && written
                .is_none_or(|at| at < self.facts.started.wall.max(self.now.wall - FOUND_WITHIN))
    }
}
