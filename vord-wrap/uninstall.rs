//! Takes out of the agents all that vord has put in. Sessions and their history stay.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use vord::agents::{self, Agent};
use vord::clock::Moment;
use vord::store::{Session, Store};
use vord::text::{clean, show_path};

use crate::warnings::warn;

pub fn run() -> Result<ExitCode> {
    let store = Store::locate()?;
    let sessions = store.everything(Moment::now()).sessions;
    let mut outcomes: Vec<Result<Vec<String>>> = Vec::new();
    for agent in agents::ALL {
        let Some(wiring) = agent.wiring else {
            continue;
        };
        for account in accounts(agent, &sessions) {
            outcomes.push(wiring.uninstall(&account));
        }
    }
    // A running agent would show an error for each hook whose plugin is gone.
    let plugins = store.plugins_directory();
    if plugins.exists() && !sessions.iter().any(|session| session.alive) {
        let removal = vord::disk::remove(&plugins);
        outcomes.push(removal.map(|()| vec![show_path(&plugins)]));
    }
    report(outcomes)
}

/// The account that this shell would use, and each one that a session has used.
fn accounts(agent: &Agent, sessions: &[Session]) -> BTreeSet<PathBuf> {
    let mut accounts = BTreeSet::from([PathBuf::from(agent.account.current().directory)]);
    for session in sessions {
        if session.record.command == agent.name {
            accounts.insert(agent.account.directory_of(&session.record));
        }
    }
    accounts
}

/// Each outcome names the things that were removed.
fn report(outcomes: Vec<Result<Vec<String>>>) -> Result<ExitCode> {
    let mut removed: Vec<String> = Vec::new();
    let mut code = ExitCode::SUCCESS;
    for outcome in outcomes {
        match outcome {
            Ok(things) => removed.extend(things),
            Err(error) => {
                warn(format!("{error:#}"));
                code = ExitCode::FAILURE;
            }
        }
    }
    for thing in &removed {
        writeln!(io::stdout(), "removed {}", clean(thing))?;
    }
    if removed.is_empty() && code == ExitCode::SUCCESS {
        writeln!(io::stdout(), "nothing of vord's was found in the agents")?;
    }
    Ok(code)
}
