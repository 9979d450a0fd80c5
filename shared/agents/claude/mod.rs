//! Claude Code.

mod conversations;
mod hooks;
mod launch;
mod notes;
mod signals;

use std::ffi::OsString;

use anyhow::Result;

use super::{Agent, File, Invocation, Trail, Wiring};
use crate::store::Store;
use crate::tracker::Adapter;

pub struct Claude;

impl Agent for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn app(&self) -> &'static str {
        "claude-code"
    }

    fn install_hint(&self) -> &'static str {
        "npm install -g @anthropic-ai/claude-code"
    }

    fn account(&self) -> (&'static str, &'static str) {
        ("CLAUDE_CONFIG_DIR", ".claude")
    }

    fn rules(&self) -> &'static str {
        include_str!("rules.toml")
    }

    fn adapter(&self) -> Box<dyn Adapter> {
        Box::new(signals::ClaudeAdapter::default())
    }

    fn invocation(&self, arguments: &[OsString]) -> Invocation {
        launch::invocation(arguments)
    }

    fn wire(&self, wiring: &Wiring) -> Result<Vec<OsString>> {
        launch::wire(wiring)
    }

    fn write_plugin(&self, store: &Store) -> Result<()> {
        launch::write_plugin(store).map(drop)
    }

    fn uninstall(&self) -> Result<Vec<String>> {
        // Claude makes this for any plugin. It goes only if it is still empty.
        let data = self.account_directory().join("plugins/data/vord-inline");
        Ok(std::fs::remove_dir(&data)
            .map(|()| data.display().to_string())
            .into_iter()
            .collect())
    }

    /// Inherited from another Claude, it silently turns the transcript off.
    fn harmful_variables(&self) -> &'static [&'static str] {
        &["CLAUDE_CODE_CHILD_SESSION"]
    }

    fn title_marks(&self) -> Option<[&'static str; 2]> {
        Some(["◐ ", "✳ "])
    }

    fn files(&self, trail: &Trail) -> Vec<File> {
        let status = File::Document(trail.account.join(format!("sessions/{}.json", trail.pid)));
        let transcript = trail
            .conversation
            .and_then(|id| trail.locate("projects", &format!("{id}.jsonl")));
        transcript
            .map(File::Lines)
            .into_iter()
            .chain([status])
            .collect()
    }
}
