//! Names the agents that run without a wrapper.

use std::path::Path;

use vord::agents::unwrapped::Ancestors;
use vord::agents::{self, Agent};
use vord::clock::Moment;
use vord::config::Config;
use vord::os::{self, Process};
use vord::sources::unwrapped;
use vord::store::Store;
use vord::text::show_path;

use super::Finding;

pub fn check(store: &Store, config: &Config) -> Vec<Finding> {
    let now = Moment::now();
    let listing = unwrapped::list(store, &store.live(now).sessions, now);
    let mut findings = Vec::new();
    if !listing.sessions.is_empty() {
        let count = listing.sessions.len();
        findings.push(Finding::note(
            format!("sessions that are listed without a wrapper: {count}"),
            "start them with vord-wrap to see their results, and to answer them from here",
        ));
    }
    for warning in listing.warnings {
        let remedy = "start that agent with vord-wrap, or upgrade vord";
        findings.push(Finding::fault(warning, remedy));
    }
    let processes = os::processes().into_iter().filter_map(os::process);
    for process in processes.filter(|process| process.has_terminal) {
        let Some(name) = unlisted_agent(&process, config) else {
            continue;
        };
        // An agent may start itself again, or stand behind a launcher of its own name.
        let parent = os::process(process.parent);
        let is_inner = parent.is_some_and(|parent| unlisted_agent(&parent, config) == Some(name));
        if !is_inner && runs_bare(&process, store) {
            let directory = os::working_directory(process.pid).unwrap_or_default();
            let place = format!("process {} in {}", process.pid, show_path(directory));
            findings.push(Finding::note(
                format!("{name} runs without a wrapper, and has no light: {place}"),
                format!("start it with `vord-wrap {name}`"),
            ));
        }
    }
    findings
}

/// The agent that a process is, unless its own files would have it listed.
fn unlisted_agent<'a>(process: &Process, config: &'a Config) -> Option<&'a str> {
    let program = script_of_node(process).unwrap_or_else(|| process.name.clone());
    // A program may rename itself after its package.
    let is_it = |agent: &&&Agent| {
        agent.name == program || agent.package.rsplit('/').next() == Some(&program)
    };
    if let Some(agent) = agents::ALL.iter().find(is_it) {
        let is_listed = agent.unwrapped.is_some() && config.status.unwrapped;
        return (!is_listed).then_some(agent.name);
    }
    let (name, agent) = config.agents.get_key_value(&program)?;
    agent.launches.is_none().then_some(name)
}

/// The name of the script, if the process is Node and still shows its arguments.
fn script_of_node(process: &Process) -> Option<String> {
    if os::executable_name(process.pid)? != "node" {
        return None;
    }
    let mut arguments = os::arguments(process.pid).into_iter();
    let script = arguments.find(|word| !word.as_encoded_bytes().starts_with(b"-"))?;
    Some(Path::new(&script).file_name()?.to_str()?.to_owned())
}

/// One with another home is someone else's business.
fn runs_bare(process: &Process, store: &Store) -> bool {
    let home = os::environment(process.pid).remove("HOME");
    let has_our_home = home.is_some_and(|home| std::env::home_dir() == Some(home.into()));
    has_our_home && !Ancestors::new(store).have_wrapper(process)
}
