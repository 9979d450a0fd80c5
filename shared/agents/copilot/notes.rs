//! Copilot takes a note with a prompt or after a tool, and does not show it to the user.

use std::path::Path;

use serde_json::{Value, json};

use super::conversations::{EVENTS_FILE, folder};
use super::dialogue::{edited_files, subagent};
use super::signals::typed_prompt;
use crate::agents::notes::{
    Channel, ContextChange, Hook, MAX_SEARCHED_BYTES, Notes, Objection, Unit,
};
use crate::agents::protocol;
use crate::json::{Lines, holding};

pub struct CopilotNotes;

impl Notes for CopilotNotes {
    fn channel(&self) -> Channel {
        Channel {
            // No limit is known for a prompt's note; this much has been seen to arrive whole.
            budget: 30_000,
            unit: Unit::Bytes,
            is_shown: false,
            can_ask: true,
            // It erases a stopped prompt from its file, and no hook tells of that.
            may_stray: true,
        }
    }

    fn read(&self, payload: &Value) -> Option<Hook> {
        let change = match protocol::event(payload)? {
            "UserPromptSubmit" if typed_prompt(payload).is_some() => ContextChange::Prompted,
            "PreCompact" => ContextChange::CompactedUnheard,
            "Stop" if protocol::is_subagent(payload) => return None,
            _ => {
                let files = edited_files(&payload["tool_name"], &payload["tool_input"]);
                return protocol::read_work(payload, &Value::Null, &files);
            }
        };
        (!protocol::is_subagent(payload)).then(|| protocol::context(payload, change))
    }

    fn is_heard_in_turn(&self, payload: &Value, conversation: &str) -> bool {
        protocol::follows_tool(payload, conversation)
    }

    fn takes_back_stopped_prompt(&self) -> bool {
        true
    }

    fn note_reply(&self, _payload: &Value, note: &str) -> String {
        json!({"additionalContext": note}).to_string()
    }

    fn objection_reply(&self, objection: Objection, reason: &str) -> String {
        protocol::decision(objection, reason).to_string()
    }

    fn past_notes(&self, payload: &Value, account: &Path) -> Option<Vec<String>> {
        let path = folder(account, protocol::conversation(payload)?).join(EVENTS_FILE);
        let lines = Lines::last(&path, MAX_SEARCHED_BYTES, None).ok()?;
        let mut notes: Vec<String> = Vec::new();
        let marks = ["additionalContext", "session.compaction_complete"];
        for record in lines.records(holding(&marks)) {
            let data = &record["data"];
            match record["type"].as_str() {
                _ if subagent(&record).is_some() => {}
                Some("session.compaction_complete") if data["success"] == true => notes.clear(),
                Some("hook.end") => {
                    let note = data["output"]["additionalContext"].as_str();
                    notes.extend(note.map(str::to_owned));
                }
                _ => {}
            }
        }
        Some(notes)
    }
}
