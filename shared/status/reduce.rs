//! The one function from facts to a state.

use super::timers::{CAUSE_WAIT, DONE_FADES, FOLLOW_UP_WAIT, GRACE};
use super::{
    Ask, Declaration, Ending, Facts, Failure, Outcome, Reason, Source, State, Work, WorkerKind,
};
use crate::clock::{Millis, Moment, UnixTime};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    pub state: State,
    /// Like `state`, but a finish shows at once.
    pub raw_state: State,
    pub reason: Option<Reason>,
    /// When `state` began, on the wall clock.
    pub since: Millis,
    pub detail: Option<String>,
    pub unread: bool,
    /// Unix seconds.
    pub resets_at: Option<UnixTime>,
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
            resets_at: None,
        }
    }

    fn saying(self, detail: &Option<String>) -> Self {
        Self {
            detail: detail.clone(),
            ..self
        }
    }
}

impl Facts {
    pub fn status(&self, now: Moment) -> Status {
        self.ended()
            .or_else(|| self.paused())
            .or_else(|| self.limited(now))
            .or_else(|| self.blocked())
            .or_else(|| self.died(now))
            .or_else(|| self.working())
            .or_else(|| self.as_declared())
            .unwrap_or_else(|| self.resting(now))
    }

    fn ended(&self) -> Option<Status> {
        let Some(end) = &self.end else {
            return self
                .terminating
                .map(|at| Status::new(State::Terminating, None, at));
        };
        Some(match end.what {
            Ending::Quit => Status::new(State::Archived, None, end.at),
            Ending::Interrupted => Status::new(State::Interrupted, None, end.at),
            Ending::Crashed => Status::new(State::Error, Some(Reason::Crashed), end.at)
                .saying(&self.exit_code.map(|code| format!("exit status {code}"))),
        })
    }

    fn paused(&self) -> Option<Status> {
        let parked = self
            .parked
            .map(|at| Status::new(State::Paused, Some(Reason::Parked), at));
        parked.or(self
            .suspended
            .map(|at| Status::new(State::Paused, Some(Reason::Suspended), at)))
    }

    fn limited(&self, now: Moment) -> Option<Status> {
        let fact = self.outcome.as_ref()?;
        let Outcome::Failed(Failure::Limit(resets_at)) = fact.what else {
            return None;
        };
        let status = Status {
            resets_at,
            ..Status::new(State::Limited, None, fact.at).saying(&fact.detail)
        };
        resets_at
            .is_none_or(|at| now.unix_time() < at)
            .then_some(status)
    }

    fn blocked(&self) -> Option<Status> {
        let open = self.open_box()?;
        let reason = match open.what {
            Ask::Permission => Reason::Permission,
            Ask::Question => Reason::Question,
            Ask::Plan => Reason::Plan,
            Ask::Dialog => Reason::Dialog,
        };
        let detail = open
            .detail
            .clone()
            .or_else(|| self.guessed_box.as_ref()?.detail.clone());
        Some(Status::new(State::NeedsYou, Some(reason), open.at).saying(&detail))
    }

    fn died(&self, now: Moment) -> Option<Status> {
        let fact = self.outcome.as_ref()?;
        let reason = match fact.what {
            Outcome::Failed(Failure::Unexplained) if now.since(fact.at) < CAUSE_WAIT => {
                return Some(Status::new(State::Working, Some(Reason::Turn), self.busy));
            }
            Outcome::Failed(Failure::Unexplained | Failure::Provider) => Reason::Provider,
            Outcome::Failed(Failure::Auth) => Reason::Auth,
            _ => return None,
        };
        Some(Status::new(State::Error, Some(reason), fact.at).saying(&fact.detail))
    }

    fn working(&self) -> Option<Status> {
        let counts = |kind: WorkerKind| {
            self.workers
                .iter()
                .any(|worker| worker.counts && worker.kind == kind)
        };
        let reason = match self.turn.as_ref().map(|turn| turn.what) {
            Some(Work::Turn) => Reason::Turn,
            Some(Work::Compacting) => Reason::Compacting,
            None if counts(WorkerKind::Subagent) => Reason::Subagents,
            None if counts(WorkerKind::Command) => Reason::Background,
            None => return None,
        };
        Some(match self.stalled {
            Some(at) => Status::new(State::Stalled, None, at),
            None => Status::new(State::Working, Some(reason), self.busy).saying(&self.question),
        })
    }

    fn as_declared(&self) -> Option<Status> {
        let fact = self.declared.as_ref()?;
        let (state, reason) = match fact.what {
            Declaration::Blocked => (State::NeedsYou, Some(Reason::Question)),
            Declaration::Waiting => (State::HandedOff, None),
            Declaration::Idle => (State::Idle, Some(Reason::Seen)),
            Declaration::Working | Declaration::Done => return None,
        };
        let since = std::cmp::max_by_key(fact.at, self.settled, |at| at.awake);
        Some(Status::new(state, reason, since).saying(&fact.detail))
    }

    fn resting(&self, now: Moment) -> Status {
        let Some(ready) = self.ready else {
            return Status::new(State::Starting, None, self.started);
        };
        let Some(fact) = &self.outcome else {
            return Status::new(State::Ready, None, ready);
        };
        let idle = |reason: Reason, since: Moment| Status::new(State::Idle, Some(reason), since);
        let unread = match (fact.what, self.seen, now.since(self.settled)) {
            (Outcome::Cancelled, ..) => return idle(Reason::Cancelled, fact.at),
            (_, Some(seen), _) => return idle(Reason::Seen, seen),
            (Outcome::Failed(Failure::Limit(Some(reset))), ..) => Status {
                since: reset.wall(),
                ..idle(Reason::LimitEnded, now)
            },
            (.., ..FOLLOW_UP_WAIT) if self.follow_up => {
                return Status::new(State::Working, Some(Reason::Turn), self.busy);
            }
            (.., ..GRACE) if fact.source != Source::Command => Status {
                raw_state: State::Done,
                ..Status::new(State::Working, Some(Reason::Turn), self.busy)
            },
            (.., ..DONE_FADES) => Status::new(State::Done, None, self.settled),
            _ => idle(Reason::Timeout, self.settled + DONE_FADES),
        };
        Status {
            unread: true,
            ..unread.saying(&fact.detail)
        }
    }
}
