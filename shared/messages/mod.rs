//! Messages between sessions: who may write to whom, how a message is put to a model, and when it
//! wakes one. A sender stores it in the receiver's inbox, and the receiver's wrapper delivers it.

pub mod frame;
mod reach;
mod report;
pub mod wake;

use anyhow::{Result, ensure};

pub use reach::{freedom, kinship, may_write, shields};
pub use report::report;

use crate::clock::Moment;
use crate::config::Config;
use crate::record::{Record, Recording};
use crate::store::Store;
use crate::store::inbox::{Inbox, MAX_WAITING, Message, Sender};
use crate::text::{clean_lines, without_controls};

pub const MAX_TEXT_BYTES: usize = 8 * 1024;

/// `text` as it is stored, or the reason why it cannot be sent.
pub fn checked_text(text: &str) -> Result<String> {
    check_length(text.len())?;
    let text = clean_lines(&without_controls(text));
    let text = text.trim_end().trim_start_matches('\n');
    ensure!(!text.is_empty(), "the message is empty");
    Ok(text.to_owned())
}

pub fn check_length(bytes: usize) -> Result<()> {
    ensure!(
        bytes <= MAX_TEXT_BYTES,
        "the message is longer than {} KiB; put it in a file, and name that",
        MAX_TEXT_BYTES / 1024
    );
    Ok(())
}

/// Stores a [`checked_text`] for the receiver. Returns the id under which its end will arrive.
pub fn post(
    store: &Store,
    sender: &Record,
    receiver: &Record,
    config: &Config,
    text: &str,
) -> Result<String> {
    may_write(store, sender, receiver, config)?;
    // Noted first, so that even a reply that comes at once is expected.
    Inbox::change(store, &sender.id, |inbox| {
        inbox.note_written_to(&receiver.id, Moment::now().wall);
        Ok(())
    })?;
    let parts = frame::parts(text).into_iter();
    let messages: Vec<Message> = parts.map(|part| compose(sender, receiver, part)).collect();
    let last_id = messages.last().map(|last| last.id.clone());
    add(store, receiver, messages)?;
    Ok(last_id.unwrap_or_default())
}

pub fn new_id() -> String {
    format!("{:012x}", fastrand::u64(..1 << 48))
}

fn compose(sender: &Record, receiver: &Record, text: &str) -> Message {
    let is_private = |record: &Record| record.launch.recording == Recording::Refused;
    Message {
        id: new_id(),
        from: Sender {
            id: sender.id.clone(),
            agent: sender.agent().to_owned(),
            name: sender.name.clone(),
            kinship: kinship(sender, receiver),
            freedom: freedom(sender).unwrap_or_default(),
            ..Sender::default()
        },
        sent: Moment::now().wall,
        text: text.to_owned(),
        is_private: is_private(sender) || is_private(receiver),
        ..Message::default()
    }
}

fn add(store: &Store, receiver: &Record, messages: Vec<Message>) -> Result<()> {
    Inbox::change(store, &receiver.id, |inbox| {
        let waiting = inbox.waiting().count();
        ensure!(
            waiting + messages.len() <= MAX_WAITING,
            "the inbox of session {} is full: {waiting} messages wait there",
            receiver.id
        );
        inbox.messages.extend(messages);
        Ok(())
    })
}
