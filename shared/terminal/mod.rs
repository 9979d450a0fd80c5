//! Where a session's terminal is, and taking the user there.

mod focus;
mod subprocess;

use serde::{Deserialize, Serialize};

pub use focus::jump;
pub use subprocess::Subprocess;

const TMUX: &str = "tmux";
const WEZTERM: &str = "WezTerm";
const KITTY: &str = "kitty";
const ITERM: &str = "iTerm.app";
const APPLE_TERMINAL: &str = "Apple_Terminal";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terminal {
    /// The innermost multiplexer or terminal, as `TERM_PROGRAM` names it.
    pub program: Option<String>,
    /// The program's id for the pane, window or tab.
    pub pane: Option<String>,
    /// Where the program takes commands.
    pub socket: Option<String>,
    pub tty: Option<String>,
}

impl Terminal {
    /// Read from the environment alone: a process would slow every launch.
    pub fn here() -> Self {
        let read = |name: &str| crate::cli::variable(name)?.into_string().ok();
        // A terminal passes on the variables of the one that it was started from, so the names that each
        // sets afresh decide. kitty sets only TERM.
        let program = if read("TMUX_PANE").is_some() {
            Some(TMUX.to_owned())
        } else if read("TERM").is_some_and(|term| term == "xterm-kitty") {
            Some(KITTY.to_owned())
        } else {
            read("TERM_PROGRAM")
        };
        let (pane, socket) = match program.as_deref() {
            Some(TMUX) => (read("TMUX_PANE"), tmux_socket()),
            Some(WEZTERM) => (read("WEZTERM_PANE"), read("WEZTERM_UNIX_SOCKET")),
            Some(KITTY) => (read("KITTY_WINDOW_ID"), read("KITTY_LISTEN_ON")),
            // The part before the colon is the tab's position, which changes.
            Some(ITERM) => (
                read("ITERM_SESSION_ID").and_then(|id| Some(id.rsplit(':').next()?.to_owned())),
                None,
            ),
            _ => (None, None),
        };
        let tty = rustix::termios::ttyname(std::io::stdin(), Vec::new()).ok();
        Self {
            program,
            pane,
            socket,
            tty: tty.and_then(|name| name.into_string().ok()),
        }
    }

    pub fn is_tmux(&self) -> bool {
        self.program.as_deref() == Some(TMUX)
    }

    /// Such as `tmux pane %3 on /dev/pts/4`.
    pub fn describe(&self) -> Option<String> {
        let pane = self.pane.as_ref().map(|pane| format!("pane {pane}"));
        let tty = self.tty.as_ref().map(|tty| format!("on {tty}"));
        let program = self
            .program
            .clone()
            .or_else(|| tty.as_ref().map(|_| "a terminal".to_owned()))?;
        Some(
            [Some(program), pane, tty]
                .into_iter()
                .flatten()
                .collect::<Vec<String>>()
                .join(" "),
        )
    }
}

/// The server that this process runs under. `TMUX` holds its socket, its pid and a session's number.
pub fn tmux_socket() -> Option<String> {
    Some(
        crate::cli::variable("TMUX")?
            .to_str()?
            .rsplitn(3, ',')
            .last()?
            .to_owned(),
    )
}
