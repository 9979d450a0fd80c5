//! Kimi takes a note only with a prompt, as plain text, and shows it to the user.

use std::path::Path;

use serde_json::{Value, json};

use super::conversations::MAIN_WIRE;
use super::dialogue::edited_file;
use crate::agents::files::locate;
use crate::agents::notes::{
    Channel, ContextChange, Hook, MAX_SEARCHED_BYTES, Notes, Objection, Unit,
};
use crate::agents::protocol;
use crate::json::{Lines, holding, message};

pub struct KimiNotes;

impl Notes for KimiNotes {
    fn channel(&self) -> Channel {
        Channel {
            // No limit is known; this much has been seen to arrive whole.
            budget: 60_000,
            unit: Unit::Utf16,
            is_shown: true,
            can_ask: false,
            // `/btw` sends the same hook as a prompt.
            may_stray: true,
        }
    }

    fn read(&self, payload: &Value) -> Option<Hook> {
        match protocol::event(payload)? {
            "UserPromptSubmit" => Some(protocol::context(payload, ContextChange::Prompted)),
            "PostCompact" => Some(protocol::context(payload, ContextChange::CompactedUnheard)),
            _ => {
                let file = edited_file(&payload["tool_name"], &payload["tool_input"]);
                protocol::read_work(payload, &payload["tool_call_id"], file.as_slice())
            }
        }
    }

    fn note_reply(&self, _payload: &Value, note: &str) -> String {
        // A bare note that happened to be JSON would be read as a command.
        json!({"message": note}).to_string()
    }

    fn objection_reply(&self, objection: Objection, reason: &str) -> String {
        protocol::objection_reply(objection, reason)
    }

    fn past_notes(&self, payload: &Value, account: &Path) -> Option<Vec<String>> {
        let folder = locate(&account.join("sessions"), protocol::conversation(payload)?)?;
        let lines = Lines::last(&folder.join(MAIN_WIRE), MAX_SEARCHED_BYTES, None).ok()?;
        let mut notes: Vec<String> = Vec::new();
        for record in lines.records(holding(&["hook_result", "full_compaction.complete"])) {
            if record["type"] == "full_compaction.complete" {
                notes.clear();
            } else if record["message"]["origin"]["kind"] == "hook_result" {
                notes.push(message(&record["message"]["content"]));
            }
        }
        Some(notes)
    }
}
