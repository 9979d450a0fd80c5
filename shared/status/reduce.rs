//! The one function from facts to a state.

use super::event::{
    Ask, Declaration, Ending, Failure, Outcome, Source, StartedBy, Work, WorkerKind,
};
use super::facts::{Fact, Facts};
use super::state::{Reason, State};
use super::timers::{CAUSE_WAIT, DONE_FADES, FOLLOW_UP_WAIT, GRACE};
use crate::clock::{Millis, Moment, UnixTime};

/// What a session's facts amount to at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    pub state: State,
    /// Like `state`, but a finish shows at once.
    pub raw_state: State,
    pub reason: Option<Reason>,
    /// When `state` began, on the wall clock.
    pub since: Millis,
    pub detail: Option<String>,
    /// There is a result that the user has not seen.
    pub unread: bool,
    /// The user knows of this state already, so it raises no alert.
    pub quiet: bool,
    /// When the limit ends.
    pub resets_at: Option<UnixTime>,
    /// When an agent that is handed off will wake itself.
    pub wakes_at: Option<UnixTime>,
}

impl Status {
    fn new(state: State, reason: Option<Reason>, since: Moment) -> Self {
        Self {
            state,
            raw_state: state,
            reason,
            since: since.wall,
            detail: None,
            unread: false,
            quiet: false,
            resets_at: None,
            wakes_at: None,
        }
    }

    fn idle(reason: Reason, since: Moment) -> Self {
        Self::new(State::Idle, Some(reason), since)
    }

    fn with_detail(mut self, detail: Option<&String>) -> Self {
        self.detail = detail.cloned();
        self
    }
}

impl Facts {
    /// Whether a prompt that was queued in the agent is about to begin the next turn.
    pub fn turn_follows(&self, now: Moment) -> bool {
        self.follow_up && now.since(self.settled) < FOLLOW_UP_WAIT
    }

    /// The first of these that holds decides.
    pub fn status(&self, now: Moment) -> Status {
        self.ended()
            .or_else(|| self.paused())
            .or_else(|| self.limited(now))
            .or_else(|| self.past_limit(now))
            .or_else(|| self.blocked())
            .or_else(|| self.died(now))
            .or_else(|| self.working())
            .or_else(|| self.left_unfinished())
            .or_else(|| self.as_declared())
            .or_else(|| self.scheduled())
            .or_else(|| self.unread(now))
            .or_else(|| self.in_own_dialog())
            .unwrap_or_else(|| self.resting())
    }

    fn ended(&self) -> Option<Status> {
        let Some(end) = &self.end else {
            return Some(Status::new(State::Terminating, None, self.terminating?));
        };
        Some(match end.what {
            Ending::Quit => Status::new(State::Archived, None, end.at),
            Ending::Interrupted => Status::new(State::Interrupted, None, end.at),
            Ending::Crashed => Status {
                detail: self.exit_code.map(|code| format!("exit status {code}")),
                ..Status::new(State::Error, Some(Reason::Crashed), end.at)
            },
        })
    }

    fn paused(&self) -> Option<Status> {
        let (reason, since) = match (self.parked, self.suspended) {
            (Some(since), _) => (Reason::Parked, since),
            (None, Some(since)) => (Reason::Suspended, since),
            (None, None) => return None,
        };
        Some(Status::new(State::Paused, Some(reason), since))
    }

    fn limited(&self, now: Moment) -> Option<Status> {
        let outcome = self.outcome.as_ref()?;
        let Outcome::Failed(Failure::Limit(resets_at)) = outcome.what else {
            return None;
        };
        let has_passed = resets_at.is_some_and(|reset| reset <= now.unix_time());
        let may_be_corrected = self.exact_reset_due().is_some_and(|due| due.since(now) > 0);
        if has_passed && !may_be_corrected {
            return None;
        }
        Some(Status {
            resets_at,
            detail: outcome.detail.clone(),
            ..Status::new(State::Limited, None, outcome.at)
        })
    }

    /// The limit has ended, and the turn that it stopped is still undone.
    fn past_limit(&self, now: Moment) -> Option<Status> {
        let reset = self.reset()?;
        let has_dialog = self.has_limit_dialog(reset);
        let mut workers = self.workers.iter();
        // A subagent's end begins a turn.
        let has_subagent = workers.any(|it| it.counts && it.kind == WorkerKind::Subagent);
        if has_subagent || self.agents_box().is_some() && !has_dialog {
            return None;
        }
        let mut status = if self.awaits_continuation(now) {
            Status {
                wakes_at: self.continue_at,
                detail: Some("about to continue after its limit".to_owned()),
                ..Status::new(State::HandedOff, None, now)
            }
        } else if has_dialog || self.seen.is_none() && !self.cleared_at_limit {
            Status {
                unread: self.seen.is_none(),
                detail: self.outcome.as_ref()?.detail.clone(),
                ..Status::new(State::NeedsYou, Some(Reason::LimitEnded), now)
            }
        } else {
            return None;
        };
        status.since = reset.wall();
        Some(status)
    }

    fn blocked(&self) -> Option<Status> {
        let open = self.agents_box()?;
        let reason = match open.what {
            Ask::Permission => Reason::Permission,
            Ask::Question => Reason::Question,
            Ask::Plan => Reason::Plan,
            Ask::Dialog => Reason::Dialog,
        };
        let on_screen = self.guessed_box.as_ref().and_then(|it| it.detail.as_ref());
        let detail = open.detail.as_ref().or(on_screen);
        Some(Status::new(State::NeedsYou, Some(reason), open.at).with_detail(detail))
    }

