//! The transcripts of one session, read from their ends, since they can be huge.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::exchange::Exchange;
use super::exports::Exports;
use crate::agents::conversations::{Conversations, Transcript};
use crate::agents::dialogue::{Entry, Step, TurnEnd};
use crate::agents::{self, files};
use crate::clock::{Millis, SECOND};
use crate::json::{Lines, holding};
use crate::logging::OrLog;
use crate::record::Record;
use crate::text::{clean, show_path};

/// This much of a transcript's end is read first. Each further try reads `GROWTH` times as much.
const FIRST_TAIL_BYTES: u64 = 256 * 1024;
const GROWTH: u64 = 8;
/// A file system may round the time of a change by this much.
const COARSEST_FILE_TIME: Millis = 2 * SECOND;

/// The conversations of one account, by id.
pub type Held = HashMap<String, Transcript>;

/// The conversations that a session has been in, as far as its agent still holds them.
pub struct Archive {
    conversations: &'static dyn Conversations,
    /// Oldest first, and at least one.
    pub transcripts: Vec<Transcript>,
    /// It holds the transcripts that were exported.
    _exports: Option<Exports>,
}

/// Where a text stands in its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention {
    /// The turn has no later step.
    Last,
    Followed,
}

/// An answer that was found.
pub(super) struct Found {
    pub text: String,
    /// No turn follows it in the transcripts.
    pub is_latest: bool,
}

