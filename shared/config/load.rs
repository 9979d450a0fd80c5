//! Finds and reads the config. A setting that cannot be read never falls back to a default that
//! deletes or stores more.

use std::path::{Path, PathBuf};

use super::document::{self, Fault};
use super::teamwork::{Reach, Wake};
use super::{Config, control, history, limits};
use crate::disk;
use crate::env::variable;
use crate::screen::RuleFile;
use crate::text::show_path;

impl Config {
    /// Where the file is, or would be.
    pub fn path() -> PathBuf {
        let path = match variable("VORD_CONFIG") {
            Some(path) => PathBuf::from(path),
            None => config_home().join("vord/config.toml"),
        };
        std::path::absolute(&path).unwrap_or(path)
    }

    /// The config, and a message for each thing that had to be skipped.
    pub fn load() -> (Self, Vec<String>) {
        let path = Self::path();
        let (mut config, mut faults) = document::read::<Self>(&path);
        config.fall_back_safely(&faults);
        faults.extend(config.add_rule_files(&path.with_file_name("rules")));
        let mut problems: Vec<String> = faults.into_iter().map(|fault| fault.message).collect();
        if config.history.is_in_doubt {
            problems.push(format!(
                "{}: the settings for history are in doubt, so nothing is recorded or pruned",
                show_path(&path)
            ));
        }
        (config, problems)
    }

    fn fall_back_safely(&mut self, faults: &[Fault]) {
        for fault in faults {
            self.history.is_in_doubt |= fault.may_hide(&history::NAMES);
            self.control.is_in_doubt |= fault.may_hide(&control::NAMES);
            self.limits.is_in_doubt |= fault.may_hide(&limits::NAMES);
            // Messages spend quota, and whoever sets these keys may mean to stop that.
            if fault.keys().len() < 2 || fault.keys()[0] == "teamwork" {
                if fault.may_hide(&["messages"]) {
                    self.teamwork.messages = Reach::Off;
                }
                if fault.may_hide(&["wake"]) {
                    self.teamwork.wake = Wake::Never;
                }
            }
            // With hooks or tools, vord may leave an entry in the agent's own files, and tools are
            // allowed in advance. Each of the two names would pass for a typo of the other.
            if let [section, agent, key] = fault.keys()
                && section == "agents"
            {
                if key != "tools" && fault.may_hide(&["hooks"]) {
                    let agent = self.agents.entry(agent.clone()).or_default();
                    agent.hooks.get_or_insert(false);
                }
                if key != "hooks" && fault.may_hide(&["tools"]) {
                    let agent = self.agents.entry(agent.clone()).or_default();
                    agent.tools.get_or_insert(false);
                }
            }
        }
    }

    fn add_rule_files(&mut self, directory: &Path) -> Vec<Fault> {
        let mut faults: Vec<Fault> = Vec::new();
        for agent in disk::ids(directory, ".toml") {
            let (file, more) = document::read::<RuleFile>(&directory.join(format!("{agent}.toml")));
            let agent = self.agents.entry(agent).or_default();
            agent.rules.extend(file.rules);
            faults.extend(more);
        }
        faults
    }
}

fn config_home() -> PathBuf {
    match variable("XDG_CONFIG_HOME") {
        Some(path) => PathBuf::from(path),
        None => std::env::home_dir().unwrap_or_default().join(".config"),
    }
}
