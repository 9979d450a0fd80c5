//! The tracker and the status machine, on a virtual clock.

mod invariants;
mod limits;
mod recording;
mod replay;
mod signals;
mod timers;

use jiff::tz::TimeZone;
use vord::clock::Moment;
use vord::config::Config;
use vord::keys::Keys;
use vord::record::{Kind, Record};
use vord::screen::Size;
use vord::status::Status;
use vord::tracker::{Guests, Tracker};

/// 2026-12-25 12:00 UTC.
const NOON: Moment = Moment {
    wall: 1_798_200_000_000,
    awake: 1_000_000,
};

/// `state` or `state/reason`, of the raw state.
fn brief(status: &Status) -> String {
    match status.reason.filter(|_| status.state == status.raw_state) {
        Some(reason) => format!("{}/{reason}", status.raw_state),
        None => status.raw_state.to_string(),
    }
}

/// A tracker whose timers run as they would in the wrapper.
struct Clocked {
    tracker: Tracker,
    keys: Keys,
    now: Moment,
}

impl Clocked {
    fn new(command: &str, config: &Config, size: Size, now: Moment) -> Self {
        let guests = (command == "bash").then(|| Guests::new(vord::agents::guest_profiles(config)));
        Self {
            tracker: Tracker::new(
                Record::new(command, Kind::Agent, now),
                vord::agents::profile(command, config),
                guests,
                size,
                TimeZone::UTC,
            ),
            keys: Keys::default(),
            now,
        }
    }

    fn press(&mut self, bytes: &[u8]) {
        for input in self.keys.read(bytes, self.now) {
            self.tracker.input(input, self.now);
        }
    }

    fn status(&self) -> Status {
        self.tracker.record.facts.status(self.now)
    }

    /// Calls `look` after each tick.
    fn advance(&mut self, to: Moment, mut look: impl FnMut(&Self)) {
        let mut at_once = 0;
        while let Some(wait) = self
            .tracker
            .next_tick(self.now)
            .filter(|&wait| wait <= to.since(self.now))
        {
            at_once = if wait == 0 { at_once + 1 } else { 0 };
            assert!(at_once < 5, "a timer never stops firing");
            self.now = self.now + wait;
            self.tracker.tick(self.now);
            look(self);
        }
        self.now = to;
    }
}
