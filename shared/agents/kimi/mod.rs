//! Moonshot's Kimi Code CLI.

mod boxes;
mod conversations;
mod launch;
mod notes;
mod signals;
mod wire;

use std::ffi::OsString;

use anyhow::Result;

use super::{Agent, File, Invocation, Trail, Wiring};
use crate::store::Store;
use crate::tracker::Adapter;

pub struct Kimi;

impl Agent for Kimi {
    fn name(&self) -> &'static str {
        "kimi"
    }

    fn install_hint(&self) -> &'static str {
        "npm install -g @moonshot-ai/kimi-code"
    }

    fn account(&self) -> (&'static str, &'static str) {
        ("KIMI_CODE_HOME", ".kimi-code")
    }

    fn rules(&self) -> &'static str {
        include_str!("rules.toml")
    }

    fn adapter(&self) -> Box<dyn Adapter> {
        Box::new(signals::KimiAdapter::default())
    }

    fn invocation(&self, arguments: &[OsString]) -> Invocation {
        launch::invocation(arguments)
    }

    fn wire(&self, wiring: &Wiring) -> Result<Vec<OsString>> {
        if wiring.hooks {
            launch::register(
                &self.account_directory(),
                &launch::write_plugin(wiring.store)?,
            )?;
        }
        Ok(Vec::new())
    }

    fn write_plugin(&self, store: &Store) -> Result<()> {
        launch::write_plugin(store).map(drop)
    }

    fn uninstall(&self) -> Result<Vec<String>> {
        launch::unregister(&self.account_directory())
    }

    fn files(&self, trail: &Trail) -> Vec<File> {
        let session = trail
            .conversation
            .and_then(|id| trail.locate("sessions", id));
        let agents = session.and_then(|session| std::fs::read_dir(session.join("agents")).ok());
        agents
            .into_iter()
            .flatten()
            .flatten()
            .map(|agent| File::Lines(agent.path().join("wire.jsonl")))
            .collect()
    }
}
