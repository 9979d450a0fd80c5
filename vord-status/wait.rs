//! `wait`: blocks a script until a session reaches a state.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;
use vord::record::Transition;
use vord::status::State;
use vord::store::Store;
use vord::summary::{Summary, WallTime};

const TIMED_OUT: u8 = 124;
const PERIOD: Duration = Duration::from_millis(50);

const EXAMPLES: &str = "Example:
  vord-status wait api --until done,needs_you --timeout 10m && say ready

Exits 0 once a state is reached, 124 on time-out, and 1 if the session ends in another state.";

/// The arguments of `wait`.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[group(id = "wait")]
pub struct Options {
    /// Without one, the session that this runs in
    session: Option<String>,
    /// The states to wait for, parted by commas. `done` counts at once, without its 5 s of grace
    #[arg(
        long,
        required = true,
        value_enum,
        value_delimiter = ',',
        value_name = "STATE"
    )]
    until: Vec<State>,
    /// Give up after this long, such as 30s, 5m or 1h30m
    #[arg(long, value_parser = parse_duration, value_name = "TIME")]
    timeout: Option<Duration>,
}

/// A bare number is seconds.
fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let duration = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => match text.parse::<jiff::SignedDuration>() {
            Ok(signed) => Duration::try_from(signed).ok(),
            Err(_) => None,
        },
    };
    duration.ok_or("write a time such as 500ms, 30s, 5m or 1h30m")
}

pub fn run(store: &Store, options: &Options) -> Result<ExitCode> {
    let began = Instant::now();
    let mut session = store.find(options.session.as_deref())?;
    let first_read = WallTime::from(session.read_at);
    let mut was_stale = false;
    loop {
        let summary = Summary::of(&session);
        let id = &summary.id;
        if summary.stale && !was_stale {
            crate::warn(&format!("session {id} is stale: its state may be old"));
        }
        was_stale = summary.stale;
        let states = states_since(first_read, &summary, &session.record.transitions);
        if let Some(reached) = states.iter().find(|state| options.until.contains(state)) {
            crate::print(&format!("{reached}\n"))?;
            return Ok(ExitCode::SUCCESS);
        }
        let state = &summary.raw_state;
        ensure!(summary.is_alive(), "session {id} has ended as {state}");
        let left = match options.timeout {
            Some(timeout) => timeout.saturating_sub(began.elapsed()),
            None => Duration::MAX,
        };
        if left.is_zero() {
            crate::warn(&format!("timed out; session {id} is {state}"));
            return Ok(ExitCode::from(TIMED_OUT));
        }
        std::thread::sleep(left.min(PERIOD));
        session = store
            .session(id)
            .with_context(|| format!("the record of session {id} is gone"))?;
    }
}

/// The present state, then those that began after `start`: one can come and go between two reads.
fn states_since(start: WallTime, summary: &Summary, transitions: &[Transition]) -> Vec<State> {
    let mut states = Vec::from_iter(summary.raw_state.known());
    for transition in transitions {
        if WallTime(transition.at) > start {
            states.push(transition.state);
        }
    }
    states
}
