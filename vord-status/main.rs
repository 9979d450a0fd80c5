//! Shows which session needs the user, in a terminal, a bar or a prompt.

mod actions;
mod doctor;
mod explain;
mod formats;
mod init;
mod labels;
mod options;
mod selection;
mod style;
mod table;
mod template;
mod tmux;
mod wait;
mod watch;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;
use vord::clock::Moment;
use vord::control::Request;
use vord::store::Store;

use formats::Format;
use options::{Action, Options, OutputArgs};
use selection::Selection;

const PROGRAM: &str = "vord-status";

fn main() -> ExitCode {
    vord::cli::start(PROGRAM);
    // Prompts run the bare command all day, and it needs no parser.
    let options = if std::env::args_os().len() == 1 {
        Options::default()
    } else {
        vord::cli::parse()
    };
    vord::cli::finish(PROGRAM, run(options))
}

fn run(
    Options {
        action,
        scope,
        output,
        watch,
    }: Options,
) -> Result<ExitCode> {
    let store = Store::locate()?;
    match action {
        None if watch => watch::run(&store, &Selection::new(scope, &store)?, &output),
        None => show(&store, &Selection::new(scope, &store)?, &output),
        Some(Action::Wait(options)) => return wait::run(&store, &options),
        Some(Action::Jump { session, strict }) => {
            match actions::jump(&store, session.as_deref())?.message() {
                None => Ok(()),
                Some(sentence) if strict => Err(anyhow::anyhow!(sentence)),
                Some(sentence) => print(&(sentence + "\n")),
            }
        }
        Some(Action::Explain(options)) => explain::run(&store, &options),
        Some(Action::Set(options)) => actions::declare(&store, options),
        Some(Action::Seen(sessions)) => actions::ask(&store, &sessions, Request::Seen),
        Some(Action::Park(sessions)) => actions::ask(&store, &sessions, Request::Park(true)),
        Some(Action::Unpark(sessions)) => actions::ask(&store, &sessions, Request::Park(false)),
        Some(Action::Dismiss(sessions)) => actions::ask(&store, &sessions, Request::Dismiss),
        Some(Action::Rename { session, name }) => actions::rename(&store, session.as_deref(), name),
        Some(Action::Init { target }) => init::run(target),
        Some(Action::Doctor) => return doctor::run(&store),
        Some(Action::Tmux(job)) => tmux::run(&store, job),
    }
    .map(|()| ExitCode::SUCCESS)
}

fn show(store: &Store, selection: &Selection, output: &OutputArgs) -> Result<()> {
    let overview = selection.arrange(vord::cli::sessions(
        PROGRAM,
        store.listed(selection.all(), Moment::now()),
    ));
    let format = output.format().unwrap_or(Format::Table);
    if format == Format::Table && overview.is_empty() && io::stdout().is_terminal() {
        vord::cli::warn(PROGRAM, selection.why_empty());
    }
    print(&format.render(&overview, output))
}

/// In one write, and with an error in place of `print!`'s panic when the reader has gone.
fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    Ok(stdout.flush()?)
}
