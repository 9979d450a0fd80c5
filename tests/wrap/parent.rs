//! `vord-wrap --parent`: a child in another window.

use serde_json::Value;

use crate::harness::{Terminal, World, until};

/// A wrapped stub, once it obeys and is listed.
fn start(world: &World, name: &str, words: &[&str]) -> (Terminal, Value) {
    let terminal = world.terminal(&[&["vord-wrap", "--name", name], words].concat());
    terminal.wait_for("obeying");
    (terminal, running(world, name))
}

fn running(world: &World, name: &str) -> Value {
    world.wait_for_session(|row| row["name"] == name && row["ended_at"].is_null())
}

fn world_with_stub() -> World {
    let world = World::new();
    world.stub("claude", "obey");
    world
}

#[test]
fn it_is_a_peer_hears_of_peers_and_has_its_own_crash() {
    let world = world_with_stub();
    let (parent, parent_row) = start(&world, "api", &["claude"]);
    let (child, row) = start(&world, "tests", &["--parent", "api", "claude"]);
    assert_eq!(row["parent"], parent_row["id"]);

    parent.obey("report state=working");
    world.wait_for_state("working");
    child.obey(r#"hook '{"hook_event_name":"UserPromptSubmit","session_id":"a"}' > ~/note"#);
    let note = world.read("note");
    assert!(note.contains(parent_row["id"].as_str().unwrap()), "{note}");
    until("it is a peer", || {
        world.run(&["vord-peers"]).stdout.contains("tests")
    });
    child.send("exit 3\n");
    assert_eq!(world.wait_for_state("error/crashed")["name"], "tests");
}

#[test]
fn restore_takes_it_and_the_tie_holds_whichever_is_back_first() {
    let world = World::new();
    world.stub("ssh", "obey");
    let (mut parent, parent_row) = start(&world, "api", &["ssh", "a"]);
    let (mut child, row) = start(&world, "tests", &["--parent", "api", "ssh", "b"]);
    parent.hang_up();
    child.hang_up();
    until("it can be restored", || {
        let ran = world.run(&["vord-history", "restore", "--all"]);
        ran.stdout.contains(row["id"].as_str().unwrap())
    });
    let _child = world.terminal(&["vord-history", "resume", "tests"]);
    assert_eq!(running(&world, "tests")["parent"], parent_row["id"]);
}

#[test]
fn an_unknown_or_ended_parent_starts_nothing() {
    let world = World::new();
    world.run(&["vord-wrap", "--name", "old", "true"]);
    for (parent, cause) in [("nobody", "no session is called"), ("old", "has ended")] {
        let ran = world.run(&["vord-wrap", "--parent", parent, "echo", "started"]);
        assert_eq!((ran.code, ran.stdout.as_str()), (1, ""));
        assert!(ran.stderr.contains(cause), "{ran:?}");
    }
    assert_eq!(world.sessions().len(), 1);
}

#[test]
fn an_agent_may_name_only_its_own_session() {
    let world = world_with_stub();
    let _stranger = start(&world, "stranger", &["claude"]);
    let (agent, row) = start(&world, "api", &["claude"]);
    for prefix in ["", "env -u VORD_SESSION"] {
        agent.obey(&format!(
            "{prefix} vord-wrap --parent stranger true 2> ~/error"
        ));
        assert!(world.read("error").contains("only its own session"));
    }
    let unwrapped = [
        "env",
        "CLAUDECODE=1",
        "vord-wrap",
        "--parent",
        "api",
        "true",
    ];
    assert_eq!(world.run(&unwrapped).code, 1);
    assert_eq!(world.sessions().len(), 2);

    agent.obey("vord-wrap --name own --parent api true");
    let own = world.wait_for_session(|row| row["name"] == "own");
    assert_eq!(own["parent"], row["id"]);
}

#[test]
fn an_agent_that_resumes_a_strangers_child_does_not_get_the_tie() {
    let world = world_with_stub();
    world.stub("ssh", "obey");
    let _stranger = start(&world, "stranger", &["claude"]);
    let (mut child, _) = start(&world, "tests", &["--parent", "stranger", "ssh", "b"]);
    child.hang_up();
    world.wait_for_session(|row| row["name"] == "tests" && !row["ended_at"].is_null());
    let _child = world.terminal(&["env", "CLAUDECODE=1", "vord-history", "resume", "tests"]);
    assert!(running(&world, "tests")["parent"].is_null());
}
