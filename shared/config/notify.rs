//! `[notify]`: what is worth an alert, and the channels that carry it.

use serde::{Deserialize, Serialize};

/// Every channel is off until it is set.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Notify {
    pub on: Vec<AlertKind>,
    /// Alerts carry the end of the agent's answer.
    pub answer: bool,
    pub desktop: bool,
    pub terminal: Option<TerminalAlert>,
    pub command: Option<Program>,
}

/// What has happened to a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AlertKind {
    NeedsYou,
    Done,
    Stalled,
    Error,
    Limited,
    LimitEnded,
    /// A window of the account's quota is nearly full.
    Quota,
}

/// The sequence that makes a session's terminal alert the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TerminalAlert {
    Bell,
    Osc9,
    Osc777,
}

/// A program and its arguments; never empty. A string in the config is a line for `sh -c`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub struct Program(pub Vec<String>);

impl TryFrom<serde_json::Value> for Program {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        if let Some(line) = value.as_str()
            && !line.trim().is_empty()
        {
            return Ok(Self(vec!["/bin/sh".into(), "-c".into(), line.into()]));
        }
        match Vec::<String>::deserialize(value) {
            Ok(words) if !words.is_empty() => Ok(Self(words)),
            _ => Err("expected a shell command, or a list of a program and its arguments"),
        }
    }
}

/// The name that the config has.
impl std::fmt::Display for AlertKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl Default for Notify {
    fn default() -> Self {
        let on = vec![AlertKind::NeedsYou, AlertKind::Done, AlertKind::Stalled];
        Self {
            on,
            answer: false,
            desktop: false,
            terminal: None,
            command: None,
        }
    }
}

impl Notify {
    /// What shows a desktop notification on this system.
    pub const DESKTOP_PROGRAM: &str = if cfg!(target_os = "macos") {
        "osascript"
    } else {
        "notify-send"
    };

    pub fn has_channel(&self) -> bool {
        self.desktop || self.terminal.is_some() || self.command.is_some()
    }
}
