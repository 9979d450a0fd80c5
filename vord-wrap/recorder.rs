use vord::clock::{Millis, Moment};
use vord::config::Config;
use vord::record::Record;
use vord::screen::{Emulator, Size};

use crate::live::Setting;
use crate::options::Options;

/// Fills `record.launch`, after `carry_over`.
pub fn note_launch(_record: &mut Record, _options: &Options, _config: &Config, _on_terminal: bool) {}

/// Makes a new record the continuation of an ended one.
pub fn carry_over(record: &mut Record, before: Record) {
    (record.id, record.name, record.about) = (before.id, before.name, before.about);
    (record.teamwork, record.facts.had_turn) = (before.teamwork, before.facts.had_turn);
}

/// Runs on a thread of its own after start-up, which the wrapper's exit may cut short.
pub fn clean_up(_setting: &Setting) {}

/// All methods but `start` and `finish` run under the relay's lock, and must do no I/O.
pub struct Recorder;

impl Recorder {
    pub fn start(_setting: &Setting, _record: &Record, _size: Size) -> Option<Self> {
        None
    }

    /// `before` has not yet been fed these bytes.
    pub fn output(&mut self, _bytes: &[u8], _before: &Emulator, _now: Moment) {}

    pub fn resize(&mut self, _size: Size, _now: Moment) {}

    /// Called soon after any output. Returns how soon it wants to be called again.
    pub fn tick(&mut self, _emulator: &Emulator, _now: Moment) -> Option<Millis> {
        None
    }

    pub fn finish(self, _emulator: &Emulator, _now: Moment) {}
}
