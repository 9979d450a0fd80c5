//! Brings back the sessions that were lost together in the latest interruption.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use vord::clock::Moment;
use vord::config::Config;
use vord::env::sibling;
use vord::process::Subprocess;
use vord::record::Record;
use vord::store::Store;
use vord::store::interruption::{lost_together, was_active};
use vord::text::{Target, escape, fit};

use crate::options::ResumeArgs;
use crate::resume::{Planner, quote};
use crate::{PROGRAM, warn};

const TITLE_COLUMNS: usize = 40;
const TMUX_TIMEOUT: Duration = Duration::from_secs(10);

/// `all` also takes the sessions that were at rest.
pub fn run(store: &Store, all: bool) -> Result<()> {
    let sessions = vord::cli::sessions(PROGRAM, store.everything(Moment::now()));
    let (wanted, resting): (Vec<&Record>, Vec<&Record>) = lost_together(&sessions)
        .into_iter()
        .partition(|record| all || was_active(record));
    let config = vord::cli::load_config(PROGRAM);
    let mut planner = Planner::new(store, &config);
    let mut restored = 0;
    let mut refused = 0;
    for record in wanted {
        // It is planned here, since a window would close on the error before anyone could read it.
        match planner.plan(record, &ResumeArgs::default(), None) {
            Ok(_) => {
                bring_back(store, record)?;
                restored += 1;
            }
            Err(error) => {
                warn(&format!("skipped {}: {error:#}", label(record)));
                // A session that held nothing is no loss.
                if record.facts.had_turn || record.launch.restart.is_some() {
                    refused += 1;
                }
            }
        }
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

fn label(record: &Record) -> String {
    let title = record.title().unwrap_or(record.agent());
    format!("{} ({})", record.id, fit(title, TITLE_COLUMNS))
}

/// Inside tmux the session gets a window. Elsewhere the user gets its command.
fn bring_back(store: &Store, record: &Record) -> Result<()> {
    if vord::env::variable("TMUX").is_some() {
        open_window(store, record).context("no window was opened")?;
        writeln!(io::stdout(), "Opened a window for {}.", label(record))?;
    } else {
        writeln!(io::stdout(), "{PROGRAM} resume {}", quote(&record.id))?;
    }
    Ok(())
}

fn open_window(store: &Store, record: &Record) -> Result<()> {
    let mut tmux = Command::new("tmux");
    tmux.args(["new-window", "-d"]);
    if let Some(name) = record.launch.window.as_ref().or(record.name.as_ref()) {
        tmux.args(["-n", &tmux_argument(name)]);
    }
    // The window gets the tmux server's environment, which may not lead to the same state, config
    // and agents.
    tmux.arg("env")
        .arg(assignment("VORD_STATE_DIR", store.root()))
        .arg(assignment("VORD_CONFIG", Config::path()))
        .args(vord::env::variable("PATH").map(|path| assignment("PATH", path)));
    tmux.arg(sibling(PROGRAM)?).args(["resume", &record.id]);
    Subprocess::start(&mut tmux, b"")?.finish(TMUX_TIMEOUT)?;
    Ok(())
}

/// tmux expands a window's name as a format, and ends its command at an argument's final `;`.
fn tmux_argument(name: &str) -> String {
    let name = escape(name, Target::Tmux);
    match name.strip_suffix(';') {
        Some(start) => format!("{start}\\;"),
        None => name,
    }
}

fn assignment(name: &str, value: impl AsRef<OsStr>) -> OsString {
    let mut word = OsString::from(format!("{name}="));
    word.push(value);
    word
}
