//! No flag adds hooks to Kimi, so vord keeps one entry in its plugin registry. The hooks are silent outside vord-wrap.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::agents::arguments::Outline;
use crate::agents::{HOOK_SCRIPT, Invocation, plugin_directory};
use crate::disk;
use crate::logging::OrLog;
use crate::store::Store;

const EVENTS: &str = "SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PermissionRequest \
    PermissionResult Stop StopFailure Interrupt SubagentStart SubagentStop PreCompact PostCompact";
const SUBCOMMANDS: &str = "export fork provider session acp web server rc remote login doctor vis install-desktop migrate upgrade update";
const VALUED: &str = "-S --session -r --resume -m --model -p --prompt --output-format --skills-dir --agent --agent-file --add-dir";
const REGISTRY: &str = "plugins/installed.json";
const ID: &str = "vord";

pub fn invocation(arguments: &[OsString]) -> Invocation {
    let outline = Outline::of(arguments, VALUED);
    if outline.has_flag("-V --version -h --help") || outline.starts_with(SUBCOMMANDS) {
        Invocation::Unrelated
    } else if outline.has_flag("-p --prompt") {
        Invocation::Print
    } else {
        Invocation::Interactive
    }
}

pub fn write_plugin(store: &Store) -> Result<PathBuf> {
    let hook = |event: &str| json!({"event": event, "command": HOOK_SCRIPT, "timeout": 5});
    let manifest =
        json!({"name": ID, "hooks": EVENTS.split_whitespace().map(hook).collect::<Value>()});
    let directory = plugin_directory(store, "kimi");
    disk::ensure(
        &directory.join("kimi.plugin.json"),
        manifest.to_string().as_bytes(),
    )?;
    Ok(directory)
}

pub fn register(account: &Path, plugin: &Path) -> Result<()> {
    let root = plugin.to_string_lossy();
    disk::make_directory(&account.join("plugins"))?;
    change_registry(account, |plugins| {
        match plugins.iter_mut().find(|entry| entry["id"] == ID) {
            // `enabled` is the user's to set.
            Some(entry) => entry["root"] = json!(root),
            None => plugins
                .push(json!({"id": ID, "root": root, "source": "local-path", "enabled": true})),
        }
    })
    .map(drop)
}

pub fn unregister(account: &Path) -> Result<Vec<String>> {
    let path = account.join(REGISTRY);
    let removed = path.exists()
        && change_registry(account, |plugins| plugins.retain(|entry| entry["id"] != ID))?;
    Ok(removed
        .then(|| format!("vord's entry in {}", path.display()))
        .into_iter()
        .collect())
}

/// Tells whether the registry changed. One that cannot be read is left as it is.
fn change_registry(account: &Path, change: impl FnOnce(&mut Vec<Value>)) -> Result<bool> {
    let path = account.join(REGISTRY);
    // Without the lock, launches at once still write the same.
    let _lock = disk::lock_directory(&account.join("plugins"), std::time::Duration::from_secs(2))
        .or_log("lock Kimi's registry");
    let mut registry: Value = match std::fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Ok(json!({"version": 1, "plugins": []}))
        }
        text => text
            .map_err(anyhow::Error::from)
            .and_then(|text| Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?)),
    }
    .with_context(|| format!("cannot read {}", path.display()))?;
    let plugins = registry.get_mut("plugins").and_then(Value::as_array_mut);
    let plugins =
        plugins.with_context(|| format!("{} holds no list of plugins", path.display()))?;
    let before = plugins.clone();
    change(plugins);
    if *plugins == before {
        return Ok(false);
    }
    disk::edit(&path, format!("{registry:#}\n").as_bytes()).map(|()| true)
}
