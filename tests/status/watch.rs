//! `--watch`, as a stream and as a live view.

use std::io::{BufRead, BufReader};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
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
    happen(&mut record, 0, &[PERMISSION]);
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
        happen(record, MINUTE, &[PERMISSION]);
    });
    let agent = world.puppet("agent");
    agent.obey("vord-status set blocked Which one");
    let mut view = world.terminal(&["vord-status", "--watch"]);
    view.wait_for("2 need you");
    view.send(" ");
    view.wait_for(PLAIN);
    view.send("jp");
    until("it is parked and left", || {
        let screen = view.screen();
        screen.contains("paused: parked") && screen.contains("▌🟡")
    });
    view.send("Gp");
    view.wait_for(": unparked");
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

/// tmux shuts its own sending side of a job's socket. Only macOS can take that for a hang-up.
#[test]
fn a_stream_outlasts_a_half_closed_socket_and_ends_with_a_closed_one() {
    let world = World::new();
    let (ours, theirs) = UnixStream::pair().unwrap();
    ours.shutdown(Shutdown::Write).unwrap();
    let mut watcher = world
        .command(&["vord-status", "--watch"])
        .stdout(OwnedFd::from(theirs))
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(ours).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "");
    let _session = named(&world, "api", SECOND, &[START]);
    assert_eq!(lines.next().unwrap(), "🟢1");
    drop(lines);
    until("the watcher ends", || watcher.try_wait().unwrap().is_some());
    assert!(watcher.wait().unwrap().success());
}

#[test]
fn every_view_and_feed_ends_when_its_terminal_closes_without_a_signal() {
    let world = World::new();
    let mut agent = world.puppet("claude");
    agent.obey("vord-status rename api");
    agent.send("exit 0\n");
    assert_eq!(agent.exit_code(), 0);
    for (command, ready, code) in [
        ("vord-status --watch", "q quit", 0),
        ("vord-status --watch --json", "sessions", 0),
        ("vord-history", "filter:", 1),
        ("vord-history view api", "q quit", 1),
    ] {
        // The shell leads the session and survives its SIGHUP, so the command gets none.
        let line = format!("trap : HUP; {command}; exit $?");
        let mut terminal = world.terminal(&["sh", "-c", &line]);
        terminal.wait_for(ready);
        // Half a sequence leaves the reader of keys waiting for the rest.
        terminal.send("\x1b[1");
        terminal.hang_up();
        assert_eq!(terminal.exit_code(), code, "{command}");
    }
}

#[test]
fn ctrl_z_gives_the_terminal_back_and_fg_draws_the_view_again() {
    let world = World::new();
    let line = "stty -g >~/before; vord-status --watch; stty -g >~/after; echo away; read _; fg";
    let mut shell = world.terminal(&["sh", "-mc", line]);
    shell.wait_for("no sessions");
    shell.send("\x1a");
    shell.wait_for("away");
    assert!(!shell.screen().contains("no sessions"));
    assert_eq!(world.read("after"), world.read("before"));
    shell.send("\n");
    shell.wait_for("no sessions");
    shell.send("q");
    assert_eq!(shell.exit_code(), 0);
}
