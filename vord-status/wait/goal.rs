//! What is waited for.

use vord::clock::{Millis, Moment, SECOND};
use vord::record::Kind;
use vord::status::State;
use vord::store::Session;
use vord::summary::Summary;

/// An agent that was started with a prompt is `ready` for up to this long before its turn begins.
const FIRST_TURN_WITHIN: Millis = 3 * SECOND;

/// Some states, or without any, the end of the work.
pub struct Goal<'a> {
    states: &'a [State],
    /// When the wait began, on the wall clock.
    start: Millis,
}

impl<'a> Goal<'a> {
    pub fn new(states: &'a [State]) -> Self {
        Self {
            states,
            start: Moment::now().wall,
        }
    }

    /// The state in which the session meets the goal.
    pub fn reached_by(&self, session: &Session, summary: &Summary) -> Option<State> {
        let present = summary.raw_state.known();
        if self.states.is_empty() {
            return if works(session) { None } else { present };
        }
        // A state can come and go between two reads.
        let transitions = session.record.transitions.iter();
        let passed = transitions.filter(|transition| transition.at > self.start);
        let mut states = present.into_iter().chain(passed.map(|it| it.state));
        states.find(|state| self.states.contains(state))
    }
}

/// Whether the session works, or is about to without the user's help.
pub fn works(session: &Session) -> bool {
    let record = &session.record;
    let facts = &record.facts;
    if !session.alive {
        return false;
    }
    match session.status.raw_state {
        State::Starting | State::Working | State::Terminating => true,
        // Parking hides the work, but does not stop it.
        State::Paused => facts.suspended.is_none() && facts.is_busy() && facts.open_box().is_none(),
        State::Ready if !facts.had_turn && record.kind == Kind::Agent => {
            let ready_for = facts.ready.map(|ready| session.read_at.since(ready));
            record.queued > 0 || ready_for.is_some_and(|time| time < FIRST_TURN_WITHIN)
        }
        State::Ready | State::Done | State::Idle | State::HandedOff => record.queued > 0,
        _ => false,
    }
}

/// Whether a wait for these states could miss what it is meant for in a session without a wrapper,
/// whose finish shows as `idle`.
pub fn needs_wrapper(states: &[State]) -> bool {
    let shown = [State::Working, State::NeedsYou, State::Archived];
    if states.is_empty() || states.contains(&State::Idle) {
        return false;
    }
    states.contains(&State::Done) || !states.iter().any(|state| shown.contains(state))
}
