//! Which session the server acts as. Variables do not tell, since a nested agent inherits them. So
//! the wrapper is asked whether the server's parent is its agent.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use vord::agents::{self, Agent};
use vord::clock::Moment;
use vord::env::{SOCKET_VARIABLE, variable};
use vord::logging::OrLog;
use vord::socket::{self, TOOLS_PATH};
use vord::store::{Session, Store};

const TIMEOUT: Duration = Duration::from_secs(3);

/// Whether the server has a session, or can come to have one.
pub fn may_exist() -> bool {
    ask_own_wrapper().is_some() || agent_of_job().is_some()
}

/// It is looked for at each call, since a job can pass from one session to another.
pub fn find(store: &Store) -> Result<Session> {
    let id = ask_own_wrapper().or_else(|| ask_all_wrappers(store, agent_of_job()?));
    let session = id.and_then(|id| store.session(&id));
    session.context("no running session of vord's has this agent, so nothing was done")
}

fn agent_of_job() -> Option<&'static Agent> {
    let mut all = agents::ALL.iter().copied();
    all.find(|agent| agent.tools.is_some_and(|tools| tools.serves_job()))
}

fn ask_own_wrapper() -> Option<String> {
    ask(variable(SOCKET_VARIABLE)?.as_ref())
}

fn ask_all_wrappers(store: &Store, agent: &Agent) -> Option<String> {
    for Session { record, alive, .. } in store.live(Moment::now()).sessions {
        let can_answer = alive && record.facts.suspended.is_none();
        if can_answer
            && record.command == agent.name
            && let Some(path) = &record.socket
            && let Some(id) = ask(path.as_ref())
        {
            return Some(id);
        }
    }
    None
}

/// The id of the wrapper's session, if this server is its agent's.
fn ask(wrapper: &Path) -> Option<String> {
    let parent = std::os::unix::process::parent_id().to_string();
    let posted = socket::post(wrapper, TOOLS_PATH, parent.as_bytes(), TIMEOUT);
    let response = posted.or_log("ask a wrapper")?;
    (response.status == 200).then_some(response.body)
}
