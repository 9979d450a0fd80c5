//! Shows who else is working, and changes what agents are told about it.

mod board;
mod config_file;
mod inbox;
mod mcp;
mod options;
mod peers;
mod rules;
mod send;

use std::process::ExitCode;

use options::{Cli, Command};

const PROGRAM: &str = "vord-peers";

fn main() -> ExitCode {
    vord::cli::start(PROGRAM);
    let cli: Cli = vord::cli::parse();
    let result = match cli.command {
        None => peers::list(&cli.list),
        Some(Command::Send { to, text }) => send::run(&to, text),
        Some(Command::Inbox { session, json }) => inbox::run(session.as_deref(), json),
        Some(Command::Rules { action, json }) => rules::run(action, json),
        Some(Command::Board { action, json }) => board::run(action, json),
        Some(Command::Mcp) => mcp::run(),
    };
    vord::cli::finish(PROGRAM, result.map(|()| ExitCode::SUCCESS))
}
