//! `vord-status quota`, and the quota in the table, the live view and templates.

use std::path::PathBuf;

use serde_json::{Value, json};
use vord::clock::{HOUR, MINUTE};
use vord::quota::{Reading, Usage};
use vord::record::Account;

use super::*;
use crate::harness::Terminal;

/// Stores a window of Claude's that was read three minutes ago.
fn tell(world: &World, account: &str, name: &str, percent: f64, resets_in: Millis) {
    let now = Moment::now();
    let resets_at = Some((now + resets_in).unix_time());
    let reading = Reading {
        usages: vec![Usage::new(name, name, percent, resets_at).unwrap()],
        is_answered: true,
        asked_at: now.wall - 3 * MINUTE,
        read_at: now.wall - 3 * MINUTE,
    };
    let account = world.home.join(account);
    let store = world.store();
    let changed = store.change_quota("claude", &account, |quota| quota.add(&reading));
    changed.unwrap();
}

fn plant(world: &World, account: &str, shape: impl FnOnce(&mut Record)) -> (Lease, Record) {
    world.plant("claude", |record| {
        record.name = Some(account.to_owned());
        record.launch.account = Some(Account {
            directory: world.home.join(account).display().to_string(),
            named: true,
        });
        shape(record);
    })
}

fn document(world: &World) -> Value {
    serde_json::from_str(&run(world, &["quota", "--json"]).stdout).unwrap()
}

fn only_file(world: &World) -> PathBuf {
    let entries = vord::disk::entries(&world.store().root().join("quota"));
    let mut paths = entries.map(|entry| entry.path());
    let file = paths.find(|path| path.extension().unwrap() == "json");
    file.unwrap()
}

#[test]
fn each_window_has_a_bar_a_reset_and_an_age_until_it_lapses() {
    let world = World::new();
    tell(&world, ".claude", "5h", 55.5, 2 * HOUR);
    tell(&world, ".claude/", "7d", 99.0, -MINUTE);
    let shown = status(&world, &["quota", "--symbols", "ascii"]);
    let bar = "  5h  ###########---------  55%  resets in 1h 59m (";
    assert!(shown.contains(bar), "{shown}");
    assert!(shown.contains("read 3m ago") && !shown.contains("7d"));

    let document = document(&world);
    let account = &document["accounts"][0];
    let window = &account["windows"][0];
    let read_at = window["read_at"].as_i64().unwrap();
    let expected = json!([{
        "agent": "claude",
        "account": world.home.join(".claude"),
        "windows": [
            {"name": "5h", "used_percent": 55.5, "resets_at": read_at + 7380, "read_at": read_at},
        ],
    }]);
    assert_eq!(document["accounts"], expected);
    assert_eq!(document["version"], 1);
}

#[test]
fn an_agent_without_windows_says_why() {
    let world = World::new();
    let reasons = || {
        let document = document(&world);
        let missing = document["missing"].as_array().unwrap().iter();
        let reasons = missing.map(|it| format!("{} {}", it["agent"], it["reason"]));
        reasons.collect::<Vec<_>>().join(", ").replace('"', "")
    };
    let usual = "claude no_reading, codex no_reading, kimi no_source";
    assert!(reasons().starts_with(usual), "{}", reasons());
    assert!(!world.store().root().exists());

    let _with_mod = plant(&world, "new", |record| {
        happen(record, 0, &[START, FINISH]);
        record.about.has_quota_source = true;
    });
    assert!(reasons().starts_with(usual), "{}", reasons());
    let _without = plant(&world, "old", |record| happen(record, 0, &[START, FINISH]));
    assert!(reasons().starts_with("claude no_reading, claude no_source, codex"));
    assert!(status(&world, &["quota"]).contains("it needs Claude Code 2.1.287 or later"));
    world.config("[agents.codex]\nquota = false");
    assert!(reasons().contains("codex no_source"));
}

#[test]
fn the_table_and_the_live_view_add_a_line_from_eighty_percent() {
    let world = World::new();
    let _session = plant(&world, ".claude", |_| {});
    tell(&world, ".claude", "5h", 79.9, HOUR);
    assert!(!status(&world, &[]).contains("quota"));
    let view = Terminal::open(world.command(&["vord-status", "--watch"]), [40, 24, 0, 0]);
    view.wait_for("q quit");

    tell(&world, ".claude", "5h", 80.0, HOUR);
    view.wait_for("claude 5h quota at 80%");
    tell(&world, "work", "7d", 100.0, HOUR);
    let table = status(&world, &[]);
    assert!(table.contains("\nclaude 5h quota at 80%, resets in 59m ("));
    assert!(table.contains("/work) 7d quota at 100%"), "{table}");
    assert!(!status(&world, &["--session", ".claude"]).contains("7d"));
}

