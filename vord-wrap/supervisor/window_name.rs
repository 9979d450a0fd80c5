//! The name that the user gave to the session's tmux window, which `vord-history restore` brings
//! back. tmux is gone when it is needed, so it is asked at the start and with each stretch of work.

use std::process::Command;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::Result;
use vord::clock::Moment;
use vord::logging::OrLog;
use vord::process::{Subprocess, spawn_thread};
use vord::record::{Record, Terminal};
use vord::text::excerpt;

/// Empty for a window that tmux names by itself.
const FORMAT: &str = "#{?automatic-rename,,#{window_name}}";
const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_CHARS: usize = 120;

/// Asks tmux on a thread of its own, so that a slow server delays nothing.
#[derive(Default)]
pub struct WindowName {
    /// The stretch of work for which tmux was last asked, by its start.
    asked_for: Option<Moment>,
    query: Option<JoinHandle<Result<String>>>,
}

impl WindowName {
    pub fn update(&mut self, record: &mut Record) {
        if let Some(query) = self.query.take_if(|query| query.is_finished())
            && let Ok(answer) = query.join()
            && let Some(name) = answer.or_log("ask tmux for the window's name")
        {
            record.launch.window = excerpt(&name, MAX_CHARS);
        }
        let stretch = Some(record.facts.busy);
        if self.asked_for == stretch || self.query.is_some() || record.launch.piped {
            return;
        }
        self.asked_for = stretch;
        if let Some(mut command) = command(&record.terminal) {
            let ask = move || Subprocess::start(&mut command, b"")?.finish(TIMEOUT);
            self.query = spawn_thread("window-name", ask).or_log("ask tmux");
        }
    }
}

/// `None` outside tmux.
fn command(terminal: &Terminal) -> Option<Command> {
    if !terminal.is_tmux() {
        return None;
    }
    let mut command = Command::new("tmux");
    // Without `-u`, a client in the C locale gets `_` for each character beyond ASCII.
    command.args(["-u", "-S", terminal.socket.as_ref()?]);
    command.args([
        "display-message",
        "-p",
        "-t",
        terminal.pane.as_ref()?,
        FORMAT,
    ]);
    Some(command)
}
