//! What vord has typed into a session, in its public form.

use serde::Serialize;
use vord::record::{Caller, Record, Typed, TypedKind, TypedResult};
use vord::summary::WallTime;
use vord::text::clean;

/// One order that took keys. Its text is not known.
#[derive(Serialize)]
pub struct Typing {
    pub at: WallTime,
    kind: TypedKind,
    caller: Who,
    /// The calling agent's session, if it is wrapped.
    caller_session: Option<String>,
    result: TypedResult,
    turn: Option<u64>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Who {
    User,
    Agent,
    Setting,
}

/// Oldest first.
pub fn list(record: &Record) -> Vec<Typing> {
    record.typed.iter().map(Typing::of).collect()
}

impl Typing {
    fn of(typed: &Typed) -> Self {
        let (caller, caller_session) = match &typed.caller {
            Caller::User => (Who::User, None),
            Caller::Agent(session) => (Who::Agent, session.clone()),
            Caller::Setting => (Who::Setting, None),
        };
        Self {
            at: typed.at.into(),
            kind: typed.kind,
            caller,
            caller_session,
            result: typed.result,
            turn: typed.turn,
        }
    }

    /// `prompt from the user  (taken, turn 3)`.
    pub fn describe(&self) -> String {
        let kind = match self.kind {
            TypedKind::Prompt => "prompt",
            TypedKind::Command => "command",
            TypedKind::Answer => "answer",
            TypedKind::Stop => "stop",
            TypedKind::Wake => "wake-up",
        };
        let caller = match (self.caller, &self.caller_session) {
            (Who::User, _) => "the user",
            (Who::Agent, Some(session)) => &format!("the agent of session {}", clean(session)),
            (Who::Agent, None) => "an agent",
            (Who::Setting, _) => "a setting",
        };
        let result = match (self.result, self.turn) {
            (TypedResult::Taken, Some(turn)) => &format!("taken, turn {turn}"),
            (TypedResult::Taken, None) => "taken",
            (TypedResult::Unconfirmed, _) => "not confirmed",
            (TypedResult::Dropped, _) => "dropped before any key",
        };
        format!("{kind} from {caller}  ({result})")
    }
}
