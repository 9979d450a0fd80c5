//! The config file. All of it is optional, and a bad key costs only itself.

pub mod document;
pub mod history;
pub mod notify;
pub mod teamwork;
pub mod working_rules;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use crate::env::variable;
use crate::screen::{Pattern, Rule, RuleFile};
use document::Fault;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Config {
    pub agents: BTreeMap<String, AgentConfig>,
    pub notify: notify::Notify,
    pub teamwork: teamwork::Teamwork,
    pub board: teamwork::Board,
    pub history: history::History,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct AgentConfig {
    pub hooks: Option<bool>,
    pub rules: Vec<Rule>,
    /// Finds the conversation id on the screen: the first group, else the whole match.
    pub conversation: Option<Pattern>,
    /// The command that continues a conversation; `{id}` stands for its id.
    pub resume: Vec<String>,
}

impl Config {
    pub fn path() -> PathBuf {
        let base = || {
            variable("XDG_CONFIG_HOME")
                .map(PathBuf::from)
                .or_else(|| Some(std::env::home_dir()?.join(".config")))
        };
        let path = variable("VORD_CONFIG").map_or_else(
            || base().unwrap_or_default().join("vord/config.toml"),
            PathBuf::from,
        );
        std::path::absolute(&path).unwrap_or(path)
    }

    /// The config with the rule files beside it, and a message for each thing that had to be skipped.
    pub fn load() -> (Self, Vec<String>) {
        let path = Self::path();
        let (mut config, mut faults): (Self, Vec<Fault>) = document::read(&path);
        config.history.is_in_doubt = faults.iter().any(|fault| fault.may_hide(&history::NAMES));
        let directory = path.with_file_name("rules");
        for name in crate::disk::ids(&directory, ".toml") {
            let (found, more): (RuleFile, Vec<Fault>) =
                document::read(&directory.join(format!("{name}.toml")));
            config
                .agents
                .entry(name)
                .or_default()
                .rules
                .extend(found.rules);
            faults.extend(more);
        }
        let mut problems: Vec<String> = faults.into_iter().map(|fault| fault.message).collect();
        if config.history.is_in_doubt {
            problems.push(format!(
                "{}: the settings for history are in doubt, so nothing is recorded or pruned",
                path.display()
            ));
        }
        (config, problems)
    }
}
