//! What vord adds to each agent, and what it leaves alone.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::harness::World;

const PRINT_ARGUMENTS: &str = r#"for word in "$@"; do printf '%s\n' "$word"; done"#;
pub const REGISTRY: &str = ".kimi-code/plugins/installed.json";

pub fn arguments(world: &World, words: &[&str]) -> Vec<String> {
    let ran = world.run(&[&["vord-wrap"], words].concat());
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    ran.stdout.lines().map(str::to_owned).collect()
}

pub fn printing(agent: &str) -> World {
    let world = World::new();
    world.stub(agent, PRINT_ARGUMENTS);
    world
}

#[test]
fn subcommands_get_their_arguments_untouched_and_leave_no_session() {
    for words in [
        &["claude", "attach", "x"][..],
        &["claude", "--model", "opus", "mcp", "list"],
        &["claude", "--version"],
        &["claude", "--help"],
        &["codex", "login"],
        &["kimi", "doctor"],
    ] {
        let world = printing(words[0]);
        assert_eq!(arguments(&world, words), words[1..]);
        assert!(!world.store().root().exists());
    }
}

#[test]
fn claude_gets_only_words_that_cannot_swallow_an_unknown_subcommand() {
    let world = printing("claude");
    let words = arguments(
        &world,
        &["claude", "invented", "--name", "", "--", "--no-hooks"],
    );
    let (added, own) = words.split_at(3);
    assert_eq!(own, ["invented", "--name", "", "--", "--no-hooks"]);
    assert!(
        added
            .iter()
            .all(|word| word.starts_with("--") && word.contains('='))
    );
    let hooks = fs::read_to_string(format!(
        "{}/hooks/hooks.json",
        words[0].strip_prefix("--plugin-dir=").unwrap()
    ))
    .unwrap();
    assert!(hooks.contains("PermissionRequest") && !hooks.contains("Interrupt"));
    assert_eq!(fs::read_dir(&world.project).unwrap().count(), 0);
}

#[test]
fn a_hook_command_is_silent_once_the_binaries_have_moved() {
    let mut world = printing("kimi");
    arguments(&world, &["kimi"]);
    let manifest: Value =
        serde_json::from_str(&world.read(".local/state/vord/plugins/kimi/kimi.plugin.json"))
            .unwrap();
    for hook in ["", "/moved/vord-hook"] {
        world.set("VORD_HOOK", hook);
        let ran = world.run(&[
            "sh",
            "-c",
            manifest["hooks"][0]["command"].as_str().unwrap(),
        ]);
        assert_eq!((ran.code, ran.stdout + &ran.stderr), (0, String::new()));
    }
}

#[test]
fn codexs_hooks_are_the_same_bytes_everywhere_so_trust_is_asked_once() {
    let hooks = |world: World| {
        arguments(&world, &["codex"])
            .into_iter()
            .filter(|word| word.starts_with("hooks."))
            .collect::<Vec<_>>()
    };
    let here = hooks(printing("codex"));
    assert_eq!(here, hooks(printing("codex")));
    let stop = r#"hooks.Stop=[{hooks=[{type="command",command="exec /bin/sh -c '[ ! -x \"$VORD_HOOK\" ] || exec \"$VORD_HOOK\"'",timeout=3}]}]"#;
    assert!(here.iter().any(|hook| hook == stop), "{here:#?}");
}

#[test]
fn codex_keeps_the_users_own_flags_and_events() {
    let words = arguments(
        &printing("codex"),
        &["codex", "--no-daemon", "-c", "hooks.Stop=[]"],
    );
    let count = |start: &str| words.iter().filter(|word| word.starts_with(start)).count();
    assert_eq!(
        [
            count("--no-daemon"),
            count("hooks.Stop="),
            count("hooks.Interrupt="),
            count("notify")
        ],
        [1, 1, 1, 0]
    );
}

#[test]
fn an_older_codex_is_probed_once_and_spared_the_flag_it_rejects() {
    let world = World::new();
    world.stub(
        "codex",
        r#"if [ "$1" = --no-daemon ]; then echo probe >> probes; exit 2; fi"#,
    );
    (0..2).for_each(|_| _ = arguments(&world, &["codex"]));
    assert_eq!(world.read("shop/probes"), "probe\n");
    world.stub("codex", PRINT_ARGUMENTS);
    assert_eq!(arguments(&world, &["codex"])[0], "--no-daemon");
}

#[test]
fn hooks_can_be_turned_off_by_flag_or_config() {
    let world = printing("claude");
    assert!(arguments(&world, &["--no-hooks", "claude"]).is_empty());
    world.stub("codex", PRINT_ARGUMENTS);
    world.config("[agents.codex]\nhooks = false");
    assert!(
        !arguments(&world, &["codex"])
            .iter()
            .any(|word| word.starts_with("hooks."))
    );
}

#[test]
fn declined_hooks_are_mentioned_once() {
    let world = World::new();
    world.stub("codex", "report state=working; report state=done");
    let mentions = [(); 2].map(|()| {
        let mut terminal = world.terminal(&["vord-wrap", "codex"]);
        terminal.exit_code();
        terminal.screen().contains("hooks = false")
    });
    assert_eq!(mentions, [true, false]);
}

#[test]
fn kimis_registry_keeps_its_link_mode_and_entries_under_ten_launches_and_an_uninstall() {
    let world = printing("kimi");
    let theirs = json!({"version": 1, "zebra": true, "plugins": [{"id": "theirs", "root": "/x"}]});
    let target = world.write("dotfiles/installed.json", format!("\u{feff}{theirs}\r\n"));
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir_all(world.home.join(".kimi-code/plugins")).unwrap();
    symlink(&target, world.home.join(REGISTRY)).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..10 {
            scope.spawn(|| arguments(&world, &["kimi"]));
        }
    });
    let registry = || serde_json::from_str::<Value>(&world.read(REGISTRY)).unwrap();
    assert_eq!(
        registry()["plugins"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["id"].clone())
            .collect::<Vec<_>>(),
        ["theirs", "vord"]
    );
    assert!(arguments(&world, &["--uninstall"])[0].contains("installed.json"));
    assert_eq!(registry().to_string(), theirs.to_string());
    assert!(world.home.join(REGISTRY).is_symlink());
    assert_eq!(
        fs::metadata(target).unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[test]
fn a_damaged_or_read_only_registry_is_left_alone_and_kimi_starts() {
    for (content, mode) in [
        ("{oops", 0o600),
        ("[]", 0o600),
        (r#"{"plugins": []}"#, 0o400),
    ] {
        let world = World::new();
        world.stub("kimi", "echo started");
        fs::set_permissions(
            world.write(REGISTRY, content),
            fs::Permissions::from_mode(mode),
        )
        .unwrap();
        let ran = world.run(&["vord-wrap", "kimi"]);
        assert!(
            ran.stdout == "started\n" && ran.stderr.contains("installed.json"),
            "{ran:?}"
        );
        assert_eq!(world.read(REGISTRY), content);
    }
}

#[test]
fn a_plugin_that_the_user_has_disabled_stays_so() {
    let world = printing("kimi");
    world.write(
        REGISTRY,
        r#"{"plugins": [{"id": "vord", "root": "/old", "enabled": false}]}"#,
    );
    arguments(&world, &["kimi"]);
    assert!(
        world.read(REGISTRY).contains(r#""enabled": false"#)
            && !world.read(REGISTRY).contains("/old")
    );
}
