//! What is asked of a session's wrapper, here or on another host, and the far side's part in it.

mod command;
mod work;

use std::io;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use vord::logging::OrLog;
use vord::process::spawn_thread;
use vord::respond::Failure;
use vord::sources::hosts::Server;
use vord::store::Store;

pub use command::{Invocation, RELAYED_COMMAND, Ran};
pub use work::Work;

/// What one vord-status asks of another, on a link. Every release must read an earlier one's.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// The live view's. The reply is a `Result` of the wrapper's reply or a failure.
    Work { id: String, work: Work },
    /// The reply is a [`Ran`].
    Command(Invocation),
}

/// Answers requests until the link ends.
pub fn serve(store: &Store) -> Result<()> {
    greet(store).run()
}

/// Answers requests beside a watcher, which then ends with the link.
pub fn serve_beside_watcher(store: &Store) -> Result<()> {
    let server = greet(store);
    spawn_thread("link", move || {
        server.run().or_log("serve a link");
        std::process::exit(0);
    })?;
    Ok(())
}

fn greet(store: &Store) -> Arc<Server> {
    let store = store.clone();
    Server::greet(io::stdout(), move |request| {
        handle(&store, request).map_err(|error| format!("{error:#}"))
    })
}

fn handle(store: &Store, request: Value) -> Result<Value> {
    let request = serde_json::from_value(request).ok();
    let reply = match request.context("its release of vord does not know this request")? {
        Request::Work { id, work } => {
            let outcome = work.run(store, &id, vord::caller::current(store));
            let as_failure = |error: anyhow::Error| match error.downcast() {
                Ok(failure) => failure,
                Err(error) => Failure::Refused(format!("{error:#}")),
            };
            serde_json::to_value(outcome.map_err(as_failure))
        }
        Request::Command(invocation) => serde_json::to_value(invocation.run()?),
    };
    Ok(reply?)
}
