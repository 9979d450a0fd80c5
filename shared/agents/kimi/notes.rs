//! Kimi takes a note only with a prompt, as plain text, and shows it to the user.

use std::path::Path;

use serde_json::Value;

use crate::agents::Trail;
use crate::agents::notes::{Channel, NoteTrigger, Notes, Stretch, Unit, search};
use crate::json::{self, text};
use crate::text::is_identifier;

impl Notes for super::Kimi {
    fn channel(&self) -> Channel {
        // No limit is known; this much has been seen to arrive whole.
        Channel {
            budget: 60_000,
            unit: Unit::Utf16,
            is_shown: true,
            can_ask: false,
        }
    }

    fn trigger(&self, hook: &Value) -> NoteTrigger {
        let event = text(hook, "hook_event_name");
        let is_prompt = event == "UserPromptSubmit";
        NoteTrigger {
            is_heard: is_prompt,
            is_prompt,
            is_compaction: event == "PostCompact",
            ..NoteTrigger::default()
        }
    }

    fn note_reply(&self, _hook: &Value, note: &str) -> String {
        // A bare note that happened to be JSON would be read as a command.
        serde_json::json!({"message": note}).to_string()
    }

    fn past_notes(&self, hook: &Value, account: &Path) -> Option<Vec<String>> {
        let id = Some(text(hook, "session_id")).filter(|id| is_identifier(id))?;
        let session = Trail {
            account,
            pid: 0,
            conversation: None,
            known: &[],
        }
        .locate("sessions", id)?;
        let mut notes: Vec<String> = Vec::new();
        search(
            &session.join("agents/main/wire.jsonl"),
            Stretch::ALL,
            &["hook_result", "full_compaction.complete"],
            |line| {
                if line["type"] == "full_compaction.complete" {
                    notes.clear();
                } else if line["message"]["origin"]["kind"] == "hook_result" {
                    notes.push(json::message(&line["message"]["content"]));
                }
            },
        )?;
        Some(notes)
    }

    /// `/btw` sends the same hook as a prompt.
    fn notes_may_stray(&self) -> bool {
        true
    }

    fn call_id<'a>(&self, hook: &'a Value) -> &'a str {
        text(hook, "tool_call_id")
    }

    fn edited_files<'a>(&self, hook: &'a Value) -> Vec<&'a str> {
        let edits = matches!(text(hook, "tool_name"), "Edit" | "Write");
        hook["tool_input"]["path"]
            .as_str()
            .filter(|_| edits)
            .into_iter()
            .collect()
    }
}
