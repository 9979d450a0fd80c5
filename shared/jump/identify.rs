//! Which terminal or multiplexer a process runs in. No program is run, as that would slow every
//! launch.

use crate::os;
use crate::record::Terminal;

/// The process names of terminals that set no variable of their own to tell them by.
const PLAIN_TERMINALS: [&str; 8] = [
    "alacritty",
    "foot",
    "gnome-terminal-",
    "konsole",
    "st",
    "urxvt",
    "xfce4-terminal",
    "xterm",
];
/// Each wrapped shell is one more PTY between a process and its terminal.
const MAX_WRAPPERS: usize = 16;

/// Looks up one environment variable of a process.
pub(super) type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The programs that take commands from outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Program {
    Tmux,
    Zellij,
    Kitty,
    WezTerm,
    ITerm,
    AppleTerminal,
    Ghostty,
}

impl Program {
    const ALL: [Self; 7] = [
        Self::Tmux,
        Self::Zellij,
        Self::Kitty,
        Self::WezTerm,
        Self::ITerm,
        Self::AppleTerminal,
        Self::Ghostty,
    ];

    /// As it is stored: the value of `TERM_PROGRAM`, for those that set it.
    fn name(self) -> &'static str {
        match self {
            Self::Tmux => Terminal::TMUX,
            Self::Zellij => Terminal::ZELLIJ,
            Self::Kitty => "kitty",
            Self::WezTerm => "WezTerm",
            Self::ITerm => "iTerm.app",
            Self::AppleTerminal => "Apple_Terminal",
            Self::Ghostty => "ghostty",
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|program| program.name() == name)
    }
}

/// The terminal of this process.
pub fn current_terminal() -> Terminal {
    let tty = rustix::termios::ttyname(std::io::stdin(), Vec::new()).ok();
    let tty = tty.and_then(|name| name.into_string().ok());
    let owner = pty_owner(std::process::id());
    identify(&own_variable, owner.as_deref(), tty)
}

/// The tmux server that this process runs under.
pub fn tmux_socket() -> Option<String> {
    socket_of_tmux(&own_variable)
}

fn own_variable(name: &str) -> Option<String> {
    crate::env::variable(name)?.into_string().ok()
}

/// `TMUX` holds the socket, the server's pid and a session's number.
fn socket_of_tmux(variables: Variables) -> Option<String> {
    Some(variables("TMUX")?.rsplitn(3, ',').last()?.to_owned())
}

/// The name of the process that made the PTY of `pid`, which is the parent of its session's leader.
pub(super) fn pty_owner(mut pid: u32) -> Option<String> {
    for _ in 0..MAX_WRAPPERS {
        pid = os::parent(os::session_leader(pid)?)?;
        let name = os::process_name(pid)?;
        if name != "vord-wrap" {
            return Some(name);
        }
    }
    None
}

/// A terminal passes on the variables of the one that it was started from, so several may have left
/// theirs. The PTY's owner decides between them where it is known.
pub(super) fn identify(variables: Variables, owner: Option<&str>, tty: Option<String>) -> Terminal {
    let mut candidates = candidates(variables);
    if let Some(owner) = owner {
        let owner = owner.to_lowercase();
        if PLAIN_TERMINALS.contains(&owner.as_str()) {
            candidates.clear();
        }
        // As in `tmux: server`, `wezterm-gui` and Nix's `.kitty-wrapped`.
        candidates.sort_by_key(|name| !owner.contains(&name.to_lowercase()));
    }
    let program = candidates.into_iter().next();
    let (pane, socket) = match program.as_deref().and_then(Program::named) {
        Some(Program::Tmux) => (variables("TMUX_PANE"), socket_of_tmux(variables)),
        Some(Program::Zellij) => (
            variables("ZELLIJ_PANE_ID"),
            variables("ZELLIJ_SESSION_NAME"),
        ),
        Some(Program::Kitty) => (variables("KITTY_WINDOW_ID"), variables("KITTY_LISTEN_ON")),
        Some(Program::WezTerm) => (variables("WEZTERM_PANE"), variables("WEZTERM_UNIX_SOCKET")),
        Some(Program::ITerm) => (iterm_session(variables), None),
        Some(Program::AppleTerminal | Program::Ghostty) | None => (None, None),
    };
    Terminal {
        program,
        pane,
        socket,
        tty,
    }
}

/// The programs that have left their variables, the likeliest to be the innermost first.
fn candidates(variables: Variables) -> Vec<String> {
    let is_set = |name: &str| variables(name).is_some();
    let has_kittys_term = variables("TERM").is_some_and(|term| term == "xterm-kitty");
    let first = [
        (Program::Tmux.name(), is_set("TMUX_PANE")),
        (Program::Zellij.name(), is_set("ZELLIJ_PANE_ID")),
        (Program::Kitty.name(), has_kittys_term),
        // It is built on Ghostty, and gives that name in TERM_PROGRAM.
        ("cmux", is_set("CMUX_SURFACE_ID")),
    ];
    let mut names = Vec::new();
    for (name, is_there) in first {
        if is_there {
            names.push(name.to_owned());
        }
    }
    names.extend(variables("TERM_PROGRAM"));
    if is_set("KITTY_WINDOW_ID") {
        names.push(Program::Kitty.name().to_owned());
    }
    names
}

/// The part before the colon is the tab's position, which changes.
fn iterm_session(variables: Variables) -> Option<String> {
    Some(
        variables("ITERM_SESSION_ID")?
            .rsplit(':')
            .next()?
            .to_owned(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program(variables: &[(&str, &str)], owner: &str) -> Option<String> {
        let lookup = |wanted: &str| {
            let found = variables.iter().find(|(name, _)| *name == wanted);
            found.map(|(_, value)| (*value).to_owned())
        };
        identify(&lookup, Some(owner), None).program
    }

    #[test]
    fn the_owner_of_the_pty_tells_which_variables_are_inherited() {
        let all = [
            ("TMUX_PANE", "%1"),
            ("ZELLIJ_PANE_ID", "2"),
            ("KITTY_WINDOW_ID", "3"),
            ("TERM_PROGRAM", "WezTerm"),
        ];
        for (owner, expected) in [
            ("tmux: server", Some("tmux")),
            ("zellij", Some("zellij")),
            (".kitty-wrapped", Some("kitty")),
            ("wezterm-gui", Some("WezTerm")),
            ("foot", None),
            ("sudo", Some("tmux")),
        ] {
            assert_eq!(program(&all, owner).as_deref(), expected, "{owner}");
        }
    }
}
