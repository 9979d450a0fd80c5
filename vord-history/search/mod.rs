//! Finds phrases in a session's record, then in the agent's transcripts, and where those are gone,
//! in its recording.

mod progress;
mod recorded_text;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::OnceLock;

use anyhow::Result;
use vord::agents::conversations::Transcript;
use vord::agents::dialogue::Step;
use vord::answers::{Archive, Exports};
use vord::logging::OrLog;
use vord::parallel;
use vord::record::{Record, Recording};
use vord::recording;
use vord::store::{Session, Store};
use vord::text::{clean, spell_out};

use crate::entry::{Match, entries};
use crate::options::Filter;
use crate::phrase::Phrase;
use crate::transcripts::Transcripts;
use crate::{catalog, output};
use progress::Progress;

/// A row shows a shorter title whole.
const SHORT_TITLE_BYTES: usize = 40;

/// The transcripts of one session's conversations, the latest first.
struct Files {
    transcripts: Vec<Transcript>,
    /// There is one for each conversation, and at least one.
    is_complete: bool,
    /// It holds the transcripts that were exported.
    _archive: Option<Archive>,
}

/// Where one phrase was found.
enum Place {
    /// In a title that the session's row shows whole.
    Title,
    /// `label` names the speaker.
    Text {
        label: Option<String>,
        excerpt: String,
    },
    /// In the path of this edited file.
    Edit(String),
}

/// Some sessions, ready to be searched.
pub struct Searcher<'a> {
    store: &'a Store,
    sessions: &'a [Session],
    /// One for each session. Those that take an export are made when a search first needs them.
    files: Vec<OnceLock<Files>>,
}

