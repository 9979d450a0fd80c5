//! Hooks reach Copilot as a plugin for one launch, beside the user's own.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::flags::GRAMMAR;
use crate::agents::wiring::{Additions, HOOK_SCRIPT, Start, Wiring};
use crate::disk;
use crate::store::Store;

/// With capitals, their payloads follow the common protocol. SessionStart would add nothing, since
/// it comes only with the first prompt.
const EVENTS: &str = "UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure Stop PreCompact";
const PLUGIN_FOLDER: &str = "copilot";

pub struct CopilotWiring;

impl Wiring for CopilotWiring {
    fn install(&self, store: &Store, _account: &Path) -> Result<()> {
        // A PreToolUse hook that fails denies the tool, so this one must never fail.
        let hook = json!({"type": "command", "bash": HOOK_SCRIPT, "timeoutSec": 5});
        let hooks: Value = EVENTS
            .split_whitespace()
            .map(|event| (event, json!([hook])))
            .collect();
        let files = [
            ("hooks.json", json!({"version": 1, "hooks": hooks})),
            (
                "plugin.json",
                json!({"name": "vord", "hooks": "hooks.json"}),
            ),
        ];
        for (name, content) in files {
            let path = store.plugin_folder(PLUGIN_FOLDER).join(name);
            disk::ensure(&path, content.to_string().as_bytes())?;
        }
        Ok(())
    }

    fn wire(&self, start: &Start) -> Additions {
        let mut additions = Additions::default();
        if start.hooks {
            let mut flag = OsString::from("--plugin-dir=");
            flag.push(start.store.plugin_folder(PLUGIN_FOLDER));
            additions.arguments.push(flag);
        }
        additions
    }

    /// With these its footer still says "Manual Approval", and its events say nothing.
    fn skips_checks(&self, start: &Start) -> bool {
        let value = start.variable("COPILOT_ALLOW_ALL").unwrap_or_default();
        let value = value.to_string_lossy().trim().to_lowercase();
        let flags = GRAMMAR.parse(start.arguments);
        matches!(value.as_str(), "true" | "1" | "yes" | "on" | "y")
            || flags.iter().any(|flag| flag.name == "--allow-all-tools")
    }
}
