//! What the user does on the side: dialogs, the agent's own commands, and side chats.

use serde_json::{Value, json};
use vord::clock::{MINUTE, SECOND};

use super::clocked::{Clocked, claude_screen};

const PICKER: &str = "  Select model\n  ❯ 1. Default\n  enter to save · esc to cancel";
const RENAMED: &str = "❯ /rename orders\n  ⎿  Session renamed to: orders";

#[test]
fn the_users_dialog_hides_neither_a_turn_nor_a_box_nor_the_finish() {
    let mut claude = Clocked::start("claude");
    claude.report("state=working");
    claude.press(b"\r");
    assert_eq!(claude.show(PICKER), "working/turn");
    assert_eq!(
        claude.report("state=blocked:kind=permission"),
        "needs_you/permission"
    );
    assert!(!claude.status().quiet);
    assert_eq!(claude.report("state=done"), "done");
    claude.document(json!({"status": "waiting", "waitingFor": "dialog open"}));
    assert_eq!(claude.wait(5 * SECOND), "done");
    assert!(!claude.status().quiet);
}

#[test]
fn a_dialog_is_the_users_only_if_a_key_opened_it() {
    let mut untouched = Clocked::start("claude");
    assert_eq!(untouched.show(PICKER), "needs_you/dialog");
    assert!(!untouched.status().quiet);
    untouched.press(b"\x1b[B");
    untouched.show(PICKER);
    assert!(!untouched.status().quiet);

    let mut opened = Clocked::start("claude");
    opened.press(b"\r");
    assert_eq!(opened.show(PICKER), "needs_you/dialog");
    assert!(opened.status().quiet);
    // Claude reports the dialogs that it raises itself.
    opened.report("state=blocked");
    assert!(!opened.status().quiet);

    let mut prompted = Clocked::start("claude");
    prompted.press(b"\r");
    prompted.report("state=working");
    assert_eq!(prompted.show(PICKER), "needs_you/dialog");
    assert!(!prompted.status().quiet);
}

#[test]
fn a_dialog_that_follows_an_answered_box_is_the_agents() {
    let mut claude = Clocked::start("claude");
    claude.report("state=working");
    claude.report("state=blocked:kind=permission");
    claude.press(b"\r");
    claude.report("state=working");
    assert_eq!(claude.show(PICKER), "needs_you/dialog");
}

#[test]
fn an_own_command_leaves_a_limit_and_a_server_as_they_were() {
    let mut limited = Clocked::start("claude");
    limited.report("state=working");
    limited.hook("StopFailure", json!({"error": "billing_error"}));
    assert_eq!(limited.report("state=error"), "limited");
    limited.report("state=working");
    limited.report("state=idle");
    assert_eq!(limited.show(&claude_screen(RENAMED, "")), "limited");

    let mut serving = Clocked::start("claude");
    let only_shell = "state=working:msg=MSBzaGVsbCBzdGlsbCBydW5uaW5n";
    for report in [
        "state=working",
        "state=working:id=b1",
        only_shell,
        "state=working",
        only_shell,
    ] {
        serving.report(report);
    }
    let command = json!({"type": "system", "subtype": "local_command"});
    assert_eq!(serving.line("transcript", command), "working/background");
}

#[test]
fn a_command_that_prompts_the_model_or_takes_long_is_a_turn() {
    let mut skill = Clocked::start("claude");
    skill.report("state=working");
    skill.hook("UserPromptSubmit", json!({"prompt": "/review"}));
    skill.report("state=done");
    assert_eq!(skill.show(&claude_screen(RENAMED, "")), "done");

    let mut slow = Clocked::start("claude");
    slow.report("state=working");
    slow.wait(MINUTE);
    slow.report("state=done");
    assert_eq!(slow.show(&claude_screen(RENAMED, "")), "done");
}

fn meta(id: &str, source: &str) -> Value {
    json!({"type": "session_meta", "payload": {"id": id, "source": "cli", "thread_source": source}})
}

fn event(kind: &str) -> Value {
    json!({"type": "event_msg", "payload": {"type": kind}})
}

fn codex_in_a_turn() -> Clocked {
    let mut codex = Clocked::start("codex");
    codex.report("state=working");
    codex.line("main", meta("main", "user"));
    codex.line("main", event("task_started"));
    codex
}

#[test]
fn a_fork_becomes_the_conversation_only_once_its_rollout_shows_that_it_is_no_side_chat() {
    for (source, expected) in [("tui_side_chat", "main"), ("user", "new")] {
        let mut codex = codex_in_a_turn();
        let fork = json!({"session_id": "new", "source": "fork", "transcript_path": "new"});
        codex.hook("SessionStart", fork);
        codex.hook("UserPromptSubmit", json!({"session_id": "new"}));
        assert_eq!(codex.conversation(), Some("main"));
        codex.line("new", meta("new", source));
        codex.hook("UserPromptSubmit", json!({"session_id": "new"}));
        assert_eq!(codex.conversation(), Some(expected));
    }
}

#[test]
fn a_side_chat_that_is_reported_before_its_rollout_is_found_changes_nothing() {
    let mut working = codex_in_a_turn();
    assert_eq!(working.report("state=idle"), "working/turn");
    working.line("side", meta("side", "tui_side_chat"));
    assert_eq!(working.report("state=done"), "working/turn");
    assert_eq!(working.line("main", event("task_complete")), "done");

    let mut resting = codex_in_a_turn();
    resting.line("main", event("task_complete"));
    resting.report("state=done");
    resting.report("state=working");
    assert_eq!(resting.line("side", meta("side", "tui_side_chat")), "done");
    assert_eq!(resting.facts().turn_serial(), Some(1));
}

#[test]
fn a_box_in_either_thread_is_amber_whichever_has_the_focus() {
    let mut codex = codex_in_a_turn();
    codex.line("side", meta("side", "tui_side_chat"));
    codex.hook("PermissionRequest", json!({"session_id": "side"}));
    assert_eq!(
        codex.report("state=blocked:kind=permission"),
        "needs_you/permission"
    );
    assert_eq!(codex.report("state=working"), "working/turn");

    let main = json!({"session_id": "main"});
    assert_eq!(
        codex.hook("PermissionRequest", main),
        "needs_you/permission"
    );
    assert_eq!(codex.report("state=done"), "needs_you/permission");
    codex.report("state=blocked:kind=permission");
    assert_eq!(codex.report("state=working"), "working/turn");
}