#[test]
fn a_template_has_each_sessions_own_quota_model_and_context() {
    let world = World::new();
    let _home = plant(&world, "home", |record| {
        record.about.uses_model("opus");
        record.about.fills_context(Some(1), Some(4));
    });
    let _others = ["none", "work"].map(|account| plant(&world, account, |_| {}));
    tell(&world, "home", "5h", 10.0, HOUR);
    tell(&world, "home", "7d", 41.0, HOUR);
    tell(&world, "work", "5h", 70.0, HOUR);
    tell(&world, "unused", "5h", 99.0, HOUR);
    let shown = status(
        &world,
        &["--template", "{title} {quota} {context} {model}."],
    );
    let mut lines: Vec<&str> = shown.lines().collect();
    lines.sort_unstable();
    assert_eq!(lines, ["home 41% 25% opus.", "none   .", "work 70%  ."]);
    let line = status(&world, &["--format", "line", "--template", "{quota}"]);
    assert_eq!(line, "70%\n");
}

#[test]
fn a_damaged_file_costs_only_itself_and_a_bar_never_opens_it() {
    let huge = " ".repeat(100_000);
    for (content, cause) in [("{\"version\": 1", "EOF"), (&huge, "longer than")] {
        let world = World::new();
        tell(&world, "damaged", "5h", 10.0, HOUR);
        std::fs::write(only_file(&world), content).unwrap();
        tell(&world, "whole", "7d", 85.0, HOUR);
        for words in [&["quota"][..], &[]] {
            let ran = run(&world, words);
            assert!(ran.code == 0 && ran.stdout.contains("85%"), "{ran:?}");
            assert!(ran.stderr.contains("cannot read the quota in") && ran.stderr.contains(cause));
        }
        // These require an empty stderr.
        status(&world, &["--format", "tmux"]);
        status(&world, &["--json"]);
        tell(&world, "damaged", "5h", 20.0, HOUR);
        assert!(status(&world, &["quota"]).contains("20%"));
    }
}

#[test]
fn what_a_later_release_has_written_is_kept() {
    let world = World::new();
    tell(&world, ".claude", "5h", 10.0, HOUR);
    let path = only_file(&world);
    let mut stored = vord::json::read(&path).unwrap();
    stored["plan"] = json!("max");
    stored["windows"][0]["tokens"] = json!(7);
    stored["windows"][0]["name"] = json!("5h\x1b[2J");
    std::fs::write(&path, format!("\u{feff}{stored:#}\r\n")).unwrap();
    assert!(!status(&world, &["quota"]).contains('\x1b'));
    tell(&world, ".claude", "7d", 20.0, HOUR);
    let stored = vord::json::read(&path).unwrap();
    assert_eq!(stored["plan"], "max");
    assert_eq!(stored["windows"][0]["tokens"], 7);

    let later = r#"{"version": 2}"#;
    std::fs::write(&path, later).unwrap();
    let account = world.home.join(".claude");
    let changed = world.store().change_quota("claude", &account, |_| {});
    assert!(changed.is_err());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), later);
    assert!(
        run(&world, &["quota"])
            .stderr
            .contains("needs a newer vord")
    );
}

#[test]
fn a_window_fits_each_terminal_in_as_few_rows_as_it_can() {
    let world = World::new();
    tell(&world, ".claude", "7d", 41.0, 80 * HOUR);
    for (columns, rows) in [(80, 1), (60, 2), (40, 3)] {
        let command = world.command(&["vord-status", "quota"]);
        let terminal = Terminal::open(command, [columns, 24, 0, 0]);
        terminal.wait_for("kimi");
        let screen = terminal.screen();
        let from_bar = screen.lines().skip_while(|row| !row.contains("41%"));
        let window: Vec<&str> = from_bar.take_while(|row| row.starts_with("  ")).collect();
        assert_eq!(window.len(), rows, "{screen}");
        assert!(
            window[rows - 1].trim_end().ends_with("read 3m ago"),
            "{screen}"
        );
    }
}
