//! vord's plugin adds a note to a prompt as a part that only the model sees, and stops an edit by
//! throwing.

use std::path::Path;

use serde_json::Value;

use super::calls::edited_files;
use crate::agents::notes::{Channel, ContextChange, Hook, Notes, Objection, Unit};
use crate::agents::protocol;

pub struct OpenCodeNotes;

impl Notes for OpenCodeNotes {
    fn channel(&self) -> Channel {
        Channel {
            // It cuts nothing that a plugin adds.
            budget: 60_000,
            unit: Unit::Bytes,
            is_shown: false,
            can_ask: false,
            may_stray: false,
        }
    }

    fn read(&self, payload: &Value) -> Option<Hook> {
        if let Some(tool) = payload["tool_name"].as_str() {
            let files = edited_files(tool, &payload["tool_input"]);
            return protocol::read_work(payload, &payload["tool_use_id"], &files);
        }
        match protocol::event(payload)? {
            "session.compacted" if !protocol::is_subagent(payload) => {
                Some(protocol::context(payload, ContextChange::CompactedUnheard))
            }
            _ => protocol::read_context(payload),
        }
    }

    fn is_heard_in_turn(&self, payload: &Value, conversation: &str) -> bool {
        protocol::follows_tool(payload, conversation) && payload["is_heard"] == true
    }

    fn note_reply(&self, payload: &Value, note: &str) -> String {
        protocol::note_reply(payload, note)
    }

    fn objection_reply(&self, objection: Objection, reason: &str) -> String {
        protocol::objection_reply(objection, reason)
    }

    /// Only an export could tell, which takes longer than a hook has.
    fn past_notes(&self, _payload: &Value, _account: &Path) -> Option<Vec<String>> {
        None
    }
}
