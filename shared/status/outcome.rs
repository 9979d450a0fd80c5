//! Several sources tell how one turn ended, in any order. The worst and most exact account stands.

use super::event::{Failure, Outcome, Source};
use super::facts::{Fact, Facts};
use crate::clock::UnixTime;

impl Facts {
    /// Whether the last turn ended at a limit, which may have been reset since.
    pub fn is_limited(&self) -> bool {
        self.last_outcome().is_some_and(is_limit)
    }

    pub(super) fn add_cause(&mut self, cause: Fact<Failure>) {
        let failed = Outcome::Failed(cause.what);
        if self.turn.is_some() {
            let known = self.transient.cause.as_ref();
            if known.is_none_or(|known| weight(Outcome::Failed(known.what)) <= weight(failed)) {
                self.transient.cause = Some(cause);
            }
        } else if !matches!(self.last_outcome(), None | Some(Outcome::Finished)) {
            self.merge_outcome(cause.claim(failed, cause.detail.clone()));
        }
    }

    pub(super) fn merge_outcome(&mut self, mut next: Fact<Outcome>) {
        if self.turn.is_some() {
            return;
        }
        if let Some(known) = &self.outcome {
            if !replaces(&next, known) {
                return;
            }
            next.at = known.at;
            if next.detail.is_none() {
                next.detail = known.detail.clone();
            }
        }
        if let Outcome::Failed(Failure::Limit(reset @ None)) = &mut next.what {
            let ended = next.at.unix_time();
            *reset = self.transient.quota_resets_at.filter(|&at| at > ended);
        }
        if matches!(next.what, Outcome::Failed(_)) {
            self.confirm_turn();
        }
        self.outcome = Some(next);
    }

    pub(super) fn read_quota(&mut self, resets_at: Option<UnixTime>) {
        self.transient.quota_resets_at = resets_at;
        if let Some(outcome) = &mut self.outcome
            && let Outcome::Failed(Failure::Limit(reset @ None)) = &mut outcome.what
        {
            *reset = resets_at;
        }
    }
}

fn replaces(next: &Fact<Outcome>, known: &Fact<Outcome>) -> bool {
    // The agent's record has the reset to the second, and its message only to the minute.
    let is_more_exact = is_limit(known.what) && next.source == Source::File;
    if is_more_exact {
        weight(next.what) >= weight(known.what)
    } else {
        weight(next.what) > weight(known.what)
    }
}

fn weight(outcome: Outcome) -> u8 {
    match outcome {
        Outcome::Finished => 0,
        Outcome::Cancelled => 1,
        Outcome::Failed(Failure::Unexplained) => 2,
        Outcome::Failed(Failure::Provider) => 3,
        Outcome::Failed(Failure::Auth) => 4,
        Outcome::Failed(Failure::Limit(None)) => 5,
        Outcome::Failed(Failure::Limit(Some(_))) => 6,
    }
}

fn is_limit(outcome: Outcome) -> bool {
    matches!(outcome, Outcome::Failed(Failure::Limit(_)))
}
