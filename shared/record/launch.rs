//! How a session was launched, which is what it takes to resume it.

use serde::{Deserialize, Serialize};

use super::Record;
use crate::clock::Millis;
use crate::status::Ending;

/// What it takes to start the session again. It holds no environment and no secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Launch {
    /// Only where the command was given with its directory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// An agent's lasting flags.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<Flag>,
    /// The names of flags that may restrict the agent, and could not be stored.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<String>,
    /// The arguments with which a shell or `ssh` starts again. Without them it does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restart: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<Account>,
    /// The real path of the directory that a flag sent the agent to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workplace: Option<String>,
    pub recording: Recording,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_hooks: bool,
    /// It ran without a terminal, or in a print mode.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub piped: bool,
    /// When its wrapper was found to be gone. It went at some time between the last record and this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found_lost: Option<Millis>,
    /// The interruption that the session last came back from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub survived: Option<Loss>,
    /// Why the last attempt to resume was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unrestorable: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub directory: String,
    /// Whether the agent's variable named it. Naming the usual directory is not the same to every agent.
    pub named: bool,
}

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
        let end = record
            .facts
            .end
            .as_ref()
            .filter(|end| end.what == Ending::Interrupted)?;
        (!record.launch.piped && record.parent.is_none() && !record.placeholder).then_some(Self {
            last_alive: end.at.wall,
            started: record.facts.started.wall,
        })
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
