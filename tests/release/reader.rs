//! The release's readers outlive an upgrade, so they must parse what is written today.

use serde::de::DeserializeOwned;
use serde_json::json;

use super::frozen::{Alerts, Board, Record};
use super::{STATE, edit_of, hit_limit, hook, output, quit, start, working};
use crate::harness::{World, until};

/// Parses the one file of the state directory that fits a shell pattern.
#[track_caller]
fn parse<T: DeserializeOwned>(world: &World, pattern: &str) -> T {
    let text = output(world, &format!("cat ~/{STATE}/{pattern}"));
    serde_json::from_str(&text).unwrap_or_else(|error| panic!("{error} in {text}"))
}

/// The record of the one session, once that is in `state`.
#[track_caller]
fn record_when(world: &World, state: &str) -> Record {
    let session = world.wait_for_state(state);
    let record: Record = parse(world, "live/*.json");
    assert_eq!(
        (record.version, record.id.as_str()),
        (1, session["id"].as_str().unwrap())
    );
    record
}

#[test]
fn the_release_reads_a_record_through_a_whole_session() {
    let world = World::new();
    let mut stub = working(&world, "api");
    let record = record_when(&world, "working");
    assert!(record.facts.turn.is_some());
    assert_eq!(record.about.conversation.as_deref(), Some("talk"));
    assert_eq!(record.place.project, world.project.to_str().unwrap());

    hook(&world, &stub, "PreToolUse", edit_of(&world, "cart.rs"));
    hook(&world, &stub, "SubagentStart", json!({"agent_id": "a1"}));
    for (tool, reason) in [
        ("Bash", "permission"),
        ("AskUserQuestion", "question"),
        ("ExitPlanMode", "plan"),
    ] {
        hook(
            &world,
            &stub,
            "PermissionRequest",
            json!({"tool_name": tool}),
        );
        let record = record_when(&world, &format!("needs_you/{reason}"));
        assert!(record.facts.stated_box.is_some());
        assert_eq!(
            (record.facts.workers.len(), record.teamwork.edits.len()),
            (1, 1)
        );
        hook(&world, &stub, "PostToolUse", json!({"tool_name": tool}));
    }
    hook(&world, &stub, "SubagentStop", json!({"agent_id": "a1"}));

    for (event, fields, state) in [
        ("Stop", json!({}), "done"),
        ("Interrupt", json!({}), "idle/cancelled"),
        (
            "StopFailure",
            json!({"error": "authentication_failed"}),
            "error/auth",
        ),
        (
            "StopFailure",
            json!({"error": "server_error"}),
            "error/provider",
        ),
        ("StopFailure", json!({"error": "billing_error"}), "limited"),
    ] {
        hook(
            &world,
            &stub,
            "UserPromptSubmit",
            json!({"prompt": "Again"}),
        );
        hook(&world, &stub, event, fields);
        assert!(record_when(&world, state).facts.outcome.is_some());
    }
    stub.obey("vord-status set blocked Why; vord-status set show This; vord-status park");
    let facts = record_when(&world, "paused").facts;
    assert!(facts.declared.is_some() && facts.flag.is_some() && facts.parked.is_some());

    stub.send("kill -9 $$\n");
    assert_eq!(stub.exit_code(), 137);
    let record: Record = parse(&world, "archive/*.json");
    assert!(record.facts.end.is_some() && record.launch.account.is_some());
}

#[test]
fn the_release_reads_the_board_and_the_alert_cache() {
    let world = World::new();
    world.config(
        "board.enabled = true\nnotify.on = ['limited']\nnotify.command = 'touch ~/alerted'",
    );
    output(&world, "vord-peers board add --question Why --assign user");
    let board: Board = parse(&world, "boards/shop-*.json");
    assert_eq!((board.version, board.items[0].title.as_str()), (1, "Why"));
    assert!(board.items[0].is_question && board.items[0].assignee.is_some());

    let stub = start(&world, "api", &["other"]);
    hit_limit(&stub, "2 hours");
    until("the alert", || world.home.join("alerted").exists());
    let alerts: Alerts = parse(&world, "cache/alerts.json");
    assert_eq!(
        (alerts.version, alerts.limits[0].agent.as_str()),
        (1, "other")
    );
    assert!(alerts.limits[0].resets_at.is_some());
}

#[test]
fn the_release_reads_a_recording() {
    let world = World::new();
    let stub = start(&world, "api", &["other"]);
    stub.resize([80, 24, 0, 0]);
    stub.obey("until [ \"$(stty size)\" = '24 80' ]; do sleep 0.01; done; echo Nine plums");
    quit(stub);
    let id = world.sessions()[0]["id"].as_str().unwrap().to_owned();
    let segment = std::fs::read(
        world
            .home
            .join(format!("{STATE}/recordings/{id}/00000001.rec")),
    )
    .unwrap();

    let mut rest = segment.strip_prefix(b"vord-recording 1\n").unwrap();
    assert_eq!((rest[0], &rest[13..18]), (b'b', &[100, 0, 30, 0, 0][..]));
    let mut shown: Vec<u8> = Vec::new();
    let mut sizes: Vec<&[u8]> = Vec::new();
    while let Some((head, tail)) = rest.split_at_checked(13) {
        let length = u32::from_le_bytes(head[9..].try_into().unwrap());
        let body;
        (body, rest) = tail.split_at(length as usize);
        match head[0] {
            b'o' => shown.extend(body),
            b'r' => sizes.push(body),
            b's' | b'b' | b'g' => {}
            kind => panic!("the release stops at a frame of kind {kind}"),
        }
    }
    assert!(String::from_utf8_lossy(&shown).contains("Nine plums"));
    assert_eq!(sizes.last().unwrap(), &[80, 0, 24, 0]);
}

#[test]
fn the_release_reads_a_record_whose_limit_has_ended() {
    let world = World::new();
    let agent = world.puppet("agent");
    agent.obey("report state=error:vord=limited:resets=1");
    let record = record_when(&world, "needs_you/limit_ended");
    assert!(record.facts.outcome.is_some());
}
