//! Raw signals in, facts out. Live sessions and replayed recordings both go through here; it does no I/O.

mod adapter;
mod guests;
mod keys;
mod plain;
mod watch;

use std::path::Path;
use std::sync::Arc;

use jiff::tz::TimeZone;
use serde_json::Value;

pub use adapter::{Adapter, Context, Knowledge, Line, ScreenRole, TurnRole};
pub use guests::{Guests, Profile};
pub(crate) use plain::follow_report;

use crate::clock::{Millis, Moment};
use crate::record::About;
use crate::report::Report;
use crate::screen::{Emulator, Size};
use crate::status::{Event, Facts, Source};
use keys::Keys;
use watch::Watch;

pub struct Tracker {
    pub known: Knowledge,
    emulator: Emulator,
    keys: Keys,
    watch: Watch,
    profile: Arc<Profile>,
    adapter: Box<dyn Adapter>,
    /// Set for a command that is no agent, in which agents may come and go.
    guests: Option<Guests>,
}

impl Tracker {
    /// `zone` is the agent's, in which it words its reset times.
    pub fn new(
        profile: Profile,
        guests: Option<Guests>,
        size: Size,
        zone: TimeZone,
        now: Moment,
    ) -> Self {
        let known = Knowledge {
            facts: Facts::new(now),
            about: About::default(),
            zone,
        };
        let (adapter, emulator) = (profile.adapter(), Emulator::new(size, 0));
        let profile = Arc::new(profile);
        let mut tracker = Self {
            known,
            emulator,
            keys: Keys::default(),
            watch: Watch::default(),
            profile,
            adapter,
            guests,
        };
        if tracker.guests.is_some() {
            // Plain output is not work, so there is no start-up to wait for.
            tracker.apply(Event::Ready, Source::Process, now);
        }
        tracker
    }

    /// What the agent wrote. Tells whether it held a report.
    pub fn output(&mut self, bytes: &[u8], now: Moment) -> bool {
        self.emulator.feed(bytes);
        self.watch.note_output(now);
        self.known
            .facts
            .apply(Event::Output, Source::Screen, "", now);
        let reports = self.emulator.take_reports();
        reports.iter().for_each(|report| self.report(report, now));
        !reports.is_empty()
    }

    /// What the terminal sent: keys, but also its own replies. Tells whether it meant anything.
    pub fn input(&mut self, bytes: &[u8], now: Moment) -> bool {
        let events = self.keys.read(bytes, now);
        let has_events = !events.is_empty();
        for event in events {
            if event == Event::Typed {
                self.watch.note_key();
            }
            self.apply(event, Source::Keys, now);
        }
        has_events
    }

    pub fn resize(&mut self, size: Size) {
        self.emulator.resize(size);
    }

    pub fn hook(&mut self, payload: &Value, now: Moment) {
        self.apply(Event::Progress, Source::Hook, now);
        self.adapter.hook(
            payload,
            &mut self.known.context(&self.profile.rules, Source::Hook, now),
        );
    }

    /// One record of a file that the agent appends to.
    pub fn line(&mut self, line: &Line, now: Moment) {
        self.apply(Event::Progress, Source::File, now);
        self.adapter.line(
            line,
            &mut self.known.context(&self.profile.rules, Source::File, now),
        );
    }

    /// A file that the agent rewrites whole.
    pub fn document(&mut self, path: &Path, content: &Value, now: Moment) {
        self.adapter.document(
            path,
            content,
            &mut self.known.context(&self.profile.rules, Source::File, now),
        );
    }

    pub fn apply(&mut self, event: Event, source: Source, now: Moment) {
        self.known.facts.apply(event, source, "", now);
    }

    /// Judges the screen and runs the timers, where they are due.
    pub fn tick(&mut self, now: Moment) {
        if self
            .watch
            .due(&self.known.facts, self.emulator.in_frame(), now)
            == Some(0)
        {
            let view = self.emulator.view();
            self.detect_guest_by_screen(&view, now);
            let mut context = self.known.context(&self.profile.rules, Source::Screen, now);
            self.watch
                .judge(&view, self.adapter.screen_role(), &mut context);
        }
        self.remove_vanished_guest(now);
        self.apply(Event::Tick, Source::Timer, now);
    }

    /// How long until `tick` has something to do.
    pub fn next_tick(&self, now: Moment) -> Option<Millis> {
        let screen = self
            .watch
            .due(&self.known.facts, self.emulator.in_frame(), now);
        [
            screen,
            self.guest_vanishes(now),
            self.known.facts.next_change(now),
        ]
        .into_iter()
        .flatten()
        .min()
    }

    pub fn adapter(&self) -> &dyn Adapter {
        self.adapter.as_ref()
    }

    pub fn emulator(&self) -> &Emulator {
        &self.emulator
    }

    /// The agent whose state this is, if there is one: a bare shell has none to report.
    pub fn subject(&self) -> Option<&Profile> {
        (self.guests.is_none() || self.known.about.guest.is_some()).then_some(&self.profile)
    }

    /// Whether the terminal has said that it reads OSC 7501.
    pub fn terminal_reads_reports(&self) -> bool {
        self.keys.reads_reports
    }

    fn report(&mut self, report: &Report, now: Moment) {
        if report.is_farewell() && self.guests.is_some() {
            return self.remove_guest(now);
        }
        self.detect_guest_by_report(report, now);
        self.adapter.report(
            report,
            &mut self.known.context(&self.profile.rules, Source::Report, now),
        );
    }
}
