//! The agent runs on whatever happens to vord.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::hook;
use crate::harness::{Terminal, World, until};

#[test]
fn a_state_directory_that_cannot_be_made_costs_a_warning() {
    for agent in ["claude", "codex", "kimi"] {
        let mut world = World::new();
        world.set("VORD_STATE_DIR", world.write("file", "").join("state"));
        let mut terminal = world.puppet(agent);
        terminal.obey("report state=working");
        terminal.send("exit 5\n");
        assert_eq!(terminal.exit_code(), 5);
        assert_eq!(
            terminal
                .screen()
                .replace('\n', "")
                .matches("may not show")
                .count(),
            1,
            "{}",
            terminal.screen()
        );
    }
}

#[test]
fn a_full_disk_costs_a_warning() {
    let world = World::new();
    world.stub("claude", "obey");
    let mut terminal = world.terminal(&["sh", "-c", "ulimit -f 0; exec vord-wrap claude"]);
    terminal.wait_for("obeying");
    terminal.obey("report state=working");
    terminal.send("exit 5\n");
    assert_eq!(terminal.exit_code(), 5);
    assert!(terminal.screen().contains("cannot write"));
}

#[test]
fn a_deleted_state_directory_comes_back_with_its_socket_and_plugin() {
    let world = World::new();
    let terminal = world.puppet("claude");
    super::settled(&world);
    until("it is deleted", || {
        fs::remove_dir_all(world.store().root()).is_ok()
    });
    terminal.obey("echo activity");
    let id = world.wait_for_session(|row| row["state"] != "interrupted")["id"]
        .as_str()
        .unwrap()
        .to_owned();
    until("the plugin is back", || {
        world
            .store()
            .root()
            .join("plugins/claude/hooks/hooks.json")
            .exists()
    });
    until("the socket is back", || {
        world
            .store()
            .live_directory()
            .join(format!("{id}.sock"))
            .exists()
    });
    hook(&terminal, "UserPromptSubmit", "");
    world.wait_for_state("working");
}

#[test]
fn a_state_directory_too_deep_for_a_socket_still_gets_hooks() {
    let mut world = World::new();
    world.set("VORD_STATE_DIR", world.home.join("deep".repeat(40)));
    let mut terminal = world.puppet("claude");
    hook(&terminal, "UserPromptSubmit", "");
    world.wait_for_state("working");
    terminal.send("exit\n");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn hostile_output_and_tiny_windows_leave_the_light_working() {
    for size in [[0, 0, 0, 0], [1, 1, 0, 0], [80, 24, 0, 0]] {
        let world = World::new();
        world.stub("claude", "obey");
        let endless = format!(
            "\x1b]7501;{0}\x07\x1b]0;{0}\x07\x1b[{0}m\x1bP{0}\x1b\\",
            "1".repeat(300_000)
        );
        world.write(
            "shop/hostile",
            format!("\x1b[24;80H⚠\u{fe0f}\x1b[23;80Hx❤\u{fe0f}日本{endless}"),
        );
        let terminal = Terminal::open(world.command(&["vord-wrap", "claude"]), size);
        terminal.wait_for_bytes("obeying");
        terminal.obey("cat hostile; report state=working");
        world.wait_for_state("working");
    }
}

#[test]
fn a_damaged_record_costs_one_warning_and_a_newer_field_nothing() {
    let world = World::new();
    let (_lease, record) = world.plant("claude", |_| {});
    let file = world.store().live_file(&record.id);
    fs::write(
        &file,
        fs::read_to_string(&file)
            .unwrap()
            .replacen('{', r#"{"from_the_future":1,"#, 1),
    )
    .unwrap();
    world.write(
        ".local/state/vord/live/0000000000.json",
        r#"{"version":1,"id":"00"#,
    );
    let ran = world.run(&["vord-status", "--json"]);
    assert!(
        ran.code == 0 && ran.stdout.contains(&record.id) && ran.stderr.lines().count() == 1,
        "{ran:?}"
    );
    assert_eq!(world.run(&["vord-wrap", "true"]).code, 0);
}

#[test]
fn all_that_is_stored_is_private() {
    let world = World::new();
    let _terminal = world.puppet("claude");
    super::settled(&world);
    let mut paths = vec![world.store().root().to_owned()];
    while let Some(path) = paths.pop() {
        assert_eq!(
            fs::metadata(&path).map_or(0, |file| file.permissions().mode() & 0o077),
            0,
            "{}",
            path.display()
        );
        paths.extend(
            fs::read_dir(path)
                .into_iter()
                .flatten()
                .map(|entry| entry.unwrap().path()),
        );
    }
}
