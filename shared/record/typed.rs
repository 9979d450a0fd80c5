//! What vord has typed into a session. The text itself is never stored.

use serde::{Deserialize, Serialize};

use crate::clock::{Millis, UnixTime};

/// One order for which vord pressed keys, or a queued prompt that it had to drop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Typed {
    /// The order's serial number in the session.
    pub ticket: u64,
    pub kind: TypedKind,
    pub caller: Caller,
    pub at: UnixTime,
    /// When vord began to type it, on the wall clock.
    #[serde(default)]
    pub began: Millis,
    pub result: TypedResult,
    /// The turn that a prompt began or joined.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<u64>,
}

/// What the keys were for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TypedKind {
    Prompt,
    Command,
    Answer,
    Stop,
    /// The prompt that wakes a session for another agent's message.
    Wake,
}

/// What came of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TypedResult {
    /// The agent showed that it took them.
    Taken,
    Unconfirmed,
    /// A queued prompt was dropped before any key.
    Dropped,
}

/// Who gave an order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caller {
    User,
    /// A program that runs under an agent, with that agent's session if it is wrapped.
    Agent(Option<String>),
    /// The wrapper itself, by a setting of the user's.
    Setting,
}
