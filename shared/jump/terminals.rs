//! Selects a tab through each terminal's own remote control.

use anyhow::{Context, Result};

use super::identify::Program;
use super::location::Location;

/// What a terminal has brought to the front.
pub(super) enum Selected {
    /// It has no remote control.
    Nothing,
    Tab,
    /// kitty asks for the focus too, but a Wayland compositor may refuse it.
    TabAndPerhapsWindow,
    TabAndWindow,
}

pub(super) fn select(location: &Location) -> Result<Selected> {
    let terminal = &location.terminal;
    match location.program() {
        Some(Program::WezTerm) => {
            let pane = location.pane()?;
            location.run("wezterm", &["cli", "activate-pane", "--pane-id", pane])?;
            Ok(Selected::Tab)
        }
        Some(Program::Kitty) => {
            let socket = terminal.socket.as_deref();
            let socket = socket.context("set allow_remote_control and listen_on in kitty.conf")?;
            let window = format!("id:{}", location.pane()?);
            location.run(
                "kitty",
                &["@", "--to", socket, "focus-window", "--match", &window],
            )?;
            Ok(Selected::TabAndPerhapsWindow)
        }
        Some(Program::ITerm) => {
            let script = include_str!("iterm.applescript");
            osascript(location, script, &[location.pane()?])
        }
        Some(Program::AppleTerminal) => {
            let script = include_str!("terminal.applescript");
            osascript(location, script, &[tty(location)?])
        }
        // On Linux it has no remote control.
        Some(Program::Ghostty) if location.has_program("osascript") => {
            let script = include_str!("ghostty.applescript");
            let mut arguments = vec![tty(location)?];
            arguments.extend(location.variable("PWD"));
            osascript(location, script, &arguments)
        }
        Some(Program::Ghostty | Program::Tmux | Program::Zellij) | None => Ok(Selected::Nothing),
    }
}

fn tty(location: &Location) -> Result<&str> {
    location.terminal.tty.as_deref().context("it has no tty")
}

/// The values are arguments, so they are never read as AppleScript.
fn osascript(location: &Location, script: &str, values: &[&str]) -> Result<Selected> {
    location.run("osascript", &[&["-e", script.trim_end()], values].concat())?;
    Ok(Selected::TabAndWindow)
}
