//! Which conversation a session had. Where that is in any doubt, the user is asked.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use vord::agents::conversations::{Conversations, Transcript};
use vord::agents::dialogue::Step;
use vord::agents::files::modified;
use vord::answers::Held;
use vord::clock::{Millis, Moment, span};
use vord::record::Record;
use vord::store::{Session, Store};
use vord::text::{is_identifier, pad, show_path};

const TITLE_COLUMNS: usize = 48;

/// Looks for one session's conversation among those of its account.
pub struct Finder<'a> {
    pub store: &'a Store,
    pub conversations: &'static dyn Conversations,
    pub record: &'a Record,
    pub account: &'a Path,
    pub held: &'a Held,
}

/// The outcome of the search.
pub enum Found {
    One(Transcript),
    /// The agent still runs it in the background, and shows it with these arguments.
    Running {
        id: String,
        arguments: Vec<String>,
    },
    /// The conversation that the user picked is open in this session.
    Open(Box<Session>),
    Unclear(Question),
}

/// A choice between conversations, which only the user can make.
pub struct Question {
    /// Why vord cannot choose.
    pub doubt: String,
    pub offers: Vec<Offer>,
}

/// A conversation to choose.
pub struct Offer {
    pub id: String,
    /// Its title and age, as one row.
    pub description: String,
}

struct Candidate<'a> {
    transcript: &'a Transcript,
    /// On the wall clock.
    created: Millis,
}

