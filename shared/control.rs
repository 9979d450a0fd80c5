//! Only its wrapper writes a live session's record, so other commands ask it for a change.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::clock::Moment;
use crate::record::Record;
use crate::socket;
use crate::status::{Declaration, Event, Source};
use crate::store::{Session, Store};
use crate::text::excerpt;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Without text, `blocked` and `waiting` keep the text that is set.
    Declare(Declaration, Option<String>),
    Flag(String),
    Seen,
    Park(bool),
    /// `None` gives the title back to the agent.
    Rename(Option<String>),
    /// Takes an ended session off the status list, and makes a live one's result or error rest.
    Dismiss,
    MarkDone(bool),
}

impl Request {
    /// Makes the change, through the wrapper if the session has one, else in the archive.
    pub fn send(self, store: &Store, session: &Session) -> Result<()> {
        let record = &session.record;
        if !session.alive {
            return store.amend(&record.id, |record| self.apply(record, Moment::now()));
        }
        let path = record
            .socket
            .as_ref()
            .with_context(|| format!("session {} has no socket", record.id))?;
        let body = serde_json::to_vec(&self)?;
        match socket::post(
            Path::new(path),
            socket::CONTROL_PATH,
            &body,
            Duration::from_secs(3),
        ) {
            Ok(reply) if reply.accepted => Ok(()),
            Ok(reply) => bail!(reply.body),
            Err(ureq::Error::Io(error)) if error.kind() == ErrorKind::PermissionDenied => {
                bail!(
                    "a sandbox blocks the socket of session {}; run this command outside it",
                    record.id
                )
            }
            Err(error) => {
                bail!(
                    "the wrapper of session {} does not answer, and may be suspended: {error}",
                    record.id
                )
            }
        }
    }

    pub fn apply(self, record: &mut Record, now: Moment) -> Result<()> {
        let ended = record.facts.end.is_some();
        let event = match self {
            Self::Declare(..) | Self::Flag(_) if ended => bail!("session {} has ended", record.id),
            Self::Declare(declaration, text) => {
                let kept = || {
                    record
                        .facts
                        .declared
                        .as_ref()
                        .and_then(|fact| fact.detail.clone())
                };
                let text = text.and_then(|text| excerpt(&text, 300)).or_else(kept);
                let needs_text = matches!(declaration, Declaration::Blocked | Declaration::Waiting);
                ensure!(
                    text.is_some() || !needs_text,
                    "say what the session waits for: no text is set yet"
                );
                Event::Declared(declaration, text.filter(|_| needs_text))
            }
            Self::Flag(text) => {
                Event::Flagged(excerpt(&text, 300).context("say what there is to see")?)
            }
            Self::Seen => Event::Seen,
            Self::Park(parked) => Event::Parked(parked),
            Self::Rename(name) => {
                record.name = name.and_then(|name| excerpt(&name, 120));
                return Ok(());
            }
            Self::Dismiss if ended => {
                record.dismissed = true;
                return Ok(());
            }
            Self::Dismiss => Event::Dismissed,
            Self::MarkDone(done) => {
                record.marked_done = done;
                return Ok(());
            }
        };
        record.facts.apply(event, Source::Command, "request", now);
        Ok(())
    }
}
