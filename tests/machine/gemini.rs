//! How Gemini's conversation is found without hooks, among those of the same directory.

use std::path::Path;

use serde_json::{Value, json};
use vord::clock::SECOND;
use vord::config::Config;
use vord::screen::Size;
use vord::tracker::Line;

use super::NOON;
use super::clocked::Clocked;
use super::judge::{EVERYTHING, Given, replay};
use super::recording::named;

const WITHOUT_HOOKS: Given = Given {
    hooks: false,
    ..EVERYTHING
};

fn gemini() -> Clocked {
    let size = Size {
        columns: 60,
        rows: 12,
    };
    Clocked::new("gemini", &Config::default(), size, NOON)
}

/// Ends any turn, and begins one for this prompt.
fn begin(run: &mut Clocked, prompt: &str) {
    for (title, status) in [("◇", ""), ("✦", " ⠋ Thinking... (esc to cancel, 0s)")] {
        let rows = format!(" > {prompt}\r\n{status}\r\n────\r\n >   Type your message");
        let frame = format!("\x1b[2J\x1b[H{rows}\x1b]0;{title}\x07");
        run.tracker.output(frame.as_bytes(), run.now);
        run.wait(SECOND);
    }
}

fn write(run: &mut Clocked, id: &str, record: &Value) {
    let line = Line {
        path: &Path::new("chats").join(format!("session-2026-12-26T12-00-{id}.jsonl")),
        record,
        backlog: false,
    };
    run.tracker.line(&line, run.now);
}

fn prompt(run: &mut Clocked, id: &str, text: &str) {
    write(
        run,
        id,
        &json!({"type": "user", "content": [{"text": text}]}),
    );
    write(run, id, &json!({"$set": {"lastUpdated": "now"}}));
}

#[test]
fn only_the_prompt_on_its_screen_leads_to_a_conversation() {
    let mut run = gemini();
    begin(&mut run, "Add tax");
    for other in ["Round it", "tax"] {
        prompt(&mut run, "theirs", other);
        assert_eq!(run.conversation(), None, "{other}");
    }
    prompt(&mut run, "mine", "Add tax");
    assert_eq!(run.conversation(), Some("mine"));
}

#[test]
fn a_prompt_and_its_answer_may_be_read_before_their_turn_shows() {
    let mut run = gemini();
    prompt(&mut run, "mine", "Add tax");
    write(
        &mut run,
        "mine",
        &json!({"type": "gemini", "content": "Done."}),
    );
    begin(&mut run, "Add tax");
    assert_eq!(run.conversation(), Some("mine"));
    assert_eq!(
        run.tracker.record.about.last_answer.as_deref(),
        Some("Done.")
    );
}

#[test]
fn of_two_that_get_the_same_prompt_neither_is_taken_until_one_differs() {
    let mut run = gemini();
    begin(&mut run, "Run the tests");
    prompt(&mut run, "theirs", "Run the tests");
    prompt(&mut run, "mine", "Run the tests");
    assert_eq!(run.conversation(), None);
    begin(&mut run, "Add tax");
    prompt(&mut run, "mine", "Add tax");
    for order in [["theirs", "mine"], ["mine", "theirs"]] {
        begin(&mut run, "Go on");
        for id in order {
            prompt(&mut run, id, "Go on");
        }
        assert_eq!(run.conversation(), Some("mine"), "{order:?}");
        assert!(run.tracker.record.about.earlier.is_empty());
    }
}

#[test]
fn a_compactions_copy_of_a_prompt_is_none() {
    let mut run = gemini();
    begin(&mut run, "Add tax");
    prompt(&mut run, "mine", "Add tax");
    for record in [
        json!({"type": "user", "content": [{"text": "Add tax"}]}),
        json!({"type": "gemini", "content": [{"text": "Done."}]}),
    ] {
        write(&mut run, "mine", &record);
    }
    assert_eq!(run.facts().prompt_count(), 1);
}

#[test]
fn its_recordings_tell_the_same_with_and_without_hooks() {
    for (name, mode, earlier) in [
        ("gemini/clear", "default", 1),
        ("gemini/subagent", "yolo", 0),
    ] {
        let about = replay(named(name), WITHOUT_HOOKS).record.about;
        assert_eq!(about, replay(named(name), EVERYTHING).record.about);
        assert_eq!(about.mode.as_deref(), Some(mode));
        assert_eq!(about.model.as_deref(), Some("gemini-2.5-pro"));
        assert_eq!(about.earlier.len(), earlier);
        assert!(about.first_prompt.is_some() && about.last_answer.is_some());
    }
}
