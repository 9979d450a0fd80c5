//! The agent's process: how it is started, and what its end means.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGPIPE, SIGTERM};
use vord::record::{Kind, Record};
use vord::status::Ending;

pub struct Child {
    pub program: PathBuf,
    /// The command as it was typed, then its arguments.
    pub words: Vec<OsString>,
    pub set: Vec<(&'static str, OsString)>,
    pub unset: Vec<&'static str>,
}

impl Child {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.arg0(&self.words[0]).args(&self.words[1..]);
        self.pass_environment(&mut command);
        command
    }

    pub fn pass_environment(&self, command: &mut Command) {
        for name in &self.unset {
            command.env_remove(name);
        }
        command.envs(self.set.iter().cloned());
    }

    /// Reports that it could not be started, with a shell's exit code for that.
    pub fn failed(&self, error: &io::Error) -> Exit {
        crate::warnings::warn(format!("cannot run {}: {error}", self.program.display()));
        Exit::Unstarted(if error.kind() == io::ErrorKind::NotFound {
            127
        } else {
            126
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    Unstarted(i32),
}

impl Exit {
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
            Self::Code(_) if record.parent.is_some() => Ending::Quit,
            Self::Code(_) => Ending::Crashed,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit.code() as u8)
    }
}
