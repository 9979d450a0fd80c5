//! Every recording through the production tracker, with all of its signals and with some withheld.

use vord::status::State;

use super::judge::{EVERYTHING, Given, LAG, SCREEN, replay};
use super::recording::{RECORDINGS, named};

const WITHOUT_REPORTS: Given = Given {
    reports: false,
    ..EVERYTHING
};
const WITHOUT_HOOKS: Given = Given {
    hooks: false,
    ..EVERYTHING
};
const IN_SHELL: Given = Given {
    in_shell: true,
    ..SCREEN
};

/// What the screen does not show, or shows in a way that no rule reads.
const SCREEN_MISSES: [&str; 8] = [
    "claude/teammate_rests: working read as done",
    "claude/wakeup: scheduled read as done",
    "codex/limit_reset_in_quota_only: limit read as no or a wrong reset time",
    "codex/side_chat: working read as done",
    "codex/side_chat: working read as done",
    "codex/subagent_background: working read as done",
    "codex/untrusted_subagent_background: working read as done",
    "kimi/wakeup: scheduled read as done",
];
/// What neither the screen nor the reports tell.
const REPORT_MISSES: [&str; 7] = [
    "claude/wakeup: scheduled read as done",
    "codex/limit_reset_in_quota_only: limit read as no or a wrong reset time",
    "codex/side_chat: working read as idle/cancelled",
    "codex/side_chat: working read as done",
    "codex/subagent_background: working read as done",
    "codex/untrusted_subagent_background: working read as done",
    "kimi/wakeup: scheduled read as done",
];

/// Replays every recording, and requires that exactly these truths are missed.
#[track_caller]
fn assert_misses(given: Given, expected: &[&str]) {
    let truths: usize = RECORDINGS.iter().map(|it| it.truths.len()).sum();
    assert!(truths > 600, "recordings are missing");
    let mut faults = Vec::new();
    for recording in RECORDINGS.iter() {
        faults.extend(replay(recording, given).faults(recording));
    }
    let right = truths - faults.len();
    println!(
        "{right} of {truths} truths in {} recordings",
        RECORDINGS.len()
    );
    assert!(faults == expected, "{faults:#?}");
}

#[test]
fn every_truth_of_every_recording_holds() {
    assert_misses(EVERYTHING, &[]);
}

#[test]
fn every_truth_holds_without_reports() {
    assert_misses(WITHOUT_REPORTS, &[]);
}

#[test]
fn every_truth_holds_without_hooks() {
    assert_misses(WITHOUT_HOOKS, &[]);
}

#[test]
fn the_screen_alone_misses_only_what_it_does_not_show() {
    assert_misses(SCREEN, &SCREEN_MISSES);
}

#[test]
fn an_agent_typed_into_a_shell_is_recognised_by_its_screen() {
    assert_misses(IN_SHELL, &SCREEN_MISSES);
}

#[test]
fn an_agent_typed_into_a_shell_is_followed_by_its_reports() {
    let given = Given {
        reports: true,
        ..IN_SHELL
    };
    assert_misses(given, &REPORT_MISSES);
}

#[test]
fn the_status_does_not_depend_on_how_output_is_split() {
    let sizes = [1, 2, 7, 61].into_iter().cycle();
    let sample: Vec<_> = RECORDINGS.iter().step_by(3).zip(sizes).collect();
    assert!(sample.len() > 50, "recordings are missing");
    for (recording, piece) in sample {
        for given in [EVERYTHING, SCREEN] {
            let whole = replay(recording, given).timeline;
            let split = replay(recording, Given { piece, ..given }).timeline;
            assert_eq!(whole, split, "{}", recording.name);
        }
    }
}

#[test]
fn a_finished_turn_leaves_its_conversation_prompt_mode_and_answer() {
    let older = ["claude-2.1.220", "codex-0.145.0", "kimi-0.38.0"];
    for release in ["claude", "codex", "kimi"].iter().chain(&older) {
        let recording = named(&format!("{release}/plain_turn"));
        let about = replay(recording, EVERYTHING).record.about;
        assert!(about.conversation.is_some(), "{release}");
        assert!(about.mode.is_some(), "{release}");
        assert!(about.last_answer.is_some(), "{release}");
        assert!(about.first_prompt.unwrap().contains("cart"), "{release}");
    }
}

#[test]
fn clearing_leads_through_ready_to_a_second_conversation() {
    for name in [
        "claude/clear",
        "codex/clear",
        "codex/untrusted_clear",
        "kimi/clear",
    ] {
        let recording = named(name);
        let replay = replay(recording, EVERYTHING);
        let cleared = recording.truths.iter().rfind(|truth| truth.name == "ready");
        let status = replay.status_at(cleared.unwrap().at + LAG);
        assert_eq!(status.state, State::Ready, "{name}");
        assert_eq!(replay.record.about.earlier.len(), 1, "{name}");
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
        ("codex/queued_prompt", 2, 1),
        ("codex/steered_prompt", 1, 1),
    ];
    for (name, turns, boxes) in expected {
        let facts = replay(named(name), EVERYTHING).record.facts;
        assert_eq!(facts.turn_serial(), Some(turns), "{name}");
        assert_eq!(facts.box_count, boxes, "{name}");
        assert_eq!(facts.box_serial(), None, "{name}");
    }
}

#[test]
fn an_agents_own_commands_are_no_turns_and_its_pages_raise_no_alert() {
    let with_reports = Given {
        reports: true,
        ..IN_SHELL
    };
    for given in [EVERYTHING, WITHOUT_REPORTS, WITHOUT_HOOKS, with_reports] {
        let replay = replay(named("claude/own_commands"), given);
        assert_eq!(replay.record.facts.turn_serial(), Some(1));
        let statuses = replay.timeline.iter().map(|change| &change.status);
        let dialogs: Vec<_> = statuses.filter(|it| it.state == State::NeedsYou).collect();
        assert!(!dialogs.is_empty());
        assert!(dialogs.iter().all(|status| status.quiet), "{dialogs:#?}");
    }
}

#[test]
fn a_side_chat_is_not_the_conversation() {
    for given in [EVERYTHING, WITHOUT_REPORTS, WITHOUT_HOOKS] {
        let record = replay(named("codex/side_chat"), given).record;
        assert!(record.about.earlier.is_empty());
        assert_eq!(record.about.last_answer.unwrap(), "The cart is tidy.");
        assert_eq!(record.facts.turn_serial(), Some(1));
    }
}

#[test]
fn a_question_behind_a_server_is_pending_whichever_signals_there_are() {
    for agent in ["claude", "codex", "kimi"] {
        let recording = named(&format!("{agent}/old_server"));
        let asked = recording.truths.iter().rfind(|it| it.name == "working");
        for given in [EVERYTHING, WITHOUT_REPORTS, WITHOUT_HOOKS, SCREEN] {
            let replay = replay(recording, given);
            let detail = &replay.status_at(asked.unwrap().at + LAG).detail;
            assert_eq!(detail.as_deref(), Some("It runs. Which colour?"), "{agent}");
        }
    }
}
