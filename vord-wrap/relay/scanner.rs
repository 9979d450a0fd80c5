//! The one thing that runs ahead of the terminal. It puts vord's report in place of the agent's, marks titles,
//! notes terminal modes, and knows where one sequence ends so that vord's own can go in between.
//!
//! Nothing is delayed but the body of an OSC 7501: its introducer goes out like any other bytes.

use vord::report::{INTRODUCER, Report, TERMINATOR};

use super::modes::Modes;

const ESCAPE: u8 = 0x1b;
const BELL: u8 = 0x07;
const MAX_BODY_BYTES: usize = 8 * 1024;
const FAREWELL: &str = "state=clear";

/// What vord tells the terminal of the session.
#[derive(Clone, Default, PartialEq)]
pub struct Announcement {
    pub report: Option<String>,
    /// Goes before the agent's title.
    pub mark: &'static str,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Ground,
    Escape,
    /// An escape sequence with intermediate bytes.
    Designation,
    Control,
    /// An OSC, up to its first semicolon.
    Number,
    Report,
    Title,
    Command,
    /// DCS, APC and the like, which a bell does not end.
    Data,
}

#[derive(Default)]
pub struct Scanner {
    place: Place,
    /// The sequence so far, without its introducer.
    body: Vec<u8>,
    /// The bytes that the last character still lacks.
    lacking: u8,
    modes: Modes,
    title: Vec<u8>,
    announced: Announcement,
    /// vord has answered a query, which is what takes the mark out of the agent's title.
    has_answered: bool,
    /// The terminal holds a report.
    has_reported: bool,
    /// vord's sequences, until the agent is between two of its own.
    waiting: Vec<u8>,
    report_waits: bool,
    title_waits: bool,
}

impl Scanner {
    /// Appends to `out` what the terminal should get. Tells whether the agent asked for OSC 7501.
    pub fn scan(&mut self, mut bytes: &[u8], out: &mut Vec<u8>) -> bool {
        let mut asked = false;
        while let Some(&byte) = bytes.first() {
            let length = if self.place == Place::Ground && byte != ESCAPE {
                let text = &bytes[..memchr::memchr(ESCAPE, bytes).unwrap_or(bytes.len())];
                out.extend(text);
                self.lacking = text[text.len().saturating_sub(4)..]
                    .iter()
                    .fold(self.lacking, lacking_after);
                text.len()
            } else if let Some((body, last)) =
                whole_control(bytes).filter(|_| self.place == Place::Ground)
            {
                // Most sequences are of this kind, and arrive whole.
                self.modes.control(body, last);
                self.lacking = 0;
                out.extend(&bytes[..body.len() + 3]);
                body.len() + 3
            } else {
                asked |= self.step(byte, out);
                1
            };
            bytes = &bytes[length..];
        }
        self.release(out);
        asked
    }

    /// Returns what can be written now.
    pub fn announce(&mut self, next: Announcement, sequences: &[u8]) -> Vec<u8> {
        self.report_waits |= next.report != self.announced.report;
        self.title_waits |= next.mark != self.announced.mark;
        self.announced = next;
        if self.waiting.len() < MAX_BODY_BYTES {
            self.waiting.extend(sequences);
        }
        let mut out: Vec<u8> = Vec::new();
        self.release(&mut out);
        out
    }

    /// What leaves the terminal as the agent found it.
    pub fn finish(mut self, died: bool) -> Vec<u8> {
        let mut out = if self.place == Place::Report {
            std::mem::take(&mut self.body)
        } else {
            Vec::new()
        };
        let mut undo = self.modes.undo(died);
        if self.has_reported {
            undo.extend(format!("{INTRODUCER}{FAREWELL}{TERMINATOR}").bytes());
        }
        // A string that was cut off would swallow the shell's prompt.
        if died && !matches!(self.place, Place::Ground | Place::Escape) {
            out.extend(TERMINATOR.bytes());
        }
        [out, undo].concat()
    }

