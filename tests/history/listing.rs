//! The list, the search and the picker.

use vord::clock::HOUR;

use super::*;
use crate::harness::fixtures;

#[test]
fn ended_and_done_sessions_are_listed_newest_first_with_their_id_first() {
    let world = World::new();
    assert_eq!(printed(&world, &[]), "No session has ended yet.\n");
    ended(&world, "old", 2 * HOUR, |record| {
        record.name = Some("tax\x1b[31m\nrate".into());
        record.place.branch = Some("main".into());
    });
    ended(&world, "child", 5 * MINUTE, |record| {
        record.name = Some("help".into());
        record.parent = Some("old".into());
    });
    let _live = world.plant("codex", |_| {});
    let _done = world.plant("kimi", |record| {
        record.id = "fin".into();
        record.marked_done = true;
    });
    let listed = printed(&world, &["list"]);
    let lines: Vec<String> = listed.lines().map(vord::text::clean).collect();
    assert!(
        lines.len() == 3 && lines[0].starts_with("fin ") && lines[0].ends_with("running, done"),
        "{listed}"
    );
    assert_eq!(
        lines[1],
        "child ↳ help claude shop - 5m ago exited, child of old (tax[31m rate)"
    );
    assert_eq!(
        lines[2],
        "old tax[31m rate claude shop main 2h 0m ago exited"
    );
    let old = &rows(&world, &[])[2];
    assert!(
        old["exit_code"] == 0
            && old["state"] == "archived"
            && old["ended_at"].as_i64() > old["started_at"].as_i64()
    );
}

#[test]
fn a_damaged_record_costs_only_itself_and_can_be_deleted() {
    let world = World::new();
    ended(&world, "good", 0, |_| {});
    world.write(".local/state/vord/archive/bad.json", "{\"vers");
    let ran = history(&world, &[]);
    assert!(
        ran.code == 0 && ran.stdout.starts_with("good") && ran.stderr.lines().count() == 1,
        "{ran:?}"
    );
    printed(&world, &["delete", "bad"]);
    assert_eq!(history(&world, &[]).stderr, "");
}

#[test]
fn search_finds_speech_in_transcripts_and_text_in_recordings_but_no_tool_input() {
    let world = World::new();
    transcript(
        &world,
        ".claude",
        "first",
        0,
        "Round the \"Größe\"\nof plums",
    );
    let content = json!([{"text": "Pears it is."}, {"input": "walnut"}]);
    let answer = json!({"type": "assistant", "message": {"content": content}});
    world.write(".claude/projects/shop/second.jsonl", format!("{answer}\n"));
    ended(&world, "talker", 0, |record| {
        record.about.enter("first");
        record.about.enter("second");
    });
    ended(&world, "filmed", HOUR, |record| {
        record.place.branch = Some("fix/pears".into());
        record.place.project = "/other".into();
    });
    record_output(
        &world,
        "filmed",
        1,
        b"\x1b[1mdr\x1b[mied\x1b[1Cfigs\x1b]0;walnut\x07",
    );
    assert!(
        printed(&world, &["search", "\"GRÖßE\" of"])
            .ends_with("you: Round the \"Größe\" of plums\n")
    );
    assert_eq!(ids(&world, &["search", "pears"]), ["talker", "filmed"]);
    assert_eq!(ids(&world, &["search", "pears", "--project"]), ["talker"]);
    assert_eq!(ids(&world, &["search", "dried", "figs"]), ["filmed"]);
    assert_eq!(
        printed(&world, &["search", "walnut"]),
        "No session mentions 'walnut'.\n"
    );
    refused(
        &world,
        &["search", &"x".repeat(2000)],
        "longer than 1000 bytes",
    );
}

#[test]
fn the_picker_filters_previews_replays_and_resumes() {
    let world = World::new();
    world.stub("claude", NOTES_LAUNCH);
    transcript(&world, ".claude", "talk", 0, "plums");
    ended(&world, "new", 0, |_| {});
    ended(&world, "old", HOUR, |record| {
        record.name = Some("Taxes".into());
        record.about.enter("talk");
    });
    record_output(&world, "old", 1, b"its last screen");
    let terminal = world.terminal(&["vord-history"]);
    for (keys, shown) in [
        ("", "2 of 2"),
        // Long enough not to be in the random name of the home, which the filter sees.
        ("taxes", "its last screen"),
        ("\t", "q quit"),
        ("q", "1 of 2"),
        ("\r", "obeying"),
    ] {
        terminal.send(keys);
        terminal.wait_for(shown);
    }
    assert!(world.read("launch").ends_with("talk\n"));
}

#[test]
fn a_state_directory_of_version_1_still_opens() {
    let mut world = World::new();
    let fixture = fixtures().join("state-v1");
    let copied = world.run(&["cp", "-R", fixture.to_str().unwrap(), "../state"]);
    assert_eq!(copied.code, 0);
    world.set("VORD_STATE_DIR", world.home.join("state"));
    let listed = history(&world, &[]);
    assert!(
        listed.stderr.is_empty() && listed.stdout.lines().count() == 3,
        "{listed:?}"
    );
    assert!(printed(&world, &["view", "cart"]).contains("The total is right."));
    assert!(printed(&world, &["view", "trimmed"]).contains("The total is right."));
    assert!(
        printed(&world, &["export", "cart"])
            .starts_with(r#"{"version":2,"width":100,"height":32,"#)
    );
    assert!(printed(&world, &["view", "lost"]).contains("still here"));
    let cart = world.store().find(Some("cart")).unwrap().record;
    assert_eq!(
        json!(cart.launch.flags),
        json!([["--disallowedTools", "WebFetch"]])
    );
    assert_eq!(cart.launch.account.unwrap().directory, "/home/dev/.claude");
    assert_eq!(cart.about.mode.unwrap(), "default");
    assert!(printed(&world, &["resume", "lost", "--print", "--in", "."]).ends_with(" sh -l\n"));
}
