//! Asks something of a host. A request is sent only once the far side has shown that it listens,
//! so a failure before that is known to have changed nothing.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::host::{CONNECT_TIMEOUT, Host, check_time};
use super::link::{Answer, Link};
use super::protocol::PING_PERIOD;
use crate::destination::Destination;
use crate::respond::Failure;
use crate::text::excerpt;

/// The hidden command of vord-status that takes requests and lists nothing.
pub const SERVE_COMMAND: &str = "serve";

/// Asks on a connection of its own. Without `timeout` it waits for as long as the host answers
/// pings.
pub fn ask<Reply: DeserializeOwned>(
    host: &Destination,
    request: &impl Serialize,
    timeout: Option<Duration>,
) -> Result<Reply, Failure> {
    let mut link = connect(host).map_err(|error| not_sent(host, &error))?;
    let send = || link.requests.lock().send(serde_json::to_value(request)?);
    let answers = send().map_err(|error| not_sent(host, &error))?;
    let began = Instant::now();
    loop {
        let mut step = link.step(Instant::now() + PING_PERIOD).map(drop);
        if let Ok(answer) = answers.try_recv() {
            return read(host, answer);
        }
        if let Some(timeout) = timeout {
            step = step.and(check_time(began + timeout, timeout));
        }
        step.map_err(|error| unanswered(host, &error))?;
    }
}

/// Asks on the link of a watcher.
pub fn ask_watched<Reply: DeserializeOwned>(
    host: &Host,
    request: &impl Serialize,
    timeout: Duration,
) -> Result<Reply, Failure> {
    let name = &host.destination;
    let send = || host.requests()?.lock().send(serde_json::to_value(request)?);
    let answers = send().map_err(|error| not_sent(name, &error))?;
    match answers.recv_timeout(timeout) {
        Ok(answer) => read(name, answer),
        Err(_) => Err(unanswered(name, &anyhow!("no answer came"))),
    }
}

fn connect(host: &Destination) -> Result<Link> {
    let deadline = Instant::now() + CONNECT_TIMEOUT;
    let mut link = Link::open(host, &[SERVE_COMMAND])?;
    while !link.takes_requests() {
        check_time(deadline, CONNECT_TIMEOUT)?;
        link.step(deadline)?;
    }
    Ok(link)
}

fn read<Reply: DeserializeOwned>(host: &Destination, answer: Answer) -> Result<Reply, Failure> {
    let reply = answer.map_err(|reason| {
        let reason = excerpt(&reason, 300).unwrap_or_default();
        Failure::Refused(format!("{host}: {reason}"))
    })?;
    serde_json::from_value(reply)
        .map_err(|_| unanswered(host, &anyhow!("its answer is unreadable")))
}

fn not_sent(host: &Destination, cause: &anyhow::Error) -> Failure {
    Failure::Refused(format!("cannot ask {host}: {cause:#}"))
}

fn unanswered(host: &Destination, cause: &anyhow::Error) -> Failure {
    Failure::Unconfirmed(format!(
        "{host}: {cause:#}; the request may have been carried out"
    ))
}