impl Finder<'_> {
    /// `picked` is the conversation that the user has chosen.
    pub fn find(&self, picked: Option<&str>) -> Result<Found> {
        let live = self.store.live(Moment::now()).sessions;
        if let Some(id) = picked {
            return match holder(&live, id) {
                Some(holder) => Ok(Found::Open(Box::new(holder.clone()))),
                None => self.existing(id),
            };
        }
        let about = &self.record.about;
        let own = about.conversation.as_deref();
        ensure!(
            self.record.facts.had_turn || own.is_some_and(|id| self.is_used(id)),
            "it never had a turn, so there is nothing to resume"
        );
        let Some(id) = own else {
            return self.infer();
        };
        let was_just_entered = about.first_prompt.is_none() && !about.earlier.is_empty();
        let is_running = || self.conversations.attach(self.account, id).is_some();
        if was_just_entered && !self.is_used(id) && !is_running() {
            return self.ask("its last conversation is empty or gone", &self.candidates());
        }
        if let Some(holder) = holder(&live, id) {
            let doubt = format!("its conversation is open in session {}", holder.record.id);
            return self.ask(&doubt, &self.candidates());
        }
        self.existing(id)
    }

    fn existing(&self, id: &str) -> Result<Found> {
        if let Some(arguments) = self.conversations.attach(self.account, id) {
            let id = id.to_owned();
            return Ok(Found::Running { id, arguments });
        }
        match self.held.get(id) {
            Some(transcript) if transcript.size() > 0 => Ok(Found::One(transcript.clone())),
            _ => bail!(
                "conversation {id} is gone from {}; \
                 `vord-history view {}` still replays the session",
                show_path(self.account),
                self.record.id
            ),
        }
    }

    /// Without an id, takes the one conversation that began during the session, unless another
    /// session may have had it.
    fn infer(&self) -> Result<Found> {
        let candidates = self.candidates();
        let mut born: Vec<&Candidate> = candidates.iter().collect();
        born.retain(|candidate| lived_through(self.record, candidate.created));
        let [only] = born[..] else {
            return self.ask("vord did not learn which conversation it had", &candidates);
        };
        let sessions = self.store.everything(Moment::now()).sessions;
        let mut records = sessions.iter().map(|session| &session.record);
        let Some(rival) = records.find(|other| self.is_rival(other, only)) else {
            return self.existing(&only.transcript.id);
        };
        let doubt = format!(
            "the likely conversation may be that of session {}",
            rival.id
        );
        self.ask(&doubt, &candidates)
    }

    /// Whether another session has as good a claim to a conversation.
    fn is_rival(&self, other: &Record, candidate: &Candidate) -> bool {
        if other.id == self.record.id {
            return false;
        }
        if other.about.conversation.is_some() {
            return was_in(other, &candidate.transcript.id);
        }
        other.command == self.record.command
            && other.place.cwd == self.record.place.cwd
            && other.facts.had_turn
            && lived_through(other, candidate.created)
    }

    /// The conversations of the session's directory and its own, newest first.
    fn candidates(&self) -> Vec<Candidate<'_>> {
        let held = self.held.values();
        let mut found: Vec<Candidate> = held.filter_map(|one| self.candidate(one)).collect();
        found.sort_by_key(|candidate| (Reverse(candidate.created), &candidate.transcript.id));
        found
    }

    fn candidate<'a>(&self, transcript: &'a Transcript) -> Option<Candidate<'a>> {
        if !is_identifier(&transcript.id) {
            return None;
        }
        let origin = self.conversations.origin(transcript)?;
        if !was_in(self.record, &transcript.id) && !self.is_own_directory(&origin.directory) {
            return None;
        }
        self.first_prompt(transcript)?;
        let created = origin.created.or_else(|| modified(&transcript.path))?;
        Some(Candidate {
            transcript,
            created,
        })
    }

    fn is_own_directory(&self, directory: &str) -> bool {
        let workplace = self.record.launch.workplace.as_ref();
        let own = Path::new(workplace.unwrap_or(&self.record.place.cwd));
        let directory = Path::new(directory);
        directory == own || directory.canonicalize().is_ok_and(|real| real == own)
    }

    fn ask(&self, doubt: &str, candidates: &[Candidate]) -> Result<Found> {
        ensure!(
            !candidates.is_empty(),
            "{doubt}, and {} holds none for {}",
            show_path(self.account),
            self.record.place.cwd
        );
        let now = Moment::now();
        let live = self.store.live(now).sessions;
        let offers = candidates.iter().map(|one| self.offer(one, &live, now));
        Ok(Found::Unclear(Question {
            doubt: doubt.to_owned(),
            offers: offers.collect(),
        }))
    }

    fn offer(&self, candidate: &Candidate, live: &[Session], now: Moment) -> Offer {
        let transcript = candidate.transcript;
        let title = self.conversations.title(self.account, transcript);
        let title = title.or_else(|| self.first_prompt(transcript));
        let title = pad(&title.unwrap_or_default(), TITLE_COLUMNS);
        let age = span(now.wall.saturating_sub(candidate.created));
        let mut description = format!("{title}  {age} ago");
        if let Some(holder) = holder(live, &transcript.id) {
            description += &format!(", open in session {}", holder.record.id);
        } else if self.record.about.earlier.contains(&transcript.id) {
            description += ", earlier in this session";
        }
        Offer {
            id: transcript.id.clone(),
            description,
        }
    }

    /// Whether the user has said anything in this conversation.
    fn is_used(&self, id: &str) -> bool {
        let transcript = self.held.get(id);
        transcript.is_some_and(|transcript| self.first_prompt(transcript).is_some())
    }

    fn first_prompt(&self, transcript: &Transcript) -> Option<String> {
        let mut dialogue = self.conversations.dialogue(transcript, &|_| true);
        dialogue.find_map(|step| match step {
            Step::Prompt(said) => Some(said),
            _ => None,
        })
    }
}

/// The live session that is in this conversation.
fn holder<'a>(live: &'a [Session], id: &str) -> Option<&'a Session> {
    let holds = |session: &&Session| session.record.about.conversation.as_deref() == Some(id);
    live.iter().find(holds)
}

/// Whether the session has ever been in this conversation.
pub fn was_in(record: &Record, id: &str) -> bool {
    let about = &record.about;
    let mut own = about.conversation.iter().chain(&about.earlier);
    own.any(|own| own == id)
}

/// Whether the session ran at this time on the wall clock. A killed wrapper's end is its last
/// record, which is late enough here: it wrote one for the first prompt.
fn lived_through(record: &Record, time: Millis) -> bool {
    let end = record.facts.end.as_ref();
    record.facts.started.wall <= time && end.is_none_or(|end| time <= end.at.wall)
}
