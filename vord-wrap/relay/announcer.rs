//! What vord itself tells the terminal: its report in place of the agent's, a mark in the title,
//! alerts, and that a session is private.

use vord::escapes::BELL;
use vord::report::{INTRODUCER, Report, TERMINATOR};

const FAREWELL: &str = "state=clear";
/// More alerts than this are waiting only if nobody reads the terminal.
const MAX_WAITING_BYTES: usize = 8 * 1024;
/// Bodies of OSC 777, whose first field names an extension. Terminals ignore one that they do not
/// know. A session's id follows.
pub const PRIVATE_FROM_HERE: &str = "vord;private;";
pub const PRIVATE_UNTIL_HERE: &str = "vord;public;";

/// What the terminal should know of the session.
#[derive(Clone, Default, PartialEq)]
pub struct Announcement {
    /// The body of an OSC 7501.
    pub report: Option<String>,
    /// Goes before the agent's title.
    pub mark: Option<&'static str>,
}

/// Remembers what the terminal has been told, and what it has still to be told.
#[derive(Default)]
pub struct Announcer {
    current: Announcement,
    report_is_due: bool,
    title_is_due: bool,
    /// Whole sequences, until the agent is between two of its own.
    waiting: Vec<u8>,
    /// The agent's own title.
    title: Vec<u8>,
    /// The percentage in the agent's last report.
    progress: Option<u8>,
    /// vord has answered a query, which is what takes the mark out of the agent's title.
    has_answered: bool,
    /// The terminal holds a report.
    has_reported: bool,
    private_id: Option<String>,
}

impl Announcer {
    pub fn announce(&mut self, next: Announcement) {
        self.report_is_due |= next.report != self.current.report;
        self.title_is_due |= next.mark != self.current.mark;
        self.current = next;
    }

    pub fn inject(&mut self, sequence: &[u8]) {
        if self.waiting.len() < MAX_WAITING_BYTES {
            self.waiting.extend(sequence);
        }
    }

    pub fn make_private(&mut self, id: String) {
        self.private_id = Some(id);
    }

    /// For a private session, asks a vord-wrap further out not to record what follows.
    pub fn begin_private_output(&mut self) {
        self.write_privacy_mark(PRIVATE_FROM_HERE);
    }

    pub fn end_private_output(&mut self) {
        self.write_privacy_mark(PRIVATE_UNTIL_HERE);
    }

    pub fn note_query(&mut self) {
        self.has_answered = true;
    }

    pub fn note_title(&mut self, title: &[u8]) {
        self.title = title.to_vec();
        self.title_is_due &= !title.is_empty();
    }

    /// The body that goes out in place of a report about the whole program, or `None` to let the
    /// agent's own pass. To repeat vord's last one is harmless: a new one follows any change.
    pub fn replace(&mut self, report: Option<&Report>) -> Option<String> {
        let is_farewell = report.is_some_and(Report::is_farewell);
        self.has_reported = !is_farewell;
        self.progress = report.and_then(|report| report.progress);
        if is_farewell {
            self.title.clear();
            return None;
        }
        self.own_report()
    }

    /// What goes before the agent's title.
    pub fn mark(&self) -> Option<&'static str> {
        if self.has_answered && self.has_reported {
            self.current.mark
        } else {
            None
        }
    }

    /// Appends all that is due. The agent must be between two sequences.
    pub fn release(&mut self, out: &mut Vec<u8>) {
        if std::mem::take(&mut self.report_is_due) {
            let report = self.own_report();
            if report.is_some() || self.has_reported {
                write_report(report.as_deref().unwrap_or(FAREWELL), out);
            }
            self.has_reported = report.is_some();
        }
        if std::mem::take(&mut self.title_is_due)
            && !self.title.is_empty()
            && let Some(mark) = self.mark()
        {
            out.extend([b"\x1b]0;", mark.as_bytes(), &self.title, &[BELL]].concat());
        }
        out.append(&mut self.waiting);
    }

    /// Appends what takes it all back.
    pub fn finish(mut self, out: &mut Vec<u8>) {
        if self.has_reported {
            write_report(FAREWELL, out);
        }
        self.waiting.clear();
        self.end_private_output();
        out.append(&mut self.waiting);
    }

    fn write_privacy_mark(&mut self, mark: &str) {
        if let Some(id) = &self.private_id {
            let sequence = format!("\x1b]777;{mark}{id}{TERMINATOR}");
            self.waiting.extend(sequence.bytes());
        }
    }

    fn own_report(&self) -> Option<String> {
        let report = self.current.report.as_ref()?;
        Some(match self.progress {
            Some(percent) => format!("{report}:progress={percent}"),
            None => report.clone(),
        })
    }
}

fn write_report(body: &str, out: &mut Vec<u8>) {
    out.extend(format!("{INTRODUCER}{body}{TERMINATOR}").bytes());
}
