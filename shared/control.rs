//! Only its wrapper writes a live session's record, so other commands ask it for a change.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::clock::Moment;
use crate::record::Record;
use crate::socket::{self, CONTROL_PATH};
use crate::status::{Declaration, Event, Source};
use crate::store::{Session, Store};
use crate::text::excerpt;

const TIMEOUT: Duration = Duration::from_secs(3);

/// A change that a command asks for.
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

/// What became of a request. Unless it was applied, it never will be.
#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    /// The change is made, and on disk.
    Applied,
    /// With the reason.
    Refused(String),
    /// Its deadline passed first.
    Expired,
}

impl Reply {
    /// The HTTP status and body.
    pub fn into_http(self) -> (u16, String) {
        match self {
            Self::Applied => (200, String::new()),
            Self::Refused(reason) => (400, reason),
            Self::Expired => (408, "the request has expired".to_owned()),
        }
    }

    fn from_http(status: u16, body: String) -> Self {
        match status {
            200 => Self::Applied,
            408 => Self::Expired,
            _ => Self::Refused(body),
        }
    }
}

impl Request {
    /// Makes the change, through the wrapper if the session has one, else in the archive.
    pub fn send(self, store: &Store, session: &Session) -> Result<()> {
        let record = &session.record;
        if let Some(refusal) = session.lack_of_wrapper() {
            bail!(refusal);
        }
        if !session.alive {
            return store.amend(&record.id, |record| self.apply(record, Moment::now()));
        }
        let path = record
            .socket
            .as_ref()
            .with_context(|| format!("session {} has no socket", record.id))?;
        let body = serde_json::to_vec(&self)?;
        let id = &record.id;
        let response = match socket::post(Path::new(path), CONTROL_PATH, &body, TIMEOUT) {
            Ok(response) => response,
            Err(error) => bail!(socket::explain(&error, id)),
        };
        match Reply::from_http(response.status, response.body) {
            Reply::Applied => Ok(()),
            Reply::Refused(reason) => bail!(reason),
            Reply::Expired => bail!("session {id} was too slow to answer; nothing was changed"),
        }
    }

    /// Makes the change in a record. After an error the record is as it was.
    pub fn apply(self, record: &mut Record, now: Moment) -> Result<()> {
        let ended = record.facts.end.is_some();
        let event = match self {
            Self::Declare(..) | Self::Flag(_) if ended => bail!("session {} has ended", record.id),
            Self::Declare(declaration @ (Declaration::Blocked | Declaration::Waiting), text) => {
                let declared = record.facts.declared.as_ref();
                let kept = declared.and_then(|fact| fact.detail.clone());
                let text = text.and_then(|text| excerpt(&text, 300)).or(kept);
                let text = text.context("say what the session waits for: no text is set yet")?;
                Event::Declared(declaration, Some(text))
            }
            Self::Declare(declaration, _) => Event::Declared(declaration, None),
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
