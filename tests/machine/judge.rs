//! Replays a recording through the production tracker, and judges it as a live scenario is judged.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use vord::clock::{MINUTE, Millis, SECOND};
use vord::config::Config;
use vord::record::Record;
use vord::status::{Event, Reason, Source, State, Status};
use vord::tracker::Line;

use super::brief;
use super::clocked::Clocked;
use super::recording::{Recording, Signal, Truth};

/// How long a status may trail the screen. The live judge allows a second.
pub const LAG: Millis = 500;
/// Messages give a reset to the minute.
const RESET_TOLERANCE: Millis = 2 * MINUTE;
/// These are false alarms at any moment of a recording that never states them.
const ALARMS: [&str; 6] = [
    "permission",
    "question",
    "plan",
    "limit",
    "failed",
    "crashed",
];

static REPORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("\x1b]7501;[^\x07\x1b]*(\x07|\x1b\\\\)").unwrap());

/// The signals that a replay is given, and how.
#[derive(Clone, Copy)]
pub struct Given {
    pub reports: bool,
    pub hooks: bool,
    pub files: bool,
    /// The agent was typed into a wrapped shell.
    pub in_shell: bool,
    /// Output arrives in pieces of at most this many bytes.
    pub piece: usize,
}

pub const EVERYTHING: Given = Given {
    reports: true,
    hooks: true,
    files: true,
    in_shell: false,
    piece: usize::MAX,
};
pub const SCREEN: Given = Given {
    reports: false,
    hooks: false,
    files: false,
    ..EVERYTHING
};

/// A status, and when it began to show.
#[derive(Debug, PartialEq)]
pub struct Change {
    pub at: Millis,
    pub status: Status,
}

/// What came of a replay.
pub struct Replay {
    pub timeline: Vec<Change>,
    pub record: Record,
}

pub fn replay(recording: &Recording, given: Given) -> Replay {
    let command = if given.in_shell {
        "bash"
    } else {
        &recording.agent
    };
    let mut run = Clocked::new(command, &Config::default(), recording.size, recording.start);
    let mut timeline: Vec<Change> = Vec::new();
    let mut look = |run: &Clocked| {
        let status = run.status();
        if timeline.last().is_none_or(|last| last.status != status) {
            let at = run.now.since(recording.start);
            timeline.push(Change { at, status });
        }
    };
    look(&run);
    // After the last truth the rig hangs up.
    let last_truth = recording.truths.last().unwrap();
    let end = last_truth.at + last_truth.hold;
    for (at, signal) in recording.signals.iter().filter(|(at, _)| *at < end) {
        run.advance(recording.start + *at, &mut look);
        give(signal, given, &mut run);
        look(&run);
    }
    run.advance(recording.start + end, &mut look);
    let record = run.tracker.record;
    Replay { timeline, record }
}

/// The tracker as it stands at one moment of a recording.
pub fn replay_until(recording: &Recording, given: Given, end: Millis) -> Clocked {
    let config = Config::default();
    let mut run = Clocked::new(&recording.agent, &config, recording.size, recording.start);
    for (at, signal) in recording.signals.iter().filter(|(at, _)| *at < end) {
        run.advance(recording.start + *at, |_| {});
        give(signal, given, &mut run);
    }
    run.advance(recording.start + end, |_| {});
    run
}

fn give(signal: &Signal, given: Given, run: &mut Clocked) {
    let now = run.now;
    let tracker = &mut run.tracker;
    match signal {
        Signal::Output(text) => {
            let text = if given.reports {
                text.into()
            } else {
                REPORT.replace_all(text, "")
            };
            for piece in text.as_bytes().chunks(given.piece) {
                tracker.output(piece, now);
            }
        }
        Signal::Input(text) => run.press(text.as_bytes()),
        Signal::Resize(size) => tracker.resize(*size),
        Signal::Hook(payload) if given.hooks => tracker.hook(payload, now),
        Signal::Line(path, record) if given.files => {
            let line = Line {
                path,
                record,
                backlog: false,
            };
            tracker.line(&line, now);
        }
        Signal::Document(content) if given.files => {
            tracker.document(Path::new("status"), content, now);
        }
        Signal::Exit(ending) => tracker.apply(Event::Exited(*ending, None), Source::Process, now),
        Signal::Hook(_) | Signal::Line(..) | Signal::Document(_) => {}
    }
}

impl Replay {
    pub fn status_at(&self, at: Millis) -> &Status {
        let change = self.timeline.iter().rfind(|change| change.at <= at);
        &change.unwrap().status
    }

    /// A line for each truth that was missed, and for each false alarm.
    pub fn faults(&self, recording: &Recording) -> Vec<String> {
        let name = &recording.name;
        let mut faults = Vec::new();
        for truth in &recording.truths {
            if let Some(shown) = self.miss(recording, truth) {
                faults.push(format!("{name}: {} read as {shown}", truth.name));
            }
        }
        for alarm in ALARMS {
            let is_stated = recording.truths.iter().any(|truth| truth.name == alarm);
            let is_shown = self.timeline.iter().any(|it| agrees(&it.status, alarm));
            if is_shown && !is_stated {
                faults.push(format!("{name}: false alarm of {alarm}"));
            }
        }
        faults
    }

    /// What showed in place of the truth.
    fn miss(&self, recording: &Recording, truth: &Truth) -> Option<String> {
        let from = truth.at + LAG.min(truth.hold);
        let to = truth.at + truth.hold;
        let mut shown = vec![self.status_at(from)];
        let later = self.timeline.iter().filter(|it| from < it.at && it.at < to);
        shown.extend(later.map(|change| &change.status));
        if let Some(wrong) = shown.iter().find(|status| !agrees(status, &truth.name)) {
            return Some(brief(wrong));
        }
        let last = shown.last()?;
        let is_late = match last.state {
            State::Working => truth.name == "finished" && truth.hold >= 7 * SECOND,
            State::Starting => truth.hold >= 4 * SECOND,
            _ => false,
        };
        if is_late {
            return Some(format!("still {}", last.state));
        }
        let reset = recording.start.wall + truth.at + truth.resets_in?;
        match last.resets_at {
            Some(shown) if (shown.wall() - reset).abs() <= RESET_TOLERANCE => None,
            _ => Some("no or a wrong reset time".to_owned()),
        }
    }
}

fn agrees(status: &Status, truth: &str) -> bool {
    let is = |state, reason| status.state == state && status.reason == Some(reason);
    match truth {
        "ready" => matches!(status.state, State::Starting | State::Ready | State::Idle),
        "working" => status.raw_state == State::Working,
        "scheduled" => status.state == State::HandedOff,
        "permission" => is(State::NeedsYou, Reason::Permission),
        "question" => is(State::NeedsYou, Reason::Question),
        "plan" => is(State::NeedsYou, Reason::Plan),
        "dialog" => is(State::NeedsYou, Reason::Dialog),
        "finished" => status.raw_state == State::Done,
        "seen" => is(State::Idle, Reason::Seen),
        "cancelled" => is(State::Idle, Reason::Cancelled),
        "limit" => status.state == State::Limited,
        "failed" => is(State::Error, Reason::Provider) || is(State::Error, Reason::Auth),
        "crashed" => is(State::Error, Reason::Crashed),
        "exited" => status.state == State::Archived,
        other => panic!("unknown truth {other}"),
    }
}
