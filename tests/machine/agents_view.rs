//! Claude's agents view, and the jobs behind it. The order of signals is that of Claude 2.1.358.

use serde_json::{Value, json};
use vord::clock::MINUTE;

use super::clocked::{Clocked, claude_screen};

/// A job's status file. Its conversation is named after it.
fn job(id: &str, status: &str, is_watched: bool) -> Value {
    json!({
        "kind": "bg", "jobId": id, "sessionId": format!("{id}-conversation"), "name": id,
        "status": status, "unwatched": !is_watched,
    })
}

fn set_title(claude: &mut Clocked, title: &str) -> String {
    claude.output(&format!("\x1b]0;{title}\x07"))
}

/// A Claude that has had a turn, and whose user has then pressed the Left arrow.
fn in_agents_view() -> Clocked {
    let mut claude = Clocked::start("claude");
    claude.hook("SessionStart", json!({"session_id": "before"}));
    claude.report("state=working");
    claude.report("state=done");
    claude.report("state=clear");
    claude.document(json!({"sessionId": "before", "status": "idle", "parkedJobId": "own"}));
    set_title(&mut claude, "claude agents");
    claude.show(&claude_screen("  Working\n❯ ✻ own", ""));
    claude.document(job("own", "idle", false));
    claude
}

#[test]
fn the_conversation_follows_the_job_without_any_hook() {
    let mut claude = in_agents_view();
    claude.document(job("other", "busy", true));
    assert_eq!(claude.conversation(), Some("own-conversation"));
    assert_eq!(claude.wait(0), "done");
    let claims = |id: &str| claude.tracker.adapter().claims(&json!({"session_id": id}));
    assert!(claims("own-conversation") && !claims("other-conversation"));

    let mut cleared = job("own", "idle", true);
    cleared["sessionId"] = "after-clear".into();
    claude.document(cleared);
    assert_eq!(claude.conversation(), Some("after-clear"));
}

#[test]
fn a_turn_a_box_and_a_finish_behind_the_view_all_show() {
    let mut claude = in_agents_view();
    assert_eq!(claude.document(job("own", "busy", false)), "working/turn");
    assert_eq!(claude.wait(MINUTE), "working/turn");
    let mut waiting = job("own", "waiting", false);
    waiting["waitingFor"] = "permission prompt".into();
    assert_eq!(claude.document(waiting), "needs_you/permission");
    assert_eq!(claude.report("state=clear"), "needs_you/permission");
    claude.report("state=blocked:kind=permission");
    assert_eq!(claude.facts().box_serial(), Some(1));
    assert_eq!(claude.report("state=working"), "working/turn");
    claude.report("state=clear");
    assert_eq!(claude.document(job("own", "idle", false)), "done");
}

#[test]
fn a_limit_behind_the_view_is_no_finish() {
    let mut claude = in_agents_view();
    claude.document(job("own", "busy", false));
    claude.document(job("own", "idle", false));
    let message = json!({"content": "You've hit your session limit"});
    let error = json!({"type": "assistant", "isApiErrorMessage": true, "message": message});
    assert_eq!(claude.line("transcript", error), "limited");
}

#[test]
fn another_job_becomes_the_sessions_when_this_terminal_shows_it() {
    let mut claude = in_agents_view();
    claude.document(job("other", "busy", true));
    claude.report("state=working");
    assert_eq!(set_title(&mut claude, "other"), "working/turn");
    assert_eq!(claude.conversation(), Some("other-conversation"));
    assert_eq!(claude.tracker.adapter().job().unwrap().id, "other");
    assert_eq!(
        claude.document(job("own", "waiting", false)),
        "working/turn"
    );
    assert_eq!(claude.report("state=done"), "done");
}

#[test]
fn an_attached_claude_finds_its_job_by_the_title() {
    let mut claude = Clocked::start("claude");
    set_title(&mut claude, "✳ own");
    let mut waiting = job("own", "waiting", true);
    waiting["waitingFor"] = "input needed".into();
    assert_eq!(claude.document(waiting), "needs_you/question");
    assert_eq!(claude.conversation(), Some("own-conversation"));
}
