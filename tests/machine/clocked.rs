//! A tracker on a virtual clock, and the signals that tests give it.

use std::path::Path;

use jiff::tz::TimeZone;
use serde_json::Value;
use vord::agents::{guest_profiles, profile};
use vord::clock::{Millis, Moment, SECOND};
use vord::config::{Config, document};
use vord::keys::Keys;
use vord::record::{Kind, Record};
use vord::screen::{Reading, Size};
use vord::status::{Facts, Status};
use vord::tracker::{Guests, Line, Tracker};
use vord::typing::{Sight, Step, Task};

use super::{NOON, brief};

const SIZE: Size = Size {
    columns: 100,
    rows: 30,
};

pub fn claude_screen(transcript: &str, footer: &str) -> String {
    let rule = "─".repeat(40);
    format!("{transcript}\n{rule}\n❯\n{rule}\n  ⏸ manual mode on{footer}")
}

pub fn codex_screen(transcript: &str) -> String {
    format!("{transcript}\n› Ask Codex to do anything\n  GPT default · ~/shop")
}

/// A tracker whose timers run as they would in the wrapper.
///
/// Each method that gives a signal lets a second pass, and returns the [`brief`] status.
pub struct Clocked {
    pub tracker: Tracker,
    pub now: Moment,
    keys: Keys,
}

impl Clocked {
    pub fn new(command: &str, config: &Config, size: Size, now: Moment) -> Self {
        let guests = (command == "bash").then(|| Guests::new(guest_profiles(config)));
        let record = Record::new(command, Kind::Agent, now);
        let profile = profile(command, config);
        Self {
            tracker: Tracker::new(record, profile, guests, size, TimeZone::UTC),
            keys: Keys::default(),
            now,
        }
    }

    /// A command that starts at noon.
    pub fn start(command: &str) -> Self {
        Self::configured(command, "")
    }

    pub fn configured(command: &str, config: &str) -> Self {
        let (config, faults): (Config, _) = document::parse(config, "config");
        assert!(faults.is_empty(), "{faults:?}");
        Self::new(command, &config, SIZE, NOON)
    }

    pub fn facts(&self) -> &Facts {
        &self.tracker.record.facts
    }

    pub fn status(&self) -> Status {
        self.facts().status(self.now)
    }

    pub fn conversation(&self) -> Option<&str> {
        self.tracker.record.about.conversation.as_deref()
    }

    /// Calls `look` after each tick.
    pub fn advance(&mut self, to: Moment, mut look: impl FnMut(&Self)) {
        let mut at_once = 0;
        while let Some(wait) = self.tracker.next_tick(self.now)
            && wait <= to.since(self.now)
        {
            at_once = if wait == 0 { at_once + 1 } else { 0 };
            assert!(at_once < 5, "a timer never stops firing");
            self.now = self.now + wait;
            self.tracker.tick(self.now);
            look(self);
        }
        self.now = to;
    }

    pub fn wait(&mut self, span: Millis) -> String {
        self.advance(self.now + span, |_| {});
        brief(&self.status())
    }

    /// What a task does next, on the present screen. `quiet` is the time since the last write and edit.
    pub fn step(&self, task: &mut dyn Task, writes: usize, quiet: Millis) -> Step {
        let emulator = self.tracker.emulator();
        let view = emulator.view();
        let agent = vord::agents::named(&self.tracker.record.command).unwrap();
        task.next(&Sight {
            screen: emulator.screen(),
            reading: &Reading::new(self.tracker.rules(), &view),
            facts: self.facts(),
            subjects: self.tracker.subjects(),
            keyboard: agent.keyboard.as_ref().unwrap(),
            now: self.now,
            writes,
            since_write: quiet,
            since_edit: quiet,
        })
    }

    /// No time passes.
    pub fn press(&mut self, bytes: &[u8]) {
        for input in self.keys.read(bytes, self.now) {
            self.tracker.input(input, self.now);
        }
    }

    pub fn output(&mut self, text: &str) -> String {
        self.tracker.output(text.as_bytes(), self.now);
        self.wait(SECOND)
    }

    pub fn show(&mut self, screen: &str) -> String {
        self.output(&format!("\x1b[2J\x1b[H{}", screen.replace('\n', "\r\n")))
    }

    pub fn report(&mut self, body: &str) -> String {
        self.output(&format!("\x1b]7501;{body}\x07"))
    }

    pub fn hook(&mut self, event: &str, mut fields: Value) -> String {
        fields["hook_event_name"] = event.into();
        self.tracker.hook(&fields, self.now);
        self.wait(SECOND)
    }

    pub fn document(&mut self, content: Value) -> String {
        self.tracker.document(Path::new("file"), &content, self.now);
        self.wait(SECOND)
    }

    /// A record that is written now.
    pub fn line(&mut self, path: &str, record: Value) -> String {
        self.read_line(path, &record, false)
    }

    /// A record that was there when its file was found.
    pub fn backlog(&mut self, path: &str, record: Value) -> String {
        self.read_line(path, &record, true)
    }

    fn read_line(&mut self, path: &str, record: &Value, backlog: bool) -> String {
        let line = Line {
            path: Path::new(path),
            record,
            backlog,
        };
        self.tracker.line(&line, self.now);
        self.wait(SECOND)
    }
}
