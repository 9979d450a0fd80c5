//! The agent's process: how it is started, and what its end means.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use rustix::process::{Pid, WaitOptions, waitpid};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGPIPE, SIGTERM};
use vord::record::{Kind, Record};
use vord::status::Ending;
use vord::text::show_path;

/// Environment variables, with their values.
pub type Variables = Vec<(&'static str, OsString)>;

/// The program to run, with its arguments and the changes to its environment.
pub struct Child {
    pub program: PathBuf,
    /// The command as it was typed, then its arguments.
    pub words: Vec<OsString>,
    /// The new value of each variable that changes, or `None` to unset it.
    changes: BTreeMap<OsString, Option<OsString>>,
}

impl Child {
    pub fn new(program: PathBuf, words: Vec<OsString>) -> Self {
        Self {
            program,
            words,
            changes: BTreeMap::new(),
        }
    }

    pub fn set(&mut self, name: impl Into<OsString>, value: impl Into<OsString>) {
        self.changes.insert(name.into(), Some(value.into()));
    }

    pub fn unset(&mut self, name: impl Into<OsString>) {
        self.changes.insert(name.into(), None);
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.arg0(&self.words[0]).args(&self.words[1..]);
        self.pass_environment(&mut command);
        command
    }

    pub fn pass_environment(&self, command: &mut Command) {
        for (name, value) in &self.changes {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
    }

    /// Reports that it could not be started, with a shell's exit code for that.
    pub fn failed(&self, error: &io::Error) -> Exit {
        crate::warnings::warn(format!("cannot run {}: {error}", show_path(&self.program)));
        Exit::unstarted(error)
    }

    /// Replaces the wrapper with the program. It returns only if that fails.
    pub fn exec(&self) -> Exit {
        self.failed(&self.command().exec())
    }
}

/// Something that happened to a child process.
pub enum Change {
    /// By this signal.
    Stopped(i32),
    Continued,
    Ended(Exit),
}

/// What has happened to a child since the last call. It does not wait.
pub fn next_change(pid: u32) -> io::Result<Option<Change>> {
    let options = WaitOptions::NOHANG | WaitOptions::UNTRACED | WaitOptions::CONTINUED;
    let Some((_, status)) = waitpid(Pid::from_raw(pid as i32), options)? else {
        return Ok(None);
    };
    let change = if let Some(code) = status.exit_status() {
        Change::Ended(Exit::Code(code))
    } else if status.continued() {
        Change::Continued
    } else if let Some(signal) = status.stopping_signal() {
        Change::Stopped(signal)
    } else {
        Change::Ended(Exit::Signal(status.terminating_signal().unwrap_or(SIGHUP)))
    };
    Ok(Some(change))
}

/// How the agent's process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    /// It could not be run. The code is the one that a shell gives for that.
    Unstarted(i32),
}

impl Exit {
    pub fn unstarted(error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Unstarted(127),
            _ => Self::Unstarted(126),
        }
    }

    pub fn code(self) -> i32 {
        match self {
            Self::Code(code) | Self::Unstarted(code) => code,
            Self::Signal(signal) => 128 + signal,
        }
    }

    pub fn ending(self, record: &Record) -> Ending {
        match self {
            Self::Unstarted(_) | Self::Code(0) | Self::Signal(SIGINT | SIGPIPE) => Ending::Quit,
            Self::Signal(SIGHUP | SIGTERM) => Ending::Interrupted,
            Self::Signal(_) => Ending::Crashed,
            // A shell exits with the status of its last command.
            Self::Code(_) if record.kind != Kind::Agent => Ending::Quit,
            Self::Code(code) if [SIGHUP, SIGTERM, SIGINT].contains(&(code - 128)) => {
                Self::Signal(code - 128).ending(record)
            }
            // A child's exit code is its parent's to deal with.
            Self::Code(_) if record.starter().is_some() => Ending::Quit,
            Self::Code(_) => Ending::Crashed,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit.code() as u8)
    }
}
