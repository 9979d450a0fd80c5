//! Where a session's terminal is.

use serde::{Deserialize, Serialize};

/// The terminal, and the pane in it, that a session was started in.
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
    /// The value of `program` under tmux.
    pub const TMUX: &str = "tmux";

    pub fn is_tmux(&self) -> bool {
        self.program.as_deref() == Some(Self::TMUX)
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
