//! A turn's start and end, and the undoing of one that was none.

use super::event::{Outcome, Source, Work};
use super::facts::{Answer, Fact, Facts, Undo};
use crate::clock::{Millis, Moment, SECOND};

/// Clearing a conversation looks like a turn for at most this long.
const CLEARING_TAKES: Millis = 2 * SECOND;
/// Whatever has looked like a turn for this long counts as one.
const RETRACTABLE_FOR: Millis = 10 * SECOND;
/// A queued prompt follows the turn if the screen showed it this shortly before the end.
const QUEUE_SHOWN_WITHIN: Millis = SECOND;

impl Facts {
    pub(super) fn come_up(&mut self, now: Moment) {
        self.ready.get_or_insert(now);
    }

    /// A limit belongs to the account, so it outlasts the conversation.
    pub(super) fn clear(&mut self, now: Moment) {
        if let Some(undo) = self.transient.undo.take()
            && now.since(undo.began) < CLEARING_TAKES
            && !self.is_limited()
        {
            self.outcome = undo.before.outcome;
            self.cut_off = undo.before.cut_off;
        }
        // An agent also says this as it opens the conversation that it was told to resume.
        if self.transient.last_key.is_some() {
            self.cut_off = None;
            self.cleared_at_limit = self.is_limited();
        }
        if !self.is_limited() {
            self.outcome = None;
        }
        self.turn = None;
        self.question = None;
        self.declared = None;
        self.wakeup = None;
        self.ready = Some(now);
    }

    pub(super) fn start_turn(&mut self, next: Fact<Work>) {
        let work = next.what;
        match &mut self.turn {
            None => self.begin_turn(next),
            Some(turn) => {
                turn.what = work;
                // Any other source is better evidence than these two.
                if matches!(turn.source, Source::Screen | Source::Command) {
                    turn.source = next.source;
                    turn.rule = next.rule;
                }
            }
        }
        if work == Work::Compacting {
            self.confirm_turn();
        }
    }

    fn begin_turn(&mut self, turn: Fact<Work>) {
        let now = turn.at;
        // Dropped first, so that the copy holds no copy of its own.
        self.transient.undo = None;
        self.transient.undo = Some(Undo {
            began: now,
            before: Box::new(self.clone()),
        });
        self.note_who_started(now);
        self.turn_count += 1;
        self.cleared_at_limit = false;
        self.cut_off = None;
        self.outcome = None;
        self.announced = false;
        self.question = None;
        self.wakeup = None;
        self.disown_commands();
        self.transient.answer = Answer::Unknown;
        self.transient.cause = None;
        self.transient.active = now;
        self.transient.has_stalled = false;
        self.come_up(now);
        self.turn = Some(turn);
    }

    /// The latest turn is a real one, and can no longer be retracted.
    pub(super) fn confirm_turn(&mut self) {
        self.transient.undo = None;
    }

    /// Whether the latest turn may still prove to be none.
    pub fn can_retract_turn(&self, now: Moment) -> bool {
        let undo = self.transient.undo.as_ref();
        undo.is_some_and(|undo| now.since(undo.began) < RETRACTABLE_FOR)
    }

    /// Puts back all that the start and the end of the latest turn changed.
    pub(super) fn retract_turn(&mut self, now: Moment) {
        if !self.can_retract_turn(now) {
            return;
        }
        let Some(Undo { before, .. }) = self.transient.undo.take() else {
            return;
        };
        for worker in &mut self.workers {
            let earlier = before.workers.iter().find(|it| it.id == worker.id);
            worker.counts |= earlier.is_some_and(|earlier| earlier.counts);
        }
        self.turn = None;
        self.had_turn = before.had_turn;
        self.turn_count = before.turn_count;
        self.started_by = before.started_by;
        self.prompted = before.prompted;
        self.outcome = before.outcome;
        self.follow_up = before.follow_up;
        self.busy = before.busy;
        self.settled = before.settled;
        self.seen = before.seen;
        self.announced = before.announced;
        self.question = before.question;
        self.wakeup = before.wakeup;
        self.declared = before.declared;
        self.cut_off = before.cut_off;
        self.cleared_at_limit = before.cleared_at_limit;
        self.transient.answer = before.transient.answer;
        self.transient.only_answers = before.transient.only_answers;
    }

    pub(super) fn end_turn(&mut self, mut ending: Fact<Outcome>) {
        let has_failed = matches!(ending.what, Outcome::Failed(_));
        if self.turn.take().is_none() {
            if has_failed {
                self.merge_outcome(ending);
            }
            return;
        }
        let question = self.question.take();
        let mut cause = self.transient.cause.take();
        match ending.what {
            Outcome::Finished => {
                ending.detail = question.or(ending.detail);
                // The turn has recovered from whatever went wrong on the way.
                cause = None;
            }
            Outcome::Cancelled => self.disown_commands(),
            Outcome::Failed(_) => {}
        }
        let queued = self.transient.queued.take();
        self.follow_up = queued.is_some_and(|shown| ending.at.since(shown) < QUEUE_SHOWN_WITHIN);
        self.seen = None;
        self.merge_outcome(ending);
        if let Some(cause) = cause {
            self.add_cause(cause);
        }
    }

    /// The work has ended, and its result is new, unless it was for another agent alone.
    pub(super) fn settle(&mut self, now: Moment) {
        let has_finished = self.last_outcome() == Some(Outcome::Finished);
        self.settled = now;
        self.seen = (has_finished && self.transient.only_answers).then_some(now);
        self.stalled = None;
    }

    pub(super) fn see(&mut self, now: Moment) {
        self.flag = None;
        if self.status(now).unread {
            self.seen = Some(now);
        }
    }
}
