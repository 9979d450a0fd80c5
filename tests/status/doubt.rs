//! A light that may be old, and a reader that cannot see, say so in every view.

use vord::clock::{HOUR, SECOND};
use vord::summary::Document;

use super::*;
use crate::harness::until;

const ONE_LINE_FORMATS: [&str; 8] = [
    "line",
    "tmux",
    "zsh",
    "bash",
    "fish",
    "sketchybar",
    "waybar",
    "swiftbar",
];

/// A working session whose wrapper has not been heard of for an hour.
fn frozen(world: &World) -> (Lease, Record) {
    world.plant("claude", |record| {
        record.name = Some("api".to_owned());
        happen(record, HOUR, &[START]);
        record.refreshed = Moment::now() + -HOUR;
    })
}

/// A file in place of the directory, since root could read one without permissions.
fn blind(world: &World) {
    world.write(".local/state/vord/live", "");
}

fn first_line(world: &World, words: &[&str]) -> String {
    let ran = run(world, words);
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout.lines().next().unwrap_or_default().to_owned()
}

#[test]
fn every_bar_and_prompt_marks_a_stale_light() {
    let world = World::new();
    let _session = frozen(&world);
    for format in ONE_LINE_FORMATS {
        let line = first_line(&world, &["--format", format]);
        assert!(line.contains("(1 stale)"), "{format}: {line}");
    }
    let own = |format, template| first_line(&world, &["--format", format, "--template", template]);
    assert_eq!(own("tmux", "{symbol} {title}"), "❔ api (1 stale)");
    assert_eq!(own("line", "{counts}"), "🟢1 (1 stale)");
    assert_eq!(own("line", "{green} {stale}"), "1 1");
}

#[test]
fn the_table_the_live_view_and_the_commands_mark_a_stale_light() {
    let world = World::new();
    let _session = frozen(&world);
    assert!(status(&world, &[]).contains("❔ working: stale"));
    assert!(status(&world, &["explain", "api"]).contains("working: stale"));
    assert_eq!(world.sessions()[0]["stale"], true);
    assert_eq!(
        status(&world, &["jump"]),
        "no session is known to need you (1 stale)\n"
    );
    let wait = ["wait", "api", "--until", "done", "--timeout", "0"];
    refused(&world, &wait, 124, "is stale");
    let view = world.terminal(&["vord-status", "--watch"]);
    view.wait_for("(1 stale)  nobody is known to need you");
}

#[test]
fn no_view_takes_an_unreadable_directory_for_an_empty_one() {
    let world = World::new();
    blind(&world);
    for format in ONE_LINE_FORMATS {
        let line = first_line(&world, &["--format", format]);
        assert!(line.contains("(read error)"), "{format}: {line}");
    }
    assert!(first_line(&world, &["--format", "sketchybar"]).starts_with("drawing=on"));
    assert!(first_line(&world, &["--format", "waybar"]).contains("cannot read"));
    let document: Document = serde_json::from_str(&first_line(&world, &["--json"])).unwrap();
    assert!(document.warnings[0].contains("cannot read"));
    assert!(first_line(&world, &["jump"]).ends_with("(read error)"));
    let table = world.terminal(&["vord-status"]);
    table.wait_for("no session could be read");
}

#[test]
fn the_live_view_keeps_a_warning_for_as_long_as_it_holds() {
    let world = World::new();
    let _session = named(&world, "api", SECOND, &[START]);
    let damaged = world.write(".local/state/vord/live/bad.json", "{");
    let view = world.terminal(&["vord-status", "--watch"]);
    view.wait_for("(read error)");
    view.send(" ");
    view.wait_for("In /");
    view.wait_for("bad.json");
    std::fs::remove_file(damaged).unwrap();
    view.wait_for("nobody needs you");
    until("the warning goes", || !view.screen().contains("bad.json"));
}
