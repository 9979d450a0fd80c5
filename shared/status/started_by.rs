//! Who started a turn. One that a message started must neither call the user nor pass for them.

use super::event::{Declaration, Outcome, StartedBy};
use super::facts::{Facts, Wake};
use crate::clock::Moment;

impl Facts {
    pub(super) fn note_users_turn(&mut self, now: Moment) {
        self.declared = None;
        self.started_by = Some(StartedBy::User);
        self.prompted = Some(now);
        self.transient.wake = None;
        self.transient.only_answers = false;
    }

    pub(super) fn note_scheduled_turn(&mut self) {
        self.started_by = Some(StartedBy::Schedule);
        self.transient.only_answers = false;
    }

    /// Unlike a key of the user's, it marks nothing as seen.
    pub(super) fn note_wake_key(&mut self, at: Moment) {
        self.transient.last_key = Some(at);
        // A key is noted after it was pressed, so the turn that it started may be over already.
        if self.turn.is_none() && at.since(self.settled) >= 0 {
            self.transient.typed_at_rest = false;
            self.transient.wake = Some(Wake {
                owes_result: self.owes_result(),
            });
        }
    }

    /// Called as a turn begins.
    pub(super) fn note_who_started(&mut self, now: Moment) {
        if std::mem::take(&mut self.transient.typed_at_rest) {
            self.note_users_turn(now);
        } else if let Some(wake) = self.transient.wake.take() {
            self.started_by = Some(StartedBy::Message);
            self.transient.only_answers = !wake.owes_result;
            // A question for the user is still open afterwards.
            self.declared
                .take_if(|declared| declared.what != Declaration::Blocked);
        }
    }

    /// Whether it has said that it waits for a peer or a job, or will wake itself.
    pub fn is_handed_off(&self) -> bool {
        match &self.declared {
            Some(declared) => declared.what == Declaration::Waiting,
            None => self.wakeup.is_some(),
        }
    }

    fn owes_result(&self) -> bool {
        let has_result = !matches!(self.last_outcome(), None | Some(Outcome::Cancelled));
        has_result && self.seen.is_none() || self.is_handed_off() || self.cut_off.is_some()
    }
}
