//! `doctor`, and its test alert.

use vord::config::notify::Notify;
use vord::summary::Summary;

use super::*;

/// The line that holds `text`, with the remedy under it.
#[track_caller]
fn finding(report: &str, text: &str) -> String {
    let lines = report.lines().skip_while(|line| !line.contains(text));
    let finding = lines.take(2).collect::<Vec<_>>().join("\n");
    assert!(finding.contains("\n      -> "), "{text}: {report}");
    finding
}

#[test]
fn it_passes_a_fresh_home_and_names_each_fault_with_a_remedy() {
    let mut world = World::new();
    assert!(!status(&world, &["doctor"]).contains("FAULT"));
    assert!(!world.home.join(".local").exists());
    world.config("[notify]\ncommand = ['no-such-program']\nterminal = 'siren'\n");
    world.write(".config/vord/rules.md", "Be brief. ".repeat(3000));
    world.set("VORD_STATE_DIR", world.write("file", ""));
    let ran = run(&world, &["doctor"]);
    assert_eq!(ran.code, 1);
    for fault in [
        "config.toml:3: notify.terminal",
        "needs no-such-program",
        "cannot be kept",
    ] {
        assert!(finding(&ran.stdout, fault).starts_with("FAULT"));
    }
    assert!(finding(&ran.stdout, "rules.md").starts_with("note"));
}

/// A test cannot fill a disk, but a limit on the size of files also fails only a real write.
#[test]
fn a_directory_that_takes_no_data_is_a_fault() {
    let world = World::new();
    let ran = world.run(&["sh", "-c", "trap '' XFSZ; ulimit -f 8; vord-status doctor"]);
    assert_eq!(ran.code, 1, "{ran:?}");
    assert!(finding(&ran.stdout, "cannot be kept").starts_with("FAULT"));
}

#[test]
fn a_stale_session_gets_a_note_with_the_cause() {
    let world = World::new();
    let _session = world.plant("claude", |record| record.output_stalled = true);
    let report = status(&world, &["doctor"]);
    assert!(finding(&report, "is stale").contains("takes no output"));
}

#[test]
fn tmux_without_focus_events_gets_a_note() {
    let mut world = World::new();
    world.config("[notify]\nterminal = 'bell'");
    world.stub("tmux", r#"[ "$3" = focus-events ] && cat ~/focus-events"#);
    world.write("focus-events", "off\n");
    assert!(!status(&world, &["doctor"]).contains("focus"));
    world.set("TMUX", world.home.join("socket,1,0"));
    let report = status(&world, &["doctor"]);
    assert!(finding(&report, "has focus").contains("set -g focus-events on"));
    world.write("focus-events", "on\n");
    assert!(!status(&world, &["doctor"]).contains("focus"));
}

#[test]
fn only_macos_gets_the_note_on_script_editor() {
    let world = World::new();
    stand_in(&world, Notify::DESKTOP_PROGRAM);
    world.config("[notify]\ndesktop = true");
    let report = status(&world, &["doctor"]);
    assert_eq!(report.contains("Script Editor"), cfg!(target_os = "macos"));
    assert_eq!(world.read("calls"), "");
}

#[test]
fn the_test_alert_goes_out_on_every_channel() {
    let world = World::new();
    stand_in(&world, Notify::DESKTOP_PROGRAM);
    world.config("[notify]\non = []\ndesktop = true\nterminal = 'osc9'\ncommand = 'cat >~/input'");
    let mut terminal = world.terminal(&["sh", "-c", "vord-status doctor --alert >~/report"]);
    assert_eq!(terminal.exit_code(), 0);
    let title = "vord: doctor needs you (question)";
    let text = "shop · This is a test alert";
    terminal.wait_for_bytes(format!("\x1b]9;{title}: {text}\x07"));
    assert!(
        world
            .read("calls")
            .ends_with(&format!("[{title}][{text}]\n"))
    );
    let session: Summary = serde_json::from_str(&world.read("input")).unwrap();
    assert!(session.is_owed_attention());
    assert_eq!(world.read("report").matches("went out").count(), 3);
}

#[test]
fn a_test_alert_that_does_not_go_out_fails_with_the_cause() {
    let world = World::new();
    let ran = run(&world, &["doctor", "--alert"]);
    assert_eq!(ran.code, 1);
    assert!(finding(&ran.stdout, "no channel is on").starts_with("FAULT"));
    world.config("[notify]\ncommand = 'echo wrong token >&2; exit 1'");
    let ran = run(&world, &["doctor", "--alert"]);
    assert_eq!(ran.code, 1);
    assert!(finding(&ran.stdout, "did not go out").contains("wrong token"));
}
