//! Shows a pane of tmux in one of its clients.

use anyhow::{Context, Result, bail};

use super::identify::current_terminal;
use super::location::Location;

const CLIENT_FORMAT: &str =
    "#{client_activity} #{client_pid} #{client_control_mode} #{client_name}";

/// A line of `list-clients`.
struct Client {
    last_used: u64,
    pid: u32,
    /// As under iTerm2's `tmux -CC`, which draws the panes in windows of its own.
    is_in_control_mode: bool,
    /// Its tty, if it has one.
    name: String,
}

impl Client {
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.splitn(4, ' ');
        Some(Self {
            last_used: fields.next()?.parse().ok()?,
            pid: fields.next()?.parse().ok()?,
            is_in_control_mode: fields.next()? == "1",
            name: fields.next()?.to_owned(),
        })
    }
}

/// Returns the client that now shows the pane.
pub(super) fn select(location: &Location) -> Result<Location> {
    let pane = location.pane()?;
    tmux(
        location,
        &["select-window", "-t", pane, ";", "select-pane", "-t", pane],
    )?;
    let Some(client) = best_client(location)? else {
        let attach = [&["tmux"], &server(location)[..], &["attach", "-t", pane]].concat();
        let attach = shlex::try_join(attach).context("no client is attached")?;
        bail!("no client is attached; run `{attach}`");
    };
    tmux(location, &["switch-client", "-c", &client.name, "-t", pane])?;

    let mut around = Location::of_client(client.pid, Some(client.name));
    if client.is_in_control_mode {
        // The tab in which that client runs shows none of the panes.
        around.terminal = Default::default();
    }
    Ok(around)
}

/// The one that the user is typing in, else one that shows the pane's session, else any.
fn best_client(location: &Location) -> Result<Option<Client>> {
    let here = current_terminal();
    if location.shares_multiplexer_with(&here)
        && let Some(own_pane) = &here.pane
        // A bar keeps the variables of the pane that it was started from, which may be gone.
        && let Ok(Some(client)) = last_used_client(location, &["-t", own_pane])
    {
        return Ok(Some(client));
    }
    match last_used_client(location, &["-t", location.pane()?])? {
        Some(client) => Ok(Some(client)),
        None => last_used_client(location, &[]),
    }
}

fn last_used_client(location: &Location, target: &[&str]) -> Result<Option<Client>> {
    let list = tmux(
        location,
        &[&["list-clients", "-F", CLIENT_FORMAT], target].concat(),
    )?;
    let clients = list.lines().filter_map(Client::parse);
    Ok(clients.max_by_key(|client| client.last_used))
}

fn tmux(location: &Location, arguments: &[&str]) -> Result<String> {
    location.run("tmux", &[&server(location), arguments].concat())
}

fn server(location: &Location) -> Vec<&str> {
    match &location.terminal.socket {
        Some(socket) => vec!["-S", socket],
        None => Vec::new(),
    }
}
