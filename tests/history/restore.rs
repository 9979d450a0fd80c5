use vord::clock::{DAY, HOUR, SECOND};
use vord::status::State;

use super::*;

/// A shell that was hung up in this state.
fn lost(world: &World, id: &str, ago: Millis, state: State, shape: impl FnOnce(&mut Record)) {
    ended(world, id, ago, |record| {
        (record.command, record.kind, record.launch.restart) =
            ("sh".into(), vord::record::Kind::Shell, Some(Vec::new()));
        (
            record.facts.end.as_mut().unwrap().what,
            record.facts.last_state,
        ) = (Ending::Interrupted, Some(state));
        shape(record);
    });
}

fn restored(world: &World, words: &[&str]) -> Vec<String> {
    let commands = printed(world, &[&["restore"], words].concat());
    commands
        .lines()
        .map(|line| {
            line.strip_prefix("vord-history resume ")
                .unwrap()
                .to_owned()
        })
        .collect()
}

#[test]
fn restore_takes_the_active_sessions_of_the_latest_interruption() {
    let world = World::new();
    lost(&world, "yesterday", DAY, State::Working, |_| {});
    lost(&world, "working", HOUR + 4 * SECOND, State::Working, |_| {});
    lost(
        &world,
        "waiting",
        HOUR + 2 * SECOND,
        State::NeedsYou,
        |_| {},
    );
    lost(&world, "resting", HOUR, State::Idle, |_| {});
    lost(&world, "parked", HOUR, State::Paused, |record| {
        record.facts.parked = Some(record.facts.started)
    });
    lost(&world, "child", HOUR, State::Working, |record| {
        record.parent = Some("working".into())
    });
    lost(&world, "script", 0, State::Working, |record| {
        record.launch.piped = true
    });
    ended(&world, "quit", HOUR, |_| {});
    assert_eq!(restored(&world, &[]), ["working", "waiting"]);
    assert_eq!(
        restored(&world, &["--all"]),
        ["working", "waiting", "resting"]
    );
    for id in ["working", "waiting", "resting"] {
        printed(&world, &["resume", id]);
    }
    printed(&world, &["delete", "parked"]);
    assert!(restored(&world, &["--all"]).is_empty());
}

#[test]
fn a_power_cut_takes_sessions_that_had_rested_for_days_but_not_those_found_dead_before() {
    let world = World::new();
    let killed = |id: &str, ago: Millis, found: Millis| {
        let found = Moment::now().wall - found;
        lost(&world, id, ago, State::Idle, |record| {
            (record.facts.exit_code, record.launch.found_lost) = (None, Some(found))
        });
    };
    killed("before", 2 * DAY, DAY);
    killed("resting", 3 * DAY, 0);
    killed("busy", HOUR, 0);
    assert_eq!(restored(&world, &["--all"]), ["resting", "busy"]);
}

#[test]
fn inside_tmux_each_gets_a_window_and_one_that_cannot_come_back_is_named() {
    let mut world = World::new();
    world.stub("tmux", r#"echo "$@" >>"$HOME/tmux""#);
    world.set("TMUX", world.home.join("no-socket,1,0"));
    lost(&world, "moved", SECOND, State::Working, |record| {
        record.place.cwd = "/no/such/place".into()
    });
    lost(&world, "fine", 0, State::Working, |_| {});
    refused(&world, &["restore"], "skipped moved");
    let calls = world.read("tmux");
    assert!(
        calls.lines().count() == 1
            && calls.starts_with("new-window")
            && calls.ends_with("vord-history resume fine\n"),
        "{calls}"
    );
}
