//! One thing that the live view asks of a wrapper on this machine.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use vord::control::Request;
use vord::record::Caller;
use vord::respond::{self, Action, Reply};
use vord::sources::local;
use vord::store::Store;

/// What is asked of the wrapper.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Respond(Action),
    Change(Request),
}

impl Work {
    /// A change has no reply.
    pub fn run(self, store: &Store, id: &str, caller: Caller) -> Result<Option<Reply>> {
        let session = local::session(store, id);
        let session = session.with_context(|| format!("session {id} is gone"))?;
        match self {
            Self::Respond(action) => Ok(Some(respond::ask(&session, action, caller)?)),
            Self::Change(request) => request.send(store, &session).map(|()| None),
        }
    }
}
