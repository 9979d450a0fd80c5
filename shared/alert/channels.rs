//! The ways out for an alert: the terminal itself, the desktop, and the user's command.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::Alert;
use crate::config::notify::{Notify, Program, TerminalAlert};
use crate::env::variable;
use crate::process::Subprocess;
use crate::text::{Target, escape};

/// How long a channel's program may run.
pub const TIMEOUT: Duration = Duration::from_secs(30);

/// The title and text are arguments, so they are never read as AppleScript.
const APPLE_SCRIPT: &str =
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";

/// The program that takes one alert to one channel, ready to start.
pub struct Delivery {
    /// The channel's key in the config, for messages.
    pub key: &'static str,
    command: Command,
    input: String,
}

impl Delivery {
    pub fn start(&mut self) -> Result<Subprocess> {
        Subprocess::start(&mut self.command, self.input.as_bytes())
    }
}

impl Alert {
    /// What to write to the session's terminal.
    pub fn sequence(&self, kind: TerminalAlert) -> String {
        let Self { title, text, .. } = self;
        let sequence = match kind {
            // It is not wrapped, since tmux wants to see a bell: it marks the window, and rings on.
            TerminalAlert::Bell => return "\x07".to_owned(),
            TerminalAlert::Osc9 => format!("\x1b]9;{title}: {text}\x07"),
            TerminalAlert::Osc777 => {
                let title = title.replace(';', ",");
                let text = text.replace(';', ",");
                format!("\x1b]777;notify;{title};{text}\x07")
            }
        };
        // Any other session's alert goes to the terminal of a watcher.
        let is_own = self.session.wrapped && self.session.host.is_none();
        if is_own && self.session.terminal.is_tmux() || is_term_of_tmux() {
            format!("\x1bPtmux;\x1b{sequence}\x1b\\")
        } else {
            sequence
        }
    }

    /// One for each channel that is on and needs a program.
    pub fn deliveries(&self, notify: &Notify) -> Result<Vec<Delivery>> {
        let mut deliveries = Vec::new();
        if notify.desktop {
            deliveries.push(Delivery {
                key: "notify.desktop",
                command: self.desktop_command(),
                input: String::new(),
            });
        }
        if let Some(program) = &notify.command {
            deliveries.push(Delivery {
                key: "notify.command",
                command: self.user_command(program),
                input: serde_json::to_string(&self.session)? + "\n",
            });
        }
        Ok(deliveries)
    }

    fn desktop_command(&self) -> Command {
        let mut command = Command::new(Notify::DESKTOP_PROGRAM);
        if cfg!(target_os = "macos") {
            command.args(["-e", APPLE_SCRIPT, "--", &self.title, &self.text]);
        } else {
            // notify-send reads backslash escapes in the body, and the desktop reads markup.
            let body = escape(&self.text, Target::Pango).replace('\\', "\\\\");
            command.args(["--app-name=vord", "--", &self.title, &body]);
        }
        command
    }

    fn user_command(&self, Program(words): &Program) -> Command {
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .env("VORD_ALERT", self.kind.to_string())
            .env("VORD_ALERT_TITLE", &self.title)
            .env("VORD_ALERT_TEXT", &self.text);
        command
    }
}

/// Across SSH only `TERM` tells of the tmux on the near side. GNU screen sets `STY`.
fn is_term_of_tmux() -> bool {
    let Some(term) = variable("TERM") else {
        return false;
    };
    let term = term.to_string_lossy();
    term.starts_with("tmux") || (term.starts_with("screen") && variable("STY").is_none())
}
