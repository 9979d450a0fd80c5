//! What an adapter may see and do while it handles one signal.

use std::path::Path;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::Value;

use super::meter::Meter;
use super::subjects::Subjects;
use crate::clock::{Millis, Moment, SECOND, UnixTime};
use crate::quota::Usage;
use crate::record::{About, MESSAGE_MARK, Record};
use crate::screen::Rules;
use crate::status::{Event, Facts, Failure, Outcome, Source, Work, Worker, WorkerKind};

/// A file is found this soon after a turn begins to write to it.
const FOUND_WITHIN: Millis = 3 * SECOND;
/// A rule's name can come from the agent, and is stored.
const MAX_RULE_BYTES: usize = 60;

/// One record of a JSON-lines file.
pub struct Line<'a> {
    pub path: &'a Path,
    pub record: &'a Value,
    /// It was already there when the file was found.
    pub backlog: bool,
}

/// The session, at the moment of one signal. A `rule` names that signal for `vord-status explain`.
pub struct Context<'a> {
    facts: &'a mut Facts,
    meter: &'a mut Meter,
    zone: &'a TimeZone,
    /// What the events are put down to.
    pub source: Source,
    pub about: &'a mut About,
    pub subjects: &'a mut Subjects,
    pub rules: &'a Rules,
    pub now: Moment,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        record: &'a mut Record,
        subjects: &'a mut Subjects,
        meter: &'a mut Meter,
        zone: &'a TimeZone,
        rules: &'a Rules,
        source: Source,
        now: Moment,
    ) -> Self {
        Self {
            facts: &mut record.facts,
            about: &mut record.about,
            subjects,
            meter,
            zone,
            rules,
            source,
            now,
        }
    }

    pub fn facts(&self) -> &Facts {
        self.facts
    }

    pub fn emit(&mut self, rule: &str, event: Event) {
        let rule = &rule[..rule.floor_char_boundary(MAX_RULE_BYTES)];
        self.facts.apply(event, self.source, rule, self.now);
    }

    pub fn start_turn(&mut self, rule: &str) {
        self.emit(rule, Event::TurnStarted(Work::Turn));
    }

    pub fn end_turn(&mut self, rule: &str, outcome: Outcome) {
        self.emit(rule, Event::TurnEnded(outcome, None));
    }

    /// Ends the turn at an error, of the kind that its wording tells.
    pub fn fail(&mut self, rule: &str, message: Option<&str>) {
        let failure = match message {
            None | Some("") => Failure::Unexplained,
            Some(message) => self.failure(message),
        };
        let detail = message.map(str::to_owned);
        self.emit(rule, Event::TurnEnded(Outcome::Failed(failure), detail));
    }

    /// The kind of failure that an error's wording tells.
    pub fn failure(&self, message: &str) -> Failure {
        self.rules.failure(message, &self.local_time())
    }

    /// A failure that is known to be a limit, with the reset time that its message states.
    pub fn limit(&self, message: &str) -> Failure {
        Failure::Limit(self.rules.reset_time(message, &self.local_time()))
    }

    /// A new response has told how much of the quota is used. A refusal is not `is_answered`.
    pub fn read_quota(&mut self, usages: Vec<Usage>, is_answered: bool) {
        self.meter.read(usages, is_answered, self.facts, self.now);
    }

    /// Names the limit behind a failure as [`Usage::limit`] would, if a window could stand for it.
    pub fn name_limit(&mut self, limit: Option<&str>) {
        self.meter.hit_limit = limit.map(str::to_owned);
    }

    /// The agent has taken a prompt from its keyboard, which is the user's or a wake-up.
    pub fn prompt(&mut self, rule: &str, text: &str) {
        if text.starts_with(MESSAGE_MARK) {
            self.emit(rule, Event::Woken);
        } else {
            self.about.prompted(text);
            self.emit(rule, Event::Prompted);
        }
    }

    /// The model has said this to the user.
    pub fn answer(&mut self, rule: &str, text: &str) {
        if !text.trim().is_empty() {
            self.about.answered(text);
            self.emit(rule, Event::Answered(text.to_owned()));
        }
    }

    /// The agent will wake itself at this time or, where that is unknown, by this cron schedule.
    pub fn set_wakeup(&mut self, rule: &str, at: Option<UnixTime>, schedule: Option<&str>) {
        let text = match (at.map(|at| self.in_zone(at.wall())), schedule) {
            (Some(at), _) if at.date() == self.local_time().date() => {
                format!("wakes itself at {}", at.strftime("%H:%M"))
            }
            (Some(at), _) => format!("wakes itself on {}", at.strftime("%b %-d at %H:%M")),
            (None, Some(schedule)) => format!("wakes itself on the schedule {schedule}"),
            (None, None) => "wakes itself".to_owned(),
        };
        self.emit(rule, Event::WakeupSet(at, text));
    }

    pub fn start_worker(&mut self, rule: &str, id: &str, kind: WorkerKind, title: Option<&str>) {
        let id = id.to_owned();
        let title = title.map(str::to_owned);
        self.emit(rule, Event::WorkerStarted { id, kind, title });
    }

    pub fn end_workers(&mut self, rule: &str, has_ended: impl Fn(&Worker) -> bool) {
        let ended = self.facts.workers.iter().filter(|it| has_ended(it));
        let ids: Vec<String> = ended.map(|worker| worker.id.clone()).collect();
        for id in ids {
            self.emit(rule, Event::WorkerEnded(id));
        }
    }

    /// Whether a record, written at this time on the wall clock, belongs to the past of a resumed
    /// conversation. Such a record must change no state.
    pub fn is_history(&self, line: &Line, written: Option<Millis>) -> bool {
        let horizon = self.facts.started.wall.max(self.now.wall - FOUND_WITHIN);
        line.backlog && written.is_none_or(|at| at < horizon)
    }

    /// The present time in the agent's zone.
    pub fn local_time(&self) -> ZonedDateTime {
        self.in_zone(self.now.wall)
    }

    fn in_zone(&self, wall: Millis) -> ZonedDateTime {
        let timestamp = Timestamp::from_millisecond(wall).unwrap_or_default();
        timestamp.to_zoned_datetime(self.zone.clone())
    }
}
