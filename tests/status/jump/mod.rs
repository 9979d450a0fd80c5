//! `jump`, with stand-ins that answer as the real remote controls do.

mod desktops;
mod multiplexers;
mod terminals;

use vord::clock::MINUTE;
use vord::status::Event;

use super::{PERMISSION, START, named, refused, status};
use crate::harness::{Terminal, World, binaries};

type Variables<'a> = &'a [(&'a str, &'a str)];

/// Puts a program where only the terminals have it on their PATH. It appends its arguments to
/// `calls`, each in brackets, and then runs `body`.
fn tool(world: &World, name: &str, body: &str) {
    let log = r#"echo "${0##*/} $(printf '[%s]' "$@")" >>~/calls"#;
    world.script(
        &format!("tools/{name}"),
        &format!("#!/bin/sh\n{log}\n{body}\n"),
    );
}

/// Runs `start` with a terminal's variables. All that follows lacks them, as a bar's click does.
fn in_terminal<T>(world: &mut World, variables: Variables, start: impl Fn(&World) -> T) -> T {
    let home = world.home.display();
    let path = format!(
        "{home}/tools:{home}/bin:{}:/usr/bin:/bin",
        binaries().display()
    );
    world.set("PATH", path);
    for (name, value) in variables {
        world.set(name, value);
    }
    let started = start(world);
    world.variables.clear();
    started
}

/// A session named `api` that needs the user.
fn session_in(world: &mut World, variables: Variables) -> Terminal {
    let session = in_terminal(world, variables, |world| world.puppet("agent"));
    session.obey("vord-status rename api; vord-status set blocked why");
    world.wait_for_session(|row| row["state"] == "needs_you" && !row["pid"].is_null());
    session
}

/// Jumps, and returns the calls that it took.
#[track_caller]
fn arrives(world: &World) -> String {
    world.write("calls", "");
    assert_eq!(status(world, &["jump", "--strict"]), "");
    world.read("calls")
}

/// The jump does not get there. It says why, and fails if it was asked to.
#[track_caller]
fn stays(world: &World, reason: &str) {
    let said = status(world, &["jump"]);
    assert!(
        said.contains(" runs in ") && said.contains(reason),
        "{said}"
    );
    refused(world, &["jump", "--strict"], 1, reason);
}

#[test]
fn where_nothing_takes_commands_it_says_where_the_session_is() {
    let mut world = World::new();
    let _session = session_in(&mut world, &[]);
    stays(&world, "runs in a terminal on /dev/");
}

#[test]
fn only_a_session_that_is_owed_attention_is_next_and_an_ended_one_is_refused() {
    let world = World::new();
    let parked = [START, PERMISSION, Event::Parked(true)];
    let (lease, _) = named(&world, "api", MINUTE, &parked);
    assert_eq!(status(&world, &["jump"]), "no session needs you\n");
    refused(&world, &["jump", "--strict"], 1, "no session needs you");
    drop(lease);
    world.wait_for_state("interrupted");
    refused(&world, &["jump", "api"], 1, "vord-history resume");
}
