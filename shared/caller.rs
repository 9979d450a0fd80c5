//! Whether a command is run by the user or by an agent. This is a guard rail: a program that wants
//! to can hide where it runs, and only the agent's sandbox stops that.

use crate::agents;
use crate::clock::Moment;
use crate::env::{own_session, variable};
use crate::os;
use crate::record::{Caller, Kind};
use crate::store::Store;

const MAX_ANCESTORS: usize = 64;

pub fn current(store: &Store) -> Caller {
    let own_id = own_session();
    let ancestors: Vec<u32> =
        std::iter::successors(Some(std::process::id()), |&pid| os::parent(pid))
            .take(MAX_ANCESTORS)
            .collect();
    let sessions = store.live(Moment::now()).sessions;
    let mut agents = Vec::new();
    for session in sessions.iter().filter(|session| session.alive) {
        let record = &session.record;
        if record.kind == Kind::Agent || record.about.guest.is_some() {
            agents.push(record);
        }
    }
    let by_variable = agents
        .iter()
        .find(|record| own_id.as_ref() == Some(&record.id));
    // A tool may have cleared its environment. The nearest agent above it is the one that runs it.
    let by_ancestry = || {
        let mut pids = ancestors.iter();
        pids.find_map(|&pid| agents.iter().find(|record| record.pid == Some(pid)))
    };
    if let Some(record) = by_variable.or_else(by_ancestry) {
        return Caller::Agent(Some(record.id.clone()));
    }
    let mut marks = agents::ALL.iter().flat_map(|agent| agent.tool_variables);
    if marks.any(|name| variable(name).is_some()) {
        return Caller::Agent(None);
    }
    Caller::User
}
