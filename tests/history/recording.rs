//! What a wrapper records, and what it does not.

use super::*;
use crate::harness::{signal, until};

/// Runs a script under the wrapper to its end, and returns its session's id.
fn run(world: &World, script: &str) -> String {
    world.stub("job", script);
    assert_eq!(world.terminal(&["vord-wrap", "job"]).exit_code(), 0);
    ids(world, &[]).remove(0)
}

fn running_id(world: &World) -> String {
    let session = world.wait_for_session(|_| true);
    session["id"].as_str().unwrap().to_owned()
}

/// More than a segment of updates to one corner.
const BUSY_CORNER: &str =
    r#"awk 'BEGIN { for (i = 0; i < 60000; i++) printf "\033[20;1H\033[1m·%d\033[m", i }'"#;

#[test]
fn keys_are_never_recorded_and_resizes_are() {
    let world = World::new();
    let terminal = world.puppet("claude");
    terminal.resize([60, 20, 0, 0]);
    terminal.obey("until [ \"$(stty size)\" = '20 60' ]; do :; done; : hunter2; echo shown");
    quit(terminal);
    let cast = printed(&world, &["export", &ids(&world, &[])[0]]);
    assert!(
        cast.contains("shown")
            && cast.contains(r#""r","60x20""#)
            && !state_text(&world).contains("hunter2"),
        "{cast}"
    );
}

#[test]
fn what_was_drawn_once_long_ago_is_on_the_last_screen_of_a_capped_recording() {
    let world = World::new();
    world.config("[history]\nmax_recording_mib = 1\n");
    let script = [
        r"printf '\033[?1049hheading\033[3;5r'",
        BUSY_CORNER,
        BUSY_CORNER,
        r"printf '\033[5;1Ha\nb\nc\nd\033[?1049lbye'",
    ];
    let id = run(&world, &script.join("\n"));
    let expected = format!("bye\nheading\n\nb\nc\nd\n{}·59999\n", "\n".repeat(14));
    assert_eq!(printed(&world, &["view", &id]), expected);
    let segments = stored::segments(&folder(&world, &id));
    assert!(
        segments[0].number > 1
            && segments.iter().map(|segment| segment.bytes).sum::<u64>() <= 1 << 20
    );
}

#[test]
fn a_snapshot_inside_a_sequence_or_a_character_breaks_neither() {
    for (first, rest) in [
        ("a\\033[3", "1mb"),
        ("a\\033]0;ti", "tle\\007b"),
        ("\\342\\234", "\\273"),
    ] {
        let world = World::new();
        world.stub(
            "job",
            &format!("stty -echo; printf '{first}'; read -r _; printf '{rest}'; read -r _"),
        );
        let terminal = world.terminal(&["vord-wrap", "job"]);
        let id = running_id(&world);
        until("the first snapshot is saved", || {
            let bytes = std::fs::read(stored::segment_path(
                &folder(&world, &id),
                1,
                stored::OUTPUT,
            ))
            .unwrap_or_default();
            stored::frames(&bytes)
                .any(|(_, frame)| matches!(frame, Frame::Snapshot(SnapshotKind::Routine, _)))
        });
        terminal.send("\n");
        until("the replay is whole", || {
            ["ab\n", "✻\n"].contains(&history(&world, &["view", &id]).stdout.as_str())
        });
    }
}

#[test]
fn output_is_on_disk_while_the_session_runs_and_outlives_a_killed_wrapper() {
    let world = World::new();
    let mut terminal = world.puppet("claude");
    terminal.obey("printf '\\033[?1049hlast words'");
    let id = running_id(&world);
    until("it is written", || {
        history(&world, &["view", &id])
            .stdout
            .contains("last words")
    });
    signal(terminal.pid(), libc::SIGKILL);
    terminal.exit_code();
    until("it is listed", || {
        printed(&world, &[]).contains("interrupted")
    });
    assert_eq!(printed(&world, &["view", &id]), "obeying\nlast words\n");
}

#[test]
fn a_disk_that_takes_no_more_ends_the_recording_and_not_the_agent() {
    let world = World::new();
    world.stub(
        "job",
        &format!("echo early; {BUSY_CORNER}; echo survived; exit 7"),
    );
    let mut terminal = world.terminal(&["sh", "-c", "ulimit -f 100; exec vord-wrap --name it job"]);
    assert_eq!(terminal.exit_code(), 7);
    terminal.wait_for("survived");
    terminal.wait_for_bytes("the recording ends there");
    assert!(printed(&world, &["view", "it"]).starts_with("early\n"));
}

#[test]
fn a_shell_is_recorded_only_when_asked() {
    for (flag, config, is_recorded) in [
        ("--no-hooks", "", false),
        ("--record", "", true),
        ("--no-hooks", "record_shells = true", true),
    ] {
        let world = World::new();
        world.config(&format!("[history]\n{config}"));
        let script = "echo hunter$((1 + 1))";
        let words = ["vord-wrap", "--name", "it", flag, "sh", "-c", script];
        assert_eq!(world.terminal(&words).exit_code(), 0);
        assert_eq!(state_text(&world).contains("hunter2"), is_recorded);
        assert_eq!(
            history(&world, &["view", "it"]).stderr.contains("--record"),
            !is_recorded
        );
    }
}

#[test]
fn with_no_record_nothing_said_outlives_the_session_even_a_killed_one() {
    for is_killed in [false, true] {
        let world = World::new();
        transcript(&world, ".claude", "talk", 0, "plums");
        let mut terminal = converse(&world, &["--no-record", "claude"], "default");
        let stop = json!({
            "hook_event_name": "Stop",
            "session_id": "talk",
            "last_assistant_message": "plums",
        });
        terminal.obey(&format!("echo plums; hook '{stop}'; report state=done"));
        world.wait_for_state("done");
        if is_killed {
            signal(terminal.pid(), libc::SIGKILL);
            terminal.exit_code();
            until("it has ended", || !ids(&world, &[]).is_empty());
        } else {
            quit(terminal);
            ids(&world, &[]);
        }
        assert!(
            !state_text(&world).contains("plums") && ids(&world, &["search", "plums"]).is_empty()
        );
        assert!(printed(&world, &["resume", "it", "--print"]).contains("--no-record claude"));
    }
}

#[test]
fn with_no_record_the_first_prompt_stays_off_the_board() {
    for (flag, is_stored) in [("--record", true), ("--no-record", false)] {
        let world = World::new();
        world.config("board.enabled = true");
        let terminal = converse(&world, &[flag, "claude"], "default");
        terminal.obey("vord-status rename $VORD_SESSION ''");
        world.wait_for_session(|row| row["title"] == "plums");
        terminal.obey("vord-peers board add Round --assign me");
        quit(terminal);
        let board = world.run(&["vord-peers", "board"]).stdout;
        assert!(board.contains("Round"), "{board}");
        assert_eq!(board.contains("plums"), is_stored, "{board}");
        assert_eq!(state_text(&world).contains("plums"), is_stored);
    }
}

#[test]
fn a_shell_that_ends_with_its_guest_keeps_none_of_the_guests_commands() {
    for signal_number in [libc::SIGHUP, libc::SIGKILL] {
        let world = World::new();
        let mut terminal = world.puppet("bash");
        // As a vord-wrap further in reports a permission box, with "plums" in base64.
        terminal.obey(
            "report state=blocked:app=claude-code:msg=cGx1bXM=:vord=needs_you:reason=permission",
        );
        world.wait_for_session(|row| row["detail"] == "plums");
        signal(terminal.pid(), signal_number);
        terminal.exit_code();
        until("it has ended", || !ids(&world, &[]).is_empty());
        until("it is archived", || {
            world.store().sweep().unwrap();
            !state_text(&world).contains("plums")
        });
        assert_eq!(ids(&world, &[]).len(), 1);
    }
}

#[test]
fn a_resumed_session_adds_to_its_recording() {
    let world = World::new();
    transcript(&world, ".claude", "talk", 0, "plums");
    let first = converse(&world, &["claude"], "default");
    first.obey("echo first");
    quit(first);
    let second = world.terminal(&["vord-history", "continue", "it"]);
    second.wait_for("obeying");
    second.obey("echo second");
    quit(second);
    assert_eq!(
        printed(&world, &["view", "it"]),
        "obeying\nfirst\nobeying\nsecond\n"
    );
}
