//! No flag adds hooks to Gemini, so they are an extension in its account. It shows their name on
//! its screen, also outside vord-wrap, so there are few of them, and only if the user asks.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::DATA;
use super::dialogue::EDIT_TOOLS;
use crate::agents::wiring::{HOOK_SCRIPT, Wiring};
use crate::store::Store;
use crate::text::show_path;
use crate::{disk, json};

const NAME: &str = "vord";
const MANIFEST: &str = "gemini-extension.json";
/// Tells vord's extension from one of the user's that has the same name.
const DESCRIPTION: &str = "Hooks for vord-wrap. `vord-wrap --uninstall` removes them.";

pub struct GeminiWiring;

impl Wiring for GeminiWiring {
    fn is_usual(&self) -> bool {
        false
    }

    fn install(&self, _store: &Store, account: &Path) -> Result<()> {
        let folder = folder(account);
        ensure!(
            is_ours(&folder) || !folder.join(MANIFEST).exists(),
            "{} holds another extension",
            show_path(&folder)
        );
        let manifest = json!({"name": NAME, "version": "1.0.0", "description": DESCRIPTION});
        disk::ensure(&folder.join(MANIFEST), manifest.to_string().as_bytes())?;
        let hooks = hooks().to_string();
        disk::ensure(&folder.join("hooks/hooks.json"), hooks.as_bytes())
    }

    fn uninstall(&self, account: &Path) -> Result<Vec<String>> {
        let folder = folder(account);
        if !is_ours(&folder) {
            return Ok(Vec::new());
        }
        disk::remove(&folder)?;
        Ok(vec![show_path(&folder)])
    }
}

fn folder(account: &Path) -> PathBuf {
    account.join(DATA).join("extensions").join(NAME)
}

fn is_ours(folder: &Path) -> bool {
    json::read(&folder.join(MANIFEST)).is_some_and(|it| it["description"] == DESCRIPTION)
}

fn hooks() -> Value {
    let hook = json!({"type": "command", "name": NAME, "command": HOOK_SCRIPT, "timeout": 5000});
    let always = json!([{"hooks": [hook]}]);
    let at_edits = json!([{"matcher": format!("^({})$", EDIT_TOOLS.join("|")), "hooks": [hook]}]);
    json!({"hooks": {
        "SessionStart": always,
        "BeforeAgent": always,
        "AfterAgent": always,
        "BeforeTool": at_edits,
        "AfterTool": at_edits,
    }})
}
