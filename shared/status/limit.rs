//! The time after a usage limit: the turn that it left undone, and who is about to continue it.

use super::event::{Ask, Failure, Outcome};
use super::facts::{Facts, Undo};
use super::timers::GRACE;
use crate::clock::{MINUTE, Millis, Moment, SECOND, UnixTime};

/// Agents round a reset down to the minute, so a prompt is safe only this long after it.
pub const RESET_ROUNDING: Millis = MINUTE;
/// The agent's record follows its message within this time.
const RECORD_FOLLOWS: Millis = 2 * SECOND;
const MENU_OPENS_WITHIN: Millis = 3 * SECOND;
/// A continuation that is this late is not going to come.
const OVERDUE: Millis = 5 * MINUTE;

impl Facts {
    /// The reset of the limit that ended the last turn, if both are known. It may be past.
    pub fn reset(&self) -> Option<UnixTime> {
        match self.last_outcome()? {
            Outcome::Failed(Failure::Limit(reset)) => reset,
            _ => None,
        }
    }

    /// Whether a key has reached the agent after this moment. Known only in the wrapper.
    pub fn has_key_since(&self, moment: Moment) -> bool {
        let last_key = self.transient.last_key;
        last_key.is_some_and(|key| key.since(moment) > 0)
    }

    pub fn has_key_since_outcome(&self) -> bool {
        let outcome = self.outcome.as_ref();
        outcome.is_some_and(|outcome| self.has_key_since(outcome.at))
    }

    /// Whether a queued prompt must wait, since it would be lost to the limit, or would get ahead of
    /// a continuation.
    pub fn limit_holds_prompts(&self, now: Moment) -> bool {
        let Some(reset) = self.reset() else {
            return self.is_limited();
        };
        let free_at = self.continue_at.unwrap_or(reset + RESET_ROUNDING);
        now.unix_time() < free_at || self.agent_continues && self.awaits_continuation(now)
    }

    /// A message can round a reset into the past. The limit then holds until this moment, by which
    /// the agent's record would have told the exact time.
    pub(super) fn exact_reset_due(&self) -> Option<Moment> {
        let hit = self.outcome.as_ref()?.at;
        let reset = self.reset()?;
        let is_rounded = reset < hit.unix_time() && hit.unix_time() < reset + RESET_ROUNDING;
        is_rounded.then(|| hit + RECORD_FOLLOWS)
    }

    /// Whether the agent or vord is about to continue.
    pub(super) fn awaits_continuation(&self, now: Moment) -> bool {
        let overdue = self.continuation_is_overdue();
        overdue.is_some_and(|at| now.unix_time() < at)
    }

    pub(super) fn continuation_is_overdue(&self) -> Option<UnixTime> {
        let reset = self.reset()?;
        let due = if self.agent_continues {
            reset
        } else {
            self.continue_at?
        };
        Some(due + OVERDUE)
    }

    /// Whether the open box is a dialog from the time of the limit, such as an offer of ways out.
    pub(super) fn has_limit_dialog(&self, reset: UnixTime) -> bool {
        let latest = reset + RESET_ROUNDING;
        let open = self.agents_box();
        open.is_some_and(|open| open.what == Ask::Dialog && open.at.unix_time() < latest)
    }

    /// An agent may signal work for the instant in which it opens its menu at a limit. That was no
    /// turn, so the limit still holds.
    pub(super) fn retract_menus_turn(&mut self, now: Moment) {
        let Some(Undo { before, .. }) = &self.transient.undo else {
            return;
        };
        let outcome = before.outcome.as_ref();
        let is_recent = outcome.is_some_and(|outcome| now.since(outcome.at) < MENU_OPENS_WITHIN);
        if self.turn.is_some() && before.is_limited() && is_recent {
            self.retract_turn(now);
            // The limit's exact reset may have come meanwhile.
            if let Some(cause) = self.transient.cause.take() {
                self.add_cause(cause);
            }
        }
    }

    /// When the limit was hit that still holds, if one does.
    pub fn limited_since(&self, now: Moment) -> Option<Moment> {
        let has_passed = self.reset().is_some_and(|reset| reset <= now.unix_time());
        if !self.is_limited() || has_passed {
            return None;
        }
        Some(self.outcome.as_ref()?.at)
    }

    pub(super) fn lift_limit(&mut self, now: Moment) {
        if let Some(hit) = self.limited_since(now)
            && let Some(outcome) = &mut self.outcome
        {
            outcome.what = Outcome::Failed(Failure::Limit(Some(now.unix_time())));
            self.transient.lifted_limit = Some(hit);
            self.agent_continues = false;
            self.continue_at = None;
        }
    }

    pub(super) fn note_continuing(&mut self, shows: bool, now: Moment) {
        // The agent knows nothing of a lifted limit, and would wait for the old reset.
        let hit = self.outcome.as_ref().map(|outcome| outcome.at);
        if hit.is_some() && hit == self.transient.lifted_limit {
            return;
        }
        if shows {
            self.agent_continues = true;
            self.transient.continuing_gone = None;
        } else if self.agent_continues {
            self.transient.continuing_gone.get_or_insert(now);
        }
    }

    /// The agent takes its notice down a moment before its turn begins.
    pub(super) fn continuing_lapses(&self) -> Option<Moment> {
        Some(self.transient.continuing_gone? + GRACE)
    }
}
