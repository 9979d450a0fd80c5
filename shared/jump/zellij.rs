//! Shows a pane of Zellij, and finds the client that shows it.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::location::Location;

/// The most panes of one tab that are gone through.
const MAX_PANES: usize = 64;

/// A pane inherits these from the client that started the session. They tell terminals apart.
const TERMINAL_VARIABLES: [&str; 7] = [
    "ALACRITTY_WINDOW_ID",
    "KITTY_PID",
    "KITTY_WINDOW_ID",
    "TERM_SESSION_ID",
    "TMUX_PANE",
    "WEZTERM_PANE",
    "WINDOWID",
];

pub(super) fn select(location: &Location) -> Result<()> {
    let pane = format!("terminal_{}", location.pane()?);
    // `focus-pane-id` fails for the pane that has the focus, and before 0.44 it does not exist.
    if focused_panes(location)?.contains(&pane)
        || action(location, &["focus-pane-id", &pane]).is_ok()
    {
        return Ok(());
    }
    for _ in action(location, &["query-tab-names"])?.lines() {
        if select_in_tab(location, &pane)? {
            return Ok(());
        }
        action(location, &["go-to-next-tab"])?;
    }
    bail!("it is in no tab; a floating or hidden pane needs Zellij 0.44")
}

/// Goes through the panes of the current tab. After a whole round the focus is where it was.
fn select_in_tab(location: &Location, pane: &String) -> Result<bool> {
    let first = focused_panes(location)?;
    let mut focused = first.clone();
    for _ in 0..MAX_PANES {
        if focused.contains(pane) {
            return Ok(true);
        }
        action(location, &["focus-next-pane"])?;
        focused = focused_panes(location)?;
        if focused == first {
            break;
        }
    }
    Ok(false)
}

/// One for each client. The table has a heading, and the pane is its second column.
fn focused_panes(location: &Location) -> Result<Vec<String>> {
    let table = action(location, &["list-clients"])?;
    let rows = table.lines().skip(1);
    let panes = rows.filter_map(|row| row.split_whitespace().nth(1));
    let panes: Vec<String> = panes.map(str::to_owned).collect();
    if panes.is_empty() {
        let attach = shlex::try_join(["zellij", "attach", session(location)?])?;
        bail!("no client is attached; run `{attach}`");
    }
    Ok(panes)
}

fn action(location: &Location, arguments: &[&str]) -> Result<String> {
    let start = ["--session", session(location)?, "action"];
    location.run("zellij", &[&start, arguments].concat())
}

fn session(location: &Location) -> Result<&str> {
    let name = location.terminal.socket.as_deref();
    name.context("its Zellij session is unknown")
}

/// A `zellij` process that has a terminal.
struct Client {
    location: Location,
    arguments: String,
}

impl Client {
    /// From a line of `ps`: the pid, the tty and the command.
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split_whitespace();
        let pid = fields.next()?.parse().ok()?;
        let tty = fields.next()?;
        let program = Path::new(fields.next()?);
        if tty.starts_with('?') || !program.ends_with("zellij") {
            return None;
        }
        Some(Self {
            location: Location::of_client(pid, Some(format!("/dev/{tty}"))),
            arguments: format!(" {} ", fields.collect::<Vec<_>>().join(" ")),
        })
    }

    fn names(&self, session: &str) -> bool {
        self.arguments.contains(&format!(" {session} "))
    }

    fn started(&self, pane: &Location) -> bool {
        let mut names = TERMINAL_VARIABLES.into_iter();
        names.all(|name| self.location.variable(name) == pane.variable(name))
    }
}

/// Zellij does not tell its clients' pids. So it is the process that names the session, else the
/// only one, else the one in the terminal where the session began.
pub(super) fn client(location: &Location) -> Result<Location> {
    let session = session(location)?;
    let columns = ["-Aww", "-o", "pid=", "-o", "tty=", "-o", "args="];
    let processes = location.run("ps", &columns)?;
    let mut clients: Vec<Client> = processes.lines().filter_map(Client::parse).collect();
    // One inside a pane is a command such as `zellij action`.
    clients.retain(|client| !location.shares_multiplexer_with(&client.location.terminal));
    if let Some(index) = clients.iter().position(|client| client.names(session)) {
        return Ok(clients.swap_remove(index).location);
    }
    if clients.len() > 1 {
        clients.retain(|client| client.started(location));
    }
    if clients.len() != 1 {
        bail!("its client is unknown; attach to the session by name");
    }
    Ok(clients.swap_remove(0).location)
}
