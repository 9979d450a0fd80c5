//! Messages in the replies to a stub's hooks, and the transcript as the proof that they arrived.

use std::io::Write;

use serde_json::{Value, json};

use super::{inbox, plant, row, send, wait_for, wait_until_delivered};
use crate::harness::{Terminal, World, eventually, signal};
use crate::peers::{hook, send_unprinted};

const TRANSCRIPT: &str = ".claude/projects/shop/talk.jsonl";

/// A Claude named `api`, with an empty transcript.
fn receiver(world: &World, flags: &[&str]) -> Terminal {
    world.stub("claude", "obey");
    world.write(TRANSCRIPT, "");
    start(world, flags)
}

fn start(world: &World, flags: &[&str]) -> Terminal {
    let terminal = world.terminal(&[&["vord-wrap", "--name", "api"], flags, &["claude"]].concat());
    terminal.wait_for("obeying");
    terminal
}

/// The texts that the reply to a hook holds. `is_saved` has the stub add it to its transcript.
fn texts(
    world: &World,
    stub: &Terminal,
    event: &str,
    fields: Value,
    is_saved: bool,
) -> Vec<String> {
    let reply: Value = serde_json::from_str(&hook(world, stub, event, fields)).unwrap_or_default();
    let context = reply["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default();
    if is_saved {
        let attachment = json!({"type": "hook_additional_context", "content": [context]});
        let record = json!({"type": "attachment", "attachment": attachment});
        let path = world.home.join(TRANSCRIPT);
        let mut file = std::fs::File::options().append(true).open(path).unwrap();
        let answer = json!({"type": "assistant", "message": {"content": "Noted."}});
        writeln!(file, "{record}\n{answer}").unwrap();
    }
    let quoted = context.lines().filter_map(|line| line.strip_prefix("| "));
    quoted.map(str::to_owned).collect()
}

fn prompt(world: &World, stub: &Terminal, mode: &str) -> Vec<String> {
    let fields = json!({"prompt": "Go on", "permission_mode": mode});
    texts(world, stub, "UserPromptSubmit", fields, true)
}

fn tool(world: &World, stub: &Terminal) -> Vec<String> {
    texts(
        world,
        stub,
        "PostToolUse",
        json!({"tool_name": "Bash"}),
        true,
    )
}

#[test]
fn messages_ride_with_a_prompt_or_follow_the_main_agents_tool_once_and_in_order() {
    let world = World::new();
    let _me = plant(&world, "me", |_| {});
    let stub = receiver(&world, &[]);
    send(&world, "me", "api", "one");
    send(&world, "me", "api", "two");
    assert_eq!(row(&world, "api")["messages"], 2);
    assert!(world.run(&["vord-status"]).stdout.contains(['✉', '@']));
    assert_eq!(prompt(&world, &stub, "default"), ["one", "two"]);

    assert!(send(&world, "me", "api", "three").contains("it works"));
    for other in [json!({"agent_id": "helper"}), json!({"session_id": "side"})] {
        assert!(texts(&world, &stub, "PostToolUse", other, false).is_empty());
    }
    assert_eq!(tool(&world, &stub), ["three"]);
    assert!(tool(&world, &stub).is_empty());
    wait_until_delivered(&world, "api");
    wait_for(&world, "api", "messages", 0);
}

#[test]
fn what_one_reply_cannot_hold_comes_with_the_next() {
    let world = World::new();
    let _me = plant(&world, "me", |_| {});
    let stub = receiver(&world, &[]);
    let long = ["a", "b"].map(|letter| letter.repeat(8192));
    for text in [&long[0], &long[1], "c"] {
        send(&world, "me", "api", text);
    }
    assert_eq!(prompt(&world, &stub, "default"), [&*long[0]]);
    assert_eq!(tool(&world, &stub), [&*long[1], "c"]);
}

#[test]
fn a_reply_that_was_not_printed_is_given_again_and_is_not_overtaken() {
    let world = World::new();
    let _me = plant(&world, "me", |_| {});
    let stub = receiver(&world, &[]);
    prompt(&world, &stub, "default");
    send(&world, "me", "api", "one");
    send_unprinted(&world, &stub, "PostToolUse", json!({}));
    send(&world, "me", "api", "two");
    let given = eventually(|| {
        Some(tool(&world, &stub))
            .filter(|it| !it.is_empty())
            .ok_or("nothing".to_owned())
    });
    assert_eq!(given, ["one", "two"]);
}

#[test]
fn after_a_kill_only_what_the_transcript_lacks_is_given_again() {
    let world = World::new();
    let _me = plant(&world, "me", |_| {});
    let mut stub = receiver(&world, &[]);
    send(&world, "me", "api", "saved");
    let id = row(&world, "api")["id"].as_str().unwrap().to_owned();
    let file = world.store().inbox_file(&id);
    prompt(&world, &stub, "default");
    send(&world, "me", "api", "lost");
    assert_eq!(
        texts(&world, &stub, "PostToolUse", json!({}), false),
        ["lost"]
    );
    signal(stub.pid(), libc::SIGKILL);
    stub.exit_code();
    // As if the kill had come before the inbox was written.
    let mut stored: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    stored["messages"][0]["delivered"] = Value::Null;
    std::fs::write(&file, stored.to_string()).unwrap();

    let stub = start(&world, &["--continues", &id]);
    assert_eq!(prompt(&world, &stub, "default"), ["lost"]);
    wait_until_delivered(&world, "api");
}

#[test]
fn a_strangers_message_is_held_while_the_receiver_has_no_checks() {
    let world = World::new();
    let _me = plant(&world, "me", |_| {});
    let stub = receiver(&world, &[]);
    send(&world, "me", "api", "one");
    assert!(prompt(&world, &stub, "bypassPermissions").is_empty());
    assert_eq!(prompt(&world, &stub, "default"), ["one"]);
}

#[test]
fn two_agents_cannot_keep_one_turn_going_for_ever() {
    let world = World::new();
    let _me = plant(&world, "me", |_| {});
    let stub = receiver(&world, &[]);
    prompt(&world, &stub, "default");
    let rounds = (0..30).take_while(|_| {
        send(&world, "me", "api", "again");
        !tool(&world, &stub).is_empty()
    });
    assert_eq!(rounds.count(), 20);
}

#[test]
fn under_no_record_a_message_is_gone_once_delivered() {
    let world = World::new();
    let _me = plant(&world, "me", |_| {});
    let stub = receiver(&world, &["--no-record"]);
    send(&world, "me", "api", "the secret");
    assert_eq!(inbox(&world, "me").len(), 1);
    assert_eq!(prompt(&world, &stub, "default"), ["the secret"]);
    wait_until_delivered(&world, "api");
    let state = world.store().root().display().to_string();
    assert_eq!(
        world
            .run(&["grep", "-rlD", "skip", "the secret", &state])
            .stdout,
        ""
    );
}
