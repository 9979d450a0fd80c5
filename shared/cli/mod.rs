//! The habits that the commands share: how they start, read their arguments, print, warn and end.

mod generate;

use std::ffi::OsString;
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::os::unix::ffi::OsStringExt;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::config::Config;
use crate::env::variable;
use crate::logging::OrLog;
use crate::store::{Listing, Session};
use crate::text::spell_out;

/// The first step of each command's `main`.
pub fn start(program: &'static str) {
    crate::env::resolve_paths();
    crate::logging::start(program);
    crate::process::keep_exit_statuses();
}

/// Parses the command line. `PROGRAM --generate man|bash|zsh|fish` instead prints the man page or
/// the completions that the same definition gives, and exits.
pub fn parse<T: clap::Parser>() -> T {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    match &arguments[..] {
        [_, flag, rest @ ..] if flag == "--generate" => generate::run(T::command(), rest),
        _ => T::parse_from(arguments),
    }
}

/// Reports a failure and turns it into exit code 1. A closed pipe ends quietly.
pub fn finish(program: &str, result: Result<ExitCode>) -> ExitCode {
    match result {
        Ok(code) => code,
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            warn(program, &format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let cause = error.root_cause().downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}

/// Writes a message to stderr. It can quote untrusted text, so unsafe characters are spelled out,
/// and further lines are indented, which keeps them from passing for a command's own output.
pub fn warn(program: &str, message: &str) {
    let lines: Vec<String> = message
        .lines()
        .map(|line| spell_out(line.strip_prefix("  ").unwrap_or(line)))
        .collect();
    let text = format!("{program}: {}\n", lines.join("\n  "));
    io::stderr().write_all(text.as_bytes()).or_log("warn");
}

/// An argument as bytes, or stdin for `-`. One byte past `limit` is read, and no more.
pub fn argument_or_stdin(argument: OsString, limit: usize) -> Result<Vec<u8>> {
    if argument != "-" {
        return Ok(argument.into_vec());
    }
    let mut bytes: Vec<u8> = Vec::new();
    let mut input = io::stdin().take(limit as u64 + 1);
    input.read_to_end(&mut bytes).context("cannot read stdin")?;
    Ok(bytes)
}

/// Prints one line of JSON.
pub fn print_json(document: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string(document)?;
    Ok(writeln!(io::stdout(), "{json}")?)
}

/// Whether stdout may be coloured.
pub fn colour() -> bool {
    io::stdout().is_terminal() && variable("NO_COLOR").is_none()
}

/// The width of the terminal on stdout, if it is one.
pub fn columns() -> Option<usize> {
    let size = rustix::termios::tcgetwinsize(io::stdout()).ok()?;
    (size.ws_col > 0).then_some(usize::from(size.ws_col))
}

/// Loads the config, and prints a warning for each thing in it that had to be skipped.
pub fn load_config(program: &str) -> Config {
    let (config, problems) = Config::load();
    for problem in &problems {
        warn(program, problem);
    }
    config
}

/// The listing's sessions, after printing its warnings.
pub fn sessions(program: &str, listing: Listing) -> Vec<Session> {
    for warning in &listing.warnings {
        warn(program, warning);
    }
    listing.sessions
}
