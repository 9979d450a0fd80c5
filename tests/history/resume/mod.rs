//! `vord-history resume`.

mod commands;
mod conversation;
mod defined_before;
mod launchers;
mod muse;
mod place;

use std::fs;

use vord::clock::{HOUR, MINUTE, SECOND};

use super::*;
use crate::harness::{eventually, signal, until};

/// What the stub noted of its launch by `vord-history resume WORDS`, run from the home.
fn relaunch(world: &World, words: &[&str]) -> Vec<String> {
    let from_home = ["sh", "-c", "cd && exec vord-history resume \"$@\"", "sh"];
    let terminal = world.terminal(&[&from_home, words].concat());
    terminal.wait_for("obeying");
    quit(terminal);
    world.read("launch").lines().map(str::to_owned).collect()
}

/// The ended session `one`, whose conversation `talk` is an hour old.
fn with_conversation(world: &World, shape: impl FnOnce(&mut Record)) {
    world.stub("claude", NOTES_LAUNCH);
    transcript(world, ".claude", "talk", HOUR, "plums");
    ended(world, "one", 0, |record| {
        record.about.enter("talk");
        shape(record);
    });
}

#[test]
fn the_last_mode_and_the_model_come_back_and_the_prompt_does_not() {
    let world = World::new();
    transcript(&world, ".claude", "talk", 0, "plums");
    quit(converse(
        &world,
        &[
            "claude",
            "--dangerously-skip-permissions",
            "build",
            "--model",
            "opus",
        ],
        "plan",
    ));
    transcript(&world, ".claude", "newer", 0, "pears");
    let before = ids(&world, &[]);
    for _ in 0..2 {
        let launch = relaunch(&world, &["it"]);
        assert_eq!(launch[..2], [world.project.to_str().unwrap(), "unset"]);
        assert_eq!(
            launch[2..],
            [
                "--model",
                "opus",
                "--permission-mode",
                "plan",
                "--resume",
                "talk"
            ]
        );
    }
    assert_eq!(ids(&world, &[]), before);
}

#[test]
fn a_killed_wrapper_leaves_a_resumable_session_whoever_has_its_pid() {
    let world = World::new();
    transcript(&world, ".claude", "talk", 0, "plums");
    let mut terminal = converse(&world, &["claude"], "default");
    signal(terminal.pid(), libc::SIGKILL);
    terminal.exit_code();
    let mut bystander = world.command(&["sleep", "600"]).spawn().unwrap();
    let id = eventually(|| ids(&world, &[]).pop().ok_or("not listed".into()));
    let path = world.store().live_file(&id);
    let mut record: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    record["pid"] = bystander.id().into();
    fs::write(&path, record.to_string()).unwrap();
    assert_eq!(relaunch(&world, &["it"]).last().unwrap(), "talk");
    assert!(bystander.try_wait().unwrap().is_none());
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
}

#[test]
fn a_hang_up_leaves_a_resumable_session() {
    let world = World::new();
    transcript(&world, ".claude", "talk", 0, "plums");
    converse(&world, &["claude"], "default").hang_up();
    world.wait_for_state("interrupted");
    assert_eq!(relaunch(&world, &["it"]).last().unwrap(), "talk");
}

#[test]
fn of_racing_resumes_one_starts_the_agent() {
    let world = World::new();
    with_conversation(&world, |_| {});
    let racers: Vec<Terminal> = (0..4)
        .map(|_| world.terminal(&["vord-history", "resume", "one"]))
        .collect();
    let count = |text: &str| {
        racers
            .iter()
            .filter(|racer| racer.screen().contains(text))
            .count()
    };
    until("one runs and three yield", || {
        count("obeying") == 1 && count(" running") == 3
    });
    assert_eq!(world.read("starts"), "started\n");
    assert_eq!(
        printed(&world, &["resume", "one", "--print"]),
        "vord-status jump one\n"
    );
}

#[test]
fn a_resume_that_cannot_be_wired_starts_nothing_and_keeps_the_record() {
    let world = World::new();
    with_conversation(&world, |_| {});
    world.write(".local/state/vord/plugins", "in the way");
    refused(&world, &["resume", "one"], "nothing was started");
    assert_eq!(
        (world.read("starts"), ids(&world, &[])),
        (String::new(), vec!["one".to_owned()])
    );
}

#[test]
fn a_secret_is_not_stored_and_its_flag_is_asked_about() {
    let world = World::new();
    transcript(&world, ".claude", "talk", 0, "plums");
    quit(converse(
        &world,
        &["claude", "--settings", r#"{"env": {"A": "hunter2"}}"#],
        "default",
    ));
    assert!(!state_text(&world).contains("hunter2"));
    refused(
        &world,
        &["resume", "it"],
        "ran with --settings, which could not be stored",
    );
    assert!(
        printed(
            &world,
            &["resume", "it", "--print", "--", "--settings", "s.json"]
        )
        .ends_with("--settings s.json\n")
    );
    let mut asking = world.terminal(&["vord-history", "resume", "it"]);
    asking.wait_for("[y/N]");
    asking.send("\n");
    assert_eq!(
        (asking.exit_code(), world.read("starts").lines().count()),
        (1, 1)
    );
    assert_eq!(relaunch(&world, &["it", "--yes"]).last().unwrap(), "talk");
}
