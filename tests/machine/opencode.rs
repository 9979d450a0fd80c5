//! What OpenCode's recordings do not hold: several conversations, the end of a limit, and modes.

use serde_json::{Value, json};
use vord::clock::{HOUR, SECOND};
use vord::messages::freedom;
use vord::record::Freedom;
use vord::status::Outcome;

use super::clocked::Clocked;

fn status(run: &mut Clocked, conversation: &str, status: Value) {
    let fields = json!({"session_id": conversation, "status": status});
    run.hook("session.status", fields);
}

fn screen(label: &str, footer: &str) -> String {
    format!("  ┃\n  ┃\n  ┃\n  ┃  {label}\n  ╹▀▀▀▀▀▀▀▀\n   {footer}")
}

#[test]
fn a_conversation_that_the_user_has_left_keeps_the_light_green() {
    let mut run = Clocked::start("opencode");
    status(&mut run, "old", json!({"type": "busy"}));
    run.hook(
        "UserPromptSubmit",
        json!({"session_id": "new", "prompt": "Go"}),
    );
    status(&mut run, "new", json!({"type": "busy"}));
    status(&mut run, "new", json!({"type": "idle"}));
    assert!(run.facts().turn.is_some());
    status(&mut run, "old", json!({"type": "idle"}));
    assert_eq!(run.facts().last_outcome(), Some(Outcome::Finished));
    assert_eq!(run.conversation(), Some("new"));
}

#[test]
fn a_wait_is_a_limit_by_its_length_and_wording_and_the_next_try_is_work() {
    for (message, wait, is_limit) in [
        ("Usage limit reached", 4 * SECOND, false),
        ("Usage limit reached", 120 * SECOND, true),
        ("The engine is busy", 120 * SECOND, false),
        ("Too many requests", HOUR, true),
    ] {
        let mut run = Clocked::start("opencode");
        status(&mut run, "talk", json!({"type": "busy"}));
        let retry = json!({"type": "retry", "message": message, "next": run.now.wall + wait});
        status(&mut run, "talk", retry);
        assert_eq!(run.facts().is_limited(), is_limit, "{message} {wait}");
        status(&mut run, "talk", json!({"type": "busy"}));
        assert!(run.facts().turn.is_some());
    }
}

#[test]
fn without_the_plugin_a_limit_lasts_until_the_next_try() {
    let mut run = Clocked::start("opencode");
    let label = "Build · large";
    run.show(&screen(label, "■■⬝⬝  esc interrupt"));
    for left in ["1h 59m", "3s"] {
        let footer = format!("⬝Usage⬝limit reached [retrying in {left} attempt #1]");
        run.show(&screen(label, &footer));
        assert!(run.facts().is_limited() && run.facts().agent_continues);
    }
    run.show(&screen(label, "■■⬝⬝  esc interrupt"));
    assert!(run.facts().turn.is_some());
}

#[test]
fn a_run_without_a_composer_is_as_free_as_its_config() {
    let mut run = Clocked::start("opencode");
    run.hook("config.loaded", json!({"agents": []}));
    assert_eq!(freedom(&run.tracker.record), Some(Freedom::Loose));
}

#[test]
fn it_counts_as_checked_only_while_a_shell_command_is_asked_about() {
    let mut run = Clocked::start("opencode");
    let freedom_at = |run: &mut Clocked, label: &str| {
        run.show(&screen(label, "~/shop"));
        freedom(&run.tracker.record).unwrap()
    };
    assert_eq!(freedom_at(&mut run, "Build · large"), Freedom::Loose);
    let agents = json!([{"name": "QA", "shell": "allow"}]);
    run.hook("config.loaded", json!({"shell": "ask", "agents": agents}));
    assert_eq!(freedom_at(&mut run, "Build · large"), Freedom::Checked);
    assert_eq!(
        freedom_at(&mut run, "Plan auto · large"),
        Freedom::Unchecked
    );
    assert_eq!(freedom_at(&mut run, "QA · large"), Freedom::Loose);
    assert_eq!(run.tracker.record.about.mode.as_deref(), Some("QA"));
}
