//! Raw signals in, facts out. Live sessions and replayed recordings both go through here; it does no I/O.

mod adapter;
mod guests;
mod plain;
mod profile;
mod watch;

use std::path::Path;
use std::sync::Arc;

use jiff::tz::TimeZone;
use serde_json::Value;

pub use adapter::{Adapter, Context, Line, ScreenRole, TurnRole};
pub use guests::Guests;
pub(crate) use plain::follow_report;
pub use profile::Profile;

use crate::clock::{Millis, Moment};
use crate::keys::Input;
use crate::record::Record;
use crate::report::Report;
use crate::screen::{Emulator, Size};
use crate::status::{Event, Source};
use watch::Watch;

pub struct Tracker {
    /// The session's record. The tracker keeps its `facts` and `about`.
    pub record: Record,
    zone: TimeZone,
    emulator: Emulator,
    terminal_reads_reports: bool,
    watch: Watch,
    profile: Arc<Profile>,
    adapter: Box<dyn Adapter>,
    /// Set for a command that is no agent, in which agents may come and go.
    guests: Option<Guests>,
}

impl Tracker {
    /// `zone` is the agent's, in which it words its reset times.
    pub fn new(
        record: Record,
        profile: Profile,
        guests: Option<Guests>,
        size: Size,
        zone: TimeZone,
    ) -> Self {
        let now = record.facts.started;
        let mut tracker = Self {
            record,
            zone,
            emulator: Emulator::new(size, 0),
            terminal_reads_reports: false,
            watch: Watch::default(),
            adapter: (profile.new_adapter)(),
            profile: Arc::new(profile),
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
        self.record
            .facts
            .apply(Event::Output, Source::Screen, "", now);
        let reports = self.emulator.take_reports();
        reports.iter().for_each(|report| self.report(report, now));
        !reports.is_empty()
    }

    /// What the terminal sent.
    pub fn input(&mut self, input: Input, now: Moment) {
        match input {
            Input::Typed => {
                self.watch.note_key();
                self.apply(Event::Typed, Source::Keys, now);
            }
            Input::Focus(focused) => self.apply(Event::Focus(focused), Source::Keys, now),
            Input::ReadsReports => self.terminal_reads_reports = true,
        }
    }

    pub fn resize(&mut self, size: Size) {
        self.emulator.resize(size);
    }

    pub fn hook(&mut self, payload: &Value, now: Moment) {
        self.apply(Event::Progress, Source::Hook, now);
        self.adapter.hook(
            payload,
            &mut Context::new(
                &mut self.record,
                &self.zone,
                &self.profile.rules,
                Source::Hook,
                now,
            ),
        );
    }

    /// One record of a file that the agent appends to.
    pub fn line(&mut self, line: &Line, now: Moment) {
        self.apply(Event::Progress, Source::File, now);
        self.adapter.line(
            line,
            &mut Context::new(
                &mut self.record,
                &self.zone,
                &self.profile.rules,
                Source::File,
                now,
            ),
        );
    }

    /// A file that the agent rewrites whole.
    pub fn document(&mut self, path: &Path, content: &Value, now: Moment) {
        self.adapter.document(
            path,
            content,
            &mut Context::new(
                &mut self.record,
                &self.zone,
                &self.profile.rules,
                Source::File,
                now,
            ),
        );
    }

    pub fn apply(&mut self, event: Event, source: Source, now: Moment) {
        self.record.facts.apply(event, source, "", now);
    }

    /// Judges the screen and runs the timers, where they are due.
    pub fn tick(&mut self, now: Moment) {
        if self
            .watch
            .due(&self.record.facts, self.emulator.in_frame(), now)
            == Some(0)
        {
            let view = self.emulator.view();
            self.detect_guest_by_screen(&view, now);
            let mut context = Context::new(
                &mut self.record,
                &self.zone,
                &self.profile.rules,
                Source::Screen,
                now,
            );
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
            .due(&self.record.facts, self.emulator.in_frame(), now);
        [
            screen,
            self.guest_vanishes(now),
            self.record.facts.next_change(now),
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
        (self.guests.is_none() || self.record.about.guest.is_some()).then_some(&self.profile)
    }

    /// Whether the terminal has said that it reads OSC 7501.
    pub fn terminal_reads_reports(&self) -> bool {
        self.terminal_reads_reports
    }

    fn report(&mut self, report: &Report, now: Moment) {
        if report.is_farewell() && self.guests.is_some() {
            return self.remove_guest(now);
        }
        self.detect_guest_by_report(report, now);
        self.adapter.report(
            report,
            &mut Context::new(
                &mut self.record,
                &self.zone,
                &self.profile.rules,
                Source::Report,
                now,
            ),
        );
    }
}
