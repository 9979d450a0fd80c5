//! The tools reach Kimi as a second plugin, which every Kimi of the account then starts. They are
//! off unless the user asks: Kimi has no sandbox, and nothing allows a tool in advance.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::registry::{self, TOOLS_PLUGIN};
use crate::agents::tools::Tools;
use crate::store::Store;
use crate::tools::{SERVER, SUBCOMMAND};

pub struct KimiTools;

impl Tools for KimiTools {
    fn are_usual(&self) -> bool {
        false
    }

    fn need_hooks(&self) -> bool {
        true
    }

    fn install(&self, store: &Store, account: &Path, server: &Path) -> Result<()> {
        // A plugin's command must be a name on PATH. `exec` keeps Kimi as the server's parent.
        let arguments = [
            "-c",
            r#"exec "$0" "$1""#,
            &server.to_string_lossy(),
            SUBCOMMAND,
        ];
        let command = json!({"command": "sh", "args": arguments});
        let manifest = json!({"name": TOOLS_PLUGIN, "mcpServers": {SERVER: command}});
        let directory = store.plugin_folder("kimi-tools");
        registry::add(account, TOOLS_PLUGIN, &directory, &manifest)
    }

    fn withdraw(&self, account: &Path) -> Result<()> {
        registry::remove(account, &[TOOLS_PLUGIN])?;
        Ok(())
    }
}
