//! The user's settings. All are optional, and a bad key costs only itself.

pub mod control;
pub mod document;
pub mod history;
pub mod limits;
mod load;
pub mod notify;
pub mod teamwork;
pub mod working_rules;

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::destination::Destination;
use crate::screen::{Pattern, Rule};
use crate::status::Background;

/// The config file, with the rule files beside it.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Config {
    pub agents: BTreeMap<String, AgentConfig>,
    pub status: StatusConfig,
    pub control: control::Control,
    pub limits: limits::Limits,
    pub notify: notify::Notify,
    pub teamwork: teamwork::Teamwork,
    pub board: teamwork::Board,
    pub history: history::History,
}

impl Config {
    /// Whether the user has a `resume` command for this agent. It comes before a bundled agent's own.
    pub fn has_resume_for(&self, agent: &str) -> bool {
        let settings = self.agents.get(agent);
        settings.is_some_and(|settings| !settings.resume.is_empty())
    }
}

/// `[status]`.
#[derive(Debug, Deserialize)]
#[serde(default)]
pub struct StatusConfig {
    pub background: Background,
    /// Those that `--hosts` adds.
    pub hosts: Vec<Destination>,
    /// Whether the agents that run without a wrapper are listed.
    pub unwrapped: bool,
}

impl Default for StatusConfig {
    fn default() -> Self {
        Self {
            background: Background::default(),
            hosts: Vec::new(),
            unwrapped: true,
        }
    }
}

/// `[agents.NAME]`, where NAME is the name of a command.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct AgentConfig {
    /// The agent that the command starts, if it is a launcher.
    #[serde(rename = "as")]
    pub launches: Option<String>,
    pub hooks: Option<bool>,
    pub tools: Option<bool>,
    pub rules: Vec<Rule>,
    pub quota: Option<bool>,
    /// Finds the conversation id on the screen: the first group, else the whole match.
    pub conversation: Option<Pattern>,
    /// The command that continues a conversation; `{id}` stands for its id.
    pub resume: Vec<String>,
    /// For each mode that a `mode` rule reads, the arguments that bring it back at a resume.
    pub modes: BTreeMap<String, Vec<String>>,
}
