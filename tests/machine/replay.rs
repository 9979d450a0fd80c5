//! Every recording through the production tracker, judged as the live scenarios are.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use vord::clock::Millis;
use vord::status::{Event, Reason, Source, State, Status};
use vord::tracker::Line;

use super::recording::{self, Recording, Signal, Truth};
use super::{Clocked, brief};

/// How long a status may trail the screen. The live judge allows a second.
const LAG: Millis = 500;
const ALARMS: [&str; 6] = [
    "permission",
    "question",
    "plan",
    "limit",
    "failed",
    "crashed",
];

static RECORDINGS: LazyLock<Vec<Recording>> = LazyLock::new(recording::all);
static REPORT: LazyLock<regex::Regex> =
    LazyLock::new(|| regex::Regex::new("\x1b]7501;[^\x07\x1b]*(\x07|\x1b\\\\)").unwrap());

#[derive(Clone, Copy)]
struct Given {
    reports: bool,
    hooks: bool,
    files: bool,
    in_shell: bool,
    /// Output arrives in pieces of at most this many bytes.
    piece: usize,
}

const EVERYTHING: Given = Given {
    reports: true,
    hooks: true,
    files: true,
    in_shell: false,
    piece: usize::MAX,
};
const SCREEN: Given = Given {
    reports: false,
    hooks: false,
    files: false,
    ..EVERYTHING
};

type Timeline = Vec<(Millis, Status)>;

fn replay(recording: &Recording, given: Given) -> (Timeline, Clocked) {
    let command = if given.in_shell {
        "bash"
    } else {
        &recording.agent
    };
    let mut run = Clocked::new(
        command,
        &Default::default(),
        recording.size,
        recording.start,
    );
    let mut timeline = vec![(0, run.status())];
    let mut look = |run: &Clocked| {
        let status = run.status();
        if timeline.last().unwrap().1 != status {
            timeline.push((run.now.since(recording.start), status));
        }
    };
    // After the last truth the rig hangs up.
    let end = recording
        .truths
        .last()
        .map(|truth| truth.at + truth.hold)
        .unwrap();
    for (at, signal) in recording.signals.iter().filter(|(at, _)| *at < end) {
        run.advance(recording.start + *at, &mut look);
        let (tracker, now) = (&mut run.tracker, run.now);
        match signal {
            Signal::Output(text) => {
                let text = if given.reports {
                    text.into()
                } else {
                    REPORT.replace_all(text, "")
                };
                text.as_bytes()
                    .chunks(given.piece)
                    .for_each(|piece| _ = tracker.output(piece, now));
            }
            Signal::Input(text) => run.press(text.as_bytes()),
            Signal::Resize(size) => tracker.resize(*size),
            Signal::Hook(payload) if given.hooks => tracker.hook(payload, now),
            Signal::Line(path, record) if given.files => tracker.line(
                &Line {
                    path,
                    record,
                    backlog: false,
                },
                now,
            ),
            Signal::Document(content) if given.files => {
                tracker.document(Path::new("status"), content, now)
            }
            Signal::Exit(ending) => {
                tracker.apply(Event::Exited(*ending, None), Source::Process, now)
            }
            _ => {}
        }
        look(&run);
    }
    run.advance(recording.start + end, &mut look);
    (timeline, run)
}

pub fn timeline(recording: &Recording) -> Timeline {
    replay(recording, EVERYTHING).0
}

