//! `vord-peers board`.

use std::fs;

use serde_json::{Value, json};
use vord::store::board::{Board, Item};

use super::{peers, peers_json, prompt, working, worktree};
use crate::harness::World;

fn with_board() -> World {
    let world = World::new();
    peers(&world, &["board", "on"]);
    world
}

fn items(world: &World) -> Vec<Value> {
    let board = peers_json(world, &["board"]);
    board["items"].as_array().unwrap().clone()
}

#[test]
fn the_board_is_off_until_it_is_turned_on() {
    let ran = World::new().run(&["vord-peers", "board", "add", "Title"]);
    assert!(
        ran.code == 1 && ran.stderr.contains("board.enabled"),
        "{ran:?}"
    );
}

#[test]
fn items_are_added_assigned_and_closed_on_one_board_for_all_worktrees() {
    let mut world = with_board();
    let other = worktree(&world);
    let (_lease, ada) = working(&world, "ada", |_| {});
    assert_eq!(
        peers(&world, &["board", "add", "Round", "--why", "A cent"]),
        "1\n"
    );
    world.project = other.cwd.into();
    assert_eq!(
        peers(
            &world,
            &["board", "add", "--question", "Keep it?", "--assign", "user"]
        ),
        "2\n"
    );
    peers(&world, &["board", "assign", "1", "ada"]);
    let expected = [
        &format!("  1  todo      Round  (ada, {})\n", ada.id),
        "               why: A cent\n",
        "  2  question  Keep it?  (the user)\n",
    ];
    assert_eq!(peers(&world, &["board"]), expected.concat());
    peers(&world, &["board", "done", "2"]);
    let open = items(&world);
    assert_eq!(open.len(), 1);
    assert_eq!(
        open[0]["assignee"],
        json!({"session": ada.id, "name": "ada"})
    );
    world.project = world.home.clone();
    assert!(items(&world).is_empty());
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let world = with_board();
    let cases: [(&[&str], &str); 5] = [
        (&["add", " "], "empty"),
        (&["add", &"x".repeat(121)], "limit is 120"),
        (
            &["add", "Title", "--why", &"x".repeat(1001)],
            "limit is 1000",
        ),
        (&["add", "Title", "--assign", "ghost"], "ghost"),
        (&["done", "7"], "number 7"),
    ];
    for (words, cause) in cases {
        let ran = world.run(&[&["vord-peers", "board"], words].concat());
        assert!(ran.code == 1 && ran.stderr.contains(cause), "{ran:?}");
    }
    assert!(items(&world).is_empty());
}

#[test]
fn twenty_writers_at_once_lose_nothing() {
    let world = with_board();
    std::thread::scope(|scope| {
        for number in 0..20 {
            let world = &world;
            scope.spawn(move || peers(world, &["board", "add", &format!("Item {number}")]));
        }
    });
    let items = items(&world);
    assert_eq!(items.len(), 20);
    for (index, item) in items.iter().enumerate() {
        assert_eq!(item["number"], index + 1);
        let title = format!("Item {index}");
        assert!(items.iter().any(|item| item["title"] == title));
    }
}

#[test]
fn a_damaged_board_is_named_and_never_overwritten() {
    let world = with_board();
    peers(&world, &["board", "add", "Title"]);
    let path = world.store().board_file(world.project.to_str().unwrap());
    fs::write(&path, "{\"version\": 1, \"ite").unwrap();
    let ran = world.run(&["vord-peers", "board", "add", "Other"]);
    assert!(
        ran.code == 1 && ran.stderr.contains(path.to_str().unwrap()),
        "{ran:?}"
    );
    assert_eq!(fs::read_to_string(path).unwrap(), "{\"version\": 1, \"ite");
}

#[test]
fn the_board_is_bounded_and_drops_only_finished_items() {
    let mut board = Board::default();
    for _ in 0..500 {
        board.add(Item::default()).unwrap();
    }
    let refusal = board.add(Item::default()).unwrap_err();
    assert!(refusal.to_string().contains("500"));
    for number in 2..=500 {
        board.amend(number, |item| item.is_done = true).unwrap();
    }
    assert_eq!(board.items.len(), 201);
    assert_eq!(board.open().next().unwrap().number, 1);
}

#[test]
fn a_running_session_hears_of_the_board_and_its_changes() {
    let world = World::new();
    let stub = world.puppet("codex");
    assert_eq!(prompt(&world, &stub), "");
    peers(&world, &["board", "on"]);
    assert!(prompt(&world, &stub).contains("board is empty"));
    peers(&world, &["board", "add", "Round"]);
    assert!(prompt(&world, &stub).contains("new: #1"));
    assert_eq!(prompt(&world, &stub), "");
}
