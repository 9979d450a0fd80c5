//! Brings back the sessions that were lost together in the latest interruption.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use vord::clock::{Millis, Moment, SECOND};
use vord::config::Config;
use vord::env::sibling;
use vord::record::{Loss, Record};
use vord::status::State;
use vord::store::{Session, Store};
use vord::text::fit;

use crate::options::ResumeArgs;
use crate::resume::{Planner, quote};
use crate::{PROGRAM, warn};

/// How far apart the sessions of one shutdown can end.
const TOGETHER: Millis = 15 * SECOND;

pub fn run(store: &Store, all: bool) -> Result<()> {
    let sessions = vord::cli::sessions(PROGRAM, store.everything(Moment::now()));
    let (wanted, resting): (Vec<&Record>, Vec<&Record>) = lost_together(&sessions)
        .into_iter()
        .partition(|record| all || was_active(record));
    let config = vord::cli::load_config(PROGRAM);
    let (mut planner, mut refused) = (Planner::new(store, &config), 0);
    let mut restored = 0;
    for record in wanted {
        let name = format!(
            "{} ({})",
            record.id,
            fit(record.title().unwrap_or(record.agent()), 40)
        );
        // A window would close on the error before anyone could read it.
        match planner.plan(record, &ResumeArgs::default(), None) {
            Err(error) => {
                refused += usize::from(record.facts.had_turn || record.launch.restart.is_some());
                warn(&format!("skipped {name}: {error:#}"));
                continue;
            }
            Ok(_) if vord::env::variable("TMUX").is_none() => {
                writeln!(io::stdout(), "{PROGRAM} resume {}", quote(&record.id))?
            }
            Ok(_) => {
                open_window(store, &record.id)?;
                writeln!(io::stdout(), "Opened a window for {name}.")?;
            }
        }
        restored += 1;
    }
    if !resting.is_empty() {
        warn(&format!(
            "{} at rest left out; `{PROGRAM} restore --all` takes those too",
            resting.len()
        ));
    } else if restored + refused == 0 {
        warn("there is nothing to restore");
    }
    ensure!(refused == 0, "{refused} could not be restored");
    Ok(())
}

/// Oldest first. Those that are back already count for which interruption is the latest, so an older one never comes up.
fn lost_together(sessions: &[Session]) -> Vec<&Record> {
    let records = || sessions.iter().map(|session| &session.record);
    let Some(latest) = records()
        .flat_map(|record| [Loss::of(record), record.launch.survived])
        .flatten()
        .max()
    else {
        return Vec::new();
    };
    let went_with_it = |record: &&Record| match (Loss::of(record), record.facts.exit_code) {
        (None, _) => false,
        // A wrapper that was killed left no time, so it counts unless it was known to be gone before.
        (Some(_), None) => record
            .launch
            .found_lost
            .is_none_or(|found| found >= latest.last_alive),
        (Some(loss), Some(_)) => {
            loss.last_alive
                >= latest
                    .started
                    .max(latest.last_alive.saturating_sub(TOGETHER))
        }
    };
    let is_put_aside = |record: &&Record| record.facts.parked.is_some() || record.marked_done;
    let mut lost: Vec<&Record> = records()
        .filter(went_with_it)
        .filter(|record| !is_put_aside(record))
        .collect();
    lost.sort_by_key(|record| record.facts.started.wall);
    lost
}

/// Working, or waiting for the user, a peer or the end of a limit.
fn was_active(record: &Record) -> bool {
    use State::{Done, HandedOff, Limited, NeedsYou, Stalled, Working};
    matches!(
        record.facts.last_state,
        Some(Working | HandedOff | NeedsYou | Done | Stalled | Limited)
    )
}

/// The window gets the tmux server's environment, which may not lead to the same state, config and agents.
fn open_window(store: &Store, id: &str) -> Result<()> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let variables = [
        ("VORD_STATE_DIR=", store.root().into()),
        ("VORD_CONFIG=", Config::path().into()),
        ("PATH=", path),
    ];
    let mut tmux = Command::new("tmux");
    tmux.args(["new-window", "-d"]);
    let settings =
        variables.map(|(name, value): (&str, OsString)| OsString::from_iter([name.into(), value]));
    tmux.arg("env")
        .args(settings)
        .arg(sibling(PROGRAM)?)
        .args(["resume", id]);
    let ran = tmux.output().context("cannot run tmux")?;
    ensure!(
        ran.status.success(),
        "tmux opened no window: {}",
        String::from_utf8_lossy(&ran.stderr).trim()
    );
    Ok(())
}
