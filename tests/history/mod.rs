//! Recording in vord-wrap, and all of vord-history.

mod answers;
mod exports;
mod flags;
mod gemini;
mod listing;
mod messages;
mod pruning;
mod recording;
mod replay;
mod restore;
mod resume;
mod search;
mod storage;
mod transcript;

use std::path::PathBuf;

use serde_json::{Value, json};
use vord::clock::{MINUTE, Millis, Moment};
use vord::record::Record;
use vord::recording::{self as stored, Frame, HEADER, Snapshot, SnapshotKind};
use vord::screen::Size;
use vord::status::{Ending, Event, Source};

use crate::harness::{Ran, Terminal, World, fixtures};

/// A stub that notes its directory, Claude's account and its arguments, but for those of vord's.
const NOTES_LAUNCH: &str = r#"
case "$*" in *--version*) exit 0 ;; esac
{ pwd -P; echo "${CLAUDE_CONFIG_DIR-unset}"; for word; do case $word in --plugin-dir=* | --allowedTools=mcp__plugin_vord*) ;; *) echo "$word" ;; esac; done; } >"$HOME/launch"
echo started >>"$HOME/starts"
obey"#;

fn history(world: &World, words: &[&str]) -> Ran {
    world.run(&[&["vord-history"], words].concat())
}

#[track_caller]
fn printed(world: &World, words: &[&str]) -> String {
    let ran = history(world, words);
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

#[track_caller]
fn refused(world: &World, words: &[&str], reason: &str) -> Ran {
    let ran = history(world, words);
    assert!(ran.code == 1 && ran.stderr.contains(reason), "{ran:?}");
    ran
}

fn rows(world: &World, words: &[&str]) -> Vec<Value> {
    let listed: Value =
        serde_json::from_str(&printed(world, &[words, &["--json"]].concat())).unwrap();
    assert_eq!(listed["version"], 1);
    listed["sessions"].as_array().unwrap().clone()
}

fn ids(world: &World, words: &[&str]) -> Vec<String> {
    rows(world, words)
        .iter()
        .map(|row| row["id"].as_str().unwrap().to_owned())
        .collect()
}

/// An archived Claude session that ran for a minute, had a turn, and was quit `ago`.
fn ended(world: &World, id: &str, ago: Millis, shape: impl FnOnce(&mut Record)) {
    let at = Moment::now() + -ago;
    let (mut lease, record) = world.plant("claude", |record| {
        record.id = id.into();
        record.facts.started = at + -MINUTE;
        record.facts.had_turn = true;
        record.facts.apply(
            Event::Exited(Ending::Quit, Some(0)),
            Source::Process,
            "",
            at,
        );
        shape(record);
    });
    lease.close(&record).unwrap();
}

/// A conversation of Claude's in the project, begun `ago` milliseconds ago.
fn transcript(world: &World, account: &str, id: &str, ago: Millis, said: &str) -> PathBuf {
    let began = jiff::Timestamp::from_millisecond(Moment::now().wall - ago)
        .unwrap()
        .to_string();
    let prompt = json!({
        "type": "user",
        "origin": {"kind": "human"},
        "message": {"content": said},
        "cwd": world.project,
        "timestamp": began,
    });
    world.write(
        &format!("{account}/projects/shop/{id}.jsonl"),
        format!("{prompt}\n"),
    )
}

/// An ended session named `it`, whose conversation is that of a recording such as `claude/clear`.
fn recorded(world: &World, recording: &str) {
    let agent = recording.split(['/', '-']).next().unwrap();
    let path = match agent {
        "claude" => ".claude/projects/shop/talk.jsonl",
        "codex" => ".codex/sessions/2026/12/25/rollout-2026-12-25T12-00-00-talk.jsonl",
        "copilot" => ".copilot/session-state/talk/events.jsonl",
        _ => ".kimi-code/sessions/shop/talk/agents/main/wire.jsonl",
    };
    let source = fixtures().join(format!("recordings/{recording}/transcript.jsonl"));
    world.write(path, std::fs::read(source).unwrap());
    ended(world, "it", 0, |record| {
        record.command = agent.to_owned();
        record.about.enter("talk");
    });
}

/// The lines of one finished turn in Claude's transcript.
fn turn(prompt: &str, answer: &str) -> String {
    turn_at(jiff::Timestamp::now(), prompt, answer)
}

pub fn turn_at(time: jiff::Timestamp, prompt: &str, answer: &str) -> String {
    let parts = json!([{"type": "text", "text": answer}]);
    let records = [
        json!({"type": "user", "origin": {"kind": "human"}, "message": {"content": prompt}}),
        json!({"type": "assistant", "message": {"content": parts}}),
        json!({"type": "system", "subtype": "turn_duration"}),
    ];
    let line = |mut record: Value| {
        record["timestamp"] = json!(time.to_string());
        format!("{record}\n")
    };
    records.map(line).concat()
}

/// An ended session of Claude's whose transcript has these lines.
fn talked(world: &World, id: &str, lines: &str) {
    world.write(&format!(".claude/projects/shop/{id}.jsonl"), lines);
    ended(world, id, 0, |record| record.about.enter(id));
}

/// Runs `vord-wrap WORDS`, a stub Claude, through one prompt of conversation `talk`.
fn converse(world: &World, words: &[&str], mode: &str) -> Terminal {
    world.stub("claude", NOTES_LAUNCH);
    let terminal = world.terminal(&[&["vord-wrap", "--name", "it"], words].concat());
    terminal.wait_for("obeying");
    let prompt = json!({
        "hook_event_name": "UserPromptSubmit",
        "session_id": "talk",
        "prompt": "plums",
        "permission_mode": mode,
    });
    terminal.obey(&format!(
        "hook '{prompt}'; report state=working:app=claude-code"
    ));
    world.wait_for_session(|row| row["conversation"] == "talk" && row["state"] == "working");
    terminal
}

fn quit(mut terminal: Terminal) {
    terminal.send("exit 0\n");
    assert_eq!(terminal.exit_code(), 0);
}

fn folder(world: &World, id: &str) -> PathBuf {
    world.store().recording_folder(id)
}

/// A segment of 40×10 that starts blank.
fn segment(output: &[u8]) -> Vec<u8> {
    let blank = Snapshot {
        size: Size {
            columns: 40,
            rows: 10,
        },
        alternate: false,
        picture: Vec::new(),
    };
    let mut bytes = HEADER.to_vec();
    Frame::Snapshot(SnapshotKind::Start, blank).write(0, &mut bytes);
    Frame::Output(output).write(0, &mut bytes);
    bytes
}

fn record_output(world: &World, id: &str, number: u64, output: &[u8]) -> PathBuf {
    let path = stored::segment_path(&folder(world, id), number, stored::OUTPUT);
    world.write(path.to_str().unwrap(), segment(output))
}

/// All that the state directory's files hold.
fn state_text(world: &World) -> String {
    let store = world.store();
    let root = store.root().to_str().unwrap();
    let script = r#"find "$0" -type f -exec cat {} +"#;
    world.run(&["sh", "-c", script, root]).stdout
}
