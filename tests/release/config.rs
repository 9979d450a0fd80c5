//! Every config key and value, and where the files are looked for.

use super::{output, output_json, quit, shell, start};
use crate::harness::World;

const EVERY_KEY: &str = r#"
[agents.other]
hooks = false
conversation = 'session ([0-9a-f]+)'
resume = ["other", "again", "{id}"]

[[agents.other.rules]]
name = "box"
means = "permission"
pattern = '^Allow\?'
unless = 'never'
region = "screen"
value = "a box"

[notify]
on = ["needs_you", "done", "stalled", "error", "limited", "limit_ended"]
desktop = false
terminal = "bell"
command = "true"

[teamwork]
instruction = "Be brief"
manual = "always"
guard = "ask"

[[teamwork.rules]]
scope = "all"
op = ">="
count = 2
text = "Build with one job"

[board]
enabled = true

[history]
record = true
record_shells = true
max_recording_mib = 64
max_total_mib = 2048
keep_days = 90
keep_sessions = 500
"#;

/// `doctor` fails for any key or value that is not understood.
#[track_caller]
fn assert_understood(world: &World) {
    let ran = shell(world, "vord-status doctor");
    assert_eq!(ran.code, 0, "{ran:?}");
}

#[test]
fn every_key_is_understood() {
    let world = World::new();
    world.stub("claude", "");
    world.config(EVERY_KEY);
    assert_understood(&world);
    world.config(&format!("{EVERY_KEY}no_such_key = 1"));
    assert_eq!(shell(&world, "vord-status doctor").code, 1);
}

#[test]
fn every_value_is_understood() {
    let world = World::new();
    world.stub("claude", "");
    for line in [
        "notify.terminal = 'osc9'",
        "notify.terminal = 'osc777'",
        "notify.command = ['sh', '-c', 'true']",
        "teamwork.manual = 'auto'",
        "teamwork.guard = 'refuse'",
        "teamwork.guard = 'off'",
    ] {
        world.config(line);
        assert_understood(&world);
    }

    let mut config = String::new();
    for op in [">=", "<=", "=", ">", "<"] {
        config +=
            &format!("[[teamwork.rules]]\nscope = 'project'\nop = '{op}'\ncount = 2\ntext = 'x'\n");
    }
    world.config(&config);
    let meanings = "identity composer message working compacting subagents background permission question \
        plan dialog queued finished cancelled failed notice fresh mode conversation limit not_limit auth off";
    let regions = ["screen", "above", "tail", "below", "title"]
        .into_iter()
        .cycle();
    let mut rules = String::new();
    for (means, region) in meanings.split(' ').zip(regions) {
        rules += &format!(
            "[[rules]]\nname = '{means}'\nmeans = '{means}'\npattern = 'x'\nregion = '{region}'\n"
        );
    }
    world.write(".config/vord/rules/other.toml", rules);
    assert_understood(&world);
}

#[test]
fn an_agent_from_the_config_has_its_light_and_resumes() {
    let world = World::new();
    world.config(EVERY_KEY);
    let stub = start(&world, "api", &["other"]);
    stub.obey("echo session c0ffee");
    world.wait_for_session(|row| row["conversation"] == "c0ffee");
    stub.obey("echo 'Allow?'");
    world.wait_for_session(|row| row["detail"] == "a box");
    quit(stub);
    let command = output(&world, "vord-history resume api --print");
    assert!(command.ends_with("other again c0ffee\n"), "{command}");
}

#[test]
fn the_variables_move_the_config_and_the_state() {
    let mut world = World::new();
    for (path, variable, value) in [
        (".config/vord/config.toml", "HOME", ""),
        ("xdg/vord/config.toml", "XDG_CONFIG_HOME", "xdg"),
        ("own.toml", "VORD_CONFIG", "own.toml"),
    ] {
        world.write(path, format!("teamwork.instruction = '{path}'"));
        world.set(variable, world.home.join(value));
        assert_eq!(
            output_json(&world, "vord-peers rules --json")["instruction"],
            path
        );
    }
    world.set("VORD_STATE_DIR", world.home.join("state"));
    quit(start(&world, "api", &["other"]));
    assert_eq!(output(&world, "ls ~/state/archive").lines().count(), 1);
}
