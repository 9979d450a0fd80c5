//! The conversations that agents still hold. Each account directory is listed once, however many
//! sessions use it.

use std::collections::HashMap;
use std::path::PathBuf;

use vord::agents;
use vord::answers::{Held, held_in};
use vord::record::Record;

/// The accounts that have been listed so far, by agent and directory.
#[derive(Default)]
pub struct Transcripts {
    accounts: HashMap<(&'static str, PathBuf), Held>,
}

impl Transcripts {
    /// Those in the account that the session used. `None` unless they are files that vord can read.
    pub fn of(&mut self, record: &Record) -> Option<&Held> {
        let agent = agents::named(&record.command)?;
        let conversations = agent.conversations.filter(|it| it.exporter().is_none())?;
        let account = agent.account.directory_of(record);
        let entry = self.accounts.entry((agent.name, account.clone()));
        Some(entry.or_insert_with(|| held_in(&account, conversations)))
    }
}
