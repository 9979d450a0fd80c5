//! A terminal together with a process in it, whose environment tells how to reach that terminal.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::identify::{Program, identify, pty_owner};
use crate::env::SESSION_VARIABLE;
use crate::os;
use crate::process::Subprocess;
use crate::record::{Record, Terminal};
use crate::store::{Session, Store};

/// The first time, macOS asks the user whether vord may control the terminal.
const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_NESTED_SESSIONS: usize = 16;

/// Remote controls find their servers by these, and a bar's click may lack any of them.
const SERVER_VARIABLES: [&str; 7] = [
    "DISPLAY",
    "HYPRLAND_INSTANCE_SIGNATURE",
    "SWAYSOCK",
    "TMPDIR",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "ZELLIJ_SOCKET_DIR",
];

/// Where a wrapper, an agent that has none, or the client of a multiplexer runs.
pub(super) struct Location {
    pub terminal: Terminal,
    pid: Option<u32>,
    environment: BTreeMap<String, String>,
}

impl Location {
    pub fn of_session(session: &Session) -> Self {
        let record = &session.record;
        let outermost = outermost(&record.terminal, enclosing(record));
        let record = outermost.as_ref().map_or(record, |outer| &outer.record);
        // The agent may have overwritten its own environment with a title. And seen from another
        // pid namespace, the number is some other process's.
        let parent = record.pid.and_then(os::parent);
        let wrapper = parent.filter(|&pid| os::process_name(pid).as_deref() == Some("vord-wrap"));
        Self {
            terminal: record.terminal.clone(),
            pid: wrapper,
            environment: wrapper.map(os::environment).unwrap_or_default(),
        }
    }

    /// A pane's variables are those of the terminal in which its server was started, perhaps long
    /// ago. A client's own are current.
    pub fn of_client(pid: u32, tty: Option<String>) -> Self {
        let environment = os::environment(pid);
        let variables = |name: &str| {
            environment
                .get(name)
                .filter(|value| !value.is_empty())
                .cloned()
        };
        let terminal = identify(&variables, pty_owner(pid).as_deref(), tty);
        let terminal = match outermost(&terminal, variables(SESSION_VARIABLE)) {
            Some(session) => session.record.terminal,
            None => terminal,
        };
        Self {
            terminal,
            pid: Some(pid),
            environment,
        }
    }

    pub fn of_process(pid: u32) -> Self {
        let input = os::standard_input(pid).and_then(|path| path.to_str().map(str::to_owned));
        let is_tty = |path: &String| path.starts_with("/dev/pts/") || path.starts_with("/dev/tty");
        Self::of_client(pid, input.filter(is_tty))
    }

    pub fn program(&self) -> Option<Program> {
        Program::named(self.terminal.program.as_deref()?)
    }

    pub fn pane(&self) -> Result<&str> {
        self.terminal.pane.as_deref().context("its pane is unknown")
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        let value = self.environment.get(name)?;
        (!value.is_empty()).then_some(value)
    }

    pub fn shares_multiplexer_with(&self, other: &Terminal) -> bool {
        self.terminal.program == other.program && self.terminal.socket == other.socket
    }

    /// The processes above this one, the nearest first. One of them is the terminal.
    pub fn ancestors(&self) -> Vec<u32> {
        let ancestry = self.pid.into_iter().flat_map(os::ancestry);
        ancestry.take_while(|&pid| pid > 1).collect()
    }

    pub fn has_program(&self, name: &str) -> bool {
        which::which_in(name, Some(self.search_path()), "/").is_ok()
    }

    pub fn run(&self, program: &str, arguments: &[&str]) -> Result<String> {
        output(self.command(program).args(arguments))
    }

    /// A program as if it had been typed in this terminal.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("PATH", self.search_path());
        for name in SERVER_VARIABLES {
            if let Some(value) = self.variable(name) {
                command.env(name, value);
            } else if !self.environment.is_empty() {
                command.env_remove(name);
            }
        }
        command
    }

    /// Its PATH and then ours, since a bar has little on its own. A relative entry would mean
    /// another directory here.
    fn search_path(&self) -> OsString {
        let theirs = self.variable("PATH").map(OsString::from);
        let mut directories: Vec<PathBuf> = Vec::new();
        for path in theirs.into_iter().chain(crate::env::variable("PATH")) {
            directories.extend(std::env::split_paths(&path).filter(|entry| entry.is_absolute()));
        }
        std::env::join_paths(directories).unwrap_or_default()
    }
}

/// The terminal of a process that has no wrapper.
pub fn terminal_of(pid: u32) -> Terminal {
    Location::of_process(pid).terminal
}

pub(super) fn output(command: &mut Command) -> Result<String> {
    Subprocess::start(command, b"")?.finish(TIMEOUT)
}

/// The session inside which this one was started.
fn enclosing(record: &Record) -> Option<String> {
    let outer = record.host.as_deref().or(record.starter());
    outer.map(str::to_owned)
}

/// The outermost session that shares `terminal`, going out from the session `outer`. What runs
/// inside a session has a PTY of vord's, and the user's terminal knows only the outermost tty.
fn outermost(terminal: &Terminal, mut outer: Option<String>) -> Option<Session> {
    let store = Store::locate().ok()?;
    let mut found = None;
    for _ in 0..MAX_NESTED_SESSIONS {
        let Some(session) = outer.and_then(|id| store.session(&id)) else {
            break;
        };
        let record = &session.record;
        let is_same_pane =
            record.terminal.program == terminal.program && record.terminal.pane == terminal.pane;
        if !session.alive || !is_same_pane {
            break;
        }
        outer = enclosing(record);
        found = Some(session);
    }
    found
}
