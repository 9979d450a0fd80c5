//! Where a session's terminal is, and taking the user there.

mod focus;

pub use focus::jump;

use crate::record::Terminal;

const TMUX: &str = Terminal::TMUX;
const WEZTERM: &str = "WezTerm";
const KITTY: &str = "kitty";
const ITERM: &str = "iTerm.app";
const APPLE_TERMINAL: &str = "Apple_Terminal";

/// Read from the environment alone: a process would slow every launch.
pub fn current_terminal() -> Terminal {
    let read = |name: &str| crate::env::variable(name)?.into_string().ok();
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
    Terminal {
        program,
        pane,
        socket,
        tty: tty.and_then(|name| name.into_string().ok()),
    }
}

/// The server that this process runs under. `TMUX` holds its socket, its pid and a session's number.
pub fn tmux_socket() -> Option<String> {
    Some(
        crate::env::variable("TMUX")?
            .to_str()?
            .rsplitn(3, ',')
            .last()?
            .to_owned(),
    )
}
