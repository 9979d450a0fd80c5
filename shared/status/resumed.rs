//! What a resumed session keeps of the run before it: a limit that still holds, and work that was
//! cut off.

use super::event::{Ending, Failure, Outcome, WorkerKind};
use super::facts::{Fact, Facts};
use super::state::State;
use crate::clock::{HOUR, Millis, Moment};

/// A limit without a known reset is carried over for as long as the shortest usual window.
const UNKNOWN_LIMIT_HOLDS: Millis = 5 * HOUR;

impl Facts {
    /// Takes over from the facts of an agent that has ended.
    pub fn resume_after(&mut self, before: &Self) {
        let now = self.started;
        // Time awake starts anew with each boot.
        self.prompted = before.prompted.map(|at| Moment { awake: 0, ..at });
        if let Some(mut limit) = before.lasting_limit(now) {
            limit.at.awake = now.awake;
            self.outcome = Some(limit);
            self.settled = now;
        } else if before.was_cut_off() {
            self.cut_off = Some(now);
        }
    }

    fn lasting_limit(&self, now: Moment) -> Option<Fact<Outcome>> {
        let outcome = self.outcome.clone()?;
        let ends = match outcome.what {
            Outcome::Failed(Failure::Limit(Some(reset))) => reset.wall(),
            Outcome::Failed(Failure::Limit(None)) => (outcome.at + UNKNOWN_LIMIT_HOLDS).wall,
            _ => return None,
        };
        (now.wall < ends).then_some(outcome)
    }

    /// It goes by `last_state`, since an agent that is told to stop may still cancel its turn.
    fn was_cut_off(&self) -> bool {
        let ending = self.end.as_ref().map(|end| end.what);
        if ending == Some(Ending::Quit) || !self.had_turn {
            return false;
        }
        let mut workers = self.workers.iter();
        let had_subagent = workers.any(|worker| worker.kind == WorkerKind::Subagent);
        let had_finished = self.last_outcome() == Some(Outcome::Finished) && !had_subagent;
        match self.last_state {
            // A server that outlived its turn kept the session green, but no work is lost with it.
            Some(State::Working | State::Stalled) => !had_finished,
            Some(State::NeedsYou) if !self.own_dialog => true,
            // Its limit has ended in the meantime.
            Some(State::Limited | State::HandedOff) if self.is_limited() => !self.cleared_at_limit,
            _ => self.cut_off.is_some(),
        }
    }
}
