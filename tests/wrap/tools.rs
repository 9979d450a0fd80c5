//! How each agent is given vord's tools.

use serde_json::Value;

use super::injection::{REGISTRY, arguments, printing};
use crate::harness::World;

fn has_tools(words: &[String]) -> bool {
    let adds_them = |word: &String| word.ends_with("claude-tools") || word.contains(r#"["mcp"]"#);
    words.iter().any(adds_them)
}

fn kimis_plugins(world: &World) -> Vec<Value> {
    let registry: Value = serde_json::from_str(&world.read(REGISTRY)).unwrap();
    let plugins = registry["plugins"].as_array().unwrap().iter();
    plugins.map(|entry| entry["id"].clone()).collect()
}

#[test]
fn claude_is_allowed_each_tool_by_its_whole_name() {
    let words = arguments(&printing("claude"), &["claude"]);
    let allowed = words[2].strip_prefix("--allowedTools=").unwrap().split(',');
    let names: Vec<&str> = allowed
        .map(|name| name.strip_prefix("mcp__plugin_vord-tools_vord__").unwrap())
        .collect();
    assert_eq!(
        names,
        [
            "peers",
            "send_message",
            "set_status",
            "show_to_user",
            "board"
        ]
    );
}

#[test]
fn the_setting_turns_them_off_also_for_a_launcher_and_leaves_the_hooks() {
    for agent in ["claude", "codex"] {
        let world = printing(agent);
        world.stub("work", &format!(r#"exec {agent} "$@""#));
        world.config(&format!("agents.work = {{as = '{agent}', tools = false}}"));
        assert!(has_tools(&arguments(&world, &[agent])));
        let words = arguments(&world, &["work"]);
        assert!(!has_tools(&words) && !words.is_empty(), "{words:?}");
    }
}

#[test]
fn a_bad_setting_costs_the_tools_and_not_the_hooks() {
    for setting in ["tools = 'no'", "tool = false"] {
        let world = printing("claude");
        world.config(&format!("[agents.claude]\n{setting}"));
        let ran = world.run(&["vord-wrap", "claude"]);
        assert!(ran.stderr.contains("agents.claude.tool"), "{ran:?}");
        assert!(ran.stdout.ends_with("plugins/claude\n"), "{ran:?}");
    }
}

#[test]
fn a_codex_server_of_the_users_that_has_the_same_name_is_left_alone() {
    let theirs = "[mcp_servers.vord]\nurl = 'http://localhost'";
    for (file, flags) in [
        (".codex/config.toml", &[][..]),
        ("shop/.codex/config.toml", &[]),
        ("shop/sub/.codex/config.toml", &["-C", "sub"]),
        (".codex/work.config.toml", &["-p", "work"]),
        ("unread", &["-c", "mcp_servers.vord.command='theirs'"]),
        ("unread", &["-c", "mcp_servers={}"]),
    ] {
        let world = printing("codex");
        world.write(file, theirs);
        let words = arguments(&world, &[&["codex"], flags].concat());
        assert!(!has_tools(&words), "{file} {flags:?}");
    }
    let similar = ["codex", "-c", "mcp_servers.vord2.command='theirs'"];
    assert!(has_tools(&arguments(&printing("codex"), &similar)));
}

#[test]
fn kimi_has_their_plugin_only_while_the_user_asks() {
    let world = printing("kimi");
    for (config, plugins) in [
        ("", &["vord"][..]),
        ("agents.kimi.tools = true", &["vord", "vord-tools"]),
        ("", &["vord"]),
        ("agents.kimi.tools = true", &["vord", "vord-tools"]),
    ] {
        world.config(config);
        arguments(&world, &["kimi"]);
        assert_eq!(kimis_plugins(&world), plugins);
    }
    arguments(&world, &["--uninstall"]);
    assert!(kimis_plugins(&world).is_empty());
}
