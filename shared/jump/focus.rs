//! Brings a session's terminal to the front, through each program's own remote control.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::{APPLE_TERMINAL, ITERM, KITTY, TMUX, WEZTERM};
use crate::process::Subprocess;
use crate::record::Terminal;
use crate::store::{Session, Store};
use crate::text::clean;

/// The first time, macOS asks the user whether vord may control the terminal.
const TIMEOUT: Duration = Duration::from_secs(20);

// The id is an argument, so it is never read as AppleScript.
const ITERM_SCRIPT: &str = r#"on run argv
tell application "iTerm2"
repeat with w in windows
repeat with t in tabs of w
repeat with s in sessions of t
if unique id of s is item 1 of argv then
select s
select t
select w
activate
return
end if
end repeat
end repeat
end repeat
end tell
error "no such session"
end run"#;
const APPLE_TERMINAL_SCRIPT: &str = r#"on run argv
tell application "Terminal"
repeat with w in windows
repeat with t in tabs of w
if tty of t is item 1 of argv then
set selected of t to true
set index of w to 1
activate
return
end if
end repeat
end repeat
end tell
error "no such tab"
end run"#;

/// Focuses the session, or else only says where it is. The sentence is empty when the user has been taken there.
pub fn jump(session: &Session) -> Result<String> {
    let record = &session.record;
    ensure!(
        session.alive,
        "session {0} has ended; `vord-history resume {0}` continues it",
        record.id
    );
    let terminal = outermost(session);
    let place = terminal
        .describe()
        .unwrap_or_else(|| "no terminal".to_owned());
    let whereabouts = format!(
        "session {} runs in {place}, in {}",
        record.id, record.place.cwd
    );
    Ok(clean(&match focus(&terminal) {
        Ok(true) => String::new(),
        Ok(false) => whereabouts,
        Err(error) => format!("{whereabouts} ({error:#})"),
    }))
}

/// A session inside another has a PTY of vord's, or none. The user's terminal knows only the outer one's.
fn outermost(session: &Session) -> Terminal {
    let store = Store::locate().ok();
    let outer = |inner: &Session| {
        let outer = store.as_ref()?.session(
            inner
                .record
                .host
                .as_ref()
                .or(inner.record.parent.as_ref())?,
        )?;
        let (ours, theirs) = (&inner.record.terminal, &outer.record.terminal);
        (outer.alive && (&ours.program, &ours.pane) == (&theirs.program, &theirs.pane))
            .then_some(outer)
    };
    let last = std::iter::successors(Some(session.clone()), outer)
        .take(16)
        .last();
    last.map(|session| session.record.terminal)
        .unwrap_or_default()
}

/// False for a terminal that has no remote control.
fn focus(terminal: &Terminal) -> Result<bool> {
    let socket = terminal.socket.as_deref();
    match (
        terminal.program.as_deref(),
        terminal.pane.as_deref(),
        terminal.tty.as_deref(),
    ) {
        (Some(TMUX), Some(pane), _) => focus_tmux(socket, pane),
        (Some(WEZTERM), Some(pane), _) => run(Command::new("wezterm")
            .args(["cli", "activate-pane", "--pane-id", pane])
            .envs(socket.map(|socket| ("WEZTERM_UNIX_SOCKET", socket)))),
        (Some(KITTY), Some(window), _) => {
            let Some(socket) = socket else {
                bail!("set allow_remote_control and listen_on in kitty.conf")
            };
            let window = format!("id:{window}");
            run(Command::new("kitty").args([
                "@",
                "--to",
                socket,
                "focus-window",
                "--match",
                &window,
            ]))
        }
        (Some(ITERM), Some(id), _) => run(Command::new("osascript").args(["-e", ITERM_SCRIPT, id])),
        (Some(APPLE_TERMINAL), _, Some(tty)) => {
            run(Command::new("osascript").args(["-e", APPLE_TERMINAL_SCRIPT, tty]))
        }
        _ => return Ok(false),
    }
    .map(|()| true)
}

fn focus_tmux(socket: Option<&str>, pane: &str) -> Result<()> {
    let server: Vec<&str> = socket
        .into_iter()
        .flat_map(|socket| ["-S", socket])
        .collect();
    let tmux = |words: &[&str]| run(Command::new("tmux").args(&server).args(words));
    tmux(&["select-window", "-t", pane, ";", "select-pane", "-t", pane])?;
    if tmux(&["switch-client", "-t", pane]).is_err() {
        let attach = shlex::try_join(
            ["tmux"]
                .into_iter()
                .chain(server)
                .chain(["attach", "-t", pane]),
        )?;
        bail!("no client is attached; run `{attach}`");
    }
    Ok(())
}

fn run(command: &mut Command) -> Result<()> {
    Subprocess::start(command, b"")?.finish(TIMEOUT)?;
    Ok(())
}
