//! The stand-in agent for messages. It sends them from its tool calls, and keeps what its hooks
//! print in a transcript, as Claude does. All that it knows is on disk, so it can be killed anywhere.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::agent::note;
use crate::lab::hook;

/// Makes the stand-in a talker, and tells it which one it is.
pub const NUMBER_VARIABLE: &str = "STRESS_TALKER";
pub const TALKERS: usize = 20;
/// How many messages each one has accepted, in the end.
pub const SHARE: usize = 500;
const TOOLS_IN_A_TURN: usize = 10;

pub fn transcript(number: usize) -> String {
    format!(".claude/projects/lab/talk-{number}.jsonl")
}

pub fn play() {
    let number: usize = std::env::var(NUMBER_VARIABLE).unwrap().parse().unwrap();
    let lines = |name: &str| fs::read_to_string(format!("{name}-{number}")).unwrap_or_default();
    let mut serial = lines("tried").lines().count();
    let mut accepted = lines("accepted").lines().count();
    while !Path::new("over").exists() {
        let prompt = json!({"type": "user", "cwd": std::env::current_dir().unwrap(), "message": {"content": "Talk"}});
        note(&transcript(number), &prompt.to_string());
        signal(number, "UserPromptSubmit");
        println!("talking");
        for _ in 0..TOOLS_IN_A_TURN {
            if accepted < SHARE {
                serial += 1;
                accepted += usize::from(send(number, serial));
            } else {
                std::thread::sleep(Duration::from_millis(50));
            }
            signal(number, "PostToolUse");
        }
        signal(number, "Stop");
    }
}

/// A receiver that is down, or whose inbox is full, refuses.
fn send(number: usize, serial: usize) -> bool {
    let to = (number + fastrand::usize(1..TALKERS)) % TALKERS;
    let text = format!("{number} {to} {serial}");
    note(&format!("tried-{number}"), &text);
    let mut command = Command::new("vord-peers");
    command.args(["send", &format!("talker-{to}"), &text]);
    let is_accepted = command.output().unwrap().status.success();
    if is_accepted {
        note(&format!("accepted-{number}"), &text);
    }
    is_accepted
}

fn signal(number: usize, event: &str) {
    let payload = json!({"hook_event_name": event, "session_id": format!("talk-{number}"), "permission_mode": "default"});
    let reply = hook(&std::env::var("VORD_HOOK").unwrap(), &payload.to_string());
    let reply: Value = serde_json::from_slice(&reply).unwrap_or_default();
    if let Some(context) = reply["hookSpecificOutput"].get("additionalContext") {
        let attachment = json!({"type": "hook_additional_context", "content": [context]});
        let record = json!({"type": "attachment", "attachment": attachment});
        note(&transcript(number), &record.to_string());
        let answer = json!({"type": "assistant", "message": {"content": "Noted."}});
        note(&transcript(number), &answer.to_string());
    }
}
