//! A session in its public form. It is the JSON that the commands print, it reads back from that
//! JSON, and it is all that a view knows of a session. docs/scripts.md lists the fields.

mod document;
mod local;
mod values;

use std::borrow::Cow;
use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

pub use document::{Counts, Document, GroupLight, HostStatus};
pub use values::{Open, UnknownFields, WallTime};

use crate::clock::UnixTime;
use crate::destination;
use crate::status::{Bucket, Light, Reason, StartedBy, State, WorkerKind};

/// The `version` of every JSON document that the commands print.
pub const JSON_VERSION: u32 = 1;

/// One session at one moment. Its text is untrusted, and a view cleans what it shows.
///
/// A new field must be an `Option` or have a default, since earlier releases do not print it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub id: String,
    pub agent: String,
    pub state: Open<State>,
    /// Like `state`, but a finish shows at once.
    pub raw_state: Open<State>,
    pub reason: Option<Open<Reason>>,
    pub light: Open<Light>,
    /// When `state` began.
    pub since: WallTime,
    pub started_at: WallTime,
    /// The name, else the agent's title, else the first prompt, else the branch.
    pub title: Option<String>,
    /// The user's name for the session.
    pub name: Option<String>,
    /// The question, command or error.
    pub detail: Option<String>,
    pub cwd: String,
    /// The path that all worktrees of one repository share.
    pub project: String,
    /// What the project is called. The first release did not print it.
    pub project_name: Option<String>,
    pub branch: Option<String>,
    pub pid: Option<u32>,
    pub conversation: Option<String>,
    /// The permission mode, in the agent's own words.
    pub mode: Option<String>,
    /// In the agent's own words.
    pub model: Option<String>,
    /// How full the model's context window is.
    pub context_percent: Option<u8>,
    /// The id of the session whose agent started this one.
    pub parent: Option<String>,
    #[serde(default)]
    pub unread: bool,
    /// The text of `vord-status set show`.
    pub flag: Option<String>,
    /// The agent has asked something and works on.
    #[serde(default)]
    pub question_pending: bool,
    /// The state calls for no alert, as with a dialog that the user has opened.
    #[serde(default)]
    pub quiet: bool,
    /// The state may be out of date.
    #[serde(default)]
    pub stale: bool,
    /// When a usage limit ends.
    pub resets_at: Option<UnixTime>,
    /// When an agent that is handed off will wake itself.
    pub wakes_at: Option<UnixTime>,
    /// Those that keep the session green.
    #[serde(default)]
    pub workers: Vec<Worker>,
    /// The root of the worktree that holds `cwd`.
    pub checkout: Option<String>,
    #[serde(default)]
    pub terminal: Terminal,
    /// The serial number of the running turn, else of the last one. The first is 1.
    pub turn: Option<u64>,
    /// The serial number of the open box.
    #[serde(rename = "box")]
    pub open_box: Option<u64>,
    /// How many prompts wait with the wrapper.
    #[serde(default)]
    pub queued: usize,
    /// How many messages of other sessions wait for it.
    #[serde(default)]
    pub messages: usize,
    /// What started the running turn, else the last one.
    pub started_by: Option<Open<StartedBy>>,
    /// The end of it.
    pub last_answer: Option<String>,
    pub ended_at: Option<WallTime>,
    pub exit_code: Option<i32>,
    /// A wrapper speaks for it. The first release listed no others.
    #[serde(default = "always")]
    pub wrapped: bool,
    /// The ssh destination that it runs on, and `None` for this machine.
    pub host: Option<String>,
    /// Its host does not answer, so this is the last that was known, and is not counted.
    #[serde(default)]
    pub unreachable: bool,
    /// The local session that shows this one from another host, and is not listed itself.
    /// Its wrapper raises the alerts.
    pub via: Option<Via>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

fn always() -> bool {
    true
}

/// A wrapped `ssh` on this machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Via {
    pub id: String,
    pub terminal: Terminal,
}

/// A subagent or a background command of a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Worker {
    pub id: String,
    pub kind: Open<WorkerKind>,
    pub title: Option<String>,
    pub started_at: WallTime,
    pub responding: bool,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

/// Where a session is shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Terminal {
    /// The innermost multiplexer or terminal.
    pub program: Option<String>,
    /// That program's id for the pane, window or tab.
    pub pane: Option<String>,
    /// Where that program takes commands.
    pub socket: Option<String>,
    pub tty: Option<String>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

/// The order of a listing, the most urgent first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    NeedsYou,
    Error,
    Stalled,
    Flagged,
    Done,
    Limited,
    Working,
    HandedOff,
    Starting,
    Resting,
    Paused,
    Ended,
    Unreachable,
}

