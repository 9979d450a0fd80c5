//! Lists, searches, replays and resumes the sessions that have ended.

mod catalog;
mod delete;
mod entry;
mod export;
mod last;
mod list;
mod options;
mod output;
mod phrase;
mod pick;
mod prune;
mod replay;
mod restore;
mod resume;
mod rows;
mod search;
mod transcript;
mod transcripts;
mod trim;
mod tui;
mod view;

use std::process::ExitCode;

use anyhow::Result;
use vord::control::Request;
use vord::sources::local;
use vord::store::Store;

use options::{Action, Cli};

const PROGRAM: &str = "vord-history";

fn main() -> ExitCode {
    vord::cli::start(PROGRAM);
    let cli: Cli = vord::cli::parse();
    let action = cli.action.unwrap_or(Action::List(cli.filter));
    vord::cli::finish(PROGRAM, run(action).map(|()| ExitCode::SUCCESS))
}

fn run(action: Action) -> Result<()> {
    let store = Store::locate()?;
    let find = |query: Option<String>| local::find_wrapped(&store, query.as_deref());
    match action {
        Action::List(filter) => list::run(&store, &filter),
        Action::Search { text, filter } => search::run(&store, &text, &filter),
        Action::Last { session } => last::run(&local::find(&store, session.as_deref())?),
        Action::View(args) => view::run(&store, &find(args.session.clone())?, &args),
        Action::Export { session } => export::run(&store, &find(session)?.record),
        Action::Resume(args) => pick::run(&store, &args),
        Action::Restore { all } => restore::run(&store, all),
        Action::Done { session, undo } => Request::MarkDone(!undo).send(&store, &find(session)?),
        Action::Delete { sessions } => delete::run(&store, &sessions),
        Action::Prune(args) => prune::run(&store, &args),
    }
}

fn warn(message: &str) {
    vord::cli::warn(PROGRAM, message);
}
