//! What is stored of a session. Every release must read what an earlier one wrote: add fields, never change one.

use serde::{Deserialize, Serialize};

use crate::clock::Moment;
use crate::git::Place;
use crate::status::{Facts, Reason, State};
use crate::text::excerpt;

pub const FORMAT: u32 = 1;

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
    /// The session whose agent started this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// The wrapped shell that this session was typed into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(default)]
    pub dismissed: bool,
    #[serde(default)]
    pub marked_done: bool,
    /// The latest changes of state, oldest first.
    #[serde(default)]
    pub transitions: Vec<Transition>,
    #[serde(default)]
    pub terminal: crate::terminal::Terminal,
    #[serde(default)]
    pub teamwork: crate::teamwork::Ledger,
    #[serde(default)]
    pub launch: crate::history::Launch,
}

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

/// Wall-clock milliseconds, and what the session became then.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transition(pub i64, pub State, pub Option<Reason>);

/// What the agent's signals tell beyond its state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    /// The agent that now runs inside a wrapped shell or `ssh`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// Conversations that the session has left, oldest first.
    pub earlier: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_prompt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_answer: Option<String>,
    /// The permission mode, in the agent's own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
}

impl About {
    /// Follows the agent into a conversation. An id ends up in paths and commands, so an odd one is ignored.
    pub fn enter(&mut self, id: &str) {
        if !is_identifier(id) || self.conversation.as_deref() == Some(id) {
            return;
        }
        self.earlier.retain(|earlier| earlier != id);
        if let Some(left) = self.conversation.replace(id.to_owned()) {
            self.earlier.push(left);
            self.earlier.drain(..self.earlier.len().saturating_sub(200));
            (self.title, self.first_prompt, self.last_answer) = (None, None, None);
        }
    }

    pub fn titled(&mut self, title: &str) {
        self.title = excerpt(title, 120).or(self.title.take());
    }

    pub fn prompted(&mut self, prompt: &str) {
        self.first_prompt = self.first_prompt.take().or_else(|| excerpt(prompt, 120));
    }

    pub fn answered(&mut self, answer: &str) {
        self.last_answer = excerpt(answer, 400).or(self.last_answer.take());
    }

    pub fn in_mode(&mut self, mode: &str) {
        self.mode = excerpt(mode, 80).or(self.mode.take());
    }
}

/// Whether `id` is safe as a file name and as a command's argument.
pub fn is_identifier(id: &str) -> bool {
    id.len() <= 128
        && id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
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