impl Summary {
    /// What tells it from every other listed session, and names it in a command: its id, or
    /// `HOST:ID`.
    pub fn address(&self) -> Cow<'_, str> {
        match &self.host {
            Some(host) => Cow::Owned(destination::address(host, &self.id)),
            None => Cow::Borrowed(&self.id),
        }
    }

    /// The id of the session that is it, or shows it, on this machine.
    pub fn local_id(&self) -> Option<&str> {
        match &self.host {
            Some(_) => self.via.as_ref().map(|via| via.id.as_str()),
            None => Some(&self.id),
        }
    }

    /// Where it is shown on this machine.
    pub fn local_terminal(&self) -> Option<&Terminal> {
        match &self.host {
            Some(_) => self.via.as_ref().map(|via| &via.terminal),
            None => Some(&self.terminal),
        }
    }

    /// Whether its agent still runs.
    pub fn is_alive(&self) -> bool {
        // The first release printed no `ended_at`, so the state counts too.
        let has_ended = self.ended_at.is_some()
            || self.state == State::Archived
            || self.state == State::Interrupted
            || self.has_reason(Reason::Crashed);
        !has_ended
    }

    pub fn has_reason(&self, reason: Reason) -> bool {
        self.reason == Some(Open::Known(reason))
    }

    /// The one test of who needs the user: counts, `jump` and alerts all go through it.
    pub fn is_owed_attention(&self) -> bool {
        match self.state.known() {
            _ if self.unreachable => false,
            Some(state) => state.bucket() == Bucket::NeedsYou,
            None => self.light == Light::Amber,
        }
    }

    /// The light to show. One that this release does not know is grey, and so is an old one.
    pub fn light(&self) -> Light {
        match self.light.known() {
            Some(light) if !self.unreachable => light,
            _ => Light::Grey,
        }
    }

    pub fn project_name(&self) -> &str {
        let name = self.project_name.as_deref();
        name.unwrap_or_else(|| crate::git::project_name(&self.project))
    }

    /// Drops all that was taken from the conversation: prompts, answers, questions and commands.
    pub fn redact(&mut self) {
        self.title = self.name.clone().or_else(|| self.branch.clone());
        self.detail = None;
        self.flag = None;
        self.last_answer = None;
        for worker in &mut self.workers {
            worker.title = None;
        }
    }

    /// The most urgent first, then the longest wait.
    pub fn by_urgency(&self, other: &Self) -> Ordering {
        let ours = (self.urgency(), self.since, &self.id, &self.host);
        let theirs = (other.urgency(), other.since, &other.id, &other.host);
        ours.cmp(&theirs)
    }

    fn urgency(&self) -> Urgency {
        let state = match (self.state.known(), self.light()) {
            (Some(state), _) => state,
            // A later release's state ranks by its light.
            (None, Light::Amber) => State::NeedsYou,
            (None, Light::Red) => State::Error,
            (None, Light::Hourglass) => State::Limited,
            (None, Light::Green) => State::Working,
            (None, Light::Grey) => State::Idle,
        };
        match state {
            _ if self.unreachable => Urgency::Unreachable,
            State::NeedsYou => Urgency::NeedsYou,
            State::Error => Urgency::Error,
            State::Stalled => Urgency::Stalled,
            State::Paused => Urgency::Paused,
            _ if !self.is_alive() => Urgency::Ended,
            _ if self.flag.is_some() => Urgency::Flagged,
            State::Done => Urgency::Done,
            State::Limited => Urgency::Limited,
            State::Working => Urgency::Working,
            State::HandedOff => Urgency::HandedOff,
            State::Starting => Urgency::Starting,
            _ => Urgency::Resting,
        }
    }
}

impl Terminal {
    pub fn is_multiplexer(&self) -> bool {
        self.is_tmux() || self.program.as_deref() == Some(crate::record::Terminal::ZELLIJ)
    }

    pub fn is_tmux(&self) -> bool {
        self.program.as_deref() == Some(crate::record::Terminal::TMUX)
    }
}

pub fn most_urgent<'a>(sessions: impl IntoIterator<Item = &'a Summary>) -> Option<&'a Summary> {
    sessions.into_iter().min_by(|a, b| a.by_urgency(b))
}

/// The light of the most urgent session, and grey without any.
pub fn overall_light<'a>(sessions: impl IntoIterator<Item = &'a Summary>) -> Light {
    most_urgent(sessions).map_or(Light::Grey, Summary::light)
}
