//! A session as the history shows it, in rows and in JSON.

use serde::Serialize;
use vord::clock::Millis;
use vord::config::Config;
use vord::record::Kind;
use vord::store::Session;
use vord::summary::Summary;

use crate::transcripts::Transcripts;

/// A session's summary, with what only the history knows. docs/history.md lists the fields.
#[derive(Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub summary: Summary,
    pub marked_done: bool,
    pub earlier_conversations: Vec<String>,
    /// It cannot be resumed, as far as can be told without trying.
    pub replay_only: bool,
    /// Why the last resume was refused.
    pub unrestorable: Option<String>,
    /// Its record was damaged, and nothing but the recording is left.
    pub record_lost: bool,
    /// Only in the results of a search.
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    pub found: Option<Match>,
    /// How long ago it was last active.
    #[serde(skip)]
    pub age: Millis,
}

/// Where a search found its phrase. In JSON it is null or a string.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Match {
    /// In a title that is short enough for the session's row.
    InTitle,
    /// The words around it.
    Excerpt(String),
}

pub fn entries(sessions: &[Session]) -> Vec<Entry> {
    let mut transcripts = Transcripts::default();
    let (config, _) = Config::load();
    let entry = |session| Entry::new(session, &config, &mut transcripts);
    sessions.iter().map(entry).collect()
}

impl Entry {
    fn new(session: &Session, config: &Config, transcripts: &mut Transcripts) -> Self {
        let record = &session.record;
        Self {
            summary: Summary::of(session),
            marked_done: record.marked_done,
            earlier_conversations: record.about.earlier.clone(),
            replay_only: is_replay_only(session, config, transcripts),
            unrestorable: record.launch.unrestorable.clone(),
            record_lost: record.placeholder,
            found: None,
            age: session.inactive_for(),
        }
    }
}

fn is_replay_only(session: &Session, config: &Config, transcripts: &mut Transcripts) -> bool {
    let record = &session.record;
    if session.alive {
        return false;
    }
    if record.kind != Kind::Agent {
        return record.launch.restart.is_none();
    }
    let Some(conversation) = &record.about.conversation else {
        return !record.facts.had_turn;
    };
    if config.has_resume_for(&record.command) {
        return false;
    }
    let Some(held) = transcripts.of(record) else {
        return false;
    };
    if held.contains_key(conversation) {
        return false;
    }
    // An agent stores no conversation that has had no prompt, so an earlier one is offered.
    let is_unused = record.about.first_prompt.is_none();
    let has_earlier = record.about.earlier.iter().any(|id| held.contains_key(id));
    !(is_unused && has_earlier)
}
