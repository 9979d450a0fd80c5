//! The one thing that runs ahead of the terminal. It finds reports and titles for the announcer,
//! notes terminal modes, and knows where one sequence ends so that vord's own can go in between.
//!
//! Nothing is delayed but the body of an OSC 7501: its introducer goes out like any other bytes.

use vord::escapes::{ESCAPE, Sequence, Unfinished};
use vord::report::{INTRODUCER, Report, TERMINATOR};

use super::announcer::{Announcer, PRIVATE_FROM_HERE, PRIVATE_UNTIL_HERE};
use super::modes::Modes;

const MAX_BODY_BYTES: usize = 8 * 1024;

/// Which OSC is open.
#[derive(Clone, Copy, Default, PartialEq)]
enum Osc {
    /// Its number is still being read.
    #[default]
    Unknown,
    Report,
    Title,
    /// Number 9, which holds a progress bar among other things.
    Taskbar,
    /// Number 777.
    Extension,
    Other,
}

/// What one read held.
#[derive(Default)]
pub struct Findings {
    /// The agent asked whether OSC 7501 is understood.
    pub has_query: bool,
    /// Some of it came from a private session further in.
    pub is_private: bool,
}

/// The parser of the agent's output.
#[derive(Default)]
pub struct Scanner {
    pub announcer: Announcer,
    sequence: Sequence,
    osc: Osc,
    /// The open sequence so far, without its introducer or an OSC's number.
    body: Vec<u8>,
    unfinished: Unfinished,
    modes: Modes,
    last_report: Vec<u8>,
    /// The id of the private session whose output this is.
    private_id: Option<Vec<u8>>,
    found: Findings,
}

impl Scanner {
    /// Appends to `out` what the terminal should get.
    pub fn scan(&mut self, bytes: &[u8], out: &mut Vec<u8>) -> Findings {
        self.found.is_private = self.private_id.is_some();
        let mut rest = bytes;
        while !rest.is_empty() {
            let length = self.take(rest, out);
            rest = &rest[length..];
        }
        self.unfinished.feed(bytes);
        self.release(out);
        std::mem::take(&mut self.found)
    }

    /// Appends vord's own sequences, unless the agent is inside a sequence or a character.
    pub fn release(&mut self, out: &mut Vec<u8>) {
        if self.unfinished.head().is_empty() {
            self.announcer.release(out);
        }
    }

    /// The agent's latest report about the whole program, as a whole sequence.
    pub fn last_report(&self) -> &[u8] {
        &self.last_report
    }

    /// What leaves the terminal as the agent found it.
    pub fn finish(mut self, died: bool) -> Vec<u8> {
        let mut out: Vec<u8> = Vec::new();
        if self.osc == Osc::Report {
            out.append(&mut self.body);
        }
        // A string that was cut off would swallow the shell's prompt.
        if died && !matches!(self.sequence, Sequence::Ground | Sequence::Escape) {
            out.extend(TERMINATOR.bytes());
        }
        out.extend(self.modes.undo(died).bytes());
        self.announcer.finish(&mut out);
        out
    }

    /// Deals with the start of `bytes`, and returns how many that was. Most output is text and
    /// whole CSI sequences, which need not be read byte by byte.
    fn take(&mut self, bytes: &[u8], out: &mut Vec<u8>) -> usize {
        if self.sequence == Sequence::Ground {
            if bytes[0] != ESCAPE {
                let length = memchr::memchr(ESCAPE, bytes).unwrap_or(bytes.len());
                out.extend(&bytes[..length]);
                return length;
            }
            if let Some(whole @ [_, _, parameters @ .., last]) = whole_csi(bytes) {
                self.modes.csi(parameters, *last);
                out.extend(whole);
                return whole.len();
            }
        }
        self.step(bytes[0], out);
        1
    }

    fn step(&mut self, byte: u8, out: &mut Vec<u8>) {
        let before = self.sequence;
        self.sequence = before.after(byte);
        match (before, self.sequence) {
            (Sequence::Osc, Sequence::Osc) => return self.continue_osc(byte, out),
            (Sequence::Osc, _) => self.end_osc(out),
            (Sequence::Csi, Sequence::Csi) => self.keep(byte),
            (Sequence::Csi, Sequence::Ground) => self.modes.csi(&self.body, byte),
            (Sequence::Escape, Sequence::Ground) => self.modes.escape(byte),
            _ => {}
        }
        if self.sequence != before {
            self.body.clear();
            self.osc = Osc::Unknown;
        }
        out.push(byte);
    }

    fn continue_osc(&mut self, byte: u8, out: &mut Vec<u8>) {
        match self.osc {
            Osc::Unknown if byte == b';' => {
                self.osc = match &self.body[..] {
                    b"7501" => Osc::Report,
                    b"0" | b"2" => Osc::Title,
                    b"9" => Osc::Taskbar,
                    b"777" => Osc::Extension,
                    _ => Osc::Other,
                };
                self.body.clear();
            }
            Osc::Report if self.body.len() < MAX_BODY_BYTES => return self.keep(byte),
            // No report is this long, so it passes as it is.
            Osc::Report => {
                out.append(&mut self.body);
                self.osc = Osc::Other;
            }
            Osc::Title if self.body.is_empty() => {
                out.extend(self.announcer.mark().unwrap_or_default().bytes());
                self.keep(byte);
            }
            Osc::Other => {}
            _ => self.keep(byte),
        }
        out.push(byte);
    }

    fn end_osc(&mut self, out: &mut Vec<u8>) {
        match self.osc {
            Osc::Report => self.end_report(out),
            Osc::Title => self.announcer.note_title(&self.body),
            Osc::Taskbar => self.modes.taskbar(&self.body),
            Osc::Extension => self.end_extension(),
            Osc::Unknown | Osc::Other => {}
        }
    }

    fn end_report(&mut self, out: &mut Vec<u8>) {
        if self.body == b"?" {
            self.found.has_query = true;
            self.announcer.note_query();
            return out.append(&mut self.body);
        }
        let report = Report::parse(&self.body);
        // vord corrects only the state of the whole program.
        if report.as_ref().is_some_and(|report| report.id.is_some()) {
            return out.append(&mut self.body);
        }
        self.last_report = [INTRODUCER.as_bytes(), &self.body, TERMINATOR.as_bytes()].concat();
        match self.announcer.replace(report.as_ref()) {
            Some(own) => out.extend(own.bytes()),
            None => out.append(&mut self.body),
        }
    }

    /// Of nested private sessions, the outermost decides.
    fn end_extension(&mut self) {
        if let Some(id) = self.body.strip_prefix(PRIVATE_FROM_HERE.as_bytes()) {
            self.private_id.get_or_insert_with(|| id.to_vec());
            self.found.is_private = true;
        } else if let Some(id) = self.body.strip_prefix(PRIVATE_UNTIL_HERE.as_bytes()) {
            self.private_id.take_if(|private_id| private_id == id);
        }
    }

    fn keep(&mut self, byte: u8) {
        if self.body.len() < MAX_BODY_BYTES {
            self.body.push(byte);
        }
    }
}

/// The CSI sequence at the start, if all of it is there and it holds no control character.
fn whole_csi(bytes: &[u8]) -> Option<&[u8]> {
    let rest = bytes.strip_prefix(b"\x1b[")?;
    let last = rest.iter().position(|byte| !(0x20..0x40).contains(byte))?;
    (rest[last] >= 0x40).then(|| &bytes[..last + 3])
}
