//! Which conversation a session had. Where that is in any doubt, the user is asked.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Result, bail, ensure};
use vord::agents::Agent;
use vord::agents::conversations::{Speech, records};
use vord::clock::{Millis, Moment, span};
use vord::record::Record;
use vord::store::{Session, Store};
use vord::text::{is_identifier, pad};

use crate::transcripts::{account, size};

pub struct Finder<'a> {
    pub store: &'a Store,
    pub agent: &'a dyn Agent,
    pub record: &'a Record,
    /// The transcripts of the session's account, by id.
    pub held: &'a HashMap<String, PathBuf>,
}

pub enum Found {
    One(String, PathBuf),
    Open(Box<Session>),
    Unclear(String, Vec<(String, String)>),
}

struct Candidate<'a> {
    id: &'a str,
    transcript: &'a Path,
    created: Millis,
}

impl Finder<'_> {
    pub fn find(&self, picked: Option<&str>) -> Result<Found> {
        let about = &self.record.about;
        if let Some(id) = picked {
            return self.holder(id).map_or_else(
                || self.existing(id),
                |holder| Ok(Found::Open(Box::new(holder))),
            );
        }
        let had_turn = self.record.facts.had_turn;
        let is_used = |id: &String| {
            self.held
                .get(id)
                .is_some_and(|path| self.first_message(path).is_some())
        };
        ensure!(
            had_turn || about.conversation.iter().any(is_used),
            "it never had a turn, so there is nothing to resume"
        );
        let Some(id) = &about.conversation else {
            return self.infer();
        };
        if about.first_prompt.is_none() && !about.earlier.is_empty() && !is_used(id) {
            return self.ask(
                "its last conversation is empty or gone".to_owned(),
                self.candidates(),
            );
        }
        match self.holder(id) {
            Some(holder) => self.ask(
                format!("its conversation is open in session {}", holder.record.id),
                self.candidates(),
            ),
            None => self.existing(id),
        }
    }

    fn existing(&self, id: &str) -> Result<Found> {
        match self.held.get(id).filter(|transcript| size(transcript) > 0) {
            Some(transcript) => Ok(Found::One(id.to_owned(), transcript.clone())),
            None => bail!(
                "conversation {id} is gone from {}; `vord-history view {}` still replays the session",
                account(self.agent, self.record).display(),
                self.record.id
            ),
        }
    }

    /// The open session that is in this conversation.
    fn holder(&self, id: &str) -> Option<Session> {
        let holds = |other: &Session| other.record.about.conversation.as_deref() == Some(id);
        self.store
            .live(Moment::now())
            .sessions
            .into_iter()
            .find(holds)
    }

    fn infer(&self) -> Result<Found> {
        let (candidates, others) = (
            self.candidates(),
            self.store.everything(Moment::now()).sessions,
        );
        let others = || {
            others
                .iter()
                .filter(|other| other.record.id != self.record.id)
        };
        let mut born = candidates
            .iter()
            .filter(|candidate| lived_through(self.record, candidate.created));
        let (Some(only), None) = (born.next(), born.next()) else {
            return self.ask(
                "vord did not learn which conversation it had".to_owned(),
                candidates,
            );
        };
        let claims = |Session { record, .. }: &&Session| match &record.about.conversation {
            Some(own) => {
                own == only.id
                    || record
                        .about
                        .earlier
                        .iter()
                        .any(|earlier| earlier == only.id)
            }
            // One that learned no id either has as good a claim.
            None => {
                let is_alike = record.command == self.record.command
                    && record.place.cwd == self.record.place.cwd;
                is_alike && record.facts.had_turn && lived_through(record, only.created)
            }
        };
        match others().find(claims) {
            Some(other) => self.ask(
                format!(
                    "the likely conversation may be that of session {}",
                    other.record.id
                ),
                candidates,
            ),
            None => self.existing(only.id),
        }
    }

    /// The conversations of the session's directory and its own, newest first.
    fn candidates(&self) -> Vec<Candidate<'_>> {
        let (about, directory) = (
            &self.record.about,
            self.record
                .launch
                .workplace
                .as_ref()
                .unwrap_or(&self.record.place.cwd),
        );
        let mut found: Vec<Candidate> = Vec::new();
        for (id, transcript) in self.held.iter().filter(|(id, _)| is_identifier(id)) {
            let Some(origin) = self.agent.origin(transcript) else {
                continue;
            };
            let is_own = about
                .conversation
                .iter()
                .chain(&about.earlier)
                .any(|own| own == id);
            let is_here = || {
                Path::new(&origin.directory)
                    .canonicalize()
                    .is_ok_and(|real| real == Path::new(directory))
            };
            let modified = || {
                Some(
                    transcript
                        .metadata()
                        .ok()?
                        .modified()
                        .ok()?
                        .duration_since(UNIX_EPOCH)
                        .ok()?
                        .as_millis() as Millis,
                )
            };
            if (is_own || origin.directory == *directory || is_here())
                && self.first_message(transcript).is_some()
            {
                found.push(Candidate {
                    id,
                    transcript,
                    created: origin.created.or_else(modified).unwrap_or(0),
                });
            }
        }
        found.sort_by_key(|candidate| (Reverse(candidate.created), candidate.id));
        found
    }

    fn ask(&self, doubt: String, candidates: Vec<Candidate>) -> Result<Found> {
        let (account, now) = (account(self.agent, self.record), Moment::now());
        ensure!(
            !candidates.is_empty(),
            "{doubt}, and {} holds none for {}",
            account.display(),
            self.record.place.cwd
        );
        let open = self.store.live(now).sessions;
        let row = |Candidate {
                       id,
                       transcript,
                       created,
                   }: Candidate| {
            let title = self
                .agent
                .title(&account, id, transcript)
                .or_else(|| self.first_message(transcript));
            let holder = open
                .iter()
                .find(|other| other.record.about.conversation.as_deref() == Some(id));
            let note = match holder {
                Some(holder) => format!(", open in session {}", holder.record.id),
                None if self.record.about.earlier.iter().any(|own| own == id) => {
                    ", earlier in this session".to_owned()
                }
                None => String::new(),
            };
            let age = span(now.wall.saturating_sub(created));
            (
                id.to_owned(),
                format!("{}  {age} ago{note}", pad(&title.unwrap_or_default(), 48)),
            )
        };
        Ok(Found::Unclear(
            doubt,
            candidates.into_iter().map(row).collect(),
        ))
    }

    fn first_message(&self, transcript: &Path) -> Option<String> {
        records(transcript, |_| true).find_map(|record| match self.agent.speech(&record)? {
            Speech::User(said) => Some(said),
            Speech::Agent(_) => None,
        })
    }
}

/// A wrapper that was killed wrote its last record at the last change of state, and a first prompt is one.
fn lived_through(record: &Record, moment: Millis) -> bool {
    let ended = record
        .facts
        .end
        .as_ref()
        .map_or(Millis::MAX, |end| end.at.wall);
    (record.facts.started.wall..=ended).contains(&moment)
}
