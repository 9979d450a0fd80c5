//! `vord-peers rules`, and how it edits the config.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;
use vord::config::working_rules;

use super::{peers, peers_json};
use crate::harness::World;

const CONFIG: &str = ".config/vord/config.toml";

#[test]
fn rules_and_the_instruction_can_be_set_listed_and_removed() {
    let world = World::new();
    peers(&world, &["rules", "add", ">=", "2", "First"]);
    peers(
        &world,
        &["rules", "add", "--scope", "all", "<", "9", &"é".repeat(100)],
    );
    peers(&world, &["rules", "instruction", &"日".repeat(280)]);
    assert!(peers(&world, &["rules"]).contains("  1  peers in the project >= 2: First\n"));
    peers(&world, &["rules", "remove", "1"]);
    let rule = json!({"scope": "all", "op": "<", "count": 9, "text": "é".repeat(100)});
    let expected = json!({
        "version": 1,
        "instruction": "日".repeat(280),
        "rules": [rule],
        "working_rules": null,
    });
    assert_eq!(peers_json(&world, &["rules"]), expected);
    peers(&world, &["rules", "instruction", "--clear"]);
    assert_eq!(peers_json(&world, &["rules"])["instruction"], json!(null));
}

#[test]
fn bad_input_is_refused_with_its_limit_and_the_config_stays() {
    let world = World::new();
    let before = "# mine\n[teamwork]\ninstruction = 'Old'\n";
    world.config(before);
    let cases: [(&[&str], &str); 8] = [
        (&["instruction", &"x".repeat(281)], "limit is 280"),
        (&["add", ">=", "1", &"x".repeat(101)], "limit is 100"),
        (&["add", ">=", "0", "Text"], "at least 1"),
        (&["add", ">=", "-1", "Text"], "at least 1"),
        (&["add", "!=", "1", "Text"], ">= <= = > <"),
        (&["add", "=", "1", " \n"], "empty"),
        (&["remove", "0"], "no rule 0"),
        (&["remove", "1"], "no rule 1"),
    ];
    for (words, limit) in cases {
        let ran = world.run(&[&["vord-peers", "rules"], words].concat());
        assert!(ran.code == 1 && ran.stderr.contains(limit), "{ran:?}");
        assert_eq!(world.read(CONFIG), before);
    }
}

#[test]
fn a_config_that_cannot_take_the_change_is_left_alone() {
    let world = World::new();
    for before in [
        "[teamwork\n",
        "teamwork = 3\n",
        "[teamwork]\nrules = 'none'\n",
    ] {
        world.config(before);
        let ran = world.run(&["vord-peers", "rules", "add", "=", "1", "Text"]);
        assert!(
            ran.code == 1 && ran.stderr.contains("config.toml was not changed"),
            "{ran:?}"
        );
        assert_eq!(world.read(CONFIG), before);
    }
}

#[test]
fn a_change_keeps_comments_line_ends_permissions_and_the_symlink() {
    let world = World::new();
    let before = "\u{feff}# mine\r\n[teamwork]\r\n# above\r\ninstruction = \"Old\" # why\r\n\r\n\
        [board]\r\nenabled = true\r\n";
    let target = world.write("dotfiles/vord.toml", before);
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir_all(world.home.join(".config/vord")).unwrap();
    symlink(&target, world.home.join(CONFIG)).unwrap();
    peers(&world, &["rules", "add", "=", "1", "Text"]);
    peers(&world, &["rules", "instruction", "New"]);
    peers(&world, &["rules", "remove", "1"]);
    assert_eq!(
        world.read("dotfiles/vord.toml"),
        before.replace("Old", "New")
    );
    assert!(world.home.join(CONFIG).is_symlink());
    assert_eq!(
        target.metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[test]
fn every_way_to_write_the_table_takes_a_rule() {
    let world = World::new();
    let forms = [
        "teamwork.guard = 'ask'\nboard.enabled = true",
        "teamwork = {guard = 'ask'}",
        "[teamwork]\nrules = []",
        "# only a comment\n",
    ];
    for before in forms {
        world.config(before);
        peers(&world, &["rules", "add", "=", "1", "Text"]);
        peers(&world, &["rules", "instruction", "Order"]);
        let listed = peers_json(&world, &["rules"]);
        assert_eq!(
            json!([listed["rules"][0]["text"], listed["instruction"]]),
            json!(["Text", "Order"]),
            "{before}"
        );
    }
    assert!(
        world.read(CONFIG).starts_with("# only a comment\n"),
        "{}",
        world.read(CONFIG)
    );
}

#[test]
fn a_bad_rule_in_the_file_is_skipped_with_a_warning_and_takes_no_number() {
    let world = World::new();
    let rule = |count: u8, text: &str| {
        format!("[[teamwork.rules]]\nop = '>'\ncount = {count}\ntext = '{text}'\n")
    };
    world.config(&(rule(1, "Good") + &rule(0, "Bad") + &rule(2, "Last")));
    let ran = world.run(&["vord-peers", "rules"]);
    assert!(
        ran.stderr
            .contains("config.toml:5: teamwork.rules: the count is 0"),
        "{ran:?}"
    );
    assert!(
        ran.code == 0
            && ran
                .stdout
                .ends_with("  2  peers in the project > 2: Last\n"),
        "{ran:?}"
    );
    peers(&world, &["rules", "remove", "2"]);
    assert_eq!(world.read(CONFIG), rule(1, "Good") + &rule(0, "Bad"));
}

#[test]
fn rules_added_at_once_are_all_kept() {
    let world = World::new();
    world.run(&[
        "sh",
        "-c",
        "for n in 1 2 3 4 5 6 7 8; do vord-peers rules add = $n Text & done; wait",
    ]);
    let listed = peers_json(&world, &["rules"]);
    assert_eq!(listed["rules"].as_array().unwrap().len(), 8);
}

#[test]
fn working_rules_that_an_agent_would_cut_or_that_are_no_text_are_warned_of() {
    let world = World::new();
    world.write(".config/vord/rules.md", "é".repeat(5001));
    let warnings = world.run(&["vord-peers", "rules"]).stderr;
    assert!(
        warnings.contains("10002 bytes long and codex takes 10000") && !warnings.contains("claude"),
        "{warnings}"
    );
    world.write(".config/vord/rules.md", b"caf\xe9");
    assert!(world.run(&["vord-peers", "rules"]).stderr.contains("UTF-8"));
}

#[test]
fn line_ends_change_no_rule() {
    let world = World::new();
    for line_end in ["\n", "\r\n", "\r"] {
        let path = world.write("rules.md", "\u{feff}One\n\nTwo\n".replace('\n', line_end));
        assert_eq!(working_rules::read(&path).unwrap(), "One\n\nTwo");
    }
    let rules = "[[rules]]\nname = 'mine'\nmeans = 'auth'\npattern = '''door\nshut'''\n";
    world.write(".config/vord/rules/muse.toml", rules.replace('\n', "\r\n"));
    let explain = ["vord-status", "explain", "--agent", "muse", "--message"];
    let ran = world.run(&[&explain[..], &["door\nshut"]].concat());
    assert!(ran.stdout.contains("rule: mine"), "{ran:?}");
}

#[test]
fn a_no_break_space_in_the_config_is_pointed_out() {
    let world = World::new();
    world.config("[board]\nenabled =\u{a0}true\n");
    let warning = world.run(&["vord-peers", "rules"]).stderr;
    assert!(warning.contains("config.toml:2:"), "{warning}");
    assert!(warning.contains("=<no-break space>true"), "{warning}");
}
