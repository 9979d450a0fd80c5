//! Claude tells its quota only to a mod, which is JavaScript in a plugin. That plugin is not the one
//! with the hooks: wrappers of earlier releases rewrite that one's files, and a Claude that cannot
//! load a mod must keep its hooks.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::disk;
use crate::store::Store;

pub fn directory(store: &Store) -> PathBuf {
    store.plugin_folder("claude-quota")
}

/// Claude adds files of its own to the folder, which stay. The manifest comes last, so that a Claude
/// which starts meanwhile finds no half of a plugin.
pub fn install(store: &Store, hook_command: &str) -> Result<()> {
    let source = include_str!("quota_plugin.js");
    let module = format!("const HOOK_COMMAND = {};\n\n{source}", json!(hook_command));
    let hooks = json!({"hooks": {}, "modules": ["./register.js"]});
    let manifest = json!({"name": "vord-quota"});
    let files = [
        ("hooks/register.js", module),
        ("hooks/hooks.json", hooks.to_string()),
        (".claude-plugin/plugin.json", manifest.to_string()),
    ];
    for (name, content) in files {
        disk::ensure(&directory(store).join(name), content.as_bytes())?;
    }
    Ok(())
}
