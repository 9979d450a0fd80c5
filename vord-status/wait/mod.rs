//! `wait`: blocks a script until one session, or several, have stopped working or reached a state.

mod goal;
mod targets;

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::Args;
use vord::status::State;
use vord::store::{Session, Store};
use vord::summary::Summary;

use crate::deadline::{Deadline, parse_duration, timed_out};
use goal::Goal;
use targets::Targets;

const EXAMPLES: &str = "Examples:
  vord-status wait api && vord-history last api
  vord-status wait api --until done,needs_you --timeout 10m && say ready
  vord-status wait --any api web          the first of the two
  vord-status wait --any --project        the first of those that work in this project
  vord-status wait --appear api           it may not have been started yet

Prints the state reached; for several sessions, or with --any, each id and state on a line.
Exits 0 once it is reached, 124 on time-out, and 1 if a session ends in a state that --until lacks.";

/// The arguments of `wait`.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[group(id = "wait")]
pub struct Options {
    /// Without one, the session that this runs in; with --any, all the others
    #[arg(value_name = "SESSION")]
    pub sessions: Vec<String>,
    /// The states to wait for, parted by commas. `done` counts at once, without its 5 s of grace
    /// [default: any in which the session no longer works]
    #[arg(long, value_enum, value_delimiter = ',', value_name = "STATE")]
    until: Vec<State>,
    /// Return with the first session that gets there, not with the last
    #[arg(long)]
    pub any: bool,
    /// Wait for the sessions of this project [default: the current one]
    #[arg(long, value_name = "DIR|NAME", num_args = 0..=1, default_missing_value = ".")]
    #[arg(conflicts_with = "sessions")]
    project: Option<PathBuf>,
    /// If there is no such live session yet, wait for one to start
    #[arg(long)]
    appear: bool,
    /// Give up after this long, such as 30s, 5m or 1h30m
    #[arg(long, value_parser = parse_duration, value_name = "TIME")]
    timeout: Option<Duration>,
    /// Other machines wait for the rest of the sessions that were named.
    #[arg(skip)]
    pub is_partial: bool,
}

impl Options {
    pub fn prints_ids(&self) -> bool {
        self.any || self.project.is_some() || self.sessions.len() > 1 || self.is_partial
    }
}

/// What the wait has seen so far.
struct Watch<'a> {
    options: &'a Options,
    goal: Goal<'a>,
    /// The sessions that have reached the goal, or never will.
    settled: HashSet<String>,
    /// The lines to print.
    reached: Vec<String>,
    stale: HashSet<String>,
}

pub fn run(store: &Store, options: &Options) -> Result<ExitCode> {
    let deadline = Deadline::after(options.timeout);
    let mut watch = Watch {
        options,
        goal: Goal::new(&options.until),
        settled: HashSet::new(),
        reached: Vec::new(),
        stale: HashSet::new(),
    };
    let mut targets = Targets::new(store, options)?;
    loop {
        let sessions = targets.read(store)?;
        let mut pending = targets.missing();
        let mut loss = None;
        for session in &sessions {
            match watch.look(session) {
                Ok(situation) => pending.extend(situation),
                Err(error) if options.any => loss = Some(error),
                Err(error) => return Err(error),
            }
            if options.any && !watch.reached.is_empty() {
                pending.clear();
                break;
            }
        }
        if pending.is_empty() {
            return watch.finish(loss);
        }
        if deadline.has_passed() {
            return Ok(timed_out(&pending.join(", ")));
        }
        deadline.pause();
    }
}

impl Watch<'_> {
    /// Where a session stands, if it is still waited for. The error says that it has ended.
    fn look(&mut self, session: &Session) -> Result<Option<String>> {
        let summary = Summary::of(session);
        let id = &summary.id;
        if self.settled.contains(id) {
            return Ok(None);
        }
        if !summary.stale {
            self.stale.remove(id);
        } else if self.stale.insert(id.clone()) {
            crate::warn(&format!("session {id} is stale: its state may be old"));
        }
        if let Some(state) = self.goal.reached_by(session, &summary) {
            self.reached.push(if self.options.prints_ids() {
                format!("{id} {state}\n")
            } else {
                format!("{state}\n")
            });
            self.settled.insert(id.clone());
            return Ok(None);
        }
        let state = &summary.raw_state;
        if !summary.is_alive() {
            self.settled.insert(id.clone());
            bail!("session {id} has ended as {state}");
        }
        Ok(Some(format!("session {id} is {state}")))
    }

    fn finish(self, loss: Option<anyhow::Error>) -> Result<ExitCode> {
        if let Some(error) = loss
            && self.reached.is_empty()
        {
            return Err(error);
        }
        crate::print(&self.reached.concat())?;
        Ok(ExitCode::SUCCESS)
    }
}
