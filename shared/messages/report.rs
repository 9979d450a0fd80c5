//! What a parent is told of its child.

use anyhow::Result;

use super::{add, compose};
use crate::config::Config;
use crate::config::teamwork::Reach;
use crate::record::Caller;
use crate::respond::{self, Action};
use crate::status::{Outcome, Reason, State};
use crate::store::inbox::Message;
use crate::store::{Session, Store};

/// Tells the parent of `child` how it stands. `started_in` is the parent's turn that started it.
pub fn report(store: &Store, child: &Session, started_in: Option<u64>) -> Result<()> {
    let Some(parent) = child
        .record
        .parent
        .as_ref()
        .and_then(|id| store.session(id))
    else {
        return Ok(());
    };
    let facts = &parent.record.facts;
    let has_output = child.record.launch.piped
        && child.record.starter().is_some()
        && parent.alive
        && facts.turn.is_some()
        && facts.turn_serial() == started_in;
    // A parent that was cut off gets the report once it is resumed.
    let takes_it = parent.record.messages.is_some() && parent.status.state != State::Archived;
    if has_output || !takes_it || Config::load().0.teamwork.messages == Reach::Off {
        return Ok(());
    }
    let message = Message {
        news: Some(news(child).to_owned()),
        ..compose(&child.record, &parent.record, &words(child))
    };
    add(store, &parent.record, vec![message])?;
    if parent.alive {
        let caller = Caller::Agent(Some(child.record.id.clone()));
        respond::ask(&parent, Action::Ping, caller)?;
    }
    Ok(())
}

fn news(child: &Session) -> &'static str {
    let status = &child.status;
    let outcome = child.record.facts.last_outcome();
    match (status.raw_state, status.reason) {
        (_, Some(Reason::Crashed)) if child.record.facts.is_limited() => {
            "has hit a usage limit, and has exited"
        }
        (_, Some(Reason::Crashed)) => "has crashed",
        (State::Interrupted | State::Terminating, _) => "was killed, or has lost its terminal",
        (State::Archived, _) if outcome == Some(Outcome::Finished) => "has finished and exited",
        (State::Archived, _) => "has exited",
        (State::Limited, _) => "has hit a usage limit",
        (State::Error, _) => "has failed",
        (State::NeedsYou, Some(Reason::Permission)) => "waits for the user's permission",
        (State::NeedsYou, _) => "is blocked, and waits for the user",
        (State::HandedOff, _) => "has ended its turn, and waits",
        (State::Working | State::Stalled, _) => "has ended a turn, and works on",
        _ if outcome == Some(Outcome::Cancelled) => "was stopped in its turn",
        _ => "has finished its turn",
    }
}

/// What the child asks or has failed with, and the end of its last answer.
fn words(child: &Session) -> String {
    let detail = child.status.detail.as_ref();
    let answer = child.record.about.last_answer.as_ref();
    let mut lines: Vec<String> = Vec::new();
    if let Some(detail) = detail
        && !answer.is_some_and(|answer| answer.contains(detail))
    {
        lines.push(detail.clone());
    }
    lines.extend(answer.map(|answer| format!("Its last answer ends: {answer}")));
    lines.join("\n")
}
