//! Hooks reach Claude as one permanent plugin. `--settings` would cancel the user's own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::quota_plugin;
use crate::agents::wiring::{Additions, HOOK_SCRIPT, Start, Wiring};
use crate::disk;
use crate::logging::OrLog;
use crate::process::Subprocess;
use crate::store::Store;
use crate::text::show_path;

const EVENTS: &str = "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse \
    PostToolUseFailure Stop StopFailure SubagentStart SubagentStop PreCompact PostCompact \
    Elicitation ElicitationResult";
const PROBE_TIMEOUT: Duration = Duration::from_secs(8);

/// Set in a job of Claude's daemon.
pub const JOB_VARIABLE: &str = "CLAUDE_JOB_DIR";
/// The job that vord-wrap itself was started from, whose route is not that of the new session.
const OUTER_JOB_VARIABLE: &str = "VORD_OUTER_JOB";

/// Runs before the hook, and has a job of Claude's daemon read `route.sh`.
const ROUTE_SCRIPT: &str =
    r#"r=$CLAUDE_PLUGIN_ROOT/route.sh; [ -z "$CLAUDE_JOB_DIR" ] || [ ! -r "$r" ] || . "$r""#;

pub struct ClaudeWiring;

impl Wiring for ClaudeWiring {
    fn install(&self, store: &Store, _account: &Path) -> Result<()> {
        // Older releases void a whole file for one unknown event, so Interrupt has its own.
        let manifest = json!({"name": "vord", "hooks": "./hooks/interrupt.json"});
        let files = [
            ("hooks/hooks.json", hooks_file(EVENTS)),
            ("hooks/interrupt.json", hooks_file("Interrupt")),
            (".claude-plugin/plugin.json", manifest),
        ];
        for (name, content) in files {
            let path = plugin_directory(store).join(name);
            disk::ensure(&path, content.to_string().as_bytes())?;
        }
        quota_plugin::install(store, &hook_command())?;
        let route = plugin_directory(store).join("route.sh");
        disk::ensure(&route, include_bytes!("route.sh"))
    }

    fn wire(&self, start: &Start) -> Additions {
        let mut additions = Additions::default();
        if start.hooks {
            additions
                .arguments
                .push(plugin_flag(&plugin_directory(start.store)));
            if let Some(job) = start.variable(JOB_VARIABLE) {
                additions.variables.push((OUTER_JOB_VARIABLE, job));
            }
        }
        additions
    }

    /// The policy can come from files, from device management or from a server, so only Claude can
    /// tell. It checks before any subcommand, but not for `--version`.
    fn refusal(&self, start: &Start) -> Option<&'static str> {
        let mut command = (start.command)();
        command
            .arg(plugin_flag(&plugin_directory(start.store)))
            .args(["plugin", "list"]);
        let probe = Subprocess::start(&mut command, b"").or_log("probe Claude")?;
        let failure = probe.finish(PROBE_TIMEOUT).err()?;
        let is_refusal = failure.to_string().contains("disableSideloadFlags");
        is_refusal.then_some("its managed settings forbid --plugin-dir")
    }

    fn uninstall(&self, account: &Path) -> Result<Vec<String>> {
        let mut removed = Vec::new();
        // Claude makes such a folder for any plugin. It goes only if it is still empty.
        for name in ["vord-inline", "vord-tools-inline", "vord-quota-inline"] {
            let data = account.join("plugins/data").join(name);
            if std::fs::remove_dir(&data).is_ok() {
                removed.push(show_path(&data));
            }
        }
        Ok(removed)
    }
}

/// One word, since older releases take a list and would swallow a subcommand or a prompt.
pub fn plugin_flag(directory: &Path) -> OsString {
    let mut flag = OsString::from("--plugin-dir=");
    flag.push(directory);
    flag
}

fn plugin_directory(store: &Store) -> PathBuf {
    store.plugin_folder("claude")
}

fn hook_command() -> String {
    format!("{ROUTE_SCRIPT}; {HOOK_SCRIPT}")
}

fn hooks_file(events: &str) -> Value {
    let script = hook_command();
    let hook =
        json!({"type": "command", "command": "/bin/sh", "args": ["-c", script], "timeout": 5});
    let handlers: Value = events
        .split_whitespace()
        .map(|event| (event, json!([{"hooks": [hook]}])))
        .collect();
    json!({"hooks": handlers})
}
