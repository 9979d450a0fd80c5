//! Claude takes notes unseen, and can put an edit to the user.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::Trail;
use crate::agents::notes::{Channel, Notes, Unit, search};
use crate::json::text;
use crate::record::is_identifier;

impl Notes for super::Claude {
    fn channel(&self) -> Channel {
        Channel { budget: 10_000, unit: Unit::Utf16, is_shown: false, can_ask: true }
    }

    fn past_notes(&self, hook: &Value, account: &Path) -> Option<Vec<String>> {
        let mut notes: Vec<String> = Vec::new();
        search(&transcript(hook, account)?, None, &["hook_additional_context", "compact_boundary"], |line| {
            if line["subtype"] == "compact_boundary" {
                notes.clear();
            } else if line["attachment"]["type"] == "hook_additional_context" {
                let parts = line["attachment"]["content"].as_array().into_iter().flatten();
                notes.extend(parts.filter_map(Value::as_str).map(str::to_owned));
            }
        })?;
        Some(notes)
    }

    fn edited_files<'a>(&self, hook: &'a Value) -> Vec<&'a str> {
        let key = match text(hook, "tool_name") {
            "Edit" | "Write" | "MultiEdit" => "file_path",
            "NotebookEdit" => "notebook_path",
            _ => return Vec::new(),
        };
        hook["tool_input"][key].as_str().into_iter().collect()
    }
}

/// After a resume from another directory, the hook names a folder that the conversation is not in.
fn transcript(hook: &Value, account: &Path) -> Option<PathBuf> {
    Some(PathBuf::from(text(hook, "transcript_path"))).filter(|path| path.is_file()).or_else(|| {
        let id = Some(text(hook, "session_id")).filter(|id| is_identifier(id))?;
        Trail { account, pid: 0, conversation: None, known: &[] }.locate("projects", &format!("{id}.jsonl"))
    })
}
