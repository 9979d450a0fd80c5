//! The public JSON reads back, whichever release has printed it.

use serde_json::{Value, json};
use vord::clock::MINUTE;
use vord::record::{Caller, Typed, TypedKind, TypedResult};
use vord::status::{Ending, Light, WorkerKind};
use vord::summary::{Document, Summary};

use super::*;

/// A session with the fields of the first release, and no others.
fn first_release_row(state: &str, light: &str) -> Value {
    json!({
        "id": "3fa2", "agent": "claude", "state": state, "raw_state": state, "reason": null,
        "light": light, "since": 1798207020, "started_at": 1798207000, "title": null, "name": null,
        "detail": null, "cwd": "/src/shop", "project": "/src/shop", "branch": null, "pid": 7,
        "conversation": null, "mode": null, "parent": null, "unread": false, "flag": null,
        "question_pending": false, "stale": false, "resets_at": null, "workers": [],
    })
}

fn read(row: Value) -> Summary {
    serde_json::from_value(row).unwrap()
}

fn printed(world: &World) -> String {
    let worker = Event::WorkerStarted {
        id: "w".to_owned(),
        kind: WorkerKind::Subagent,
        title: None,
    };
    let _live = named(world, HOSTILE, MINUTE, &[START, worker, PERMISSION]);
    let crash = Event::Exited(Ending::Crashed, Some(3));
    let _ended = named(world, "old", MINUTE, &[crash]);
    status(world, &["--json", "--group", "project"])
}

#[test]
fn what_is_printed_reads_back_to_the_same_bytes() {
    let printed = printed(&World::new());
    let document: Document = serde_json::from_str(&printed).unwrap();
    assert_eq!(serde_json::to_string(&document).unwrap() + "\n", printed);
    let [live, ended] = &document.sessions[..] else {
        panic!("not two sessions: {printed}");
    };
    assert!(live.unknown.is_empty() && live.is_alive() && live.is_owed_attention());
    assert!(!ended.is_alive() && ended.exit_code == Some(3));
}

#[test]
fn a_later_releases_fields_and_values_are_kept() {
    let mut later: Value = serde_json::from_str(&printed(&World::new())).unwrap();
    for object in [
        "",
        "/counts",
        "/groups/0",
        "/sessions/0",
        "/sessions/0/terminal",
        "/sessions/0/workers/0",
    ] {
        later.pointer_mut(object).unwrap()["added"] = json!({"nested": [1.5, null]});
    }
    for value in [
        "/light",
        "/sessions/0/state",
        "/sessions/0/raw_state",
        "/sessions/0/reason",
        "/sessions/0/light",
        "/sessions/0/workers/0/kind",
    ] {
        *later.pointer_mut(value).unwrap() = json!("later");
    }
    let document: Document = serde_json::from_value(later.clone()).unwrap();
    assert_eq!(serde_json::to_value(&document).unwrap(), later);
    assert_eq!(document.sessions[0].light(), Light::Grey);
}

#[test]
fn an_unknown_state_goes_by_its_light_and_is_shown_as_text() {
    let later = read(first_release_row("asks\x1b[2J", "amber"));
    let working = read(first_release_row("working", "green"));
    assert!(later.is_owed_attention());
    assert!(later.by_urgency(&working).is_lt());
    assert_eq!(later.state.to_string(), "asks[2J");
}

#[test]
fn the_first_releases_rows_tell_the_ended_from_the_live() {
    assert!(read(first_release_row("error", "red")).is_alive());
    assert!(!read(first_release_row("interrupted", "grey")).is_alive());
    let mut crashed = first_release_row("error", "red");
    crashed["reason"] = json!("crashed");
    assert!(!read(crashed).is_alive());
}

#[test]
fn a_session_tells_its_turn_its_box_its_queue_and_how_its_answer_ended() {
    let world = World::new();
    let boxes = [PERMISSION, Event::BoxClosed, PERMISSION];
    let (lease, _) = world.plant("claude", |record| {
        happen(record, MINUTE, &[START, FINISH, START]);
        happen(record, 0, &boxes);
        record.queued = 3;
        record.about.answered(&("word ".repeat(500) + "Merge it?"));
    });
    let fields = || {
        let listing: Value = serde_json::from_str(&status(&world, &["--all", "--json"])).unwrap();
        let row = &listing["sessions"][0];
        let answer = row["last_answer"].as_str().unwrap();
        assert!(answer.starts_with('…') && answer.ends_with("word Merge it?"));
        assert_eq!(answer.chars().count(), 300);
        json!([row["turn"], row["box"], row["queued"]])
    };
    assert_eq!(fields(), json!([2, 2, 3]));
    drop(lease);
    assert_eq!(fields(), json!([2, null, 0]));
}

#[test]
fn explain_lists_what_vord_typed() {
    let world = World::new();
    let at = (Moment::now() + -2 * MINUTE).unix_time();
    let typed = |kind, caller, result, turn| Typed {
        ticket: 1,
        kind,
        caller,
        at,
        began: 0,
        result,
        turn,
    };
    let parent = Caller::Agent(Some("3fa2".to_owned()));
    let (_lease, record) = world.plant("claude", |record| {
        record.typed = vec![
            typed(TypedKind::Prompt, Caller::User, TypedResult::Taken, Some(4)),
            typed(TypedKind::Stop, parent, TypedResult::Unconfirmed, None),
        ];
    });
    let expected = "Typed by vord
  2m ago      stop from the agent of session 3fa2  (not confirmed)
  2m ago      prompt from the user  (taken, turn 4)
";
    let text = status(&world, &["explain", &record.id]);
    assert!(text.ends_with(expected), "{text}");
    let document = status(&world, &["explain", &record.id, "--json"]);
    let document: Value = serde_json::from_str(&document).unwrap();
    let stop = json!({
        "at": at, "kind": "stop", "caller": "agent", "caller_session": "3fa2",
        "result": "unconfirmed", "turn": null,
    });
    assert_eq!(document["typed"][1], stop);
}
