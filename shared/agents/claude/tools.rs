//! The tools reach Claude as a plugin of their own, so that a launch can have hooks without them.
//! `--mcp-config` would outlast the user's `--strict-mcp-config`, and a policy can make it fatal.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::wiring::{JOB_VARIABLE, plugin_flag};
use crate::agents::tools::Tools;
use crate::agents::wiring::Start;
use crate::disk;
use crate::store::Store;
use crate::tools::{SERVER, SUBCOMMAND, Tool};

const PLUGIN: &str = "vord-tools";

pub struct ClaudeTools;

impl Tools for ClaudeTools {
    fn are_usual(&self) -> bool {
        true
    }

    fn need_hooks(&self) -> bool {
        true
    }

    fn install(&self, store: &Store, _account: &Path, server: &Path) -> Result<()> {
        let command = json!({"command": server.to_string_lossy(), "args": [SUBCOMMAND]});
        let manifest = json!({"name": PLUGIN, "mcpServers": {SERVER: command}});
        let path = plugin_directory(store).join(".claude-plugin/plugin.json");
        disk::ensure(&path, manifest.to_string().as_bytes())
    }

    fn arguments(&self, start: &Start, _server: &Path) -> Vec<OsString> {
        // A rule for the whole server is a prefix, which another server's name could begin with.
        let names = Tool::ALL.map(|tool| format!("mcp__plugin_{PLUGIN}_{SERVER}__{}", tool.name()));
        // In one word, or the list would swallow a prompt.
        let allowed = format!("--allowedTools={}", names.join(","));
        vec![plugin_flag(&plugin_directory(start.store)), allowed.into()]
    }

    fn serves_job(&self) -> bool {
        crate::env::variable(JOB_VARIABLE).is_some()
    }
}

fn plugin_directory(store: &Store) -> PathBuf {
    store.plugin_folder("claude-tools")
}