pub fn run(store: &Store, texts: &[String], filter: &Filter) -> Result<()> {
    let phrases = Phrase::all(texts.iter().map(String::as_str))?;
    let sessions = catalog::all(store, filter)?;
    let searcher = Searcher::new(store, &sessions);
    let progress = Progress::new(sessions.len());
    let results = parallel::map(sessions.len(), |index| {
        progress.show(index);
        searcher.find(index, &phrases)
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
    let quoted: Vec<String> = texts
        .iter()
        .map(|text| format!("'{}'", clean(text)))
        .collect();
    let if_empty = format!("No session mentions {}.", quoted.join(" and "));
    output::print(&entries, filter, &if_empty)?;
    if !filter.json
        && io::stdout().is_terminal()
        && let Some(first) = hits.first()
    {
        suggest_view(&first.record.id, &phrases[0]);
    }
    Ok(())
}

fn suggest_view(id: &str, phrase: &Phrase) {
    if let Ok(quoted) = shlex::try_quote(&clean(phrase.text())) {
        let id = spell_out(id);
        crate::warn(&format!(
            "read a hit with `vord-history view {id} --find {quoted}`"
        ));
    }
}

impl<'a> Searcher<'a> {
    pub fn new(store: &'a Store, sessions: &'a [Session]) -> Self {
        let mut transcripts = Transcripts::default();
        let files = |session: &Session| {
            if Exports::are_needed_for(&session.record) {
                OnceLock::new()
            } else {
                Files::of(&session.record, &mut transcripts).into()
            }
        };
        Self {
            store,
            sessions,
            files: sessions.iter().map(files).collect(),
        }
    }

    /// `None` unless the session at this index holds every phrase.
    pub fn find<'p>(
        &self,
        index: usize,
        phrases: impl IntoIterator<Item = &'p Phrase>,
    ) -> Option<Match> {
        let record = &self.sessions[index].record;
        let mut excerpts: Vec<String> = Vec::new();
        let mut words: Vec<String> = Vec::new();
        for phrase in phrases {
            // One excerpt may show several phrases.
            if words.iter().any(|words| phrase.is_in(words)) {
                continue;
            }
            match in_session(phrase, self.store, record, &self.files[index])? {
                Place::Title => {}
                Place::Text { label, excerpt } => {
                    excerpts.push(match label {
                        Some(label) => format!("{label}: {excerpt}"),
                        None => excerpt.clone(),
                    });
                    words.push(excerpt);
                }
                Place::Edit(path) => excerpts.push(format!("edited: {path}")),
            }
        }
        excerpts.dedup();
        if excerpts.is_empty() {
            return Some(Match::InTitle);
        }
        Some(Match::Excerpt(excerpts.join(" · ")))
    }
}

impl Files {
    fn of(record: &Record, listed: &mut Transcripts) -> Self {
        let about = &record.about;
        let ids = about.conversation.iter().chain(about.earlier.iter().rev());
        let transcripts: Vec<Transcript> = match listed.of(record) {
            Some(held) => ids.filter_map(|id| held.get(id).cloned()).collect(),
            None => Vec::new(),
        };
        Self::new(record, transcripts, None)
    }

    fn exported(record: &Record) -> Self {
        let archive = Archive::of(record).or_log("export a conversation for a search");
        let oldest_first = archive.iter().flat_map(|archive| &archive.transcripts);
        Self::new(record, oldest_first.rev().cloned().collect(), archive)
    }

    fn new(record: &Record, transcripts: Vec<Transcript>, archive: Option<Archive>) -> Self {
        let about = &record.about;
        let count = about.conversation.iter().chain(&about.earlier).count();
        Self {
            is_complete: !transcripts.is_empty() && transcripts.len() == count,
            transcripts,
            _archive: archive,
        }
    }
}

fn in_session(
    phrase: &Phrase,
    store: &Store,
    record: &Record,
    files: &OnceLock<Files>,
) -> Option<Place> {
    let unlabelled = |excerpt: String| Place::Text {
        label: None,
        excerpt,
    };
    if let Some(title) = record.title()
        && title.len() < SHORT_TITLE_BYTES
        && phrase.is_in(title)
    {
        return Some(Place::Title);
    }
    if let Some(excerpt) = in_record(phrase, record) {
        return Some(unlabelled(excerpt));
    }
    if record.launch.recording == Recording::Refused {
        return None;
    }
    let files = files.get_or_init(|| Files::exported(record));
    for transcript in &files.transcripts {
        if let Some(place) = in_transcript(phrase, record, transcript) {
            return Some(place);
        }
    }
    // The record knows of subagents' edits too.
    let mut edits = record.teamwork.edits.iter();
    if let Some(place) = edits.find_map(|edit| in_path(phrase, record, &edit.path)) {
        return Some(place);
    }
    if files.is_complete {
        return None;
    }
    in_recording(phrase, &store.recording_folder(&record.id)).map(unlabelled)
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

fn in_transcript(phrase: &Phrase, record: &Record, transcript: &Transcript) -> Option<Place> {
    let conversations = vord::agents::named(&record.command)?.conversations?;
    let filter = |line: &[u8]| phrase.may_be_in_json(line);
    let mut dialogue = conversations.dialogue(transcript, &filter);
    dialogue.find_map(|step| {
        let speaker = match &step {
            Step::Tool(call) => {
                return call
                    .edited
                    .iter()
                    .find_map(|it| in_path(phrase, record, it));
            }
            Step::Said(_) => record.command.as_str(),
            _ => "you",
        };
        Some(Place::Text {
            excerpt: phrase.excerpt(step.words()?.as_bytes())?,
            label: Some(speaker.to_owned()),
        })
    })
}

/// The session's own directory is in every path, so a match within it alone does not count.
fn in_path(phrase: &Phrase, record: &Record, path: &str) -> Option<Place> {
    let below = Path::new(path).strip_prefix(&record.place.cwd).ok();
    let own_part = below.and_then(Path::to_str).unwrap_or(path);
    let shared_bytes = path.len() - own_part.len();
    let is_found = phrase.places(path).any(|place| place.end > shared_bytes);
    is_found.then(|| Place::Edit(clean(own_part)))
}

fn in_recording(phrase: &Phrase, folder: &Path) -> Option<String> {
    let segments = recording::segments(folder);
    segments.iter().rev().find_map(|segment| {
        let bytes = std::fs::read(&segment.path).ok()?;
        phrase.excerpt(&recorded_text::of_segment(&bytes))
    })
}
