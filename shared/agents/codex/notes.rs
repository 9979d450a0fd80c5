//! Codex takes notes unseen. It edits with patches, each of which may name several files.

use std::path::Path;

use serde_json::Value;

use crate::agents::notes::{Channel, Notes, Occasion, Unit, search, usual_occasion};
use crate::json::{self, text};

const FILE_HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

impl Notes for super::Codex {
    fn channel(&self) -> Channel {
        // Asked to ask, it reports a failed hook and applies the edit.
        Channel { budget: 10_000, unit: Unit::Bytes, is_shown: false, can_ask: false }
    }

    fn occasion(&self, hook: &Value) -> Occasion {
        let usual = usual_occasion(hook);
        // Its SessionStart waits for the next prompt, which may come only after a resume.
        let has_compacted = hook["hook_event_name"] == "PostCompact" && text(hook, "agent_id").is_empty();
        Occasion { is_compaction: usual.is_compaction || has_compacted, ..usual }
    }

    fn past_notes(&self, hook: &Value, _account: &Path) -> Option<Vec<String>> {
        let mut notes: Vec<String> = Vec::new();
        search(Path::new(text(hook, "transcript_path")), &["\"developer\"", "\"compacted\""], |line| {
            if line["type"] == "compacted" {
                notes.clear();
            } else if line["payload"]["role"] == "developer" {
                notes.push(json::message(&line["payload"]["content"]));
            }
        })?;
        Some(notes)
    }

    /// A patch that is run through the shell comes twice, first as `Bash`.
    fn edited_files<'a>(&self, hook: &'a Value) -> Vec<&'a str> {
        let patch =
            if hook["tool_name"] == "apply_patch" { text(&hook["tool_input"], "command") } else { "" };
        let file = |line: &'a str| FILE_HEADERS.iter().find_map(|header| line.strip_prefix(header));
        patch.lines().filter_map(file).map(str::trim).collect()
    }
}
