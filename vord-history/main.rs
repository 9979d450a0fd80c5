//! Lists, searches, replays and resumes the sessions that have ended.

mod export;
mod list;
mod options;
mod prune;
mod replay;
mod restore;
mod resume;
mod rows;
mod search;
mod transcripts;
mod trim;
mod tui;

use std::process::ExitCode;

use anyhow::Result;
use vord::control::Request;
use vord::store::Store;

use options::{Action, Cli};

const PROGRAM: &str = "vord-history";

fn main() -> ExitCode {
    vord::cli::start(PROGRAM);
    let cli: Cli = vord::cli::parse();
    vord::cli::finish(
        PROGRAM,
        run(cli.action.unwrap_or(Action::List(cli.filter))).map(|()| ExitCode::SUCCESS),
    )
}

fn run(action: Action) -> Result<()> {
    let store = Store::locate()?;
    match action {
        Action::List(filter) => list::run(&store, &filter),
        Action::Search { text, filter } => search::run(&store, &text.join(" "), &filter),
        Action::View { session, text } => {
            replay::view(&store, &store.find(session.as_deref())?, text)
        }
        Action::Export { session } => export::run(&store, &store.find(session.as_deref())?),
        Action::Resume(args) => resume::run(&store, &args),
        Action::Restore { all } => restore::run(&store, all),
        Action::Done { session, undo } => {
            Request::MarkDone(!undo).send(&store, &store.find(session.as_deref())?)
        }
        Action::Delete { sessions } => prune::delete(&store, &sessions),
        Action::Prune {
            dry_run,
            recordings,
        } => prune::run(&store, dry_run, recordings),
    }
}

fn warn(message: &str) {
    vord::cli::warn(PROGRAM, message);
}
