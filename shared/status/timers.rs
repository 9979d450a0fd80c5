//! Every timer. Those that a reader can derive from the stored times are applied in `reduce`; the
//! others change the facts, at a tick.

use super::event::{Failure, Outcome, WorkerKind};
use super::facts::{Facts, Worker};
use super::state::{Reason, State};
use crate::clock::{MINUTE, Millis, Moment, SECOND, UnixTime};

/// A finish shows this late, so that a false one never flashes.
pub(super) const GRACE: Millis = 5 * SECOND;
/// A failure waits this long for its cause, so that a limit never flashes red.
pub(super) const CAUSE_WAIT: Millis = 250;
/// For this long the gap before a queued prompt is no finish, not even in the raw state.
pub(super) const FOLLOW_UP_WAIT: Millis = 2 * SECOND;
/// `done` becomes `idle` after this long.
pub(super) const DONE_FADES: Millis = 3 * MINUTE;
/// A turn has stalled, and a worker is not responding, after this long without a sign of life.
pub(super) const SILENCE: Millis = 5 * MINUTE;
/// An agent that gives no signal is up once its screen has been still for this long.
const STARTUP_STILL: Millis = 2 * SECOND;
/// Focus that rests on the terminal for this long counts as seeing the result.
const FOCUS_RESTS: Millis = 10 * SECOND;
/// A command keeps the session green for this long after its last sign of life.
pub const COMMAND_COUNTS: Millis = 30 * MINUTE;
/// An agent that outlives the order to stop by this much has ignored it.
const STOP_IGNORED: Millis = 30 * SECOND;
/// A wake-up that is this late is not going to come.
const WAKEUP_OVERDUE: Millis = 5 * MINUTE;

impl Facts {
    pub(super) fn tick(&mut self, now: Moment) {
        let is_due = |deadline: Option<Moment>| deadline.is_some_and(|at| now.since(at) >= 0);
        if is_due(self.startup_ends()) {
            self.ready = Some(now);
        }
        if is_due(self.focus_counts(now)) {
            self.see(now);
        }
        for worker in &mut self.workers {
            if is_due(stops_counting(worker)) {
                worker.counts = false;
            }
        }
        if is_due(self.stalls()) {
            self.stalled = Some(now);
            self.transient.has_stalled = true;
        }
        if is_due(self.stop_is_ignored()) {
            self.terminating = None;
            self.last_state = None;
        }
        if is_due(self.continuing_lapses()) {
            self.agent_continues = false;
            self.transient.continuing_gone = None;
        }
        if is_due(self.wakeup_is_overdue(now)) {
            self.wakeup = None;
            self.settle(now);
        }
    }

    /// How long until time alone changes the facts or the status. Only the wrapper can tell.
    pub fn next_change(&self, now: Moment) -> Option<Millis> {
        if self.end.is_some() {
            return None;
        }
        let deadlines = [
            self.startup_ends(),
            self.stalls(),
            self.focus_counts(now),
            self.stop_is_ignored(),
            self.continuing_lapses(),
            self.wakeup_is_overdue(now),
        ];
        let commands = self.workers.iter().filter_map(stops_counting);
        let ticks = deadlines.into_iter().flatten().chain(commands);
        let until_ticks = ticks.map(|at| at.since(now).max(0));
        let until_changes = self.derived_changes(now).into_iter();
        until_ticks
            .chain(until_changes.filter(|&left| left > 0))
            .min()
    }

    /// How long until each change of status that needs no tick. Some may be past.
    fn derived_changes(&self, now: Moment) -> Vec<Millis> {
        let Some(outcome) = &self.outcome else {
            return Vec::new();
        };
        let after_settling = |wait: Millis| (self.settled + wait).since(now);
        match outcome.what {
            Outcome::Finished if self.follow_up => {
                Vec::from([FOLLOW_UP_WAIT, GRACE, DONE_FADES].map(after_settling))
            }
            Outcome::Finished => Vec::from([GRACE, DONE_FADES].map(after_settling)),
            Outcome::Failed(Failure::Unexplained) => vec![(outcome.at + CAUSE_WAIT).since(now)],
            Outcome::Failed(Failure::Limit(Some(reset))) => {
                let times = [Some(reset), self.continuation_is_overdue()];
                let until = |at: UnixTime| at.wall().saturating_sub(now.wall);
                let correction = self.exact_reset_due().map(|due| due.since(now));
                times
                    .into_iter()
                    .flatten()
                    .map(until)
                    .chain(correction)
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn startup_ends(&self) -> Option<Moment> {
        match self.ready {
            Some(_) => None,
            None => Some(self.transient.active + STARTUP_STILL),
        }
    }

    /// A silent worker is never taken for finished, and keeps the session green.
    fn stalls(&self) -> Option<Moment> {
        let is_excused = self.agents_box().is_some()
            || self.suspended.is_some()
            || self.workers.iter().any(|worker| worker.counts);
        let can_stall = self.turn.is_some() && !is_excused && !self.transient.has_stalled;
        can_stall.then(|| self.transient.active + SILENCE)
    }

    fn focus_counts(&self, now: Moment) -> Option<Moment> {
        let focused = self.focused?;
        let status = self.status(now);
        // A limit may end hours after the user has left a terminal that has focus.
        if status.state == State::NeedsYou && status.reason == Some(Reason::LimitEnded) {
            return None;
        }
        let news = if self.flag.is_some() {
            self.transient.flagged
        } else if status.unread {
            self.settled
        } else {
            return None;
        };
        Some(std::cmp::max_by_key(focused, news, |at| at.awake) + FOCUS_RESTS)
    }

    fn stop_is_ignored(&self) -> Option<Moment> {
        Some(self.terminating? + STOP_IGNORED)
    }

    /// A wake-up is set on the wall clock, which also runs while the computer sleeps.
    fn wakeup_is_overdue(&self, now: Moment) -> Option<Moment> {
        let due = self.wakeup.as_ref()?.what? + WAKEUP_OVERDUE;
        Some(now + due.wall().saturating_sub(now.wall))
    }
}

fn stops_counting(worker: &Worker) -> Option<Moment> {
    let is_timed = worker.counts && worker.kind == WorkerKind::Command;
    is_timed.then(|| worker.active + COMMAND_COUNTS)
}
