//! The commands that read a session's screen, or type into it.

pub mod answer;
pub mod peek;
pub mod send;
mod turn;

use std::process::ExitCode;

use anyhow::Result;
use vord::respond::{self, Action, Failure, Reply};
use vord::sources::local;
use vord::store::{Session, Store};

pub const EXIT_CODES: &str =
    "Exit codes: 0 once the agent has taken it; 3 if it was refused, and nothing reached the agent;
1 for any other failure, and if vord typed but could not confirm the result.";

pub fn stop(store: &Store, query: &str) -> Result<ExitCode> {
    order(store, &local::find(store, Some(query))?, Action::Stop)?;
    Ok(ExitCode::SUCCESS)
}

/// Gives an order as whoever runs this command.
pub fn order(store: &Store, session: &Session, action: Action) -> Result<Reply, Failure> {
    respond::ask(session, action, vord::caller::current(store))
}

/// Reports an order that failed, and turns it into its exit code.
pub fn finish(result: Result<ExitCode>) -> Result<ExitCode> {
    result.or_else(|error| {
        let failure = error.downcast::<Failure>()?;
        match failure {
            Failure::Refused(_) => crate::warn(&format!("refused: {failure}")),
            Failure::Unconfirmed(_) => crate::warn(&failure.to_string()),
        }
        Ok(ExitCode::from(failure.exit_code()))
    })
}
