//! The one vocabulary that adapters, the screen and commands speak to the machine.

use serde::{Deserialize, Serialize};

use super::WorkerKind;
use crate::clock::UnixTime;

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The agent is up.
    Ready,
    /// A new, empty conversation.
    Cleared,
    /// A person's prompt, as opposed to one that the agent sends itself.
    Prompted,
    /// A prompt waits for this turn to end.
    Queued,
    TurnStarted(Work),
    /// With no turn open, only a failure counts.
    TurnEnded(Outcome, Option<String>),
    /// Why the turn fails. It may come before or after the end of the turn.
    Cause(Failure, Option<String>),
    /// The turn that seemed finished was turned down.
    Declined,
    BoxOpened(Ask, Option<String>),
    /// Closes the guessed box when the screen says it, else the stated one.
    BoxClosed,
    /// A key press made the stated box leave the screen.
    BoxAnswered,
    /// A question that does not stop the turn, or `None` once it is answered.
    Question(Option<String>),
    WorkerStarted {
        id: String,
        kind: WorkerKind,
        title: Option<String>,
    },
    WorkerActive(String),
    WorkerEnded(String),
    /// A quota reading: when the used-up window resets (Unix seconds), or `None` while there is room.
    Quota(Option<UnixTime>),
    Output,
    /// A hook or a record: more than a redraw.
    Progress,
    Typed,
    Focus(bool),
    Seen,
    /// The user waves away a result, a stall, an error or a declaration.
    Dismissed,
    Declared(Declaration, Option<String>),
    Flagged(String),
    Parked(bool),
    Suspended(bool),
    Terminating,
    /// The agent in a wrapped shell has gone, and takes its facts along.
    Left,
    /// With the exit code, where there is one.
    Exited(Ending, Option<i32>),
    /// Time has passed.
    Tick,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Report,
    Hook,
    File,
    Screen,
    Keys,
    Process,
    Command,
    Timer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Turn,
    Compacting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    Permission,
    Question,
    Plan,
    Dialog,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Finished,
    Cancelled,
    Failed(Failure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    /// No cause is known yet.
    Unexplained,
    Provider,
    Auth,
    /// With the reset time in Unix seconds, where it is known.
    Limit(Option<UnixTime>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Declaration {
    Working,
    Blocked,
    Waiting,
    Done,
    Idle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Quit,
    Interrupted,
    Crashed,
}

impl Outcome {
    /// Several sources describe one ending, in any order. The worst and most exact account stands.
    pub(super) fn weight(self) -> u8 {
        match self {
            Self::Finished => 0,
            Self::Cancelled => 1,
            Self::Failed(Failure::Unexplained) => 2,
            Self::Failed(Failure::Provider) => 3,
            Self::Failed(Failure::Auth) => 4,
            Self::Failed(Failure::Limit(None)) => 5,
            Self::Failed(Failure::Limit(Some(_))) => 6,
        }
    }
}
