//! The fields of every JSON output, and their types.

use serde_json::{Value, json};

use super::{edit_of, hit_limit, hook, output, output_json, quit, start, working};
use crate::harness::{World, eventually, until};

/// Each is `name:type`. With `?` it may be null, but not absent.
const SESSION: &str = "id:string agent:string state:string raw_state:string reason:string? light:string \
    since:seconds started_at:seconds title:string? name:string? detail:string? cwd:string project:string \
    branch:string? pid:integer? conversation:string? mode:string? parent:string? unread:bool flag:string? \
    question_pending:bool stale:bool resets_at:seconds? workers:array";
const WORKER: &str = "id:string kind:string title:string? started_at:seconds responding:bool";
const COUNTS: &str = "green:integer amber:integer grey:integer red:integer hourglass:integer";
const PAST_SESSION: &str = "ended_at:seconds? exit_code:integer? marked_done:bool replay_only:bool \
    unrestorable:string? earlier_conversations:array";

#[track_caller]
fn assert_fields(object: &Value, fields: &str) {
    for field in fields.split_whitespace() {
        let (name, kind) = field.split_once(':').unwrap();
        let Some(value) = object.get(name) else {
            panic!("{name} is missing from {object}");
        };
        if value.is_null() && kind.ends_with('?') {
            continue;
        }
        let fits = match kind.trim_end_matches('?') {
            "string" => value.is_string(),
            "integer" => value.is_i64(),
            "seconds" => value.as_u64().is_some_and(|time| time.ilog10() == 9),
            "bool" => value.is_boolean(),
            "array" => value.is_array(),
            other => panic!("no type is called {other}"),
        };
        assert!(fits, "{name} is no {kind} in {object}");
    }
}

#[track_caller]
fn versioned(world: &World, line: &str) -> Value {
    let printed = output_json(world, line);
    assert_eq!(printed["version"], 1, "{line}");
    printed
}

#[test]
fn status_keeps_its_fields() {
    let mut world = World::new();
    let empty = versioned(&world, "vord-status --json");
    assert_eq!(
        (&empty["light"], &empty["sessions"]),
        (&json!("grey"), &json!([]))
    );

    let stub = working(&world, "api");
    hook(
        &world,
        &stub,
        "SubagentStart",
        json!({"agent_id": "a1", "agent_type": "Explore"}),
    );
    let parent = world.wait_for_session(|row| row["workers"][0].is_object());
    assert_fields(&parent, SESSION);
    assert_fields(
        &parent,
        "reason:string pid:integer conversation:string mode:string",
    );
    assert_fields(&parent["workers"][0], WORKER);

    world.set("VORD_SESSION", parent["id"].as_str().unwrap());
    let child = start(&world, "child", &["other"]);
    hit_limit(&child, "2 hours");
    let child = world.wait_for_session(|row| row["state"] == "limited");
    assert_fields(&child, SESSION);
    assert_fields(&child, "resets_at:seconds detail:string parent:string");

    let grouped = versioned(&world, "vord-status --json --group project");
    assert_fields(&grouped, "light:string sessions:array groups:array");
    assert_fields(&grouped["counts"], COUNTS);
    let group = &grouped["groups"][0];
    assert_fields(group, "name:string light:string sessions:array");
    assert_fields(&group["counts"], COUNTS);
    assert!(
        group["sessions"]
            .as_array()
            .unwrap()
            .contains(&parent["id"])
    );

    let waybar = output_json(&world, "vord-status --format waybar");
    assert_fields(
        &waybar,
        "text:string tooltip:string class:string alt:string",
    );
}

#[test]
fn explain_keeps_its_fields() {
    let world = World::new();
    let _stub = working(&world, "api");
    let explained = versioned(&world, "vord-status explain api --json");
    assert_fields(&explained["session"], SESSION);
    let fact = "fact:string detail:string? source:string? rule:string? at:seconds?";
    assert_fields(&explained["facts"][0], fact);
    assert_fields(
        &explained["transitions"][0],
        "at:seconds state:string reason:string?",
    );

    let explain = "vord-status explain --json --agent claude --message";
    let limit = versioned(
        &world,
        &format!("{explain} 'Weekly limit reached, resets 3pm'"),
    );
    assert_fields(&limit, "limit:bool resets_at:seconds rule:string");
    let other = versioned(&world, &format!("{explain} Hello"));
    assert_fields(&other, "limit:bool resets_at:seconds? rule:string?");
}

#[test]
fn peers_keeps_its_fields() {
    let world = World::new();
    let stub = working(&world, "api");
    hook(&world, &stub, "PreToolUse", edit_of(&world, "cart.rs"));
    let peer = eventually(|| {
        let peer = versioned(&world, "vord-peers --json")["peers"][0].take();
        if peer["files"] == json!(["cart.rs"]) {
            Ok(peer)
        } else {
            Err(peer.to_string())
        }
    });
    assert_fields(&peer, SESSION);
    assert_fields(&peer, "relevant:bool same_checkout:bool");

    let unset = versioned(&world, "vord-peers rules --json");
    assert_fields(
        &unset,
        "instruction:string? rules:array working_rules:string?",
    );
    world.write(".config/vord/rules.md", "Be kind");
    output(
        &world,
        "vord-peers rules instruction Hush && vord-peers rules add '>' 1 Wait",
    );
    let rules = versioned(&world, "vord-peers rules --json");
    assert_fields(&rules, "instruction:string working_rules:string");
    assert_fields(
        &rules["rules"][0],
        "scope:string op:string count:integer text:string",
    );
}

#[test]
fn history_keeps_its_fields() {
    let world = World::new();
    quit(working(&world, "api"));
    let listed = &versioned(&world, "vord-history --json")["sessions"][0];
    let found = &versioned(&world, "vord-history search plums --json")["sessions"][0];
    for session in [listed, found] {
        assert_fields(session, SESSION);
        assert_fields(session, PAST_SESSION);
        assert_fields(session, "ended_at:seconds exit_code:integer");
    }
    assert_fields(found, "match:string");
}

#[test]
fn an_alert_command_keeps_its_input_and_variables() {
    let world = World::new();
    world.config("[notify]\ncommand = 'cat >~/input; env >~/draft; mv ~/draft ~/variables'");
    let stub = start(&world, "api", &["other"]);
    stub.obey("vord-status set blocked Which one");
    until("the alert", || !world.read("variables").is_empty());
    assert_fields(
        &serde_json::from_str(&world.read("input")).unwrap(),
        SESSION,
    );
    let variables = world.read("variables");
    for wanted in [
        "VORD_ALERT=needs_you",
        "VORD_ALERT_TITLE=vord: other needs you (question)",
        "VORD_ALERT_TEXT=shop · api · Which one",
    ] {
        assert!(variables.lines().any(|line| line == wanted), "{variables}");
    }
}
