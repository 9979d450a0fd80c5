//! `set`, `wait`, `explain` and the small commands, against a running wrapper.

use serde_json::Value;
use vord::clock::MINUTE;

use super::*;

#[test]
fn a_declaration_shows_by_the_time_the_command_returns() {
    let world = World::new();
    let agent = world.puppet("agent");
    let id = world.sessions()[0]["id"].as_str().unwrap().to_owned();
    refused(
        &world,
        &["set", "blocked", "--session", &id],
        1,
        "no text is set",
    );
    refused(&world, &["set", "done"], 1, "name a session");
    for (command, wanted) in [
        ("set working", "working turn "),
        ("set blocked Which one", "needs_you question Which one"),
        ("set waiting", "handed_off  Which one"),
        ("park", "paused parked "),
        ("unpark", "handed_off  Which one"),
        ("set done", "done  "),
        ("seen", "idle seen "),
    ] {
        agent.obey(&format!(
            "vord-status {command}; vord-status --template '{{state}} {{reason}} {{detail}}' >~/now"
        ));
        assert_eq!(world.read("now"), format!("{wanted}\n"), "after {command}");
    }
}

#[test]
fn a_flag_shows_until_it_is_seen_and_a_name_until_it_is_cleared() {
    let world = World::new();
    let agent = world.puppet("agent");
    agent.obey("vord-status rename api; vord-status set show the report");
    assert!(status(&world, &[]).contains("● api › the report"));
    status(&world, &["seen", "api"]);
    assert!(!status(&world, &[]).contains('●'));
    status(&world, &["rename", "api", ""]);
    assert_eq!(world.sessions()[0]["name"], Value::Null);
}

#[test]
fn wait_tells_arrival_time_out_and_end_apart() {
    let world = World::new();
    let (mut lease, mut record) = named(&world, "api", MINUTE, &[START]);
    refused(
        &world,
        &["wait", "api", "--until", "done", "--timeout", "10ms"],
        124,
        "is working",
    );
    let mut waiting = world.terminal(&["vord-status", "wait", "api", "--until", "error,done"]);
    happen(&mut record, 0, &[FINISH]);
    lease.publish(&record).unwrap();
    assert_eq!((waiting.exit_code(), waiting.screen().trim()), (0, "done"));
    drop(lease);
    world.wait_for_state("interrupted");
    refused(
        &world,
        &["wait", "api", "--until", "done"],
        1,
        "ended as interrupted",
    );
    assert_eq!(
        status(&world, &["wait", "api", "--until", "interrupted"]),
        "interrupted\n"
    );
}

#[test]
fn explain_gives_each_fact_its_source_rule_and_age() {
    let world = World::new();
    let _session = named(&world, "api", 3 * MINUTE, &[START, PERMISSION]);
    let text = status(&world, &["explain", "api"]);
    assert!(
        text.contains("3m ago      open box: permission  (source hook, rule test)"),
        "{text}"
    );
    let json: Value = serde_json::from_str(&status(&world, &["explain", "api", "--json"])).unwrap();
    assert_eq!(
        [&json["facts"][1]["fact"], &json["session"]["state"]],
        ["running: turn", "needs_you"]
    );
}

#[test]
fn explain_reads_a_message_with_the_bundled_rules_and_the_users() {
    let world = World::new();
    world.config("[[agents.muse.rules]]\nname = 'dry'\nmeans = 'limit'\npattern = 'well is dry'");
    let read = |agent, message| -> Value {
        serde_json::from_str(&status(
            &world,
            &["explain", "--agent", agent, "--message", message, "--json"],
        ))
        .unwrap()
    };
    let limit = read(
        "claude",
        "You've hit your session limit · resets 1:30pm (UTC)",
    );
    assert_eq!(
        limit["resets_at"].as_i64().unwrap() % 86400,
        13 * 3600 + 1800
    );
    assert_eq!(read("claude", "Overloaded")["limit"], false);
    assert_eq!(
        read("muse", "The well is dry").to_string(),
        r#"{"version":1,"limit":true,"resets_at":null,"rule":"dry"}"#
    );
}
