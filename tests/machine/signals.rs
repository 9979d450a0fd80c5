//! Signals that no recording holds: lost, late, doubled, hostile, or from the past.

use serde_json::json;
use vord::clock::{MINUTE, SECOND};
use vord::config::Config;
use vord::report::outward;
use vord::status::{Light, Status};

use super::NOON;
use super::clocked::{Clocked, claude_screen, codex_screen};
use super::judge::{EVERYTHING, replay};
use super::recording::RECORDINGS;

#[test]
fn a_still_screen_ends_a_turn_whose_end_was_lost() {
    let mut claude = Clocked::start("claude");
    claude.report("state=working");
    assert_eq!(
        claude.show(&claude_screen("● Done.\n✻ Baked for 2s", "")),
        "working/turn"
    );
    assert_eq!(
        [claude.wait(28 * SECOND), claude.wait(2 * SECOND)],
        ["working/turn", "done"]
    );
}

#[test]
fn a_still_screen_that_no_rule_knows_stalls_and_is_never_called_done() {
    let mut claude = Clocked::start("claude");
    claude.report("state=working");
    claude.show("a pager, say");
    assert_eq!(
        [claude.wait(4 * MINUTE), claude.wait(MINUTE)],
        ["working/turn", "stalled"]
    );
}

#[test]
fn with_hooks_alone_the_screen_tells_of_approval_and_of_esc() {
    let mut claude = Clocked::start("claude");
    claude.hook("UserPromptSubmit", json!({}));
    claude.hook("PermissionRequest", json!({"tool_name": "Bash"}));
    assert_eq!(
        claude.show(" Do you want to proceed?\n ❯ 1. Yes\n esc to cancel"),
        "needs_you/permission"
    );
    claude.press(b"\r");
    assert_eq!(
        claude.show(&claude_screen("❯ Go", " · esc to interrupt")),
        "working/turn"
    );
    assert_eq!(
        claude.show(&claude_screen("❯ Go\n  ⎿  Interrupted · What now?", "")),
        "idle/cancelled"
    );
}

#[test]
fn the_idle_of_start_up_does_not_cancel_a_prompt_from_the_command_line() {
    let mut claude = Clocked::start("claude");
    claude.hook("UserPromptSubmit", json!({}));
    let idle_since = |at: i64| json!({"status": "idle", "statusUpdatedAt": at});
    let states = [1, 1, 2].map(|at| claude.document(idle_since(at)));
    assert_eq!(states, ["working/turn", "working/turn", "idle/cancelled"]);

    let mut claude = Clocked::start("claude");
    claude.show(&claude_screen("❯ Go", " · esc to interrupt"));
    let states = ["state=idle", "state=working", "state=idle"].map(|body| claude.report(body));
    assert_eq!(states, ["working/turn", "working/turn", "idle/cancelled"]);
}

#[test]
fn an_old_interrupt_hint_or_its_bare_words_are_not_work() {
    let mut codex = Clocked::start("codex");
    assert_eq!(
        codex.show(&codex_screen("› Go\n• Working (3s • esc to interrupt)")),
        "working/turn"
    );
    assert_eq!(
        codex.show(&codex_screen(
            "› Go\n• Working (3s • esc to interrupt)\n• Press esc to interrupt\n  esc to interrupt"
        )),
        "done"
    );
}

#[test]
fn a_limit_that_is_only_shown_starts_no_countdown() {
    let limit = "You've hit your session limit · resets 1:30pm (Europe/Berlin)";
    let mut claude = Clocked::start("claude");
    assert_eq!(
        claude.show(&format!("  Resume\n  ❯ {limit}\n  esc to cancel")),
        "needs_you/dialog"
    );
    assert_eq!(
        claude.show(&claude_screen(&format!("❯ Go\n  ⎿  {limit}"), "")),
        "ready"
    );
    let history = json!({"type": "assistant", "isApiErrorMessage": true, "timestamp": "2026-12-25T09:00:00Z", "message": {"content": limit}});
    claude.show(&claude_screen("❯ Read the log", " · esc to interrupt"));
    claude.backlog("transcript", history);
    assert_eq!(
        claude.show(&claude_screen(
            &format!("● Bash(cat log)\n  ⎿  {limit}\n● That is all."),
            ""
        )),
        "done"
    );
}

#[test]
fn the_open_turn_of_a_crashed_conversation_is_history() {
    let mut kimi = Clocked::start("kimi");
    kimi.backlog(
        "main/wire.jsonl",
        json!({"type": "turn.prompt", "time": NOON.wall - 1000}),
    );
    kimi.backlog(
        "main/wire.jsonl",
        json!({"type": "interaction.request", "id": "a", "time": NOON.wall - 900}),
    );
    assert_eq!(kimi.wait(5 * SECOND), "ready");
}

