//! No flag adds hooks to Kimi, so vord keeps one entry in its plugin registry. The hooks are silent
//! outside vord-wrap.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::agents::wiring::{HOOK_SCRIPT, Wiring};
use crate::disk;
use crate::store::Store;
use crate::text::show_path;

const EVENTS: &str = "SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse \
    PostToolUseFailure PermissionRequest PermissionResult Stop StopFailure Interrupt SubagentStart \
    SubagentStop PreCompact PostCompact UserPromptQueued";
const REGISTRY: &str = "plugins/installed.json";
const PLUGIN_ID: &str = "vord";
/// The launch waits this long for a lock whose holder may have been stopped.
const LOCK_TIMEOUT: Duration = Duration::from_secs(3);

pub struct KimiWiring;

impl Wiring for KimiWiring {
    fn install(&self, store: &Store, account: &Path) -> Result<()> {
        let directory = store.plugin_folder("kimi");
        let manifest = manifest().to_string();
        disk::ensure(&directory.join("kimi.plugin.json"), manifest.as_bytes())?;
        let root = directory.to_string_lossy();
        change_registry(account, &|plugins| register(plugins, &root))?;
        Ok(())
    }

    fn uninstall(&self, account: &Path) -> Result<Vec<String>> {
        let unregister = |plugins: &mut Vec<Value>| plugins.retain(|entry| !is_ours(entry));
        if !change_registry(account, &unregister)? {
            return Ok(Vec::new());
        }
        let registry = account.join(REGISTRY);
        Ok(vec![format!("vord's entry in {}", show_path(&registry))])
    }
}

fn manifest() -> Value {
    let hooks: Value = EVENTS
        .split_whitespace()
        .map(|event| json!({"event": event, "command": HOOK_SCRIPT, "timeout": 5}))
        .collect();
    json!({"name": PLUGIN_ID, "hooks": hooks})
}

fn is_ours(entry: &Value) -> bool {
    entry["id"] == PLUGIN_ID
}

fn register(plugins: &mut Vec<Value>, root: &str) {
    if let Some(entry) = plugins.iter_mut().find(|entry| is_ours(entry)) {
        // `enabled` is the user's to set.
        entry["root"] = json!(root);
        return;
    }
    plugins.push(json!({"id": PLUGIN_ID, "root": root, "source": "local-path", "enabled": true}));
}

/// Tells whether the registry changed. One that cannot be read is left as it is.
fn change_registry(account: &Path, change: &dyn Fn(&mut Vec<Value>)) -> Result<bool> {
    let path = account.join(REGISTRY);
    // Nearly every launch finds nothing to change, and so waits for no lock.
    if changed_registry(&path, change)?.is_none() {
        return Ok(false);
    }
    // A lock on the directory leaves no file of vord's behind.
    let directory = account.join("plugins");
    disk::make_directory(&directory)?;
    let _lock = disk::lock_directory(&directory, LOCK_TIMEOUT)?;
    // Another launch may have written it meanwhile.
    let Some(registry) = changed_registry(&path, change)? else {
        return Ok(false);
    };
    disk::edit(&path, format!("{registry:#}\n").as_bytes())?;
    Ok(true)
}

/// The registry after `change`, unless that changes nothing.
fn changed_registry(path: &Path, change: &dyn Fn(&mut Vec<Value>)) -> Result<Option<Value>> {
    let shown = show_path(path);
    let mut registry = read_registry(path).with_context(|| format!("cannot read {shown}"))?;
    let plugins = registry.get_mut("plugins").and_then(Value::as_array_mut);
    let plugins = plugins.with_context(|| format!("{shown} holds no list of plugins"))?;
    let before = plugins.clone();
    change(plugins);
    let has_changed = *plugins != before;
    Ok(has_changed.then_some(registry))
}

fn read_registry(path: &Path) -> Result<Value> {
    let text = match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Ok(json!({"version": 1, "plugins": []}));
        }
        read => read?,
    };
    Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?)
}
