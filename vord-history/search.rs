//! Finds a phrase in a session's record, then in the agent's transcripts, and where those are gone, in its recording.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use regex::bytes::Regex;
use vord::agents::conversations::{Speech, records};
use vord::parallel;
use vord::record::{Record, Recording};
use vord::recording::{self, Frame};
use vord::store::Store;
use vord::text::clean;

use crate::list;
use crate::options::Filter;
use crate::transcripts::Transcripts;

const MAX_PHRASE: usize = 1000;
const PROGRESS_AFTER: Duration = Duration::from_millis(700);
/// How many characters are shown on each side of a match.
const AROUND: usize = 36;

struct Phrase {
    whole: Regex,
    /// Its longest word that JSON leaves unescaped. A transcript's line without it is not parsed.
    clue: Regex,
}

pub fn run(store: &Store, text: &str, filter: &Filter) -> Result<()> {
    let phrase = Phrase::new(text)?;
    let sessions = list::sessions(store, filter);
    let mut transcripts = Transcripts::default();
    let files = |record: &Record, transcripts: &mut Transcripts| -> Vec<Option<PathBuf>> {
        let held = transcripts.of(record);
        let ids = record
            .about
            .conversation
            .iter()
            .chain(record.about.earlier.iter().rev());
        ids.map(|id| held?.get(id).cloned()).collect()
    };
    let jobs: Vec<(&Record, Vec<Option<PathBuf>>)> = sessions
        .iter()
        .map(|session| (&session.record, files(&session.record, &mut transcripts)))
        .collect();
    let (is_watched, began) = (io::stderr().is_terminal(), Instant::now());
    let shows_progress = || is_watched && began.elapsed() > PROGRESS_AFTER;
    let step = jobs.len() / 200 + 1;
    let found = parallel::map(jobs.len(), |index| {
        if index % step == 0 && shows_progress() {
            let _ = write!(
                io::stderr(),
                "\rsearching: {index} of {} sessions",
                jobs.len()
            );
        }
        phrase.in_session(store, jobs[index].0, &jobs[index].1)
    });
    if shows_progress() {
        let _ = write!(io::stderr(), "\r\x1b[K");
    }
    let (hits, matches): (Vec<_>, Vec<String>) = sessions
        .into_iter()
        .zip(found)
        .filter_map(|(session, words)| Some((session, words?)))
        .unzip();
    list::show(
        store,
        &hits,
        &matches,
        filter,
        &format!("No session mentions '{}'.", clean(text)),
    )
}

impl Phrase {
    fn new(text: &str) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "say what to search for");
        ensure!(
            text.len() <= MAX_PHRASE,
            "the phrase is longer than {MAX_PHRASE} bytes; search for a part of it"
        );
        let words: Vec<String> = text.split_whitespace().map(regex::escape).collect();
        let clue = text
            .split(|c: char| !c.is_ascii_alphanumeric())
            .max_by_key(|word| word.len())
            .unwrap_or_default();
        let compile =
            |pattern: String| Regex::new(&pattern).context("cannot search for that phrase");
        Ok(Self {
            whole: compile(format!("(?i){}", words.join(r"\s+")))?,
            clue: compile(format!("(?i-u){clue}"))?,
        })
    }

    /// The words around the first match; empty where the session's row shows it anyway.
    fn in_session(
        &self,
        store: &Store,
        record: &Record,
        transcripts: &[Option<PathBuf>],
    ) -> Option<String> {
        let about = &record.about;
        if record
            .title()
            .is_some_and(|title| title.len() < 40 && self.whole.is_match(title.as_bytes()))
        {
            return Some(String::new());
        }
        let known = [
            &record.name,
            &about.title,
            &record.place.branch,
            &about.first_prompt,
            &about.last_answer,
        ];
        let mut known = known
            .into_iter()
            .flatten()
            .chain(&about.conversation)
            .chain(&about.earlier);
        let in_record = known.find_map(|text| self.around(text.as_bytes()));
        if in_record.is_some() || record.launch.recording == Recording::Refused {
            return in_record;
        }
        let agent = vord::agents::named(&record.command);
        let in_line = |line: serde_json::Value| match agent?.speech(&line)? {
            Speech::User(said) => Some(format!("you: {}", self.around(said.as_bytes())?)),
            Speech::Agent(said) => Some(format!(
                "{}: {}",
                record.command,
                self.around(said.as_bytes())?
            )),
        };
        let mut lines = transcripts
            .iter()
            .flatten()
            .flat_map(|path| records(path, |line| self.clue.is_match(line)));
        let is_covered = !transcripts.is_empty() && transcripts.iter().all(Option::is_some);
        lines
            .find_map(in_line)
            .or_else(|| (!is_covered).then(|| self.in_recording(store, &record.id))?)
    }

    fn in_recording(&self, store: &Store, id: &str) -> Option<String> {
        recording::segments(&store.recordings_directory().join(id))
            .iter()
            .rev()
            .find_map(|segment| {
                let stored = std::fs::read(&segment.path).ok()?;
                let (mut output, mut pictures): (Vec<u8>, Vec<u8>) = Default::default();
                for (_, frame) in recording::frames(&stored) {
                    match frame {
                        Frame::Output(bytes) => output.extend_from_slice(bytes),
                        Frame::Snapshot(_, snapshot) => pictures.extend(snapshot.picture),
                        Frame::Resize(_) => {}
                    }
                }
                [pictures, output]
                    .iter()
                    .find_map(|bytes| self.around(&without_sequences(bytes)))
            })
    }

    fn around(&self, text: &[u8]) -> Option<String> {
        let found = self.whole.find(text)?;
        let piece =
            |from: usize, to: usize| String::from_utf8_lossy(&text[from..to.min(text.len())]);
        let before: Vec<char> = piece(found.start().saturating_sub(AROUND * 4 + 4), found.start())
            .chars()
            .collect();
        let (skipped, after) = (
            before.len().saturating_sub(AROUND),
            piece(found.end(), found.end() + AROUND * 4 + 4),
        );
        let cut = |is_cut: bool| if is_cut { "…" } else { "" };
        Some(clean(&format!(
            "{}{}{}{}{}",
            cut(skipped > 0),
            String::from_iter(&before[skipped..]),
            piece(found.start(), found.end()),
            after.chars().take(AROUND).collect::<String>(),
            cut(after.chars().count() > AROUND)
        )))
    }
}

/// Ten times as fast as the emulator. Agents move the cursor in place of a space, so a move becomes one.
fn without_sequences(mut bytes: &[u8]) -> Vec<u8> {
    let mut text: Vec<u8> = Vec::with_capacity(bytes.len());
    while let Some(at) = memchr::memchr(0x1b, bytes) {
        text.extend_from_slice(&bytes[..at]);
        let body = bytes.get(at + 2..).unwrap_or_default();
        let length = match bytes.get(at + 1) {
            Some(b'[') => body.iter().position(|byte| *byte >= 0x40).map(|last| {
                text.extend((body[last] != b'm').then_some(b' '));
                last + 1
            }),
            Some(b']' | b'P' | b'_') => {
                memchr::memchr2(0x07, 0x1b, body).map(|end| end + usize::from(body[end] == 0x07))
            }
            Some(b'(' | b')') => Some(1),
            _ => Some(0),
        };
        bytes = length
            .and_then(|length| body.get(length..))
            .unwrap_or_default();
    }
    text.extend_from_slice(bytes);
    text
}
