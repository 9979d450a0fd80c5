//! vord's entries in Kimi's registry of plugins.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::disk;
use crate::text::show_path;

pub const HOOKS_PLUGIN: &str = "vord";
pub const TOOLS_PLUGIN: &str = "vord-tools";
pub const REGISTRY: &str = "plugins/installed.json";
/// The launch waits this long for a lock whose holder may have been stopped.
const LOCK_TIMEOUT: Duration = Duration::from_secs(3);

/// Writes a plugin into `directory`, and enters it.
pub fn add(account: &Path, id: &str, directory: &Path, manifest: &Value) -> Result<()> {
    let path = directory.join("kimi.plugin.json");
    disk::ensure(&path, manifest.to_string().as_bytes())?;
    let root = directory.to_string_lossy();
    change_registry(account, &|plugins| register(plugins, id, &root))?;
    Ok(())
}

/// Tells whether one of these plugins was there.
pub fn remove(account: &Path, ids: &[&str]) -> Result<bool> {
    let is_named = |entry: &Value| ids.iter().any(|id| entry["id"] == *id);
    change_registry(account, &|plugins| plugins.retain(|entry| !is_named(entry)))
}

fn register(plugins: &mut Vec<Value>, id: &str, root: &str) {
    if let Some(entry) = plugins.iter_mut().find(|entry| entry["id"] == id) {
        // `enabled` is the user's to set.
        entry["root"] = json!(root);
        return;
    }
    plugins.push(json!({"id": id, "root": root, "source": "local-path", "enabled": true}));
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
