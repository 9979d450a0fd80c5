//! A running wrapper finds the agent's own files, and follows them as they grow.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};
use vord::clock::Moment;

use super::hook;
use crate::harness::{Terminal, World};

/// Appends a record, and has the agent draw something, as it would with each record.
fn append(terminal: &Terminal, file: &Path, record: &Value) {
    let mut file = OpenOptions::new().append(true).open(file).unwrap();
    file.write_all(format!("{record}\n").as_bytes()).unwrap();
    terminal.obey("echo");
}

/// A line of a rollout. Its time is ahead, so that it is no history however late it is found.
fn rollout_event(payload: Value) -> Value {
    json!({"type": "event_msg", "timestamp": "2999-01-01T00:00:00Z", "payload": payload})
}

#[test]
fn codex_is_followed_by_the_rollout_that_it_holds_open() {
    let world = World::new();
    let rollout = |id: &str| {
        let meta = json!({"id": id, "source": "cli", "thread_source": "user"});
        let first = json!({"type": "session_meta", "payload": meta});
        let path = format!(".codex/sessions/2026/12/25/rollout-{id}.jsonl");
        world.write(&path, format!("{first}\n"))
    };
    let own = rollout("own");
    let other = rollout("other");
    let terminal = world.puppet("codex");
    terminal.obey(&format!("exec 7>>'{}'", own.display()));
    let started = rollout_event(json!({"type": "task_started"}));
    append(&terminal, &own, &started);
    append(&terminal, &other, &started);
    assert_eq!(world.wait_for_state("working/turn")["conversation"], "own");

    let message = "You've hit your usage limit.";
    let error = json!({"codex_error_info": "usage_limit_exceeded", "message": message});
    let failed = rollout_event(json!({"type": "task_complete", "error": error}));
    append(&terminal, &own, &failed);
    let row = world.wait_for_state("limited");
    assert_eq!(row["detail"], message);
    assert_eq!(row["conversation"], "own");
}

#[test]
fn kimi_is_followed_by_the_wire_files_of_the_conversation_that_a_hook_names() {
    let world = World::new();
    let folder = ".kimi-code/sessions/wd_shop/session_1";
    let earlier =
        json!({"type": "turn.prompt", "time": 1, "origin": {"kind": "user"}, "input": "Hello"});
    let main = world.write(
        &format!("{folder}/agents/main/wire.jsonl"),
        format!("{earlier}\n"),
    );
    let terminal = world.puppet("kimi");
    hook(&terminal, "SessionStart", r#""session_id":"session_1""#);
    let row = world.wait_for_session(|row| row["title"] == "Hello");
    assert_ne!(
        row["state"], "working",
        "an open turn of the past is history"
    );

    append(&terminal, &main, &json!({"type": "turn.prompt"}));
    world.wait_for_state("working/turn");

    // Its time is ahead, so that it is no history however late the file is found.
    let time = Moment::now().wall + vord::clock::HOUR;
    let request = json!({"action": "Run make"});
    let asks = json!({"type": "interaction.request", "id": "a", "time": time, "request": request});
    let subagent = world.write(&format!("{folder}/agents/agent-0/wire.jsonl"), "");
    append(&terminal, &subagent, &asks);
    assert_eq!(
        world.wait_for_state("needs_you/permission")["detail"],
        "Run make"
    );
    let answered = json!({"type": "interaction.resolved", "id": "a"});
    append(&terminal, &subagent, &answered);
    world.wait_for_state("working/turn");

    let state = json!({"id": "session_1", "title": "orders", "titleKind": "custom"});
    world.write(&format!("{folder}/state.json"), state.to_string());
    world.wait_for_session(|row| row["title"] == "orders");
    append(
        &terminal,
        &main,
        &json!({"type": "turn.ended", "reason": "completed"}),
    );
    world.wait_for_state("done");
}

#[test]
fn the_name_that_the_user_gives_inside_claude_stands_for_the_session() {
    let world = World::new();
    let terminal = world.puppet("claude");
    let file = json!({"status": "busy", "name": "orders", "nameSource": "user"});
    let pid = super::agent_pid(&world);
    world.write(&format!(".claude/sessions/{pid}.json"), file.to_string());
    hook(&terminal, "UserPromptSubmit", "");
    let id = world.wait_for_session(|row| row["title"] == "orders")["id"].clone();
    let ran = world.run(&["vord-status", "explain", "--json", "orders"]);
    let explained: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    assert_eq!(explained["session"]["id"], id);
}

#[test]
fn a_teammate_in_a_pane_is_found_in_the_file_of_the_team_that_claude_leads() {
    let world = World::new();
    let terminal = world.puppet("claude");
    let write_team = |lead: &str, is_active: bool| {
        let time = Moment::now().wall;
        let member =
            json!({"name": lead, "backendType": "tmux", "joinedAt": time, "isActive": is_active});
        let team = json!({"leadSessionId": lead, "members": [member]});
        world.write(
            &format!(".claude/teams/{lead}/config.json"),
            team.to_string(),
        );
    };
    write_team("other", true);
    write_team("own", true);
    terminal.obey("report state=working");
    hook(&terminal, "UserPromptSubmit", r#""session_id":"own""#);
    hook(&terminal, "Stop", "");
    assert_eq!(
        world.wait_for_state("working/subagents")["workers"][0]["title"],
        "own"
    );
    write_team("own", false);
    world.wait_for_state("done");
}
