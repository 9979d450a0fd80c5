//! Going to a session on another host, by way of the local wrapped `ssh` that shows it.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use vord::clock::Moment;
use vord::destination::Destination;
use vord::logging::OrLog;
use vord::record::Terminal;
use vord::sources::hosts::Hosts;
use vord::store::{Session, Store};
use vord::summary::Summary;
use vord::text::{clean, excerpt};

use crate::requests::{Invocation, Ran, Request};

/// The live view stands still for this long at most.
const TIMEOUT: Duration = Duration::from_secs(3);

/// Returns what to tell the user, if anything.
pub fn jump(store: &Store, hosts: &Hosts, session: &Summary) -> Result<Option<String>> {
    let address = session.address();
    ensure!(session.is_alive(), "session {address} has ended");
    let (host, _) = Destination::split(&address).context("the session has no host")?;
    let is_in_pane = session.terminal.is_multiplexer();
    let mut far_jump = None;
    if !session.unreachable && (is_in_pane || !session.wrapped) {
        far_jump = jump_there(hosts, &host, &session.id);
    }
    let is_on_show = is_in_pane
        && far_jump
            .as_ref()
            .is_some_and(|ran| ran.stdout.is_empty() && ran.code == 0);
    let ssh = match &session.via {
        Some(via) => store.session(&via.id),
        None if is_on_show => only_ssh_to(store, &host),
        None => None,
    };
    if let Some(ssh) = ssh {
        return Ok(vord::jump::jump(&ssh)?.message());
    }
    // Only the far side knows how to attach to an agent that has no wrapper.
    let far_words = far_jump.and_then(|ran| excerpt(&ran.stdout, 500));
    Ok(Some(match far_words {
        Some(words) if !session.wrapped => format!("after `ssh {host}`: {words}"),
        _ => clean(&directions(&host, session)),
    }))
}

/// Has the host select the session's pane in its multiplexer.
fn jump_there(hosts: &Hosts, host: &Destination, id: &str) -> Option<Ran> {
    let request = Request::Command(Invocation {
        arguments: vec!["jump".to_owned()],
        sessions: vec![id.to_owned()],
        ..Invocation::default()
    });
    hosts.ask(host, &request, TIMEOUT).or_log("jump on a host")
}

/// With several, the one that holds the multiplexer's client is not known.
fn only_ssh_to(store: &Store, host: &Destination) -> Option<Session> {
    let mut sessions = store.live(Moment::now()).sessions;
    sessions.retain(|session| {
        let destination = session.record.launch.destination.as_ref();
        destination.is_some_and(|it| host.is_same_as(it))
    });
    sessions.pop().filter(|_| sessions.is_empty())
}

fn directions(host: &Destination, session: &Summary) -> String {
    let far = &session.terminal;
    let terminal = Terminal {
        program: far.program.clone(),
        pane: far.pane.clone(),
        socket: None,
        tty: far.tty.clone(),
    };
    let place = terminal.describe();
    let place = place.as_deref().unwrap_or("no terminal");
    let command = attach_command(host, session).unwrap_or_else(|| format!("ssh {host}"));
    format!(
        "session {} runs on {host}, in {place}, in {}; run `{command}`",
        session.id, session.cwd
    )
}

/// The user will paste it, and two shells will read it. So the host's words must need no quoting.
fn attach_command(host: &Destination, session: &Summary) -> Option<String> {
    let terminal = &session.terminal;
    let (socket, pane) = (terminal.socket.as_ref()?, terminal.pane.as_ref()?);
    let is_plain = |word: &str| {
        let mut bytes = word.bytes();
        bytes.all(|byte| byte.is_ascii_alphanumeric() || b"/._-%".contains(&byte))
    };
    let is_safe = terminal.is_tmux() && is_plain(socket) && is_plain(pane);
    is_safe.then(|| format!("ssh -t {host} tmux -S {socket} attach -t {pane}"))
}
