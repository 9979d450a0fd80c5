//! Choosing sessions by their project's name, their state and their agent, and all at once.

use vord::clock::MINUTE;
use vord::status::Ending;

use super::*;

#[test]
fn a_project_is_found_by_the_name_in_the_table() {
    let world = World::new();
    let _here = named(&world, "cart", MINUTE, &[START]);
    let _there = world.plant("codex", |record| {
        record.name = Some("orders".to_owned());
        record.place.project = "/gone/api".to_owned();
        record.marked_done = true;
    });
    assert_eq!(titles(&world, &["--project", "api"]), "orders");
    assert_eq!(titles(&world, &["--project", "shop"]), "cart");
    refused(&world, &["--project", "ap"], 1, "nor the name");
    let past = |name| world.run(&["vord-history", "--project", name]).stdout;
    assert!(past("api").contains("orders") && !past("shop").contains("orders"));
}

#[test]
fn the_state_filter_takes_several_and_finds_the_ended() {
    let world = World::new();
    let _sessions = [
        named(&world, "busy", MINUTE, &[START]),
        named(&world, "asks", MINUTE, &[START, PERMISSION]),
        named(&world, "over", MINUTE, &[START, FINISH]),
    ];
    let (mut lease, record) = named(&world, "quit", MINUTE, &[Event::Exited(Ending::Quit, None)]);
    lease.close(&record).unwrap();
    assert_eq!(titles(&world, &["--state", "done,needs_you"]), "asks over");
    assert_eq!(titles(&world, &["--state", "archived"]), "quit");
    refused(&world, &["--state", "amber"], 2, "needs_you");
}

#[test]
fn an_unknown_agent_gets_a_warning_but_one_that_is_only_absent_does_not() {
    let world = World::new();
    world.config("[agents.muse]");
    let _session = world.plant("make", |_| {});
    for known in ["kimi", "muse", "make"] {
        status(&world, &["--agent", known]);
    }
    let ran = run(&world, &["--agent", "clod"]);
    let mut known = Vec::from_iter(vord::agents::ALL.iter().map(|agent| agent.name));
    known.extend(["make", "muse"]);
    known.sort_unstable();
    let warning = format!(
        "no agent is called clod; the known ones are {}",
        known.join(", ")
    );
    assert!(ran.code == 0 && ran.stderr.contains(&warning), "{ran:?}");
}

#[test]
fn seen_all_marks_every_session_that_it_can_reach() {
    let world = World::new();
    let agents = [world.puppet("agent"), world.puppet("agent")];
    agents[0].obey("vord-status set done");
    agents[1].obey("vord-status set show this");
    world.wait_for_state("done");
    world.wait_for_session(|row| row["flag"] == "this");
    let socketless = named(&world, "mute", MINUTE, &[START, FINISH]);
    refused(&world, &["seen", "--all"], 1, "1 session(s) could not");
    let has_news = |row: &&serde_json::Value| row["unread"] == true || row["flag"].is_string();
    assert_eq!(world.sessions().iter().filter(has_news).count(), 1);
    drop(socketless);
    status(&world, &["seen", "--all"]);
    refused(&world, &["seen", "--all", "mute"], 2, "cannot be used");
}
