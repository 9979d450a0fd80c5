//! What is known of one host, and the loop that keeps it so.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use parking_lot::Mutex;

use super::link::{Link, Requests};
use super::listing::Listing;
use super::protocol::PING_PERIOD;
use crate::clock::{Millis, Moment, SECOND};
use crate::destination::Destination;

/// How long a link that is not for a one-off listing may take to give its first sign of life.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// The pause before the next attempt doubles from the first to the second.
const MIN_BACK_OFF: Duration = Duration::from_secs(1);
const MAX_BACK_OFF: Duration = Duration::from_secs(30);
/// The wall clock gains on the time awake only in sleep, or when it is set.
const CLOCK_JUMP: Millis = 3 * SECOND;

/// Whether a host's sessions are known.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Reach {
    #[default]
    Connecting,
    Reachable,
    /// With the cause.
    Unreachable(String),
}

/// One host. Its own thread writes it.
pub struct Host {
    pub destination: Destination,
    /// Whether it also lists the sessions that have ended lately.
    with_ended: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    reach: Reach,
    /// The last one, also while the host is unreachable.
    listing: Listing,
    /// When a watcher's link was last known to work.
    checked_at: Option<Moment>,
    requests: Arc<Mutex<Requests>>,
}

impl Host {
    pub fn new(destination: Destination, with_ended: bool) -> Self {
        Self {
            destination,
            with_ended,
            state: Mutex::default(),
        }
    }

    pub fn read(&self, now: Moment) -> (Reach, Listing) {
        let state = self.state.lock();
        let reach = state.reach_at(now);
        let mut listing = state.listing.clone();
        if reach != Reach::Reachable {
            listing.warnings.clear();
            for session in &mut listing.sessions {
                session.unreachable = true;
                session.stale = true;
            }
        }
        (reach, listing)
    }

    /// The way to ask on the watcher's link.
    pub fn requests(&self) -> Result<Arc<Mutex<Requests>>> {
        let state = self.state.lock();
        match state.reach_at(Moment::now()) {
            Reach::Reachable => Ok(state.requests.clone()),
            Reach::Connecting => bail!("vord is still connecting"),
            Reach::Unreachable(cause) => bail!(cause),
        }
    }

    /// Lists the sessions once.
    pub fn list(&self, timeout: Duration) {
        match self.connect(&["--json"], timeout) {
            Ok((_, listing)) => {
                let mut state = self.state.lock();
                state.reach = Reach::Reachable;
                state.listing = listing;
            }
            Err(error) => self.fail(&error),
        }
    }

    /// Follows the sessions for as long as the process lives.
    pub fn watch(&self, on_change: impl Fn()) {
        let mut back_off = MIN_BACK_OFF;
        loop {
            let began = Instant::now();
            let outcome = self.follow(&on_change);
            let was_reachable = self.state.lock().reach == Reach::Reachable;
            if was_reachable && began.elapsed() >= MAX_BACK_OFF {
                back_off = MIN_BACK_OFF;
            }
            match outcome {
                Ok(()) => self.state.lock().reach = Reach::Connecting,
                Err(ref error) => self.fail(error),
            }
            on_change();
            if outcome.is_ok() || has_slept_during(back_off) {
                back_off = MIN_BACK_OFF;
            } else {
                back_off = (back_off * 2).min(MAX_BACK_OFF);
            }
        }
    }

    /// Runs one link. It ends without an error when this machine has slept: the link is then most
    /// likely dead, and would take long to show it.
    fn follow(&self, on_change: impl Fn()) -> Result<()> {
        let (mut link, first) = self.connect(&["--json", "--watch"], CONNECT_TIMEOUT)?;
        let mut checked_at = Moment::now();
        *self.state.lock() = State {
            reach: Reach::Reachable,
            listing: first,
            checked_at: Some(checked_at),
            requests: link.requests.clone(),
        };
        on_change();
        loop {
            let listing = link.step(Instant::now() + PING_PERIOD * 2);
            let now = Moment::now();
            if has_slept(checked_at, now) {
                return Ok(());
            }
            checked_at = now;
            self.state.lock().checked_at = Some(now);
            if let Some(listing) = listing? {
                self.state.lock().listing = listing;
                on_change();
            }
        }
    }

    fn connect(&self, arguments: &[&'static str], timeout: Duration) -> Result<(Link, Listing)> {
        let deadline = Instant::now() + timeout;
        let mut arguments = arguments.to_vec();
        if self.with_ended {
            arguments.push("--all");
        }
        let mut link = Link::open(&self.destination, &arguments)?;
        loop {
            if let Some(listing) = link.step(deadline)? {
                return Ok((link, listing));
            }
            check_time(deadline, timeout)?;
        }
    }

    pub fn fail(&self, error: &anyhow::Error) {
        self.state.lock().reach = Reach::Unreachable(format!("{error:#}"));
    }
}

impl State {
    /// After sleep, the host's thread may not have run yet.
    fn reach_at(&self, now: Moment) -> Reach {
        let has_slept = self.checked_at.is_some_and(|then| has_slept(then, now));
        if has_slept && self.reach == Reach::Reachable {
            Reach::Connecting
        } else {
            self.reach.clone()
        }
    }
}

pub fn check_time(deadline: Instant, timeout: Duration) -> Result<()> {
    let seconds = timeout.as_secs_f32();
    ensure!(Instant::now() < deadline, "no answer within {seconds} s");
    Ok(())
}

fn has_slept(then: Moment, now: Moment) -> bool {
    (now.wall - then.wall - now.since(then)).abs() > CLOCK_JUMP
}

/// Waits that long, or until the machine wakes from a sleep.
fn has_slept_during(pause: Duration) -> bool {
    let began = Moment::now();
    let end = Instant::now() + pause;
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        std::thread::sleep(left.min(PING_PERIOD));
        if has_slept(began, Moment::now()) {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock::HOUR;

    #[test]
    fn a_link_that_was_last_checked_before_a_sleep_is_not_trusted() {
        let then = Moment::now();
        let state = State {
            reach: Reach::Reachable,
            checked_at: Some(then),
            ..State::default()
        };
        assert_eq!(state.reach_at(then + HOUR), Reach::Reachable);
        let mut woken = then + SECOND;
        woken.wall += HOUR;
        assert_eq!(state.reach_at(woken), Reach::Connecting);
    }
}
