//! Every timer. Those that readers can derive from timestamps are applied in `reduce`; the others need a tick.

use super::{Facts, Failure, Outcome, WorkerKind};
use crate::clock::{MINUTE, Millis, Moment, SECOND};

/// A finish shows this late, so that a false one never flashes.
pub(super) const GRACE: Millis = 5 * SECOND;
/// A failure waits this long for its cause, so that a limit never flashes red.
pub(super) const CAUSE_WAIT: Millis = 250;
/// The gap before a queued prompt is no finish, not even in the raw state.
pub(super) const FOLLOW_UP_WAIT: Millis = 2 * SECOND;
pub(super) const DONE_FADES: Millis = 180 * SECOND;
pub(super) const SILENCE: Millis = 5 * MINUTE;
const STARTUP_STILL: Millis = 2 * SECOND;
const FOCUS_RESTS: Millis = 10 * SECOND;
const COMMAND_COUNTS: Millis = 30 * MINUTE;
/// An agent that outlives the order to stop by this much has ignored it.
const STOP_IGNORED: Millis = 30 * SECOND;

impl Facts {
    pub(super) fn tick(&mut self, now: Moment) {
        let due = |deadline: Option<Moment>| deadline.is_some_and(|at| now.since(at) >= 0);
        if due(self.startup_ends()) {
            self.ready = Some(now);
        }
        if due(self.focus_counts(now)) {
            self.see(now);
        }
        for worker in self
            .workers
            .iter_mut()
            .filter(|worker| worker.kind == WorkerKind::Command)
        {
            worker.counts &= !due(Some(worker.active + COMMAND_COUNTS));
        }
        if due(self.stalls()) {
            (self.stalled, self.memory.has_stalled) = (Some(now), true);
        }
        if due(self.terminating.map(|at| at + STOP_IGNORED)) {
            (self.terminating, self.last_state) = (None, None);
        }
    }

    /// How long until time alone changes the facts or the status. Only the wrapper can tell.
    pub fn next_change(&self, now: Moment) -> Option<Millis> {
        if self.end.is_some() {
            return None;
        }
        let commands = self
            .workers
            .iter()
            .filter(|worker| worker.counts && worker.kind == WorkerKind::Command);
        let ticks = [
            self.startup_ends(),
            self.stalls(),
            self.focus_counts(now),
            self.terminating.map(|at| at + STOP_IGNORED),
        ]
        .into_iter()
        .flatten()
        .chain(commands.map(|worker| worker.active + COMMAND_COUNTS))
        .map(|at| at.since(now).max(0));
        let derived = match self.outcome.as_ref().map(|fact| (fact.what, fact.at)) {
            Some((Outcome::Finished, _)) => {
                let waits = [GRACE, DONE_FADES]
                    .into_iter()
                    .chain(self.follow_up.then_some(FOLLOW_UP_WAIT));
                waits.map(|wait| (self.settled + wait).since(now)).collect()
            }
            Some((Outcome::Failed(Failure::Unexplained), at)) => vec![(at + CAUSE_WAIT).since(now)],
            Some((Outcome::Failed(Failure::Limit(Some(reset))), _)) => {
                vec![reset.wall().saturating_sub(now.wall)]
            }
            _ => Vec::new(),
        };
        ticks
            .chain(derived.into_iter().filter(|&left| left > 0))
            .min()
    }

    fn startup_ends(&self) -> Option<Moment> {
        self.ready
            .is_none()
            .then(|| self.memory.active + STARTUP_STILL)
    }

    /// A silent worker is never taken for finished, and keeps the session green.
    fn stalls(&self) -> Option<Moment> {
        let excused = self.open_box().is_some()
            || self.suspended.is_some()
            || self.workers.iter().any(|w| w.counts);
        (self.turn.is_some() && !excused && !self.memory.has_stalled)
            .then(|| self.memory.active + SILENCE)
    }

    fn focus_counts(&self, now: Moment) -> Option<Moment> {
        let focused = self.focused?;
        let news = if self.flag.is_some() {
            self.memory.flagged
        } else {
            self.status(now).unread.then_some(self.settled)?
        };
        Some(std::cmp::max_by_key(focused, news, |at| at.awake) + FOCUS_RESTS)
    }
}
