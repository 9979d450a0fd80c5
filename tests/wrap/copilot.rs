//! Copilot's wiring and files, on a stub.

use serde_json::json;
use vord::messages::freedom;
use vord::record::Freedom;

use crate::harness::World;

const FOLDER: &str = ".copilot/session-state/talk";

fn add_event(world: &World, kind: &str, data: serde_json::Value) {
    let path = format!("{FOLDER}/events.jsonl");
    let now = jiff::Timestamp::now().to_string();
    let event = json!({"type": kind, "data": data, "timestamp": now});
    let file = std::fs::File::options()
        .append(true)
        .create(true)
        .open(world.home.join(path));
    std::io::Write::write_all(&mut file.unwrap(), format!("{event}\n").as_bytes()).unwrap();
}

#[test]
fn its_conversation_is_found_by_its_lock_and_resumed_without_a_freer_flag() {
    let world = World::new();
    let open = json!({"another": {}, "talk": {}}).to_string();
    world.write(".copilot/open-sessions-state.json", open);
    world.write(".copilot/session-state/another/events.jsonl", "{}\n");
    world.write(".copilot/session-state/another/inuse.1.lock", "");
    world.write(&format!("{FOLDER}/workspace.yaml"), "");
    world.stub("copilot", &format!("touch ~/{FOLDER}/inuse.$$.lock; obey"));
    let flags = [
        "--yolo",
        "--deny-tool",
        "write",
        "--mode",
        "autopilot",
        "-i",
        "Go",
    ];
    let mut terminal =
        world.terminal(&[&["vord-wrap", "--name", "it", "copilot"], &flags[..]].concat());
    terminal.wait_for("obeying");
    add_event(
        &world,
        "session.start",
        json!({"context": {"cwd": world.project}}),
    );
    add_event(
        &world,
        "session.permissions_changed",
        json!({"allowAllPermissions": true}),
    );
    add_event(&world, "user.message", json!({"content": "Go"}));
    terminal.obey("echo drawn");
    let row = world.wait_for_session(|row| row["mode"] == "allow-all");
    assert_eq!(row["conversation"], "talk");
    terminal.send("exit 0\n");
    assert_eq!(terminal.exit_code(), 0);

    let command = world
        .run(&["vord-history", "resume", "it", "--print"])
        .stdout;
    assert!(
        command.ends_with(" copilot --deny-tool write --resume talk\n"),
        "{command}"
    );
}

#[test]
fn a_launch_that_allows_all_tools_is_known_to_be_unchecked() {
    let cases: [(&[&str], bool); 4] = [
        (&["copilot", "--allow-all-tools"], true),
        (&["env", "COPILOT_ALLOW_ALL= Yes", "copilot"], true),
        (&["env", "COPILOT_ALLOW_ALL=0", "copilot"], false),
        (&["copilot", "-i", "--allow-all-tools"], false),
    ];
    for (words, is_free) in cases {
        let world = World::new();
        world.stub("copilot", "");
        world.run(&[&["vord-wrap", "--name", "it"], words].concat());
        let record = world.store().find(Some("it")).unwrap().record;
        let is_unchecked = freedom(&record) == Some(Freedom::Unchecked);
        assert_eq!(is_unchecked, is_free, "{words:?}");
    }
}

#[test]
fn a_prompt_that_it_would_save_to_a_file_is_refused() {
    let world = World::new();
    let _terminal = world.puppet("copilot");
    let id = world.wait_for_session(|_| true)["id"].clone();
    let words = ["vord-status", "send", id.as_str().unwrap(), "--queue", "-"];
    let ran = world.run_with_input(&words, "a\t".repeat(4001).as_bytes());
    assert!(
        ran.code == 3 && ran.stderr.contains("20000 bytes"),
        "{ran:?}"
    );
}

#[test]
fn only_a_conversation_gets_the_plugin() {
    let world = World::new();
    world.stub("copilot", r#"echo "$@""#);
    let arguments = |words: &[&str]| {
        world
            .run(&[&["vord-wrap", "copilot"], words].concat())
            .stdout
    };
    assert_eq!(arguments(&["mcp", "list"]), "mcp list\n");
    assert_eq!(arguments(&["--acp"]), "--acp\n");
    assert!(world.sessions().is_empty());
    assert!(arguments(&["-p", "help"]).starts_with("--plugin-dir="));
    assert_eq!(world.sessions().len(), 1);
}
