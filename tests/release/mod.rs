//! What release 131e122 promised to the programs and files around it.
//!
//! A later release may add to any of it. These tests use only the binaries and their files, never
//! the library.

mod commands;
mod config;
mod frozen;
mod json;
mod protocol;
mod reader;
mod stored;

use serde_json::{Value, json};

use crate::harness::{Ran, Terminal, World};

const STATE: &str = ".local/state/vord";

fn shell(world: &World, line: &str) -> Ran {
    world.run(&["sh", "-c", line])
}

/// The output of a line of shell that must succeed without a warning.
#[track_caller]
fn output(world: &World, line: &str) -> String {
    let ran = shell(world, line);
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""), "{line}");
    ran.stdout
}

#[track_caller]
fn output_json(world: &World, line: &str) -> Value {
    serde_json::from_str(&output(world, line)).unwrap()
}

/// A wrapped stub that runs the lines sent to it. `words` follow `vord-wrap --name NAME`.
fn start(world: &World, name: &str, words: &[&str]) -> Terminal {
    for agent in ["claude", "other"] {
        if !world.home.join("bin").join(agent).exists() {
            world.stub(agent, "case $* in *--version*) exit ;; esac; obey");
        }
    }
    let terminal = world.terminal(&[&["vord-wrap", "--name", name], words].concat());
    terminal.wait_for("obeying");
    world.wait_for_session(|row| row["name"] == name && !row["pid"].is_null());
    terminal
}

/// Has a stub send a hook of the conversation `talk`, and returns what vord-hook printed.
fn hook(world: &World, stub: &Terminal, event: &str, mut fields: Value) -> String {
    fields["hook_event_name"] = json!(event);
    fields["session_id"] = json!("talk");
    world.write("payload", fields.to_string());
    stub.obey(r#""$VORD_HOOK" <~/payload >~/reply"#);
    world.read("reply")
}

/// A stub Claude in the middle of a turn, with a transcript.
fn working(world: &World, name: &str) -> Terminal {
    let stub = start(world, name, &["claude"]);
    let said = json!({
        "type": "user",
        "origin": {"kind": "human"},
        "message": {"content": "Count the plums"},
        "cwd": world.project,
    });
    world.write(".claude/projects/shop/talk.jsonl", format!("{said}\n"));
    let prompt = json!({"prompt": "Count the plums", "permission_mode": "plan"});
    hook(world, &stub, "UserPromptSubmit", prompt);
    world.wait_for_session(|row| row["name"] == name && row["state"] == "working");
    stub
}

fn quit(mut stub: Terminal) {
    stub.send("exit 0\n");
    assert_eq!(stub.exit_code(), 0);
}

fn edit_of(world: &World, file: &str) -> Value {
    json!({"tool_name": "Edit", "tool_input": {"file_path": world.project.join(file)}})
}

/// Has a stub report that its turn ended at a usage limit.
fn hit_limit(stub: &Terminal, resets_in: &str) {
    use base64::Engine;
    let message = format!("You've hit your usage limit. Try again in {resets_in}.");
    let message = base64::prelude::BASE64_STANDARD.encode(message);
    stub.obey(&format!(
        "report state=working; report state=error:msg={message}"
    ));
}

/// `actual` holds all of `expected`. An object may have more fields.
#[track_caller]
fn assert_holds(actual: &Value, expected: &Value, path: &str) {
    match expected {
        Value::Object(fields) => {
            for (name, value) in fields {
                let path = format!("{path}.{name}");
                let Some(found) = actual.get(name) else {
                    panic!("{path} is missing from {actual}");
                };
                assert_holds(found, value, &path);
            }
        }
        Value::Array(items) => {
            let length = actual.as_array().map(Vec::len);
            assert_eq!(length, Some(items.len()), "{path} is {actual}");
            for (index, item) in items.iter().enumerate() {
                assert_holds(&actual[index], item, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(actual, expected, "{path}"),
    }
}