pub fn held_in(account: &Path, conversations: &dyn Conversations) -> Held {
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

impl Archive {
    /// Whether the session's agent keeps transcripts that vord can read.
    pub fn is_kept_for(record: &Record) -> bool {
        agents::named(record.agent()).is_some_and(|agent| agent.conversations.is_some())
    }

    /// The same, and they can be read without running the agent, which takes seconds.
    pub fn is_at_hand_for(record: &Record) -> bool {
        Self::is_kept_for(record) && !Exports::are_needed_for(record)
    }

    /// The error says why the session has no transcript.
    pub fn of(record: &Record) -> Result<Self> {
        let id = &record.id;
        let agent = agents::named(record.agent());
        let Some((agent, conversations)) = agent.zip(agent.and_then(|it| it.conversations)) else {
            let agent = clean(record.agent());
            bail!("session {id} has no transcript: {agent} keeps none that vord can read");
        };
        let account = agent.account.directory_of(record);
        let about = &record.about;
        let ids = about.earlier.iter().chain(&about.conversation);
        let exports = Exports::of(record)?;
        let mut transcripts: Vec<Transcript> = match &exports {
            Some(exports) => exported(exports, record, ids)?,
            None => {
                let mut held = held_in(&account, conversations);
                let find = |id: &String| {
                    held.remove(id)
                        .or_else(|| conversations.remains(&account, id))
                };
                ids.filter_map(find).collect()
            }
        };
        transcripts.dedup_by(|one, other| one.path == other.path);
        transcripts.retain(|transcript| transcript.path.exists());
        if transcripts.is_empty() {
            ensure!(record.facts.had_turn, "session {id} has not had a turn");
            ensure!(
                about.conversation.is_some(),
                "session {id} has no transcript: vord did not learn which conversation it was in"
            );
            let account = show_path(&account);
            bail!("session {id} has no transcript: {account} does not hold its conversation");
        }
        Ok(Self {
            conversations,
            transcripts,
            _exports: exports,
        })
    }

    /// All the steps of one of its transcripts, read as they are asked for.
    pub fn entries(&self, transcript: &Transcript) -> Result<impl Iterator<Item = Entry> + use<>> {
        self.tail(transcript, u64::MAX)
    }

    /// The turns that have a step at `time` or later, oldest first.
    pub fn exchanges_since(&self, time: Millis) -> Result<Vec<Exchange>> {
        let mut exchanges: Vec<Exchange> = Vec::new();
        for transcript in self.changed_since(time) {
            exchanges.extend(self.exchanges_in(transcript, time)?);
        }
        Ok(exchanges)
    }

    /// Those of `texts` that stand in any record written at `time` or later. JSON must write them
    /// as they are.
    pub fn mentioned_since(
        &self,
        time: Millis,
        texts: &[&str],
    ) -> Result<HashMap<String, Mention>> {
        let mut found: HashMap<String, Mention> = HashMap::new();
        let holds_one = holding(texts);
        for transcript in self.changed_since(time) {
            let mut lines = lines(transcript, self.length_since(transcript, time)?)?.whole();
            // Those whose next step is still to be seen.
            let mut open: Vec<&str> = Vec::new();
            while let Some(record) = lines.next_record(&|line| !open.is_empty() || holds_one(line))
            {
                match self.conversations.steps(&record).first() {
                    None => {}
                    Some(Step::TurnBegan) => open.clear(),
                    Some(Step::TurnEnded(_)) if self.conversations.drops_unanswered_prompts() => {
                        open.clear();
                    }
                    Some(_) => {
                        found.extend(open.drain(..).map(|it| (it.to_owned(), Mention::Followed)));
                    }
                }
                let record = record.to_string();
                for &text in texts.iter().filter(|text| record.contains(**text)) {
                    found.entry(text.to_owned()).or_insert(Mention::Last);
                    open.push(text);
                }
            }
        }
        Ok(found)
    }

    fn changed_since(&self, time: Millis) -> impl Iterator<Item = &Transcript> {
        self.transcripts.iter().filter(move |transcript| {
            let changed = files::modified(&transcript.path);
            changed.is_none_or(|changed| changed + COARSEST_FILE_TIME >= time)
        })
    }

    /// How much of a transcript's end holds all that was written at `time` or later.
    fn length_since(&self, transcript: &Transcript, time: Millis) -> Result<u64> {
        for length in tail_lengths(transcript) {
            let first = self.tail(transcript, length)?.next();
            if first.is_some_and(|first| is_before(&first, time)) {
                return Ok(length);
            }
        }
        Ok(u64::MAX)
    }

    fn exchanges_in(&self, transcript: &Transcript, time: Millis) -> Result<Vec<Exchange>> {
        let mut entries = self
            .tail(transcript, self.length_since(transcript, time)?)?
            .skip_while(|entry| is_before(entry, time))
            .peekable();
        // All that is left of a turn may be its end, which alone would not make an exchange.
        let is_end = |entry: &Entry| matches!(entry.step, Step::TurnEnded(_));
        let start = entries.peek().is_some_and(is_end).then_some(Entry {
            at: None,
            step: Step::TurnBegan,
        });
        Ok(Exchange::all_in(start.into_iter().chain(entries)).collect())
    }

    /// The answer of the last turn that finished with one. `has_finished` tells that of a last turn
    /// whose end is not marked.
    pub(super) fn last_answer(&self, has_finished: bool) -> Result<Option<Found>> {
        let mut is_latest = true;
        for transcript in self.transcripts.iter().rev() {
            let mut has_turns = false;
            for length in tail_lengths(transcript).chain([u64::MAX]) {
                let mut found: Option<Found> = None;
                for exchange in Exchange::all_in(self.tail(transcript, length)?) {
                    has_turns = true;
                    let is_whole = exchange.has_start || length == u64::MAX;
                    let is_finished = match exchange.end {
                        Some(end) => end == TurnEnd::Finished,
                        None => has_finished,
                    };
                    match (exchange.answer, &mut found) {
                        (Some(text), _) if is_whole && is_finished => {
                            found = Some(Found { text, is_latest });
                        }
                        (_, Some(found)) => found.is_latest = false,
                        (_, None) => {}
                    }
                }
                if found.is_some() {
                    return Ok(found);
                }
            }
            is_latest &= !has_turns;
        }
        Ok(None)
    }

    fn tail(
        &self,
        transcript: &Transcript,
        length: u64,
    ) -> Result<impl Iterator<Item = Entry> + use<>> {
        let lines = lines(transcript, length)?;
        Ok(self.conversations.entries(lines, &|_| true))
    }
}

/// An earlier conversation may have been deleted, but a failure at the present one is an error.
fn exported<'a>(
    exports: &Exports,
    record: &Record,
    ids: impl Iterator<Item = &'a String>,
) -> Result<Vec<Transcript>> {
    let mut transcripts: Vec<Transcript> = Vec::new();
    for id in ids {
        match exports.transcript(record, id) {
            Err(error) if record.about.conversation.as_ref() == Some(id) => return Err(error),
            exported => transcripts.extend(exported.or_log("export an earlier conversation")),
        }
    }
    Ok(transcripts)
}

fn lines(transcript: &Transcript, length: u64) -> Result<Lines> {
    let path = &transcript.path;
    Lines::last(path, length, None).with_context(|| format!("cannot read {}", show_path(path)))
}

fn is_before(entry: &Entry, time: Millis) -> bool {
    entry.at.is_some_and(|at| at < time)
}

/// Ever longer ends of a transcript, short of the whole.
fn tail_lengths(transcript: &Transcript) -> impl Iterator<Item = u64> + use<> {
    let size = transcript.size();
    let lengths = std::iter::successors(Some(FIRST_TAIL_BYTES), |it| it.checked_mul(GROWTH));
    lengths.take_while(move |&length| length < size)
}
