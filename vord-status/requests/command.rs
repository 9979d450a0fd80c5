//! A command line that is carried out on another host. It travels as JSON, so no shell sees it.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use vord::logging::OrLog;
use vord::process::spawn_thread;

/// The hidden command that reads an [`Invocation`] from stdin, and carries it out.
pub const RELAYED_COMMAND: &str = "relayed";

/// A command, as one host is to carry it out.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Invocation {
    /// As the user wrote them.
    pub arguments: Vec<String>,
    /// These take the place of the sessions that the arguments name.
    pub sessions: Vec<String>,
    /// The arguments also name sessions elsewhere.
    pub is_partial: bool,
    /// What the command would read from stdin.
    pub input: Option<String>,
}

/// What it printed, which is untrusted, and how it ended.
#[derive(Serialize, Deserialize)]
pub struct Ran {
    pub code: u8,
    pub stdout: String,
    pub stderr: String,
}

impl Invocation {
    /// Runs it in a process of its own, whose output is then apart from the link's.
    pub fn run(&self) -> Result<Ran> {
        // The PATH that found this program also finds its successor after an upgrade.
        let spawned = Command::new(crate::PROGRAM)
            .arg(RELAYED_COMMAND)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let mut child = spawned.context("cannot run vord-status")?;
        // It stays open until the command has ended.
        let mut stdin = child.stdin.take().context("the command has no stdin")?;
        stdin.write_all(crate::json_line(self)?.as_bytes())?;
        let output = child.wait_with_output()?;
        Ok(Ran {
            code: output.status.code().map_or(1, |code| code as u8),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        })
    }

    /// The other end of [`Self::run`]. From now on this process ends when its stdin does, so that
    /// a command outlives no link.
    pub fn receive() -> Result<Self> {
        let mut line = String::new();
        io::stdin().read_line(&mut line)?;
        let invocation = serde_json::from_str(&line).ok();
        let invocation = invocation.context("stdin holds no command")?;
        spawn_thread("link", || {
            io::copy(&mut io::stdin(), &mut io::sink()).or_log("read from the link");
            std::process::exit(1);
        })?;
        Ok(invocation)
    }
}
