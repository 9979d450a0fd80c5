//! The messages that other sessions have written to one session. Senders add to it, and its
//! wrapper notes what has been delivered.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Store;
use crate::clock::Millis;
use crate::disk;
use crate::record::Freedom;
use crate::text::show_path;

const FORMAT: u32 = 1;
pub const MAX_WAITING: usize = 100;
/// Delivered messages stay, for `vord-peers inbox`. Each change rewrites them all.
const MAX_DELIVERED: usize = 50;
const MAX_CONTACTS: usize = 200;

/// One session's inbox, as it is stored. Its times are on the wall clock.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Inbox {
    version: u32,
    /// Oldest first.
    pub messages: Vec<Message>,
    /// The sessions that this one has written to, and when it last did.
    pub written_to: BTreeMap<String, Millis>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// One session's words to another.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Message {
    /// Random, and not known to the sender when it wrote the text.
    pub id: String,
    pub from: Sender,
    pub sent: Millis,
    /// In a child's report: what has become of the child, in vord's own words.
    pub news: Option<String>,
    pub text: String,
    /// One of the two sessions runs under `--no-record`.
    pub is_private: bool,
    pub delivered: Option<Millis>,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

/// The session that wrote a message, as it was then.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sender {
    pub id: String,
    pub agent: String,
    pub name: Option<String>,
    pub kinship: Option<Kinship>,
    pub freedom: Freedom,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

/// What the sender is to the receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kinship {
    Parent,
    Child,
}

impl Inbox {
    /// Takes no lock and writes nothing.
    pub fn read(store: &Store, id: &str) -> Result<Self> {
        let path = store.inbox_file(id);
        let unreadable = || format!("cannot read the inbox {}", show_path(&path));
        match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            content => Self::parse(&content.with_context(unreadable)?).with_context(unreadable),
        }
    }

    /// Stores the change only if it succeeds. An inbox that cannot be read is left as it is.
    pub fn change(
        store: &Store,
        id: &str,
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let lock_path = store.inbox_lock_file(id);
        let lock_file = disk::open(&lock_path).context(
            "messages cannot be stored from here; \
             if this is a sandbox, use vord's send_message tool",
        )?;
        let _lock = disk::wait_for_lock(lock_file, &lock_path, disk::LOCK_TIMEOUT)?;
        let mut inbox = Self::read(store, id)?;
        change(&mut inbox)?;
        inbox.version = FORMAT;
        disk::replace_durably(&store.inbox_file(id), &serde_json::to_vec(&inbox)?)
    }

    fn parse(content: &[u8]) -> Result<Self> {
        let inbox: Self = serde_json::from_slice(content)?;
        let version = inbox.version;
        ensure!(version <= FORMAT, "its format {version} needs a newer vord");
        Ok(inbox)
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Message> {
        let messages = self.messages.iter();
        messages.filter(|message| message.delivered.is_none())
    }

    pub fn note_written_to(&mut self, id: &str, now: Millis) {
        self.written_to.insert(id.to_owned(), now);
        if self.written_to.len() > MAX_CONTACTS
            && let Some(oldest) = self.written_to.values().copied().min()
        {
            self.written_to.retain(|_, at| *at != oldest);
        }
    }

    pub fn rename(&mut self, old_id: &str, new_id: String) {
        if let Some(message) = self.messages.iter_mut().find(|it| it.id == old_id) {
            message.id = new_id;
        }
    }

    pub fn mark_delivered(&mut self, ids: &[String], now: Millis) {
        for message in &mut self.messages {
            if ids.contains(&message.id) {
                message.delivered.get_or_insert(now);
            }
        }
        self.messages
            .retain(|message| message.delivered.is_none() || !message.is_private);
        let delivered = self.messages.len() - self.waiting().count();
        let oldest = self.messages.extract_if(.., |it| it.delivered.is_some());
        oldest
            .take(delivered.saturating_sub(MAX_DELIVERED))
            .for_each(drop);
    }
}
