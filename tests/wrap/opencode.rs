//! When OpenCode gets vord's plugin, which must never hold up its start.

use serde_json::{Value, json};

use super::injection::arguments;
use crate::harness::World;

fn prepare(world: &World, directory: &str) {
    let lock = json!({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}});
    world.write(&format!("{directory}/package-lock.json"), lock.to_string());
    world.write(&format!("{directory}/node_modules/file"), "");
}

fn config(world: &World, words: &[&str]) -> String {
    world.stub("opencode", r#"echo "${OPENCODE_CONFIG_CONTENT-unset}""#);
    arguments(world, &[&["opencode"], words].concat()).concat()
}

#[test]
fn the_plugin_is_left_out_while_any_config_directory_awaits_an_install() {
    let world = World::new();
    assert_eq!(config(&world, &[]), "unset");
    prepare(&world, ".config/opencode");
    assert!(config(&world, &[]).contains("/plugins/opencode/vord.js"));
    assert_eq!(config(&world, &["--pure", "models"]), "unset");

    world.write("other/.opencode/agents/review.md", "");
    let other = world.home.join("other");
    assert_eq!(config(&world, &[other.to_str().unwrap()]), "unset");
    prepare(&world, "other/.opencode");
    assert_ne!(config(&world, &[other.to_str().unwrap()]), "unset");

    let manifest = json!({"dependencies": {"zod": "*"}});
    world.write(".config/opencode/package.json", manifest.to_string());
    assert_eq!(config(&world, &[]), "unset");
}

#[test]
fn the_users_own_config_is_added_to_or_else_left_alone() {
    let mut world = World::new();
    prepare(&world, ".config/opencode");
    world.set("VORD_STATE_DIR", world.home.join("my state"));
    world.set(
        "OPENCODE_CONFIG_CONTENT",
        r#"{"plugin": ["own"], "model": "m"}"#,
    );
    let merged: Value = serde_json::from_str(&config(&world, &[])).unwrap();
    assert_eq!(
        (&merged["model"], &merged["plugin"][0]),
        (&json!("m"), &json!("own"))
    );
    assert!(
        merged["plugin"][1]
            .as_str()
            .unwrap()
            .contains("/my%20state/")
    );

    let commented = r#"{"model": "m" /* mine */}"#;
    world.set("OPENCODE_CONFIG_CONTENT", commented);
    assert_eq!(config(&world, &[]), commented);
}
