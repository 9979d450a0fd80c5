//! The conversations that agents still hold. Each account directory is listed once, however many
//! sessions use it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use vord::agents;
use vord::agents::conversations::{Conversations, Transcript};
use vord::record::Record;

/// The conversations of one account, by id.
pub type Held = HashMap<String, Transcript>;

/// The accounts that have been listed so far, by agent and directory.
#[derive(Default)]
pub struct Transcripts {
    accounts: HashMap<(&'static str, PathBuf), Held>,
}

impl Transcripts {
    /// Those in the account that the session used. `None` unless vord can read its agent's.
    pub fn of(&mut self, record: &Record) -> Option<&Held> {
        let agent = agents::named(&record.command)?;
        let conversations = agent.conversations?;
        let account = agent.account.directory_of(record);
        let entry = self.accounts.entry((agent.name, account.clone()));
        Some(entry.or_insert_with(|| list(conversations, &account)))
    }
}

fn list(conversations: &dyn Conversations, account: &Path) -> Held {
    let mut held = Held::new();
    for transcript in conversations.transcripts(account) {
        // A conversation that moved between directories can leave an empty file behind.
        let namesake = held.get(&transcript.id);
        if namesake.is_none_or(|namesake| namesake.size() < transcript.size()) {
            held.insert(transcript.id.clone(), transcript);
        }
    }
    held
}