    fn died(&self, now: Moment) -> Option<Status> {
        let outcome = self.outcome.as_ref()?;
        let reason = match outcome.what {
            Outcome::Failed(Failure::Unexplained) if now.since(outcome.at) < CAUSE_WAIT => {
                return Some(self.still_working());
            }
            Outcome::Failed(Failure::Unexplained | Failure::Provider) => Reason::Provider,
            Outcome::Failed(Failure::Auth) => Reason::Auth,
            _ => return None,
        };
        let status = Status::new(State::Error, Some(reason), outcome.at);
        Some(status.with_detail(outcome.detail.as_ref()))
    }

    fn working(&self) -> Option<Status> {
        let counts = |kind: WorkerKind| {
            let mut workers = self.workers.iter();
            workers.any(|worker| worker.counts && worker.kind == kind)
        };
        let reason = match self.turn.as_ref().map(|turn| turn.what) {
            Some(Work::Turn) => Reason::Turn,
            Some(Work::Compacting) => Reason::Compacting,
            None if counts(WorkerKind::Subagent) => Reason::Subagents,
            None if counts(WorkerKind::Command) => Reason::Background,
            None => return None,
        };
        if let Some(since) = self.stalled {
            return Some(Status::new(State::Stalled, None, since));
        }
        let status = Status::new(State::Working, Some(reason), self.busy);
        Some(status.with_detail(self.question.as_ref()))
    }

    /// It shows once the agent is up, and can be told to go on.
    fn left_unfinished(&self) -> Option<Status> {
        self.ready?;
        Some(Status::new(
            State::NeedsYou,
            Some(Reason::CutOff),
            self.cut_off?,
        ))
    }

    fn as_declared(&self) -> Option<Status> {
        let declared = self.declared.as_ref()?;
        let (state, reason) = match declared.what {
            Declaration::Blocked => (State::NeedsYou, Some(Reason::Question)),
            Declaration::Waiting => (State::HandedOff, None),
            Declaration::Idle => (State::Idle, Some(Reason::Seen)),
            Declaration::Working | Declaration::Done => return None,
        };
        let since = std::cmp::max_by_key(declared.at, self.settled, |at| at.awake);
        // It stood before the message came, and has had its alert.
        let is_told =
            self.started_by == Some(StartedBy::Message) && self.busy.since(declared.at) > 0;
        Some(Status {
            quiet: is_told,
            detail: declared.detail.clone(),
            ..Status::new(state, reason, since)
        })
    }

    fn scheduled(&self) -> Option<Status> {
        let wakeup = self.wakeup.as_ref()?;
        if self.last_outcome()? != Outcome::Finished {
            return None;
        }
        Some(Status {
            wakes_at: wakeup.what,
            detail: self.question.as_ref().or(wakeup.detail.as_ref()).cloned(),
            ..Status::new(State::HandedOff, None, self.settled)
        })
    }

    /// A finish, or the end of a limit that left no turn undone, that the user has not seen.
    fn unread(&self, now: Moment) -> Option<Status> {
        let outcome = self.outcome.as_ref()?;
        if self.ready.is_none() || self.seen.is_some() || outcome.what == Outcome::Cancelled {
            return None;
        }
        let mut status = match outcome.what {
            Outcome::Failed(Failure::Limit(Some(reset))) => Status {
                since: reset.wall(),
                ..Status::idle(Reason::LimitEnded, now)
            },
            _ if self.turn_follows(now) => {
                return Some(self.still_working());
            }
            _ => self.finished(outcome, now),
        };
        status.unread = true;
        Some(status.with_detail(outcome.detail.as_ref()))
    }

    fn finished(&self, outcome: &Fact<Outcome>, now: Moment) -> Status {
        let age = now.since(self.settled);
        // A finish that the agent declares itself cannot be a false one.
        if age < GRACE && outcome.source != Source::Command {
            Status {
                raw_state: State::Done,
                ..self.still_working()
            }
        } else if age < DONE_FADES {
            Status {
                quiet: self.announced,
                ..Status::new(State::Done, None, self.settled)
            }
        } else {
            Status::idle(Reason::Timeout, self.settled + DONE_FADES)
        }
    }

    fn in_own_dialog(&self) -> Option<Status> {
        let open = self.open_box()?;
        Some(Status {
            quiet: true,
            detail: open.detail.clone(),
            ..Status::new(State::NeedsYou, Some(Reason::Dialog), open.at)
        })
    }

    fn resting(&self) -> Status {
        let Some(ready) = self.ready else {
            return Status::new(State::Starting, None, self.started);
        };
        match (&self.outcome, self.seen) {
            (Some(outcome), _) if outcome.what == Outcome::Cancelled => {
                Status::idle(Reason::Cancelled, outcome.at)
            }
            (Some(_), Some(seen)) => Status::idle(Reason::Seen, seen),
            _ => Status::new(State::Ready, None, ready),
        }
    }

    /// What shows while the end of a turn is not yet believed.
    fn still_working(&self) -> Status {
        Status::new(State::Working, Some(Reason::Turn), self.busy)
    }
}
