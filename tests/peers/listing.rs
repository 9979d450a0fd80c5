//! Who is listed as a peer.

use serde_json::json;
use vord::clock::{MINUTE, Millis, Moment};
use vord::git::Place;
use vord::record::Edit;
use vord::status::{Ask, Event};

use super::{happen, peers, peers_json, working, worktree};
use crate::harness::World;

fn titles(world: &World, words: &[&str]) -> Vec<String> {
    let listing = peers_json(world, words);
    let rows = listing["peers"].as_array().unwrap();
    let mut titles: Vec<String> = rows
        .iter()
        .map(|row| row["title"].as_str().unwrap().to_owned())
        .collect();
    titles.sort();
    titles
}

#[test]
fn alone_it_says_so_and_writes_nothing() {
    let world = World::new();
    assert_eq!(
        peers(&world, &[]),
        "No other agent is working in this project.\n"
    );
    assert_eq!(peers_json(&world, &[]), json!({"version": 1, "peers": []}));
    assert!(!world.store().root().exists());
}

#[test]
fn only_other_live_working_top_level_sessions_are_peers() {
    let mut world = World::new();
    let (_own, own) = working(&world, "own", |_| {});
    let (_shell, shell) = working(&world, "shell", |_| {});
    let _kept = [
        working(&world, "peer", |record| record.host = Some(shell.id)),
        working(&world, "child", |record| {
            record.parent = Some(own.id.clone());
        }),
        working(&world, "blocked", |record| {
            happen(record, Event::BoxOpened(Ask::Permission, None));
        }),
        world.plant("codex", |record| {
            happen(record, Event::BoxOpened(Ask::Dialog, None));
        }),
        world.plant("kimi", |record| happen(record, Event::Ready)),
    ];
    drop(working(&world, "dead", |_| {}));
    world.set("VORD_SESSION", &own.id);
    crate::harness::until("the dead session's lock is free", || {
        titles(&world, &[]) == ["peer"]
    });
    assert_eq!(titles(&world, &["--waiting"]), ["blocked", "peer"]);
    assert!(peers(&world, &["--waiting"]).contains("waiting: permission"));
}

#[test]
fn worktrees_are_one_project_and_other_projects_are_background() {
    let world = World::new();
    let other = worktree(&world);
    let edit = |file: &str, age: Millis| Edit {
        path: format!("{}/{file}", other.checkout),
        serial: 0,
        at: Moment::now() + -age,
    };
    let edits = vec![
        edit("old.rs", 11 * MINUTE),
        edit("a.rs", MINUTE),
        edit("src/b.rs", 0),
    ];
    let _kept = [
        working(&world, "near", |_| {}),
        working(&world, "beside", |record| {
            record.place = other.clone();
            record.teamwork.edits = edits;
        }),
        working(&world, "far", |record| {
            record.place = Place::of(&world.home);
        }),
    ];
    assert_eq!(titles(&world, &[]), ["beside", "near"]);
    let text = peers(&world, &[]);
    assert!(
        text.contains(&format!(
            "claude, branch feature, {}\n    edited src/b.rs, a.rs\n",
            other.cwd
        )),
        "{text}"
    );
    assert_eq!(text.matches("same checkout").count(), 1);
    assert!(text.ends_with("see `vord-peers --all`.\n") && !text.contains("\"far\""));
    let all = peers(&world, &["--all"]);
    let (relevant, background) = all.split_once("Background").unwrap();
    assert!(relevant.contains("\"near\"") && background.contains("\"far\""));
    for row in peers_json(&world, &["--all"])["peers"].as_array().unwrap() {
        let expected = match row["title"].as_str().unwrap() {
            "near" => json!([true, true, []]),
            "beside" => json!([true, false, ["src/b.rs", "a.rs"]]),
            _ => json!([false, false, []]),
        };
        assert_eq!(
            json!([row["relevant"], row["same_checkout"], row["files"]]),
            expected
        );
    }
}

#[test]
fn a_hostile_title_or_path_stays_on_its_line() {
    let world = World::new();
    let _kept = working(&world, "a\x1b[2J\nb", |record| {
        record.place.cwd = "/x\ny\x07".into();
    });
    let text = peers(&world, &[]);
    assert!(
        text.lines().count() == 2 && !text.contains(['\x1b', '\x07']),
        "{text:?}"
    );
}
