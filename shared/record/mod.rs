//! What is stored of a session, as plain data. Every release must read what an earlier one wrote:
//! add fields, and never change one.

mod about;
mod launch;
mod ledger;
mod terminal;
mod typed;

use serde::{Deserialize, Serialize};

pub use about::{About, Freedom, MESSAGE_MARK};
pub use launch::{Account, Flag, Launch, Loss, Recording, TOGETHER};
pub use ledger::{EDIT_COUNTS, Edit, Guidance, Ledger, Refusal, Told, fingerprint};
pub use terminal::Terminal;
pub use typed::{Caller, Typed, TypedKind, TypedResult};

use crate::clock::{Millis, Moment};
use crate::git::Place;
use crate::status::{Facts, Reason, State};

/// The `version` of the records that this release writes, and the latest that it reads.
pub const FORMAT: u32 = 1;

/// One session's file in the state directory. docs/formats.md lists the fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub id: String,
    /// The name of the command that was wrapped.
    pub command: String,
    pub kind: Kind,
    pub facts: Facts,
    /// When the wrapper last wrote this.
    pub refreshed: Moment,
    #[serde(default)]
    pub about: About,
    #[serde(default)]
    pub place: Place,
    /// The agent's. For show only: liveness is the lock's to tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub socket: Option<String>,
    /// The user's name for the session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The session whose agent started this one, or that `--parent` named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// The wrapped shell that this session was typed into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(default)]
    pub dismissed: bool,
    #[serde(default)]
    pub marked_done: bool,
    /// It stands in for a record that was damaged, and tells nothing but the id.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub placeholder: bool,
    /// The terminal takes no output, so the wrapper has stopped reading the agent's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub output_stalled: bool,
    /// How many prompts wait with the wrapper.
    #[serde(default)]
    pub queued: usize,
    /// How many messages wait for it. `None` if its wrapper cannot deliver any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub messages: Option<usize>,
    /// The latest things that vord has typed, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub typed: Vec<Typed>,
    /// The latest changes of state, oldest first.
    #[serde(default)]
    pub transitions: Vec<Transition>,
    #[serde(default)]
    pub terminal: Terminal,
    #[serde(default)]
    pub teamwork: Ledger,
    #[serde(default)]
    pub launch: Launch,
}

/// What sort of command was wrapped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A bundled agent, or one from the config.
    Agent,
    Shell,
    /// `ssh` and the like.
    Remote,
    #[default]
    Command,
}

/// A change of state. It is stored as a list of its three fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredTransition", into = "StoredTransition")]
pub struct Transition {
    /// On the wall clock.
    pub at: Millis,
    pub state: State,
    pub reason: Option<Reason>,
}

type StoredTransition = (Millis, State, Option<Reason>);

impl From<StoredTransition> for Transition {
    fn from((at, state, reason): StoredTransition) -> Self {
        let reason = match (state, reason) {
            (State::NeedsYou, None) => Some(Reason::CutOff),
            _ => reason,
        };
        Self { at, state, reason }
    }
}

impl From<Transition> for StoredTransition {
    fn from(transition: Transition) -> Self {
        // The first release would reject the whole record for this reason, which it does not know.
        let reason = transition.reason.filter(|reason| *reason != Reason::CutOff);
        (transition.at, transition.state, reason)
    }
}

impl Record {
    pub fn new(command: &str, kind: Kind, now: Moment) -> Self {
        Self {
            version: FORMAT,
            id: format!("{:010x}", fastrand::u64(..1 << 40)),
            command: command.to_owned(),
            kind,
            facts: Facts::new(now),
            refreshed: now,
            ..Self::default()
        }
    }

    /// The agent at work: a shell's guest, else the command.
    pub fn agent(&self) -> &str {
        self.about.guest.as_deref().unwrap_or(&self.command)
    }

    /// The parent, if that started it. Such a child is a part of its parent's work. One that only
    /// named its parent stands on its own.
    pub fn starter(&self) -> Option<&str> {
        if self.launch.named_parent {
            return None;
        }
        self.parent.as_deref()
    }

    /// Whether an agent runs in it now, be it as a shell's guest.
    pub fn has_agent(&self) -> bool {
        self.kind == Kind::Agent || self.about.guest.is_some()
    }

    /// The user's name for it, else the agent's title, the first prompt or the branch.
    pub fn title(&self) -> Option<&str> {
        [
            &self.name,
            &self.about.title,
            &self.about.first_prompt,
            &self.place.branch,
        ]
        .into_iter()
        .find_map(Option::as_deref)
    }
}
