//! `wait`: blocks a script until a session reaches a state.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;
use vord::status::State;
use vord::store::Store;

const TIMED_OUT: u8 = 124;
const PERIOD: Duration = Duration::from_millis(50);

const EXAMPLES: &str = "Example:
  vord-status wait api --until done,needs_you --timeout 10m && say ready

Exits 0 once a state is reached, 124 on time-out, and 1 if the session ends in another state.";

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
    #[arg(long, value_parser = duration, value_name = "TIME")]
    timeout: Option<Duration>,
}

/// A bare number is seconds.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds: f64| Duration::try_from_secs_f64(seconds).ok());
    let with_units = || Duration::try_from(text.parse::<jiff::SignedDuration>().ok()?).ok();
    seconds
        .or_else(with_units)
        .ok_or("write a time such as 500ms, 30s, 5m or 1h30m")
}

pub fn run(store: &Store, options: &Options) -> Result<ExitCode> {
    let (began, mut session) = (Instant::now(), store.find(options.session.as_deref())?);
    let (id, since) = (session.record.id.clone(), session.read_at.wall);
    loop {
        let state = session.status.raw_state;
        // A state can come and go between two looks.
        let passed = session
            .record
            .transitions
            .iter()
            .filter(|change| change.at > since)
            .map(|change| change.state);
        if let Some(reached) = [state]
            .into_iter()
            .chain(passed)
            .find(|state| options.until.contains(state))
        {
            return crate::print(&format!("{reached}\n")).map(|()| ExitCode::SUCCESS);
        }
        ensure!(session.alive, "session {id} has ended as {state}");
        let left = options
            .timeout
            .map_or(PERIOD, |timeout| timeout.saturating_sub(began.elapsed()));
        if left.is_zero() {
            vord::cli::warn(
                crate::PROGRAM,
                &format!("timed out; session {id} is {state}"),
            );
            return Ok(ExitCode::from(TIMED_OUT));
        }
        std::thread::sleep(left.min(PERIOD));
        session = store
            .session(&id)
            .with_context(|| format!("the record of session {id} is gone"))?;
    }
}
