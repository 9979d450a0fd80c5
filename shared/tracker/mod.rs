//! Takes raw signals and keeps the facts. It does no I/O, so live sessions and replayed recordings
//! go through the same code.

mod adapter;
mod context;
mod guests;
mod meter;
mod plain;
mod profile;
mod subjects;
mod watch;

use std::path::Path;
use std::sync::Arc;

use jiff::tz::TimeZone;
use serde_json::Value;

pub use adapter::{Adapter, Job, ScreenRole, TurnRole};
pub use context::{Context, Line};
pub use guests::Guests;
pub use meter::Meter;
pub(crate) use plain::follow_report;
pub use profile::Profile;
pub use subjects::{Mark, Pending, Question, Subject, Subjects};

use crate::clock::{Millis, Moment};
use crate::keys::Input;
use crate::record::Record;
use crate::report::Report;
use crate::screen::{Emulator, Rules, Size};
use crate::status::{Event, Source};
use watch::Watch;

/// Follows one session.
pub struct Tracker {
    /// The session's record. The tracker keeps its `facts` and `about`.
    pub record: Record,
    pub meter: Meter,
    zone: TimeZone,
    emulator: Emulator,
    terminal_reads_reports: bool,
    watch: Watch,
    profile: Arc<Profile>,
    adapter: Box<dyn Adapter>,
    subjects: Subjects,
    /// Set for a command that is no agent, in which agents may come and go.
    guests: Option<Guests>,
}

impl Tracker {
    /// `zone` is the agent's, in which it states its reset times.
    pub fn new(
        mut record: Record,
        profile: Profile,
        guests: Option<Guests>,
        size: Size,
        zone: TimeZone,
    ) -> Self {
        let facts = &mut record.facts;
        facts.set_background(profile.background);
        if guests.is_some() {
            // Plain output is not work, so there is no start-up to wait for.
            facts.apply(Event::Ready, Source::Process, "", facts.started);
        }
        Self {
            record,
            meter: Meter::default(),
            zone,
            emulator: Emulator::new(size, 0),
            terminal_reads_reports: false,
            watch: Watch::default(),
            adapter: (profile.new_adapter)(),
            subjects: Subjects::default(),
            profile: Arc::new(profile),
            guests,
        }
    }

    /// Takes what the agent wrote. Tells whether it held a report.
    pub fn output(&mut self, bytes: &[u8], now: Moment) -> bool {
        self.emulator.feed(bytes);
        self.watch.note_change(now);
        self.apply(Event::Output, Source::Screen, now);
        if let Some(title) = self.emulator.take_new_title() {
            self.signal(Source::Report, now, |adapter, context| {
                adapter.title(&title, context);
            });
        }
        let reports = self.emulator.take_reports();
        for report in &reports {
            self.report(report, now);
        }
        !reports.is_empty()
    }

    /// Takes what the terminal sent.
    pub fn input(&mut self, input: Input, now: Moment) {
        match input {
            Input::Typed => {
                self.watch.note_key();
                self.apply(Event::Typed, Source::Keys, now);
                if self.subjects.has_twins() {
                    self.renumber_box(now);
                }
            }
            Input::Focus(focused) => self.apply(Event::Focus(focused), Source::Keys, now),
            Input::ReadsReports => self.terminal_reads_reports = true,
        }
    }

    /// vord has pressed keys to wake the agent for a message.
    pub fn wake_typed(&mut self, now: Moment) {
        self.watch.note_key();
        self.apply(Event::WakeTyped, Source::Keys, now);
    }

    pub fn resize(&mut self, size: Size) {
        self.emulator.resize(size);
    }

    pub fn hook(&mut self, payload: &Value, now: Moment) {
        self.apply(Event::Progress, Source::Hook, now);
        self.signal(Source::Hook, now, |adapter, context| {
            adapter.hook(payload, context);
        });
    }

    /// Takes one record of a file that the agent appends to.
    pub fn line(&mut self, line: &Line, now: Moment) {
        self.apply(Event::Progress, Source::File, now);
        self.signal(Source::File, now, |adapter, context| {
            adapter.line(line, context);
        });
    }

    /// Takes the new content of a file that the agent rewrites whole.
    pub fn document(&mut self, path: &Path, content: &Value, now: Moment) {
        self.signal(Source::File, now, |adapter, context| {
            adapter.document(path, content, context);
        });
    }

    /// Takes an event that needs no adapter.
    pub fn apply(&mut self, event: Event, source: Source, now: Moment) {
        self.record.facts.apply(event, source, "", now);
    }

    /// Gives the open box a new serial number, since it may no longer be the one that had the last.
    pub fn renumber_box(&mut self, now: Moment) {
        if self.record.facts.open_box().is_some() {
            self.record.facts.box_count += 1;
            self.subjects.renumber(&self.record.facts, now);
        }
    }

    /// Judges the screen and runs the timers, where they are due.
    pub fn tick(&mut self, now: Moment) {
        if self.screen_is_due(now) == Some(0) {
            self.judge_screen(now);
        }
        self.remove_vanished_guest(now);
        self.apply(Event::Tick, Source::Timer, now);
    }

    /// How long until `tick` has something to do.
    pub fn next_tick(&self, now: Moment) -> Option<Millis> {
        let waits = [
            self.screen_is_due(now),
            self.guest_vanishes(now),
            self.record.facts.next_change(now),
        ];
        waits.into_iter().flatten().min()
    }

    pub fn adapter(&self) -> &dyn Adapter {
        self.adapter.as_ref()
    }

    pub fn subjects(&self) -> &Subjects {
        &self.subjects
    }

    pub fn rules(&self) -> &Rules {
        &self.profile.rules
    }

    pub fn emulator(&self) -> &Emulator {
        &self.emulator
    }

    /// The agent whose state this is, if there is one: a bare shell has none to report.
    pub fn subject(&self) -> Option<&Profile> {
        let has_agent = self.guests.is_none() || self.record.about.guest.is_some();
        has_agent.then_some(&self.profile)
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
        self.signal(Source::Report, now, |adapter, context| {
            adapter.report(report, context);
        });
    }

    /// Has the adapter handle one signal.
    fn signal(
        &mut self,
        source: Source,
        now: Moment,
        handle: impl FnOnce(&mut dyn Adapter, &mut Context),
    ) {
        let had_turn = self.record.facts.turn.is_some();
        let rules = &self.profile.rules;
        let subjects = &mut self.subjects;
        let meter = &mut self.meter;
        let mut context = Context::new(
            &mut self.record,
            subjects,
            meter,
            &self.zone,
            rules,
            source,
            now,
        );
        handle(self.adapter.as_mut(), &mut context);
        self.subjects.follow(&self.record.facts, now);
        // The last frame of a turn can come before the signal that ends it.
        if had_turn && self.record.facts.turn.is_none() {
            self.watch.note_change(now);
        }
    }

    fn screen_is_due(&self, now: Moment) -> Option<Millis> {
        let in_frame = self.emulator.in_frame();
        self.watch.due(&self.record.facts, in_frame, now)
    }

    fn judge_screen(&mut self, now: Moment) {
        let view = self.emulator.view();
        self.detect_guest_by_screen(&view, now);
        let role = self.adapter.screen_role();
        let rules = &self.profile.rules;
        let subjects = &mut self.subjects;
        let mut context = Context::new(
            &mut self.record,
            subjects,
            &mut self.meter,
            &self.zone,
            rules,
            Source::Screen,
            now,
        );
        self.adapter.screen(&view, &mut context);
        self.watch.judge(&view, role, &mut context);
        self.subjects.follow(&self.record.facts, now);
    }
}
