//! Gives a prompt once a usage limit has ended: one that the user has queued, or else the one of
//! `[limits]`. The plan is kept in the facts, so that the session calls nobody while it stands.

mod spacing;

use std::sync::mpsc::{self, Receiver, TryRecvError};

use vord::clock::{Millis, Moment, SECOND, UnixTime};
use vord::config::Config;
use vord::logging::OrLog;
use vord::record::{Caller, Kind, TypedKind};
use vord::respond::{Delivery, Prompt, Reply};
use vord::status::{Event, RESET_ROUNDING, Source};
use vord::typing::{ContinueTask, Streak};

use super::Supervisor;
use super::typist::Waiter;
use spacing::Slot;

/// The first key is pressed this soon, or never.
const FIRST_KEY_WITHIN: Millis = 3 * SECOND;
/// A queued prompt that has not gone this soon after it was let go has met a draft or a box.
const QUEUE_GOES_WITHIN: Millis = 5 * SECOND;
/// How often an attempt is looked at.
const POLL: Millis = 50;

/// How far the continuation has come.
#[derive(Default)]
pub struct AfterLimit {
    stage: Stage,
    streak: Streak,
    /// The turn whose limit has had its one attempt.
    tried_turn: Option<u64>,
}

#[derive(Default)]
enum Stage {
    #[default]
    Waiting,
    /// The typist has the job.
    Typing {
        kind: TypedKind,
        replies: Receiver<Reply>,
    },
    /// The queue has been free to go since this moment.
    LetGo(Moment),
}

impl Supervisor {
    /// Takes the next step, and returns how soon there is another.
    pub(super) fn continue_after_limit(&mut self, now: Moment) -> Option<Millis> {
        match &self.after_limit.stage {
            Stage::Waiting => {}
            Stage::Typing { kind, replies } => match replies.try_recv() {
                Ok(reply) => self.take_reply(*kind, reply, now),
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) => self.give_up("its job was lost", now),
            },
            Stage::LetGo(since) => {
                let has_gone = !self.parts.tracker.record.facts.is_limited();
                if has_gone || now.since(*since) >= QUEUE_GOES_WITHIN {
                    self.end_attempt(now);
                }
            }
        }
        match self.after_limit.stage {
            Stage::Waiting => self.wait_for_reset(now),
            Stage::Typing { .. } | Stage::LetGo(_) => Some(POLL),
        }
    }

    fn wait_for_reset(&mut self, now: Moment) -> Option<Millis> {
        let facts = &self.parts.tracker.record.facts;
        self.after_limit.streak.follow(facts, now);
        let due = self.continuation_time();
        self.plan(due, now);
        let left = due?.wall().saturating_sub(now.wall);
        if left > 0 {
            return Some(left);
        }
        let begun = match spacing::claim(&self.parts.settings.store, now) {
            Ok(Slot::NotBefore(later)) => {
                self.plan(Some(later), now);
                return Some(POLL);
            }
            Ok(Slot::Granted) => self.begin_attempt(now),
            Err(error) => Err(format!("{error:#}")),
        };
        self.after_limit.tried_turn = Some(self.parts.tracker.record.facts.turn_count);
        if let Err(reason) = begun {
            self.give_up(&reason, now);
        }
        Some(POLL)
    }

    /// When a prompt is to be given, if one is.
    fn continuation_time(&self) -> Option<UnixTime> {
        let facts = &self.parts.tracker.record.facts;
        let earliest = facts.reset()? + RESET_ROUNDING;
        if facts.agent_continues || self.after_limit.tried_turn == Some(facts.turn_count) {
            return None;
        }
        if self.typist.queued() == 0 {
            self.settings_prompt()?;
        }
        Some(earliest.max(facts.continue_at.unwrap_or(earliest)))
    }

    /// The prompt of `[limits]`, if it may be given. The config is read anew, since a limit can last
    /// for days.
    fn settings_prompt(&self) -> Option<Prompt> {
        let record = &self.parts.tracker.record;
        let can_type = record.kind == Kind::Agent
            && self.parts.terminal.is_some()
            && self.keyboard().is_some();
        if !can_type || !self.after_limit.streak.allows(&record.facts) {
            return None;
        }
        let (config, _) = Config::load();
        if config.control.objection().is_some() {
            return None;
        }
        Some(Prompt {
            text: config.limits.prompt()?.to_owned(),
            delivery: Delivery::AtRest,
            is_command: false,
        })
    }

    /// An error is the reason why nothing is typed.
    fn begin_attempt(&mut self, now: Moment) -> Result<(), String> {
        // After a sleep the plan may be long past, and would read as overdue.
        self.plan(Some(now.unix_time()), now);
        let has_box = self.parts.tracker.record.facts.open_box().is_some();
        let (kind, task) = match self.settings_prompt() {
            Some(prompt) if self.typist.queued() == 0 => {
                prompt.check().map_err(|error| error.to_string())?;
                (TypedKind::Prompt, ContinueTask::new(Some(prompt)))
            }
            Some(_) if has_box => (TypedKind::Answer, ContinueTask::new(None)),
            _ => {
                self.after_limit.stage = Stage::LetGo(now);
                return Ok(());
            }
        };
        let (reply, replies) = mpsc::channel();
        let deadline = (now + FIRST_KEY_WITHIN).awake;
        let waiter = Waiter { deadline, reply };
        self.add_job(kind, Box::new(task), Caller::Setting, Some(waiter))?;
        self.after_limit.stage = Stage::Typing { kind, replies };
        Ok(())
    }

    fn take_reply(&mut self, kind: TypedKind, reply: Reply, now: Moment) {
        match reply {
            Reply::Refused(reason) | Reply::Unconfirmed(reason) => self.give_up(&reason, now),
            // Only the menu was closed, for the queue.
            _ if kind == TypedKind::Answer => self.after_limit.stage = Stage::LetGo(now),
            _ => {
                self.after_limit.streak.add(now);
                self.end_attempt(now);
            }
        }
    }

    fn give_up(&mut self, reason: &str, now: Moment) {
        let flag = Event::Flagged(format!("vord did not continue after the limit: {reason}"));
        self.parts.tracker.apply(flag, Source::Command, now);
        self.end_attempt(now);
    }

    fn end_attempt(&mut self, now: Moment) {
        spacing::renew(&self.parts.settings.store, now).or_log("note a continuation");
        self.after_limit.stage = Stage::Waiting;
        self.plan(None, now);
    }

    fn plan(&mut self, at: Option<UnixTime>, now: Moment) {
        let planned = Event::ContinuationPlanned(at);
        self.parts.tracker.apply(planned, Source::Timer, now);
    }
}
