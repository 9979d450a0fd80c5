//! How a session was launched, which is what it takes to resume it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Record;
use crate::clock::{Millis, SECOND};
use crate::status::Ending;

/// How far apart the sessions of one shutdown can end, or be found to have ended.
pub const TOGETHER: Millis = 15 * SECOND;

/// What it takes to start the session again. It holds no secret, and of the environment only the
/// account and what `env` set on the command line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Launch {
    /// Only where the command was given with its directory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// The command that started the agent, where that is not the agent's own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub launcher: Vec<String>,
    /// The arguments of an `env` that stood before the command.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<String>,
    /// An agent's lasting flags.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<Flag>,
    /// The names of flags, variables and launchers that may restrict the agent, and could not be
    /// stored.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<String>,
    /// The arguments with which a shell or `ssh` starts again. Without them it does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restart: Option<Vec<String>>,
    /// The host that `ssh` or the like was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destination: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<Account>,
    /// The real path of the directory that a flag sent the agent to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workplace: Option<String>,
    /// The name that the user gave to its tmux window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<String>,
    pub recording: Recording,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_hooks: bool,
    /// It ran without a terminal, or in a print mode.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub piped: bool,
    /// It acts without permission checks, whichever mode it tells of.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub skips_checks: bool,
    /// Its parent was named with `--parent`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub named_parent: bool,
    /// When its wrapper was found to be gone, on the wall clock. It went at some time between the
    /// last record and this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found_lost: Option<Millis>,
    /// The interruption that the session last came back from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub survived: Option<Loss>,
    /// Why the last attempt to resume was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unrestorable: Option<String>,
}

impl Record {
    /// The words that stood before the agent's arguments. There is at least one.
    pub fn own_command(&self) -> Vec<String> {
        let launch = &self.launch;
        let mut words: Vec<String> = Vec::new();
        if !launch.env.is_empty() {
            words.push("env".to_owned());
            words.extend_from_slice(&launch.env);
        }
        match &launch.program {
            _ if !launch.launcher.is_empty() => words.extend_from_slice(&launch.launcher),
            // An update can move a program that was named by its path. It is then looked for on PATH.
            Some(path) if Path::new(path).exists() => words.push(path.clone()),
            _ => words.push(self.command.clone()),
        }
        words
    }
}

/// The directory in which the agent keeps its login and its conversations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub directory: String,
    /// Whether the agent's variable named it. To some agents, naming the usual directory differs
    /// from leaving the variable unset.
    pub named: bool,
}

/// Whether the session's output is recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recording {
    /// As the config says for its kind of command.
    #[default]
    Usual,
    Asked,
    /// No output, prompt or answer outlives the session.
    Refused,
}

/// An interrupted run, on the wall clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Loss {
    pub last_alive: Millis,
    pub started: Millis,
}

impl Loss {
    /// A script's run or an agent's child that is cut short is nothing that the user lost.
    pub fn of(record: &Record) -> Option<Self> {
        let end = record.facts.end.as_ref()?;
        if end.what != Ending::Interrupted || record.launch.piped || record.starter().is_some() {
            return None;
        }
        Some(Self {
            last_alive: end.at.wall,
            started: record.facts.started.wall,
        })
    }

    /// The same loss, dated before a time at which it was `known`. On a clock that has gone back it
    /// would lie in the future, and pass for the latest when there have been newer ones.
    pub fn before(self, known: Millis) -> Self {
        if self.last_alive <= known {
            return self;
        }
        let last_alive = known.saturating_sub(TOGETHER);
        Self {
            last_alive,
            started: self.started.min(last_alive),
        }
    }
}

/// One of an agent's flags. It is stored as a list: the name, then the values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct Flag {
    pub name: String,
    pub values: Vec<String>,
}

impl Flag {
    pub fn new(name: &str, value: &str) -> Self {
        Self {
            name: name.to_owned(),
            values: vec![value.to_owned()],
        }
    }

    /// Without a value.
    pub fn bare(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            values: Vec::new(),
        }
    }

    /// The first value.
    pub fn value(&self) -> Option<&str> {
        self.values.first().map(String::as_str)
    }

    /// As arguments. A value that looks like a flag is joined to its name.
    pub fn into_words(self) -> Vec<String> {
        if !self.values.iter().any(|value| value.starts_with('-')) {
            return self.into();
        }
        let joined = |value: &String| format!("{}={value}", self.name);
        self.values.iter().map(joined).collect()
    }
}

impl From<Vec<String>> for Flag {
    fn from(words: Vec<String>) -> Self {
        let mut words = words.into_iter();
        Self {
            name: words.next().unwrap_or_default(),
            values: words.collect(),
        }
    }
}

impl From<Flag> for Vec<String> {
    fn from(flag: Flag) -> Self {
        std::iter::once(flag.name).chain(flag.values).collect()
    }
}
