//! What the wrapper and the commands both know of teamwork: who counts as a peer, and what is wrong
//! with the working rules.

use crate::agents;
use crate::agents::notes::Unit;
use crate::clock::Moment;
use crate::config::working_rules;
use crate::sources::local;
use crate::status::{Outcome, State, Worker, WorkerKind};
use crate::store::{Listing, Session, Store};
use crate::text::show_path;

/// The live sessions but `own`, oldest first. Without `own`, an unwrapped agent that runs this
/// command is left out. So is a shell that hosts a session: it mirrors that one's state.
pub fn others(store: &Store, own: Option<&str>, now: Moment) -> Listing {
    all_but(own, local::listed(store, false, now))
}

/// Like [`others`], for what only a wrapper knows, such as a session's edits.
pub fn wrapped_others(store: &Store, own: &str, now: Moment) -> Listing {
    all_but(Some(own), store.listed(false, now))
}

fn all_but(own: Option<&str>, mut listing: Listing) -> Listing {
    let sessions = &mut listing.sessions;
    let own = own.map(str::to_owned).or_else(|| local::own_id(sessions));
    sessions.retain(|session| session.alive && own.as_ref() != Some(&session.record.id));
    sessions.sort_by_cached_key(|Session { record, .. }| {
        (record.facts.started.wall, record.id.clone())
    });
    listing
}

/// Whether other agents are told of it: it works, and no agent has started it.
pub fn is_peer(session: &Session) -> bool {
    session.record.starter().is_none() && session.status.state == State::Working
}

/// Whether it may have more edits to come, blocked or not. A background command alone is no turn.
pub fn is_in_mid_turn(session: &Session) -> bool {
    let facts = &session.record.facts;
    let is_subagent = |worker: &Worker| worker.counts && worker.kind == WorkerKind::Subagent;
    facts.turn.is_some() || facts.workers.iter().any(is_subagent)
}

/// Whether its recent edits are guarded: more may come, or the user has yet to see their result.
/// Whoever stops a turn, or parks the session after it, has seen as much as they want to.
pub fn guards_edits(session: &Session) -> bool {
    let facts = &session.record.facts;
    let has_result = !matches!(facts.last_outcome(), None | Some(Outcome::Cancelled));
    is_in_mid_turn(session) || (has_result && facts.seen.is_none() && facts.parked.is_none())
}

/// What is wrong with the working rules, each with its remedy.
pub fn warnings() -> Vec<String> {
    let path = working_rules::path();
    let rules = match working_rules::read(&path) {
        Ok(rules) => rules,
        Err(error) => return vec![format!("{error:#}; agents are only told to read it")],
    };
    let mut warnings: Vec<String> = Vec::new();
    for agent in agents::ALL {
        let Some(notes) = agent.notes else { continue };
        let channel = notes.channel();
        if channel.holds(&rules) {
            continue;
        }
        let unit = match channel.unit {
            Unit::Bytes => "bytes",
            Unit::Utf16 => "UTF-16 units",
        };
        warnings.push(format!(
            "{} is {} {unit} long and {} takes {}, so it is only told to read the file; shorten it",
            show_path(&path),
            channel.measure(&rules),
            agent.name,
            channel.budget,
        ));
    }
    warnings
}
