//! Shows which session needs the user, in a terminal, a bar or a prompt.
//!
//! `selection` reads the sessions into an `overview` of summaries, which is all that `table`,
//! `template`, `formats`, `watch` and `tmux` see.

mod actions;
mod deadline;
mod doctor;
mod explain;
mod formats;
mod hosts;
mod init;
mod labels;
mod marks;
mod options;
mod ordering;
mod overview;
mod quota;
mod readings;
mod refusals;
mod relay;
mod requests;
mod respond;
mod selection;
mod style;
mod table;
mod template;
mod tmux;
mod wait;
mod watch;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde::Serialize;
use vord::control::Request;
use vord::store::Store;

use formats::{Format, Output};
use options::{Action, Options};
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

fn run(options: Options) -> Result<ExitCode> {
    let store = Store::locate()?;
    if let Some(action) = options.action {
        return respond::finish(relay::run(&store, action, act));
    }
    let mut selection = Selection::new(options.scope, &store)?;
    if options.output.allows_table() {
        selection = selection.for_table();
    }
    if options.output.shows_quota() {
        selection = selection.with_quota();
    }
    if options.alerts {
        selection.notify = Some(watch::alerts::channels()?);
    } else if options.output.format() != Some(Format::Json) {
        selection = selection.without_terminals();
    }
    if options.watch {
        if options.output.format() == Some(Format::Json) && vord::sources::hosts::is_linked() {
            requests::serve_beside_watcher(&store)?;
        }
        watch::run(&store, &selection, &options.output)?;
    } else {
        show(&store, &selection, &options.output)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn act(store: &Store, action: Action) -> Result<ExitCode> {
    match action {
        Action::Wait(options) => return wait::run(store, &options),
        Action::Peek(options) => return respond::peek::run(store, &options),
        Action::Answer(options) => return respond::answer::run(store, options),
        Action::Send(options) => return respond::send::run(store, options),
        Action::Stop { session } => return respond::stop(store, &session),
        Action::Doctor { alert } => return doctor::run(store, alert),
        Action::Jump {
            session,
            strict,
            hosts,
        } => {
            if let Some(message) = actions::jump(store, session, hosts)? {
                ensure!(!strict, message);
                print(&format!("{message}\n"))?;
            }
        }
        Action::Explain(options) => explain::run(store, &options)?,
        Action::Quota(options) => quota::command::run(store, &options)?,
        Action::Set(options) => actions::declare(store, options)?,
        Action::Seen { all: true, .. } => actions::see_all(store)?,
        Action::Seen { targets, .. } => actions::send(store, &targets, &Request::Seen)?,
        Action::Park(targets) => actions::send(store, &targets, &Request::Park(true))?,
        Action::Unpark(targets) => actions::send(store, &targets, &Request::Park(false))?,
        Action::Dismiss(targets) => actions::send(store, &targets, &Request::Dismiss)?,
        Action::Rename { session, name } => actions::rename(store, session.as_deref(), name)?,
        Action::Init { target } => init::run(target)?,
        Action::Tmux(job) => tmux::run(store, job)?,
        Action::Serve => requests::serve(store)?,
        Action::Relayed => return act(store, relay::receive()?),
    }
    Ok(ExitCode::SUCCESS)
}

fn show(store: &Store, selection: &Selection, output: &Output) -> Result<()> {
    selection.hosts.list();
    let overview = selection.read(store);
    let quota_warnings = &overview.readings.quotas.warnings;
    for warning in labels::problems(&overview).iter().chain(quota_warnings) {
        warn(warning);
    }
    let format = output.format().unwrap_or(Format::Table);
    if format == Format::Table && overview.is_empty() && io::stdout().is_terminal() {
        warn(labels::why_empty(&overview));
    }
    print(&format.render(&overview, output)?)
}

/// In one write, and with an error in place of `print!`'s panic when the reader has gone.
fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    Ok(stdout.flush()?)
}

fn warn(message: &str) {
    vord::cli::warn(PROGRAM, message);
}

fn json_line(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)? + "\n")
}
