//! What each format prints, and that a title stays text in it.

use serde_json::{Value, json};
use vord::clock::SECOND;

use super::*;

fn format(world: &World, name: &str, more: &[&str]) -> String {
    status(world, &[&["--format", name], more].concat())
}

#[test]
fn bars_and_prompts_show_symbols_and_counts() {
    let mut world = World::new();
    let _sessions =
        [START, START, PERMISSION].map(|event| named(&world, HOSTILE, SECOND, &[event]));
    for (name, wanted) in [
        ("line", "🟡1 🟢2\n"),
        (
            "tmux",
            "#[fg=colour3]🟡1#[default] #[fg=colour2]🟢2#[default]\n",
        ),
        (
            "zsh",
            "%{\x1b[33m%}🟡1%{\x1b[39m%} %{\x1b[32m%}🟢2%{\x1b[39m%}\n",
        ),
        (
            "bash",
            "\x01\x1b[33m\x02🟡1\x01\x1b[39m\x02 \x01\x1b[32m\x02🟢2\x01\x1b[39m\x02\n",
        ),
        ("fish", "\x1b[33m🟡1\x1b[39m \x1b[32m🟢2\x1b[39m\n"),
        (
            "sketchybar",
            "drawing=on\tlabel=🟡1 🟢2\tlabel.color=0xffffb300\n",
        ),
    ] {
        assert_eq!(format(&world, name, &[]), wanted);
    }
    assert_eq!(format(&world, "line", &["--symbols", "shapes"]), "◆1 ▸2\n");
    assert_eq!(
        format(
            &world,
            "line",
            &["--template", "{{{light}}} {amber}/{total} {title:4}"]
        ),
        "{amber} 1/3 #S …\n"
    );
    let json: Value = serde_json::from_str(&status(&world, &["--json"])).unwrap();
    assert_eq!(
        [&json["version"], &json["light"]],
        [&json!(1), &json!("amber")]
    );
    assert_eq!(
        json["counts"],
        json!({"green": 2, "amber": 1, "grey": 0, "red": 0, "hourglass": 0})
    );
    world.set("NO_COLOR", "1");
    assert_eq!(format(&world, "zsh", &["--symbols", "ascii"]), "?1 *2\n");
}

#[test]
fn a_hostile_title_stays_text_in_every_format() {
    let world = World::new();
    let _session = named(&world, HOSTILE, SECOND, &[PERMISSION]);
    let title = |name| format(&world, name, &["--template", "{title}"]);
    for name in ["table", "line", "bash", "fish"] {
        assert_eq!(title(name), format!("{PLAIN}\n"));
    }
    assert!(
        status(&world, &[]).contains(PLAIN)
            && status(&world, &["explain", HOSTILE]).contains(PLAIN)
    );
    assert_eq!(
        title("tmux"),
        "##S ##[bg=red] %n $(touch x) <b>& | bash=/bin/echo end\n"
    );
    assert_eq!(
        title("zsh"),
        "#S #[bg=red] %%n $(touch x) <b>& | bash=/bin/echo end\n"
    );
    let waybar: Value = serde_json::from_str(&title("waybar")).unwrap();
    let pango = "#S #[bg=red] %n $(touch x) &lt;b&gt;&amp; | bash=/bin/echo end";
    assert_eq!([&waybar["text"], &waybar["class"]], [pango, "amber"]);
    assert!(waybar["tooltip"].as_str().unwrap().contains(pango));
    let swiftbar = title("swiftbar");
    let parameters: Vec<&str> = swiftbar
        .lines()
        .filter_map(|line| Some(line.split_once('|')?.1))
        .collect();
    assert!(
        parameters.len() == 2 && !parameters.concat().contains("bash="),
        "{swiftbar}"
    );
}

#[test]
fn no_sessions_is_no_error_and_writes_nothing_to_disk() {
    let world = World::new();
    for name in ["table", "line", "tmux", "swiftbar", "zsh", "bash", "fish"] {
        assert_eq!(format(&world, name, &[]).trim(), "");
    }
    assert!(format(&world, "sketchybar", &[]).starts_with("drawing=off"));
    assert!(format(&world, "waybar", &[]).starts_with(r#"{"text":"","#));
    assert!(format(&world, "json", &[]).ends_with("\"sessions\":[]}\n"));
    assert!(!world.store().root().exists());
}

#[test]
fn bad_input_is_answered_with_the_choices() {
    let world = World::new();
    let _twins =
        ["abc1", "abc2"].map(|id| world.plant("claude", |record| record.id = id.to_owned()));
    refused(&world, &["--format", "xml"], 2, "sketchybar");
    refused(&world, &["--template", "{titel}"], 2, "title, detail");
    refused(&world, &["--template", "{title"], 2, "unmatched");
    refused(&world, &["--template", "{title:x}"], 2, "not a number");
    refused(
        &world,
        &["wait", "abc1", "--until", "asleep"],
        2,
        "needs_you",
    );
    refused(
        &world,
        &["wait", "abc1", "--until", "done", "--timeout", "soon"],
        2,
        "30s",
    );
    refused(&world, &["init", "emacs"], 2, "starship");
    refused(&world, &["--session", "abc"], 1, "abc2");
    refused(&world, &["park", "zz"], 1, "abc1");
    refused(&world, &["--project", "missing"], 1, "not a directory");
    refused(
        &world,
        &["explain", "--agent", "clod", "--message", "x"],
        1,
        "claude, codex",
    );
}
