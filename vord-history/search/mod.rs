//! Finds a phrase in a session's record, then in the agent's transcripts, and where those are gone,
//! in its recording.

mod phrase;
mod progress;
mod recorded_text;

use std::path::Path;

use anyhow::Result;
use vord::agents::conversations::{Speech, Transcript};
use vord::parallel;
use vord::record::{Record, Recording};
use vord::recording;
use vord::store::{Session, Store};
use vord::text::clean;

use crate::entry::{Match, entries};
use crate::options::Filter;
use crate::transcripts::Transcripts;
use crate::{catalog, list};
use phrase::Phrase;
use progress::Progress;

/// A row shows a shorter title whole.
const SHORT_TITLE_BYTES: usize = 40;

/// The transcripts of one session's conversations, the latest first.
struct Files {
    transcripts: Vec<Transcript>,
    /// There is one for each conversation, and at least one.
    is_complete: bool,
}

pub fn run(store: &Store, text: &str, filter: &Filter) -> Result<()> {
    let phrase = Phrase::new(text)?;
    let sessions = catalog::all(store, filter)?;
    let mut transcripts = Transcripts::default();
    let files: Vec<Files> = sessions
        .iter()
        .map(|session| Files::of(&session.record, &mut transcripts))
        .collect();

    let progress = Progress::new(sessions.len());
    let results = parallel::map(sessions.len(), |index| {
        progress.show(index);
        in_session(&phrase, store, &sessions[index].record, &files[index])
    });
    progress.clear();

    let (hits, matches): (Vec<Session>, Vec<Match>) = sessions
        .into_iter()
        .zip(results)
        .filter_map(|(session, found)| Some((session, found?)))
        .unzip();
    let mut entries = entries(&hits);
    for (entry, found) in entries.iter_mut().zip(matches) {
        entry.found = Some(found);
    }
    let if_empty = format!("No session mentions '{}'.", clean(text));
    list::print(&entries, filter, &if_empty)
}

impl Files {
    fn of(record: &Record, listed: &mut Transcripts) -> Self {
        let about = &record.about;
        let ids = about.conversation.iter().chain(about.earlier.iter().rev());
        let transcripts: Vec<Transcript> = match listed.of(record) {
            Some(held) => ids.clone().filter_map(|id| held.get(id).cloned()).collect(),
            None => Vec::new(),
        };
        let is_complete = !transcripts.is_empty() && transcripts.len() == ids.count();
        Self {
            transcripts,
            is_complete,
        }
    }
}

fn in_session(phrase: &Phrase, store: &Store, record: &Record, files: &Files) -> Option<Match> {
    if let Some(title) = record.title()
        && title.len() < SHORT_TITLE_BYTES
        && phrase.is_in(title)
    {
        return Some(Match::InTitle);
    }
    if let Some(words) = in_record(phrase, record) {
        return Some(Match::Excerpt(words));
    }
    if record.launch.recording == Recording::Refused {
        return None;
    }
    for transcript in &files.transcripts {
        if let Some(words) = in_transcript(phrase, record, transcript) {
            return Some(Match::Excerpt(words));
        }
    }
    if files.is_complete {
        return None;
    }
    in_recording(phrase, &store.recording_folder(&record.id)).map(Match::Excerpt)
}

fn in_record(phrase: &Phrase, record: &Record) -> Option<String> {
    let about = &record.about;
    let fields = [
        &record.name,
        &about.title,
        &record.place.branch,
        &about.first_prompt,
        &about.last_answer,
        &about.conversation,
    ];
    let mut texts = fields.into_iter().flatten().chain(&about.earlier);
    texts.find_map(|text| phrase.excerpt(text.as_bytes()))
}

fn in_transcript(phrase: &Phrase, record: &Record, transcript: &Transcript) -> Option<String> {
    let conversations = vord::agents::named(&record.command)?.conversations?;
    let filter = |line: &[u8]| phrase.may_be_in_json(line);
    let mut dialogue = conversations.dialogue(transcript, &filter);
    dialogue.find_map(|speech| {
        let (speaker, said) = match speech {
            Speech::User(said) => ("you", said),
            Speech::Agent(said) => (record.command.as_str(), said),
        };
        Some(format!("{speaker}: {}", phrase.excerpt(said.as_bytes())?))
    })
}

fn in_recording(phrase: &Phrase, folder: &Path) -> Option<String> {
    let segments = recording::segments(folder);
    segments.iter().rev().find_map(|segment| {
        let bytes = std::fs::read(&segment.path).ok()?;
        phrase.excerpt(&recorded_text::of_segment(&bytes))
    })
}