    fn step(&mut self, byte: u8, out: &mut Vec<u8>) -> bool {
        let is_string = matches!(
            self.place,
            Place::Number | Place::Report | Place::Title | Place::Command
        );
        let ends = matches!(byte, ESCAPE | 0x18 | 0x1a) || byte == BELL && is_string;
        let asked = ends && self.end_string(out);
        if self.place == Place::Title && !ends && self.body.is_empty() {
            out.extend(self.mark().bytes());
        }
        if self.place != Place::Report || ends {
            out.push(byte);
        }
        let before = self.place;
        self.place = match (before, byte) {
            (_, ESCAPE) => Place::Escape,
            _ if ends => Place::Ground,
            (Place::Escape, b'[') => Place::Control,
            (Place::Escape, b']') => Place::Number,
            (Place::Escape, b'P' | b'X' | b'^' | b'_') => Place::Data,
            (Place::Escape | Place::Designation, 0x20..0x30) => Place::Designation,
            (Place::Escape, 0x30..) => {
                self.modes.escape(byte);
                Place::Ground
            }
            (Place::Designation, 0x30..) => Place::Ground,
            (Place::Control, 0x40..) => {
                self.modes.control(&self.body, byte);
                Place::Ground
            }
            (Place::Number, b';') if self.body == b"7501" => Place::Report,
            (Place::Number, b';') if self.body == b"0" || self.body == b"2" => Place::Title,
            (Place::Number, b';') if self.body != b"9" => Place::Command,
            (Place::Report, _) if self.body.len() == MAX_BODY_BYTES => {
                out.extend(self.body.iter().chain([&byte]));
                Place::Command
            }
            (same, _) => same,
        };
        if self.place != before {
            self.body.clear();
            self.lacking = 0;
        } else if self.body.len() < MAX_BODY_BYTES
            && !matches!(before, Place::Command | Place::Data)
        {
            self.body.push(byte);
        }
        asked
    }

    fn end_string(&mut self, out: &mut Vec<u8>) -> bool {
        match self.place {
            Place::Title => {
                (self.title, self.title_waits) =
                    (self.body.clone(), self.title_waits && !self.body.is_empty())
            }
            Place::Number => self.modes.command(&self.body),
            Place::Report if self.body == b"?" => {
                out.push(b'?');
                self.has_answered = true;
                return true;
            }
            Place::Report => {
                let farewell = Report::parse(&self.body).is_some_and(|report| report.is_farewell());
                // Repeating vord's last report is harmless. A new one follows if this one changes anything.
                let own = self.announced.report.as_ref().filter(|_| !farewell);
                out.extend(own.map_or(&self.body[..], |report| report.as_bytes()));
                self.has_reported = !farewell;
                if farewell {
                    self.title.clear();
                }
            }
            _ => {}
        }
        false
    }

    fn mark(&self) -> &'static str {
        if self.has_answered && self.has_reported {
            self.announced.mark
        } else {
            ""
        }
    }

    fn release(&mut self, out: &mut Vec<u8>) {
        if self.place != Place::Ground || self.lacking > 0 {
            return;
        }
        if std::mem::take(&mut self.report_waits)
            && (self.has_reported || self.announced.report.is_some())
        {
            out.extend(
                format!(
                    "{INTRODUCER}{}{TERMINATOR}",
                    self.announced.report.as_deref().unwrap_or(FAREWELL)
                )
                .bytes(),
            );
            self.has_reported = self.announced.report.is_some();
        }
        if std::mem::take(&mut self.title_waits)
            && !self.title.is_empty()
            && !self.mark().is_empty()
        {
            out.extend([b"\x1b]0;", self.mark().as_bytes(), &self.title, &[BELL]].concat());
        }
        out.append(&mut self.waiting);
    }
}

/// The parameters and the last byte of the CSI sequence at the start.
fn whole_control(bytes: &[u8]) -> Option<(&[u8], u8)> {
    let rest = bytes.strip_prefix(b"\x1b[")?;
    let end = rest.iter().position(|byte| !(0x20..0x40).contains(byte))?;
    (rest[end] >= 0x40).then(|| (&rest[..end], rest[end]))
}

fn lacking_after(lacking: u8, byte: &u8) -> u8 {
    match byte.leading_ones() {
        1 => lacking.saturating_sub(1),
        length @ 2..=4 => length as u8 - 1,
        _ => 0,
    }
}