fn agrees(status: &Status, truth: &str) -> bool {
    let is = |state, reason| status.state == state && status.reason == Some(reason);
    match truth {
        "ready" => matches!(status.state, State::Starting | State::Ready | State::Idle),
        "working" => status.raw_state == State::Working,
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

fn fault(recording: &Recording, truth: &Truth, timeline: &Timeline) -> Option<String> {
    let (from, to) = (truth.at + LAG.min(truth.hold), truth.at + truth.hold);
    let first = timeline.iter().rposition(|(at, _)| *at <= from).unwrap();
    let shown: Vec<&Status> = timeline[first..]
        .iter()
        .enumerate()
        .filter(|(n, (at, _))| *n == 0 || *at < to)
        .map(|(_, (_, status))| status)
        .collect();
    let last = shown.last().unwrap();
    let reset = truth
        .resets_in
        .map(|seconds| (recording.start + truth.at).unix_time().0 + seconds);
    if let Some(wrong) = shown.iter().find(|status| !agrees(status, &truth.name)) {
        Some(brief(wrong))
    } else if truth.name == "finished" && truth.hold >= 7000 && last.state != State::Done
        || truth.hold >= 4000 && last.state == State::Starting
    {
        Some(format!("still {}", last.state))
    } else {
        reset
            .filter(|reset| (last.resets_at.unwrap_or_default().0 - reset).abs() > 120)
            .map(|_| "no or a wrong reset time".to_owned())
    }
}

/// The number of truths, and a line for each that was missed and for each false alarm.
fn judge(given: Given) -> (usize, Vec<String>) {
    let (mut count, mut faults) = (0, Vec::new());
    for recording in RECORDINGS.iter() {
        let (timeline, _) = replay(recording, given);
        count += recording.truths.len();
        for truth in &recording.truths {
            faults.extend(
                fault(recording, truth, &timeline)
                    .map(|shown| format!("{}: {} read as {shown}", recording.name, truth.name)),
            );
        }
        let stated: BTreeSet<&str> = recording
            .truths
            .iter()
            .map(|truth| truth.name.as_str())
            .collect();
        let alarms = ALARMS.iter().filter(|alarm| {
            !stated.contains(*alarm) && timeline.iter().any(|(_, status)| agrees(status, alarm))
        });
        faults.extend(alarms.map(|alarm| format!("{}: false alarm of {alarm}", recording.name)));
    }
    (count, faults)
}

/// What the screen does not show, so that no rule can know it.
const UNSEEN: [&str; 3] = [
    "codex/limit_reset_in_quota_only: limit read as no or a wrong reset time",
    "codex/subagent_background: working read as done",
    "codex/untrusted_subagent_background: working read as done",
];

#[test]
fn every_truth_of_every_recording_holds() {
    let (count, faults) = judge(EVERYTHING);
    assert!(count > 500);
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_truth_holds_without_reports() {
    let (_, faults) = judge(Given {
        reports: false,
        ..EVERYTHING
    });
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_truth_holds_without_hooks() {
    let (_, faults) = judge(Given {
        hooks: false,
        ..EVERYTHING
    });
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_screen_alone_misses_only_what_it_does_not_show() {
    let (count, faults) = judge(SCREEN);
    println!("screen only: {} of {count} truths", count - faults.len());
    assert!(faults == UNSEEN, "{faults:#?}");
}

#[test]
fn an_agent_typed_into_a_shell_is_recognised_by_its_screen() {
    let (_, faults) = judge(Given {
        in_shell: true,
        ..SCREEN
    });
    assert!(faults == UNSEEN, "{faults:#?}");
}

#[test]
fn an_agent_typed_into_a_shell_is_followed_by_its_reports() {
    let (_, faults) = judge(Given {
        in_shell: true,
        reports: true,
        ..SCREEN
    });
    assert!(
        faults.iter().all(|fault| UNSEEN.contains(&fault.as_str())),
        "{faults:#?}"
    );
}

#[test]
fn the_status_does_not_depend_on_how_output_is_split() {
    for (number, recording) in RECORDINGS.iter().enumerate().step_by(3) {
        for given in [EVERYTHING, SCREEN] {
            let split = Given {
                piece: [1, 2, 7, 61][number % 4],
                ..given
            };
            assert_eq!(
                replay(recording, given).0,
                replay(recording, split).0,
                "{}",
                recording.name
            );
        }
    }
}

#[test]
fn a_finished_turn_leaves_its_conversation_title_and_answer() {
    for recording in RECORDINGS
        .iter()
        .filter(|recording| recording.name.ends_with("plain_turn"))
    {
        let about = replay(recording, EVERYTHING).1.tracker.record.about;
        assert!(
            about
                .first_prompt
                .as_ref()
                .is_some_and(|prompt| prompt.contains("cart")),
            "{}: {about:?}",
            recording.name
        );
        assert!(
            about.conversation.is_some() && about.mode.is_some() && about.last_answer.is_some(),
            "{}: {about:?}",
            recording.name
        );
    }
}

#[test]
fn clearing_leads_through_ready_to_a_second_conversation() {
    for recording in RECORDINGS
        .iter()
        .filter(|recording| recording.name.ends_with("clear"))
    {
        let (timeline, run) = replay(recording, EVERYTHING);
        let cleared = recording
            .truths
            .iter()
            .rfind(|truth| truth.name == "ready")
            .unwrap();
        let (_, status) = timeline
            .iter()
            .rfind(|(at, _)| *at <= cleared.at + LAG)
            .unwrap();
        assert_eq!(
            (status.state, run.tracker.record.about.earlier.len()),
            (State::Ready, 1),
            "{}",
            recording.name
        );
    }
}

#[test]
fn each_box_and_each_turn_has_one_serial_number() {
    let expected = [
        ("claude/permission_twice", 1, 2),
        ("claude/permission_approved_no_reports", 1, 1),
        ("claude/limit_then_works", 2, 0),
        ("kimi/permission_approved", 1, 1),
        ("kimi/queued_prompt", 2, 0),
        // The first box is the review of vord's hooks.
        ("codex/permission_approved", 1, 2),
    ];
    for (name, turns, boxes) in expected {
        let recording = RECORDINGS.iter().find(|known| known.name == name).unwrap();
        let facts = replay(recording, EVERYTHING).1.tracker.record.facts;
        assert_eq!(facts.turn_serial(), Some(turns), "{name}");
        assert_eq!(facts.box_count, boxes, "{name}");
        assert_eq!(facts.box_serial(), None, "{name}");
    }
}
