//! Whether a command is run by the user or by an agent. This is a guard rail: a program that wants
//! to can hide where it runs, and only the agent's sandbox stops that.

use crate::agents;
use crate::clock::Moment;
use crate::env::{own_session, variable};
use crate::os;
use crate::record::Caller;
use crate::store::{Session, Store};

pub fn current(store: &Store) -> Caller {
    if let Some(session) = session(store) {
        return Caller::Agent(Some(session.record.id));
    }
    let mut marks = agents::ALL.iter().flat_map(|agent| agent.tool_variables);
    if marks.any(|name| variable(name).is_some()) {
        return Caller::Agent(None);
    }
    Caller::User
}

/// The wrapped session whose agent runs this command.
pub fn session(store: &Store) -> Option<Session> {
    let has_agent = |session: &Session| session.alive && session.record.has_agent();
    let named = own_session().and_then(|id| store.session(&id));
    if let Some(session) = named.filter(has_agent) {
        return Some(session);
    }
    // A tool may have cleared its environment. The nearest agent above it is the one that runs it.
    let mut sessions = store.live(Moment::now()).sessions;
    sessions.retain(has_agent);
    let index = os::ancestry(std::process::id()).find_map(|pid| {
        let mut records = sessions.iter().map(|session| &session.record);
        records.position(|record| record.pid == Some(pid))
    })?;
    Some(sessions.swap_remove(index))
}
