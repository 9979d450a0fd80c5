//! The conversations that agents still hold. Each account directory is listed once, however many sessions use it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use vord::agents::{self, Agent};
use vord::record::Record;

#[derive(Default)]
pub struct Transcripts(HashMap<(&'static str, PathBuf), HashMap<String, PathBuf>>);

impl Transcripts {
    /// By conversation id, in the account that the session used. `None` unless it ran a bundled agent.
    pub fn of(&mut self, record: &Record) -> Option<&HashMap<String, PathBuf>> {
        let agent = agents::named(&record.command)?;
        let listed = self
            .0
            .entry((agent.name(), account(agent, record)))
            .or_insert_with_key(|(_, account)| {
                let mut found: HashMap<String, PathBuf> = HashMap::new();
                for (id, path) in agent.transcripts(account) {
                    // A conversation that moved between directories can leave an empty file behind.
                    if found.get(&id).is_none_or(|other| size(other) < size(&path)) {
                        found.insert(id, path);
                    }
                }
                found
            });
        Some(listed)
    }
}

pub fn account(agent: &dyn Agent, record: &Record) -> PathBuf {
    record.launch.account.as_ref().map_or_else(
        || agent.account_directory(),
        |kept| kept.directory.clone().into(),
    )
}

pub fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}
