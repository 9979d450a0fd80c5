//! A turn's start and end, and how the several accounts of one ending are merged.

use super::{Fact, Facts, Failure, Outcome, Source, Work};
use crate::clock::{Millis, Moment, SECOND, UnixTime};

/// Clearing a conversation looks like a turn for a moment. One this short has not ended a limit.
const BLIP: Millis = 2 * SECOND;

impl Facts {
    pub(super) fn clear(&mut self, now: Moment) {
        let displaced = self
            .memory
            .displaced_limit
            .take()
            .filter(|(_, at)| now.since(*at) < BLIP);
        self.outcome = self
            .outcome
            .take()
            .filter(is_limit)
            .or(displaced.map(|(limit, _)| limit));
        (self.turn, self.question, self.declared, self.ready) = (None, None, None, Some(now));
    }

    pub(super) fn start_turn(&mut self, next: Fact<Work>) {
        let now = next.at;
        if let Some(turn) = &mut self.turn {
            turn.what = next.what;
            if matches!(turn.source, Source::Screen | Source::Command) {
                (turn.source, turn.rule) = (next.source, next.rule);
            }
            return;
        }
        self.turn_count += 1;
        if std::mem::take(&mut self.memory.typed) {
            self.declared = None;
        }
        self.memory.displaced_limit = self
            .outcome
            .take()
            .filter(is_limit)
            .map(|limit| (limit, now));
        (
            self.memory.cause,
            self.memory.active,
            self.memory.has_stalled,
        ) = (None, now, false);
        (self.turn, self.ready) = (Some(next), self.ready.or(Some(now)));
    }

    pub(super) fn end_turn(&mut self, mut ending: Fact<Outcome>) {
        if self.turn.take().is_none() {
            if matches!(ending.what, Outcome::Failed(_)) {
                self.worsen(ending);
            }
            return;
        }
        let (question, cause) = (self.question.take(), self.memory.cause.take());
        match ending.what {
            Outcome::Finished => ending.detail = question.or(ending.detail),
            Outcome::Cancelled => self.disown_commands(),
            Outcome::Failed(_) => {}
        }
        // A turn that finishes has recovered from whatever went wrong on the way.
        let cause = cause.filter(|_| ending.what != Outcome::Finished);
        self.seen = None;
        self.follow_up = self
            .memory
            .queued
            .take()
            .is_some_and(|shown| ending.at.since(shown) < SECOND);
        self.worsen(ending);
        if let Some(cause) = cause {
            self.explain(cause);
        }
    }

    pub(super) fn explain(&mut self, cause: Fact<Failure>) {
        let weight = |fact: &Fact<Failure>| Outcome::Failed(fact.what).weight();
        if self.turn.is_some() {
            self.memory.cause = self
                .memory
                .cause
                .take()
                .filter(|known| weight(known) > weight(&cause))
                .or(Some(cause));
        } else if self
            .last_outcome()
            .is_some_and(|outcome| outcome != Outcome::Finished)
        {
            self.worsen(cause.of(Outcome::Failed(cause.what), cause.detail.clone()));
        }
    }

    pub(super) fn worsen(&mut self, mut next: Fact<Outcome>) {
        if self.turn.is_some() {
            return;
        }
        if let Some(known) = &self.outcome {
            // The agent's record has the reset to the second; its message has it to the minute.
            let more_exact = is_limit(known) && next.source == Source::File;
            if next.what.weight() + u8::from(more_exact) <= known.what.weight() {
                return;
            }
            next.at = known.at;
            next.detail = next.detail.or_else(|| known.detail.clone());
        }
        if next.what == Outcome::Failed(Failure::Limit(None)) {
            let window = self
                .memory
                .quota_resets_at
                .filter(|&at| at > next.at.unix_time());
            next.what = Outcome::Failed(Failure::Limit(window));
        }
        self.outcome = Some(next);
    }

    pub(super) fn read_quota(&mut self, resets_at: Option<UnixTime>, now: Moment) {
        self.memory.quota_resets_at = resets_at;
        if let Some(Fact {
            what: Outcome::Failed(Failure::Limit(reset)),
            at,
            ..
        }) = &mut self.outcome
        {
            // A reading that comes with the refusal is not a later one.
            let room = (resets_at.is_none() && now.since(*at) > BLIP).then_some(now.unix_time());
            *reset = room.or(*reset).or(resets_at);
        }
    }
}

fn is_limit(outcome: &Fact<Outcome>) -> bool {
    matches!(outcome.what, Outcome::Failed(Failure::Limit(_)))
}
