//! What the wrapper and vord-peers both know of teamwork: who counts as a peer, the working rules and the board.

use crate::agents;
use crate::clock::Moment;
use crate::config::working_rules;
use crate::status::{State, WorkerKind};
use crate::store::{Listing, Session, Store};

/// The live sessions but `own`, oldest first. A shell that hosts a session is left out: it mirrors that one's state.
pub fn others(store: &Store, own: Option<&str>, now: Moment) -> Listing {
    let mut listing = store.listed(false, now);
    listing
        .sessions
        .retain(|session| session.alive && Some(session.record.id.as_str()) != own);
    listing.sessions.sort_by_cached_key(|session| {
        (session.record.facts.started.wall, session.record.id.clone())
    });
    listing
}

pub fn is_peer(session: &Session) -> bool {
    session.record.parent.is_none() && session.status.state == State::Working
}

/// Whether it is working or blocked with more edits possibly to come. A background command alone is no turn.
pub fn is_in_mid_turn(session: &Session) -> bool {
    let facts = &session.record.facts;
    let has_subagent = facts
        .workers
        .iter()
        .any(|worker| worker.counts && worker.kind == WorkerKind::Subagent);
    facts.turn.is_some() || has_subagent
}

/// What is wrong with the working rules, each with its remedy.
pub fn warnings() -> Vec<String> {
    let path = working_rules::path();
    let rules = match working_rules::read(&path) {
        Ok(rules) => rules,
        Err(error) => return vec![format!("{error:#}; agents are only told to read it")],
    };
    let warning = |agent: &&agents::Agent| {
        let channel = agent.notes?.channel();
        if channel.holds(&rules) {
            return None;
        }
        Some(format!(
            "{} is {} {unit} long and {} takes {}, so it is only told to read the file; shorten it",
            path.display(),
            channel.measure(&rules),
            agent.name,
            channel.budget,
            unit = match channel.unit {
                agents::notes::Unit::Bytes => "bytes",
                agents::notes::Unit::Utf16 => "UTF-16 units",
            }
        ))
    };
    agents::ALL.iter().filter_map(warning).collect()
}