#[test]
fn a_request_that_comes_after_its_answer_opens_no_box() {
    let mut kimi = Clocked::start("kimi");
    kimi.hook("UserPromptSubmit", json!({}));
    kimi.hook("PermissionResult", json!({"id": "a"}));
    assert_eq!(
        kimi.hook("PermissionRequest", json!({"id": "a"})),
        "working/turn"
    );
}

#[test]
fn a_fork_leaves_the_user_in_their_conversation() {
    let mut kimi = Clocked::start("kimi");
    for (event, id) in [
        ("SessionStart", "one"),
        ("SessionStart", "copy"),
        ("SessionEnd", "copy"),
        ("SessionEnd", "one"),
    ] {
        kimi.hook(event, json!({"session_id": id}));
    }
    assert_eq!(kimi.conversation(), Some("one"));
}

#[test]
fn compaction_in_mid_turn_stays_green_and_by_hand_ends() {
    for agent in ["claude", "codex"] {
        let mut run = Clocked::start(agent);
        assert_eq!(run.hook("PreCompact", json!({})), "working/compacting");
        assert_eq!(
            run.hook("PostCompact", json!({"trigger": "manual"})),
            "done"
        );
        run.hook("UserPromptSubmit", json!({}));
        run.hook("PreCompact", json!({}));
        assert_eq!(
            run.hook("PostCompact", json!({"trigger": "auto"})),
            "working/turn"
        );
    }
}

#[test]
fn a_users_rule_comes_first_and_replaces_one_of_its_name() {
    let rule = "name = 'status row'\nmeans = 'working'\npattern = '^Pondering'";
    let mut codex = Clocked::configured("codex", &format!("[[agents.codex.rules]]\n{rule}"));
    let usual = codex_screen("• Working (3s • esc to interrupt)");
    assert_eq!(codex.show(&usual), "ready");
    assert_eq!(codex.show(&codex_screen("Pondering")), "working/turn");
}

#[test]
fn a_guest_takes_its_light_along_when_it_leaves() {
    let mut shell = Clocked::start("bash");
    assert_eq!(shell.show("make: building, and printing a lot"), "ready");
    let working = codex_screen("• Working (3s • esc to interrupt)");
    assert_eq!(shell.show(&working), "working/turn");
    shell.show("$");
    assert_eq!(shell.wait(2 * SECOND), "ready");
    assert_eq!(shell.tracker.record.about.guest, None);
    let asking = "state=blocked:app=new:kind=question";
    assert_eq!(shell.report(asking), "needs_you/question");
    assert_eq!(shell.report("state=clear"), "ready");
}

#[test]
fn a_box_that_takes_the_place_of_another_has_a_new_serial_number() {
    let mut claude = Clocked::start("claude");
    let mut serial_after = |report: &str| {
        claude.report(report);
        claude.facts().box_serial()
    };
    // The messages are "ls" and "rm".
    assert_eq!(
        serial_after("state=blocked:kind=permission:msg=bHM"),
        Some(1)
    );
    assert_eq!(
        serial_after("state=blocked:kind=permission:msg=bHM"),
        Some(1)
    );
    assert_eq!(
        serial_after("state=blocked:kind=permission:msg=cm0"),
        Some(2)
    );
    assert_eq!(serial_after("state=working"), None);
    assert_eq!(
        serial_after("state=blocked:kind=permission:msg=cm0"),
        Some(3)
    );
}

#[test]
fn an_outer_wrapper_shows_what_an_inner_one_reports() {
    // A report does not say which kind of work keeps a session green.
    let reported = |status: Status| match status.state.light() {
        Light::Green => (status.raw_state, status.resets_at, None),
        _ => (status.raw_state, status.resets_at, status.reason),
    };
    for recording in RECORDINGS.iter().filter(|recording| !recording.exits()) {
        let mut outer = Clocked::new("bash", &Config::default(), recording.size, recording.start);
        for change in replay(recording, EVERYTHING).timeline.into_iter().skip(1) {
            outer.advance(recording.start + change.at, |_| {});
            let report = format!(
                "\x1b]7501;{}\x1b\\",
                outward("agent", "3fa2", &change.status)
            );
            outer.tracker.output(report.as_bytes(), outer.now);
            let place = format!("{} at {}", recording.name, change.at);
            assert_eq!(reported(outer.status()), reported(change.status), "{place}");
        }
    }
}
