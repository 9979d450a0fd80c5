//! Names the agents that run without a wrapper.

use vord::agents::unwrapped::is_under_wrapper;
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
    for process in os::processes().into_iter().filter_map(os::process) {
        if let Some(name) = unlisted_agent(&process, config)
            && runs_bare(&process, store)
        {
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
    // A program on Node may take its package's name.
    let is_it = |agent: &&&Agent| {
        agent.name == process.name || agent.package.rsplit('/').next() == Some(&process.name)
    };
    if let Some(agent) = agents::ALL.iter().find(is_it) {
        let is_listed = agent.unwrapped.is_some() && config.status.unwrapped;
        return (!is_listed).then_some(agent.name);
    }
    let (name, agent) = config.agents.get_key_value(&process.name)?;
    agent.launches.is_none().then_some(name)
}

/// One with another home is someone else's business.
fn runs_bare(process: &Process, store: &Store) -> bool {
    let home = os::environment(process.pid).remove("HOME");
    let has_our_home = home.is_some_and(|home| std::env::home_dir() == Some(home.into()));
    process.has_terminal && has_our_home && !is_under_wrapper(process, store)
}
