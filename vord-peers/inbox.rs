//! `vord-peers inbox`. It only reads files, so it works inside an agent's sandbox.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;
use vord::clock::{self, UnixTime};
use vord::sources::local;
use vord::store::Store;
use vord::store::inbox::{Inbox, Message};
use vord::summary::{JSON_VERSION, WallTime};
use vord::text::{Target, clean, escape, quote_lines};

use crate::PROGRAM;

/// What `--json` prints.
#[derive(Serialize)]
struct Document {
    version: u32,
    session: String,
    /// Oldest first.
    messages: Vec<Row>,
}

/// A message in its public form.
#[derive(Serialize)]
struct Row {
    id: String,
    from: String,
    to: String,
    sent_at: WallTime,
    delivered_at: Option<WallTime>,
    /// In a child's report, what has become of the child.
    report: Option<String>,
    text: String,
}

impl Row {
    fn new(message: Message, to: &str) -> Self {
        Self {
            id: message.id,
            from: message.from.id,
            to: to.to_owned(),
            sent_at: WallTime(message.sent),
            delivered_at: message.delivered.map(WallTime),
            report: message.news,
            text: message.text,
        }
    }
}

pub fn run(query: Option<&str>, json: bool) -> Result<()> {
    let store = Store::locate()?;
    let record = local::find_wrapped(&store, query)?.record;
    let document = Document {
        version: JSON_VERSION,
        messages: rows(&store, &record.id, record.parent)?,
        session: record.id,
    };
    if json {
        return vord::cli::print_json(&document);
    }
    let mut out = io::stdout().lock();
    if document.messages.is_empty() {
        writeln!(out, "Session {} has no messages.", document.session)?;
    }
    for row in &document.messages {
        writeln!(out, "{}", heading(&store, row, &document.session))?;
        if !row.text.is_empty() {
            writeln!(out, "{}", quote_lines(&row.text))?;
        }
    }
    Ok(())
}

/// What a session has sent lies in its receivers' inboxes.
fn rows(store: &Store, id: &str, parent: Option<String>) -> Result<Vec<Row>> {
    let own = Inbox::read(store, id)?;
    let mut rows: Vec<Row> = Vec::new();
    let parent = parent.filter(|parent| !own.written_to.contains_key(parent));
    for receiver in own.written_to.keys().chain(&parent) {
        match Inbox::read(store, receiver) {
            Ok(theirs) => {
                let sent = theirs.messages.into_iter().filter(|it| it.from.id == id);
                rows.extend(sent.map(|message| Row::new(message, receiver)));
            }
            Err(error) => vord::cli::warn(PROGRAM, &format!("{error:#}")),
        }
    }
    let received = own.messages.into_iter();
    rows.extend(received.map(|message| Row::new(message, id)));
    rows.sort_by_key(|row| row.sent_at);
    Ok(rows)
}

fn heading(store: &Store, row: &Row, own_id: &str) -> String {
    let sent = UnixTime::from_wall(row.sent_at.0);
    let time = clock::local_time(sent, "%b %-d %H:%M").unwrap_or_default();
    let (direction, other) = if row.from == own_id {
        ("to", &row.to)
    } else {
        ("from", &row.from)
    };
    let mut heading = format!("{time}  {direction} {}", clean(other));
    if let Some(session) = store.session(other) {
        heading += &format!(" {}", clean(session.record.agent()));
        if let Some(name) = &session.record.name {
            heading += &format!(" {}", escape(name, Target::Model));
        }
    }
    heading += match row.delivered_at {
        Some(_) => "  delivered",
        None => "  waits",
    };
    if let Some(report) = &row.report {
        heading += &format!("  report: {}", clean(report));
    }
    heading
}
