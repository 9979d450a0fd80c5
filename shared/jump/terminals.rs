//! Selects a tab through each terminal's own remote control.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::identify::Program;
use super::location::{Location, output};

/// What a terminal has brought to the front.
pub(super) enum Selected {
    /// It has no remote control.
    Nothing,
    Tab,
    TabAndWindow,
}

pub(super) fn select(location: &Location) -> Result<Selected> {
    let terminal = &location.terminal;
    match location.program() {
        Some(Program::WezTerm) => {
            wezterm(location, &["activate-pane", "--pane-id", location.pane()?])?;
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
            // kitty asks for the focus too, which a Wayland compositor refuses.
            match location.variable("WAYLAND_DISPLAY") {
                Some(_) => Ok(Selected::Tab),
                None => Ok(Selected::TabAndWindow),
            }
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

/// An entry of `wezterm cli list`.
#[derive(Deserialize)]
struct WezTermPane {
    window_id: u64,
}

pub(super) fn count_wezterm_windows(location: &Location) -> Result<usize> {
    let list = wezterm(location, &["list", "--format", "json"])?;
    let panes: Vec<WezTermPane> =
        serde_json::from_str(&list).context("cannot read WezTerm's panes")?;
    let windows: BTreeSet<u64> = panes.iter().map(|pane| pane.window_id).collect();
    Ok(windows.len())
}

fn wezterm(location: &Location, arguments: &[&str]) -> Result<String> {
    let mut command = location.command("wezterm");
    if let Some(socket) = &location.terminal.socket {
        command.env("WEZTERM_UNIX_SOCKET", socket);
    }
    output(command.arg("cli").args(arguments))
}

fn tty(location: &Location) -> Result<&str> {
    location.terminal.tty.as_deref().context("it has no tty")
}

/// The values are arguments, so they are never read as AppleScript.
fn osascript(location: &Location, script: &str, values: &[&str]) -> Result<Selected> {
    location.run("osascript", &[&["-e", script.trim_end()], values].concat())?;
    Ok(Selected::TabAndWindow)
}
