//! Sessions of one account share their quota readings.

use serde_json::{Value, json};
use vord::clock::{HOUR, Moment};

use super::hook;
use crate::harness::{Terminal, World, until};

/// Has a puppet begin a turn, and tell a reading as the mod does.
fn measure(claude: &Terminal, percent: u32) {
    hook(claude, "UserPromptSubmit", "");
    let windows = json!([{"kind": "five_hour", "percentUsed": percent}]);
    let payload = json!({"vord_measure": {"changed": ["cost"], "rateLimits": windows}});
    claude.obey(&format!("hook '{payload}'"));
}

fn wait_for_percent(world: &World, percent: u32) {
    until("the reading", || {
        let shown = world.run(&["vord-status", "quota"]).stdout;
        shown.contains(&format!(" {percent}%"))
    });
}

/// A session whose conversation has this name, and has hit this limit.
fn limited(world: &World, name: &str, limit: &str) -> Terminal {
    let claude = world.puppet("claude");
    hook(
        &claude,
        "UserPromptSubmit",
        &format!(r#""session_id":"{name}""#),
    );
    let path = format!(".claude/projects/shop/{name}.jsonl");
    world.write(&path, "{\"aiTitle\": \"found\"}\n");
    world.wait_for_session(|row| row["conversation"] == name && row["title"] == "found");
    let reset = (Moment::now() + HOUR).unix_time();
    let record = json!({
        "type": "assistant", "isApiErrorMessage": true, "apiError": "usage_limit_reached",
        "quotaLimits": {"resetsAt": reset, "rateLimitType": limit},
    });
    claude.obey(&format!("echo '{record}' >>~/{path}"));
    hook(&claude, "StopFailure", "");
    world.wait_for_session(|row| row["conversation"] == name && row["resets_at"] == json!(reset));
    claude
}

#[test]
fn room_ends_the_limit_of_each_session_of_the_account_and_no_cap() {
    let mut world = World::new();
    let _sessions = [
        limited(&world, "cap", "seven_day_opus"),
        limited(&world, "one", "five_hour"),
        limited(&world, "two", "five_hour"),
    ];
    let is_limited = |name: &str, rows: Vec<Value>| {
        let mut rows = rows.iter();
        rows.any(|row| row["conversation"] == name && row["state"] == "limited")
    };
    let same_account = world.puppet("claude");
    world.set("CLAUDE_CONFIG_DIR", world.home.join("work"));
    let other_account = world.puppet("claude");
    measure(&other_account, 4);
    wait_for_percent(&world, 4);
    assert!(is_limited("one", world.sessions()));

    measure(&same_account, 3);
    for name in ["one", "two"] {
        world.wait_for_session(|row| row["conversation"] == name && row["reason"] == "limit_ended");
    }
    assert!(is_limited("cap", world.sessions()));
}

#[test]
fn two_sessions_alert_once_and_their_reading_outlives_them() {
    let world = World::new();
    world.config(
        "[notify]\non = ['quota']\ncommand = 'echo $VORD_ALERT $VORD_ALERT_TEXT >>~/alerts'",
    );
    for percent in [89, 91, 95] {
        let mut claude = world.puppet("claude");
        measure(&claude, percent);
        wait_for_percent(&world, percent);
        claude.send("exit\n");
        claude.exit_code();
    }
    wait_for_percent(&world, 95);
    until("the alert", || !world.read("alerts").is_empty());
    let account = world.home.join(".claude");
    let expected = format!("quota 5h at 91% · {}\n", account.display());
    assert_eq!(world.read("alerts"), expected);
}

#[test]
fn a_reading_waits_for_a_held_lock_and_the_session_goes_on() {
    let world = World::new();
    let claude = world.puppet("claude");
    measure(&claude, 10);
    wait_for_percent(&world, 10);
    let entries = vord::disk::entries(&world.store().root().join("quota"));
    let path = entries.last().unwrap().path().with_extension("lock");
    let held = vord::disk::lock(&path).unwrap();
    measure(&claude, 20);
    hook(&claude, "Stop", "");
    world.wait_for_state("done");
    wait_for_percent(&world, 10);
    drop(held);
    wait_for_percent(&world, 20);
}

#[test]
fn only_an_interactive_claude_that_may_have_it_gets_the_mod() {
    let world = World::new();
    world.stub("claude", r#"echo "$*" >~/arguments"#);
    let has_mod = |config: &str, words: &[&str]| {
        world.config(config);
        let command = [&["vord-wrap"], words].concat();
        world.terminal(&command).exit_code();
        world.read("arguments").contains("plugins/claude-quota")
    };
    assert!(has_mod("", &["claude"]));
    assert!(!has_mod("", &["claude", "-p", "hello"]));
    assert!(!has_mod("", &["--no-hooks", "claude"]));
    assert!(!has_mod("[agents.claude]\nquota = false", &["claude"]));
}
