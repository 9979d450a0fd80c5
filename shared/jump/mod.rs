//! Where a session's terminal is, and taking the user there.
//!
//! A jump works from the inside out: the pane of a multiplexer, then the tab of the terminal that
//! its client runs in, then that terminal's window on the desktop.

mod desktop;
mod identify;
mod location;
mod terminals;
mod tmux;
mod zellij;

use anyhow::{Result, bail, ensure};

pub use identify::{current_terminal, tmux_socket};
pub use location::terminal_of;

use crate::logging::OrLog;
use crate::store::Session;
use crate::text::clean;
use identify::Program;
use location::Location;
use terminals::Selected;

/// A tmux client may run in a pane of its own server, so the way out can be a circle.
const MAX_MULTIPLEXERS: usize = 4;

/// How a jump ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The session is in front.
    Arrived,
    /// It is not, and this sentence tells the user where it is and why.
    Stayed(String),
}

impl Outcome {
    /// What to tell the user, if anything.
    pub fn message(self) -> Option<String> {
        match self {
            Self::Arrived => None,
            Self::Stayed(sentence) => Some(sentence),
        }
    }
}

/// Brings the session to the front. Only a session that has ended is an error.
pub fn jump(session: &Session) -> Result<Outcome> {
    let record = &session.record;
    ensure!(
        session.alive,
        "session {0} has ended; `vord-history resume {0}` continues it",
        record.id
    );
    let location = match &session.unwrapped {
        Some(unwrapped) => unwrapped.shown_by.map(Location::of_process),
        None => Some(Location::of_session(session)),
    };
    let cause = match location.as_ref().map(|location| show(location, 0)) {
        Some(Ok(true)) => return Ok(Outcome::Arrived),
        Some(Ok(false)) | None => String::new(),
        Some(Err(error)) => format!(" ({error:#})"),
    };
    let remedy = match session.unwrapped.as_ref().and_then(|it| it.attach.as_ref()) {
        Some(command) => format!("; `{command}` opens it"),
        None => String::new(),
    };
    let terminal = location.and_then(|location| location.terminal.describe());
    let sentence = format!(
        "session {} runs in {}, in {}{cause}{remedy}",
        record.id,
        terminal.as_deref().unwrap_or("no terminal"),
        record.place.cwd
    );
    Ok(Outcome::Stayed(clean(&sentence)))
}

/// False if there is nothing to ask: neither a remote control nor a desktop, as over ssh.
fn show(location: &Location, depth: usize) -> Result<bool> {
    ensure!(depth < MAX_MULTIPLEXERS, "its clients run in each other");
    let client = match location.program() {
        Some(Program::Tmux) => Ok(tmux::select(location)?),
        Some(Program::Zellij) => {
            zellij::select(location)?;
            zellij::client(location)
        }
        _ => return show_terminal(location),
    };
    let around = client.and_then(|client| show(&client, depth + 1));
    if location.shares_multiplexer_with(&current_terminal()) {
        // The user typed the command there, so that window is in front as it is.
        around.or_log("raise the window around a multiplexer");
    } else if let Err(error) = around {
        bail!("its pane is selected, but not the terminal around it: {error:#}");
    }
    Ok(true)
}

fn show_terminal(location: &Location) -> Result<bool> {
    let selected = terminals::select(location);
    if matches!(selected, Ok(Selected::TabAndWindow)) {
        return Ok(true);
    }
    // Also when the tab cannot be selected, the right window is a step closer.
    let raised = desktop::raise(location);
    if matches!(selected?, Selected::Tab) {
        raised?;
        return Ok(true);
    }
    let is_raised = raised?;
    if is_raised && let Some(program) = &location.terminal.program {
        bail!("{program} is in front, but vord cannot select a tab in it");
    }
    Ok(is_raised)
}
