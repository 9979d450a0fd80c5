//! The jobs of Claude's daemon have the variables of whichever launch started it, or none. Their
//! hooks and commands must reach the session that shows them all the same.

use std::path::Path;

use serde_json::{Value, json};

use super::hook;
use crate::harness::{Terminal, World, until};

/// A wrapped Claude whose user has pressed the Left arrow, and the id of its session.
fn park(world: &World, job: &str) -> (Terminal, String) {
    let terminal = world.puppet("claude");
    let file = json!({"status": "idle", "parkedJobId": job});
    terminal.obey(&format!(
        "mkdir -p ~/.claude/sessions; echo '{file}' >~/.claude/sessions/$$.json"
    ));
    hook(
        &terminal,
        "SessionStart",
        &format!(r#""session_id":"before-{job}""#),
    );
    let row = world.wait_for_session(|row| row["conversation"] == format!("before-{job}"));
    until("the route", || world.store().route_file(job).exists());
    (terminal, row["id"].as_str().unwrap().to_owned())
}

/// Runs the plugin's hook command as a process of the job would, with these further variables.
fn hook_from_job(world: &World, job: &str, variables: &[&str], payload: &Value) {
    let plugin = world.store().plugin_folder("claude");
    let hooks = vord::json::read(&plugin.join("hooks/hooks.json")).unwrap();
    let script = hooks["hooks"]["Stop"][0]["hooks"][0]["args"][1].as_str();
    let root = format!("CLAUDE_PLUGIN_ROOT={}", plugin.display());
    let folder = format!("CLAUDE_JOB_DIR=/jobs/{job}");
    let command = [
        &["env", &root, &folder],
        variables,
        &["sh", "-c", script.unwrap()],
    ]
    .concat();
    let ran = world.run_with_input(&command, payload.to_string().as_bytes());
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
}

fn prompt_in(conversation: &str) -> Value {
    json!({"hook_event_name": "UserPromptSubmit", "session_id": conversation})
}

fn socket_of(world: &World, id: &str) -> String {
    let socket = world.store().session(id).unwrap().record.socket;
    format!("VORD_SOCKET={}", socket.unwrap())
}

#[test]
fn a_jobs_hooks_reach_its_session_with_the_variables_of_another_or_with_none() {
    let world = World::new();
    let (_first, first) = park(&world, "aaaa");
    let (_second, second) = park(&world, "bbbb");
    let inherited = socket_of(&world, &first);

    hook_from_job(&world, "bbbb", &[&inherited], &prompt_in("bbbb-1"));
    let row = world.wait_for_state("working/turn");
    assert_eq!(row["id"], second);
    assert_eq!(row["conversation"], "bbbb-1");

    hook_from_job(&world, "aaaa", &[], &prompt_in("aaaa-1"));
    let row = world.wait_for_session(|row| row["conversation"] == "aaaa-1");
    assert_eq!(row["id"], first);
}

#[test]
fn a_jobs_commands_belong_to_the_session_that_shows_it_and_to_none_after_that() {
    let mut world = World::new();
    world.set("VORD_STATE_DIR", world.home.join("it's $odd"));
    let (mut terminal, id) = park(&world, "aaaa");
    let file = world.home.join("environment");
    let variable = format!("CLAUDE_ENV_FILE={}", file.display());
    hook_from_job(&world, "aaaa", &[&variable], &prompt_in("aaaa-1"));
    let session_of_command = |file: &Path| {
        let script = r#"VORD_SESSION=inherited; . "$0"; printf %s "$VORD_SESSION""#;
        world
            .run(&["sh", "-c", script, file.to_str().unwrap()])
            .stdout
    };
    assert_eq!(session_of_command(&file), id);

    terminal.send("exit\n");
    terminal.exit_code();
    assert!(!world.store().route_file("aaaa").exists());
    assert_eq!(session_of_command(&file), "");
}

#[test]
fn the_conversation_and_a_box_are_read_from_the_jobs_status_file() {
    let world = World::new();
    let (terminal, _) = park(&world, "aaaa");
    let file = json!({
        "kind": "bg", "pid": std::process::id(), "jobId": "aaaa", "sessionId": "after-clear",
        "status": "waiting", "waitingFor": "permission prompt", "unwatched": true,
    });
    world.write(".claude/sessions/job.json", file.to_string());
    terminal.obey("report state=clear");
    let row = world.wait_for_state("needs_you/permission");
    assert_eq!(row["conversation"], "after-clear");
}
