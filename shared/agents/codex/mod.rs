//! OpenAI's Codex CLI.

mod conversations;
mod launch;
mod notes;
mod rollout;
mod signals;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::{Agent, File, Invocation, Trail, Wiring};
use crate::os;
use crate::tracker::Adapter;

pub struct Codex;

impl Agent for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn install_hint(&self) -> &'static str {
        "npm install -g @openai/codex"
    }

    fn account(&self) -> (&'static str, &'static str) {
        ("CODEX_HOME", ".codex")
    }

    fn rules(&self) -> &'static str {
        include_str!("rules.toml")
    }

    fn adapter(&self) -> Box<dyn Adapter> {
        Box::new(signals::CodexAdapter::default())
    }

    fn invocation(&self, arguments: &[OsString]) -> Invocation {
        launch::invocation(arguments)
    }

    fn wire(&self, wiring: &Wiring) -> Result<Vec<OsString>> {
        launch::wire(wiring)
    }

    /// Codex holds its own rollouts open, which is exact even with two sessions in one folder and no hooks.
    fn files(&self, trail: &Trail) -> Vec<File> {
        let is_rollout = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with("rollout-") && name.ends_with(".jsonl")
        };
        let held = |pid: u32| {
            os::open_files(pid)
                .into_iter()
                .filter(is_rollout)
                .collect::<Vec<PathBuf>>()
        };
        let mut rollouts = held(trail.pid);
        // The npm launcher may stay as the parent. Otherwise a child is a tool, and its rollout a nested run's.
        if rollouts.is_empty() {
            rollouts = os::children(trail.pid).into_iter().flat_map(held).collect();
        }
        rollouts.sort();
        rollouts.dedup();
        let titles = trail
            .conversation
            .map(|_| trail.account.join("session_index.jsonl"));
        rollouts
            .into_iter()
            .chain(titles)
            .map(File::Lines)
            .collect()
    }
}
