//! The events that adapters, the screen and commands give to the machine.

use serde::{Deserialize, Serialize};

use crate::clock::UnixTime;

/// Something that has happened in a session. An `Option<String>` is a detail to show to the user.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The agent is up.
    Ready,
    /// A new, empty conversation has begun.
    Cleared,
    /// A person has given a prompt. A prompt that the agent sends itself is not one.
    Prompted,
    /// The agent has given itself a prompt that it had scheduled.
    Scheduled,
    /// vord has pressed keys to wake the session for a message. They are not the user's.
    WakeTyped,
    /// The agent has taken that prompt.
    Woken,
    /// A prompt waits for this turn to end.
    Queued,
    TurnStarted(Work),
    /// With no turn open, only a failure counts.
    TurnEnded(Outcome, Option<String>),
    /// What has just looked like a turn was none: one of the agent's own commands, for example.
    TurnRetracted,
    /// The model's latest words to the user.
    Answered(String),
    /// Why the turn fails. It may come before or after the end of the turn.
    Cause(Failure, Option<String>),
    /// The turn that seemed finished was turned down.
    Declined,
    /// The agent will start its next turn by itself: when, if that is known, and the same in words.
    WakeupSet(Option<UnixTime>, String),
    WakeupCancelled,
    BoxOpened(Ask, Option<String>),
    /// The user has opened a picker, a help page or the like.
    OwnDialogOpened,
    /// From the screen it closes the guessed box, and from any other source the stated one.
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
    /// A quota reading: when the used-up window resets, or `None` while there is room.
    Quota(Option<UnixTime>),
    /// The account has room again, before the limit's reset.
    LimitLifted,
    /// Whether the agent shows that it will continue by itself after its limit.
    Continuing(bool),
    /// When vord means to give a prompt after the limit, if it does.
    ContinuationPlanned(Option<UnixTime>),
    /// The agent has written to its terminal.
    Output,
    /// A hook or a record has come, which proves more than a redraw.
    Progress,
    /// The user has pressed a key in the session's terminal.
    Typed,
    Focus(bool),
    Seen,
    /// The user has dismissed a result, a stall, an error or a declaration.
    Dismissed,
    Declared(Declaration, Option<String>),
    /// The agent has something to show to the user.
    Flagged(String),
    Parked(bool),
    Suspended(bool),
    /// The agent has been told to stop.
    Terminating,
    /// The agent in a wrapped shell has gone, so its facts no longer hold.
    Left,
    /// The process has ended, with this exit code if there is one.
    Exited(Ending, Option<i32>),
    /// Time has passed.
    Tick,
}

/// Where an event came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// OSC 7501.
    Report,
    Hook,
    /// One of the agent's own files.
    File,
    Screen,
    Keys,
    Process,
    /// One of vord's commands.
    Command,
    Timer,
}

/// What has set the agent to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StartedBy {
    User,
    Message,
    Schedule,
}

/// What a running turn is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Turn,
    Compacting,
}

/// The kinds of work that can outlive a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkerKind {
    Subagent,
    Command,
}

/// What a box asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    Permission,
    Question,
    Plan,
    /// Anything else, such as trust in a folder or the choice of a model.
    Dialog,
}

/// How a turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Finished,
    Cancelled,
    Failed(Failure),
}

/// Why a turn failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    /// No cause is known yet.
    Unexplained,
    Provider,
    Auth,
    /// A usage limit, with its reset time if that is known.
    Limit(Option<UnixTime>),
}

/// What an agent says of itself with `vord-status set`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Declaration {
    Working,
    Blocked,
    Waiting,
    Done,
    Idle,
}

/// How the process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Quit,
    Interrupted,
    Crashed,
}
