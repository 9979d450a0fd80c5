//! No flag adds hooks to Kimi, so vord keeps one entry in its plugin registry. The hooks are silent
//! outside vord-wrap.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::registry::{self, HOOKS_PLUGIN, REGISTRY, TOOLS_PLUGIN};
use crate::agents::wiring::{HOOK_SCRIPT, Wiring};
use crate::store::Store;
use crate::text::show_path;

const EVENTS: &str = "SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse \
    PostToolUseFailure PermissionRequest PermissionResult Stop StopFailure Interrupt SubagentStart \
    SubagentStop PreCompact PostCompact UserPromptQueued";

pub struct KimiWiring;

impl Wiring for KimiWiring {
    fn install(&self, store: &Store, account: &Path) -> Result<()> {
        let directory = store.plugin_folder("kimi");
        registry::add(account, HOOKS_PLUGIN, &directory, &manifest())
    }

    fn uninstall(&self, account: &Path) -> Result<Vec<String>> {
        if !registry::remove(account, &[HOOKS_PLUGIN, TOOLS_PLUGIN])? {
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
    json!({"name": HOOKS_PLUGIN, "hooks": hooks})
}
