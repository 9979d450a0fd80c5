//! The habits that the commands share: how they read their arguments, end, warn and colour.

use std::ffi::OsString;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::config::Config;
use crate::env::variable;
use crate::store::{Listing, Session};

/// The first step of each command's `main`.
pub fn start(program: &'static str) {
    crate::logging::start(program);
    crate::process::keep_exit_statuses();
}

/// Parses the command line. `PROGRAM --generate man|bash|zsh|fish` instead prints the man page or
/// the completions that the same definition gives.
pub fn parse<T: clap::Parser>() -> T {
    let words: Vec<OsString> = std::env::args_os().collect();
    if words.get(1).is_none_or(|word| word != "--generate") {
        return T::parse_from(words);
    }
    let mut command = T::command();
    let kind = words
        .get(2)
        .filter(|_| words.len() == 3)
        .and_then(|word| word.to_str());
    match generate(&mut command, kind.unwrap_or_default()) {
        Ok(text) => std::process::exit(match io::stdout().write_all(&text) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => 1,
            _ => 0,
        }),
        Err(error) => command
            .error(clap::error::ErrorKind::InvalidValue, error)
            .exit(),
    }
}

fn generate(command: &mut clap::Command, kind: &str) -> Result<Vec<u8>> {
    let mut text: Vec<u8> = Vec::new();
    if kind == "man" {
        write_manual(command, &mut text)?;
    } else {
        let shell: Shell = kind
            .parse()
            .map_err(|_| anyhow!("--generate takes man, bash, zsh or fish"))?;
        clap_complete::generate(shell, command, command.get_name().to_owned(), &mut text);
    }
    Ok(text)
}

/// One page for the whole program: clap_mangen's own refers to a further page for each subcommand.
fn write_manual(command: &mut clap::Command, text: &mut Vec<u8>) -> io::Result<()> {
    let manual = Man::new(command.clone());
    for section in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ] {
        section(&manual, text)?;
    }
    let mut rest = Roff::new();
    let mut verbatim = |heading: &str, body: String| {
        rest.control("SH", [&*heading.to_uppercase()])
            .control("nf", [])
            .text([roman(body)])
            .control("fi", []);
    };
    command.build();
    for own in command
        .get_subcommands()
        .filter(|own| !own.is_hide_set() && own.get_name() != "help")
    {
        verbatim(
            own.get_name(),
            own.clone().term_width(72).render_long_help().to_string(),
        );
    }
    if let Some(examples) = command.get_after_help() {
        verbatim(
            "examples",
            examples
                .to_string()
                .trim_start_matches("Examples:\n")
                .to_owned(),
        );
    }
    rest.to_writer(text)
}

/// Reports a failure and turns it into exit code 1. A closed pipe ends quietly.
pub fn finish(program: &str, result: Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| {
        if error
            .root_cause()
            .downcast_ref()
            .is_some_and(|e: &io::Error| e.kind() == ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        warn(program, &format!("{error:#}"));
        ExitCode::FAILURE
    })
}

/// Writes to stderr, which may be closed. A message can quote users' text, so its controls are dropped.
pub fn warn(program: &str, message: &str) {
    let safe: String = message
        .chars()
        .filter(|&c| c == '\n' || !c.is_control())
        .collect();
    let _ = writeln!(io::stderr(), "{program}: {safe}");
}

/// Whether stdout may be coloured.
pub fn colour() -> bool {
    io::stdout().is_terminal() && variable("NO_COLOR").is_none()
}

/// The width of the terminal on stdout, if it is one.
pub fn columns() -> Option<usize> {
    rustix::termios::tcgetwinsize(io::stdout())
        .ok()
        .map(|size| usize::from(size.ws_col))
        .filter(|&width| width > 0)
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
