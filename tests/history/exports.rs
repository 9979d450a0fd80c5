//! An agent whose conversations vord reads through its export command, on a stub that prints an
//! export of the real OpenCode's.

use super::*;

const STUB: &str = r#"
echo "$* in ${XDG_DATA_HOME-unset}" >>"$HOME/runs"
case $1 in
export) [ "$3" = talk ] && exec cat "$HOME/export.json"; echo "Session not found: $3" >&2; exit 1 ;;
session) exec cat "$HOME/list.json" ;;
esac
obey"#;

/// The ended session `it`.
fn world_with(shape: impl FnOnce(&mut Record)) -> World {
    let world = World::new();
    world.stub("opencode", STUB);
    let export = std::fs::read_to_string(fixtures().join("opencode-export.json")).unwrap();
    let project = world.project.to_str().unwrap();
    world.write("export.json", export.replace("/home/dev/shop", project));
    world.write("runs", "");
    ended(&world, "it", MINUTE, |record| {
        record.command = "opencode".to_owned();
        record.refreshed = Moment::now() + -MINUTE;
        shape(record);
    });
    world
}

fn in_talk(record: &mut Record) {
    record.about.enter("talk");
}

fn resumed_with(world: &World) -> String {
    let terminal = world.terminal(&["vord-history", "resume", "it"]);
    terminal.wait_for("obeying");
    quit(terminal);
    world.read("runs").lines().last().unwrap().to_owned()
}

#[test]
fn a_listing_runs_nothing_and_a_recorded_session_is_exported_once() {
    let world = world_with(in_talk);
    record_output(&world, "it", 1, b"");
    assert_eq!(rows(&world, &[])[0]["replay_only"], false);
    assert_eq!(world.read("runs"), "");
    assert_eq!(
        printed(&world, &["last", "it"]).trim(),
        "The cart now adds tax."
    );
    assert!(printed(&world, &["search", "queued one"]).contains("you: queued one"));
    assert!(printed(&world, &["search", "a.txt"]).contains("edited: a.txt"));
    let transcript = printed(&world, &["view", "it", "--transcript"]);
    for shown in [
        "make deploy",
        "Second one? → Reduced",
        "The request is malformed",
    ] {
        assert!(transcript.contains(shown), "{shown}: {transcript}");
    }
    assert!(!transcript.contains("executed by the user"), "{transcript}");
    assert_eq!(world.read("runs"), "export --pure talk in unset\n");
    printed(&world, &["delete", "it"]);
    assert!(!state_text(&world).contains("queued one"));
}

#[test]
fn nothing_is_kept_of_a_session_without_a_recording() {
    let world = world_with(in_talk);
    assert!(printed(&world, &["search", "queued one"]).contains("you: queued one"));
    assert!(!state_text(&world).contains("queued one"));
}

#[test]
fn a_failed_export_is_named_and_a_search_turns_to_the_recording() {
    let world = world_with(|record| record.about.enter("gone"));
    record_output(&world, "it", 1, b"ripe plums");
    refused(&world, &["last", "it"], "Session not found: gone");
    assert_eq!(ids(&world, &["search", "plums"]), ["it"]);

    let world = world_with(in_talk);
    world.write("export.json", r#"{"info": {"#);
    refused(&world, &["last", "it"], "cannot export conversation talk");
}

#[test]
fn a_resume_repeats_the_last_mode_and_the_account() {
    for (mode, flags) in [
        ("build", ""),
        ("build auto", "--auto "),
        ("plan", "--agent plan "),
        ("review auto", "--agent review --auto "),
    ] {
        let world = world_with(|record| {
            in_talk(record);
            record.about.in_mode(mode);
            record.launch.account = Some(vord::record::Account {
                directory: "/data".to_owned(),
                named: true,
            });
        });
        assert_eq!(
            resumed_with(&world),
            format!("{flags}--session talk in /data")
        );
        assert!(
            world
                .read("runs")
                .starts_with("export --pure talk in /data")
        );
    }
}

#[test]
fn a_conversation_that_no_hook_named_is_found_in_the_agents_list() {
    let world = world_with(|_| {});
    let during = Moment::now().wall - MINUTE - MINUTE / 2;
    let export = world.read("export.json");
    world.write(
        "export.json",
        export.replace("1798283793600", &during.to_string()),
    );
    let list = json!([
        {"id": "older", "created": 1, "updated": 2},
        {"id": "talk", "created": during, "updated": during},
    ]);
    world.write("list.json", list.to_string());
    assert_eq!(resumed_with(&world), "--session talk in unset");
}
