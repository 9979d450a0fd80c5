//! Where a session's terminal is.

use serde::{Deserialize, Serialize};

/// The terminal, and the pane in it, that a session was started in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terminal {
    /// The innermost multiplexer or terminal, as a rule by its name in `TERM_PROGRAM`.
    pub program: Option<String>,
    /// The program's id for the pane, window or tab.
    pub pane: Option<String>,
    /// Where the program takes commands: a socket, or the name of a Zellij session.
    pub socket: Option<String>,
    pub tty: Option<String>,
}

impl Terminal {
    /// The value of `program` under tmux.
    pub const TMUX: &str = "tmux";
    pub const ZELLIJ: &str = "zellij";

    pub fn is_tmux(&self) -> bool {
        self.program.as_deref() == Some(Self::TMUX)
    }

    /// Such as `tmux pane %3 on /dev/pts/4`.
    pub fn describe(&self) -> Option<String> {
        let mut text = match (&self.program, &self.tty) {
            (Some(program), _) => program.clone(),
            (None, Some(_)) => "a terminal".to_owned(),
            (None, None) => return None,
        };
        if let Some(pane) = &self.pane {
            text += &format!(" pane {pane}");
        }
        if let Some(tty) = &self.tty {
            text += &format!(" on {tty}");
        }
        Some(text)
    }
}
