//! Each agent's command line, and the releases, policies and installations that change its wiring.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::time::Duration;

use serde_json::json;
use vord::agents::flags::Invocation::{Interactive, Print, Unrelated};

use crate::harness::World;

/// Refuses `--plugin-dir` with Claude's own words while the file `policy` exists.
const MANAGED_CLAUDE: &str = r#"
case $1 in --plugin-dir=*) if [ -e ~/policy ]; then
  echo "--plugin-dir is disabled by your organization's managed settings (disableSideloadFlags)." >&2
  exit 1
fi ;; esac
[ "$2" != plugin ] || exit 0
echo "started with $# words""#;
const OLD_CODEX: &str = r#"[ "$1" != --no-daemon ] || exit 2; echo "old $1""#;
const NEW_CODEX: &str = r#"echo "new $1""#;

#[test]
fn a_flags_value_is_never_taken_for_a_subcommand() {
    for (line, expected) in [
        ("claude --debug mcp", Interactive),
        ("claude -d mcp", Interactive),
        ("claude --add-dir src logs", Interactive),
        ("claude --allowedTools Read stop", Interactive),
        ("claude --append-system-prompt --help", Interactive),
        ("claude --of-a-later-release mcp", Interactive),
        ("claude explain mcp", Interactive),
        ("claude --debug=api mcp list", Unrelated),
        ("claude --verbose mcp list", Unrelated),
        ("claude --background go", Unrelated),
        ("claude -p config", Print),
        ("claude -cp go", Print),
        ("codex -i a.png help", Interactive),
        ("codex -p login", Interactive),
        ("codex --color never exec go", Print),
        ("codex exec --help", Unrelated),
        ("gemini -r mcp", Interactive),
        ("gemini -i models", Interactive),
        ("gemini -y -p go", Print),
        ("gemini extensions list", Unrelated),
        ("gemini --acp", Unrelated),
        ("kimi --session web", Interactive),
        ("kimi -p export", Print),
        ("kimi web -p 8080", Unrelated),
    ] {
        let (name, arguments) = line.split_once(' ').unwrap();
        let arguments: Vec<OsString> = arguments.split(' ').map(OsString::from).collect();
        let grammar = vord::agents::named(name).unwrap().grammar;
        assert_eq!(grammar.invocation(&arguments), expected, "{line}");
    }
}

#[test]
fn a_claude_that_refuses_the_plugin_starts_without_it_for_as_long_as_the_policy_lasts() {
    let world = World::new();
    world.stub("claude", MANAGED_CLAUDE);
    let policy = world.write("policy", "");
    let mut terminal = world.terminal(&["vord-wrap", "claude"]);
    assert_eq!(terminal.exit_code(), 0);
    terminal.wait_for("started with 0 words");
    let sessions = world
        .store()
        .everything(vord::clock::Moment::now())
        .sessions;
    assert_eq!(sessions.len(), 1);
    assert_eq!(sessions[0].record.facts.exit_code, Some(0));

    let ran = world.run(&["vord-wrap", "claude", "-p", "go"]);
    assert_eq!(ran.stdout, "started with 2 words\n");
    assert!(
        ran.stderr.contains("managed settings forbid --plugin-dir"),
        "{ran:?}"
    );
    assert!(!ran.stderr.contains("organization"), "{ran:?}");

    std::fs::remove_file(policy).unwrap();
    let ran = world.run(&["vord-wrap", "claude", "-p", "go"]);
    assert_eq!(ran.stdout + &ran.stderr, "started with 5 words\n");
}

#[test]
fn a_claude_that_fails_for_another_cause_is_not_started_again() {
    let world = World::new();
    world.stub("claude", r#"echo "$2" >>~/starts; exit 1"#);
    let ran = world.run(&["vord-wrap", "claude", "-p", "go"]);
    assert_eq!((ran.code, ran.stderr.as_str()), (1, ""));
    assert_eq!(world.read("starts").matches("-p").count(), 1);
}

#[test]
fn codex_is_probed_afresh_behind_a_shim_that_hides_its_upgrades() {
    let handover = r#"exec ~/bin/real "$@""#;
    for is_link in [false, true] {
        let world = World::new();
        if is_link {
            let manager = world.stub("manager-shim", "exec ~/bin/real $*");
            symlink(manager, world.home.join("bin/codex")).unwrap();
        } else {
            world.stub("codex", handover);
        }
        for (release, expected) in [
            (OLD_CODEX, "old -c\n"),
            (NEW_CODEX, "new --no-daemon\n"),
            (OLD_CODEX, "old -c\n"),
        ] {
            world.stub("real", release);
            assert_eq!(world.run(&["vord-wrap", "codex"]).stdout, expected);
        }
    }
}

#[test]
fn the_rollout_of_a_codex_below_two_launchers_is_found_without_hooks() {
    let world = World::new();
    let meta = json!({"type": "session_meta", "payload": {
        "id": "talk", "source": "cli", "thread_source": "user",
    }});
    let started = json!({
        "timestamp": jiff::Timestamp::now().to_string(),
        "type": "event_msg",
        "payload": {"type": "task_started"},
    });
    world.write("lines", format!("{meta}\n{started}\n"));
    world.stub("codex", r#"npm-launcher "$@"; exit $?"#);
    world.stub("npm-launcher", r#"native "$@"; exit $?"#);
    world.stub("native", "obey");
    let terminal = world.terminal(&["vord-wrap", "--no-hooks", "codex"]);
    terminal.wait_for("obeying");
    terminal.obey("exec 5>>~/rollout-2026-01-02T03-04-05-talk.jsonl; cat ~/lines >&5");
    terminal.obey("report state=working:app=codex");
    world.wait_for_session(|row| row["conversation"] == "talk");
}

#[test]
fn a_lock_on_kimis_registry_that_is_never_released_costs_the_hooks_at_most() {
    let world = World::new();
    world.stub("kimi", "echo started");
    let registry = world.write(".kimi-code/plugins/installed.json", r#"{"plugins": []}"#);
    let hold = || vord::disk::lock_directory(registry.parent().unwrap(), Duration::from_secs(30));
    let held = hold().unwrap();
    let ran = world.run(&["vord-wrap", "kimi"]);
    assert_eq!(ran.stdout, "started\n");
    assert!(ran.stderr.contains("has held the lock"), "{ran:?}");
    drop(held);

    world.run(&["vord-wrap", "kimi"]);
    let _held = hold().unwrap();
    let ran = world.run(&["vord-wrap", "kimi"]);
    assert_eq!(ran.stdout + &ran.stderr, "started\n");
}
