//! `--watch`, as a stream and as a live view.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use vord::clock::{MINUTE, SECOND};

use super::*;
use crate::harness::{Terminal, signal, until};

#[test]
fn a_stream_has_a_line_for_each_change_and_ends_with_its_reader() {
    let world = World::new();
    let mut watcher = world
        .command(&["vord-status", "--watch"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(watcher.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "");
    let (mut lease, mut record) = named(&world, "api", SECOND, &[START]);
    assert_eq!(lines.next().unwrap(), "🟢1");
    lease.publish(&record).unwrap();
    befall(&mut record, 0, &[PERMISSION]);
    lease.publish(&record).unwrap();
    assert_eq!(lines.next().unwrap(), "🟡1");
    // Like a killed wrapper, this changes no file.
    drop(lease);
    assert_eq!(lines.next().unwrap(), "");
    drop(lines);
    until("the watcher ends", || watcher.try_wait().unwrap().is_some());
    assert!(watcher.wait().unwrap().success());
}

#[test]
fn the_view_moves_peeks_parks_and_dismisses() {
    let world = World::new();
    let _first = world.plant("claude", |record| {
        record.about.last_answer = Some(HOSTILE.to_owned());
        befall(record, MINUTE, &[PERMISSION]);
    });
    let agent = world.puppet("agent");
    agent.obey("vord-status set blocked Which one");
    let mut view = world.terminal(&["vord-status", "--watch"]);
    view.wait_for("2 need you");
    view.send(" ");
    view.wait_for(PLAIN);
    view.send("jp");
    view.wait_for("paused: parked");
    view.send("p");
    view.wait_for("2 need you");
    view.send("d");
    view.wait_for("1 needs you");
    view.send("q");
    assert_eq!(view.exit_code(), 0);
}

#[test]
fn the_view_scrolls_survives_any_size_and_gives_the_terminal_back() {
    let world = World::new();
    let _sessions: Vec<_> = (10..40)
        .map(|n| named(&world, &format!("日本語{n}"), (60 - n) * SECOND, &[START]))
        .collect();
    let mut view = Terminal::open(world.command(&["vord-status", "--watch"]), [40, 10, 0, 0]);
    view.wait_for("日本語10");
    view.send("G ");
    view.wait_for("日本語39");
    for size in [[2, 2, 0, 0], [7, 4, 0, 0], [100, 50, 0, 0]] {
        view.resize(size);
    }
    view.wait_for("日本語10");
    signal(view.pid(), libc::SIGTERM);
    assert_eq!(view.exit_code(), 0);
    assert_eq!(view.screen().trim(), "");
}

#[test]
fn the_view_ends_when_its_window_closes() {
    let world = World::new();
    let mut view = world.terminal(&["vord-status", "--watch"]);
    view.wait_for("no sessions");
    view.hang_up();
    assert_ne!(view.exit_code(), 101);
}
