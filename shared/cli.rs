//! The habits that the commands share: how they read their arguments, end, warn and colour.

use std::ffi::OsString;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap_complete::Shell;

/// Parses the command line. `PROGRAM --generate man|bash|zsh|fish` instead prints the man page or
/// the completions that the same definition gives.
pub fn parse<T: clap::Parser>() -> T {
    let words: Vec<OsString> = std::env::args_os().collect();
    if words.get(1).is_none_or(|word| word != "--generate") {
        return T::parse_from(words);
    }
    let mut command = T::command();
    let kind = words.get(2).filter(|_| words.len() == 3).and_then(|word| word.to_str());
    match generate(&mut command, kind.unwrap_or_default()) {
        Ok(text) => std::process::exit(match io::stdout().write_all(&text) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => 1,
            _ => 0,
        }),
        Err(error) => command.error(clap::error::ErrorKind::InvalidValue, error).exit(),
    }
}

fn generate(command: &mut clap::Command, kind: &str) -> Result<Vec<u8>> {
    let mut text: Vec<u8> = Vec::new();
    if kind == "man" {
        clap_mangen::Man::new(command.clone()).render(&mut text)?;
    } else {
        let shell: Shell = kind.parse().map_err(|_| anyhow!("--generate takes man, bash, zsh or fish"))?;
        clap_complete::generate(shell, command, command.get_name().to_owned(), &mut text);
    }
    Ok(text)
}

/// Reports a failure and turns it into exit code 1. A closed pipe ends quietly.
pub fn finish(program: &str, result: Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| {
        if error.root_cause().downcast_ref().is_some_and(|e: &io::Error| e.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        warn(program, &format!("{error:#}"));
        ExitCode::FAILURE
    })
}

/// Writes to stderr, which may be closed. A message can quote users' text, so its controls are dropped.
pub fn warn(program: &str, message: &str) {
    let safe: String = message.chars().filter(|&c| c == '\n' || !c.is_control()).collect();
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

/// An environment variable; an empty one counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// The id of the wrapped session that this process runs in.
pub fn own_session() -> Option<String> {
    variable(crate::socket::SESSION_VARIABLE)?.into_string().ok()
}
