//! The habits that the commands share: how they end, warn and colour.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;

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
pub fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// The id of the wrapped session that this process runs in.
pub fn own_session() -> Option<String> {
    variable(crate::socket::SESSION_VARIABLE)?.into_string().ok()
}
