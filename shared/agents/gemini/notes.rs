//! Gemini takes a note with a prompt. A subagent's hooks look like the main agent's, so a reply
//! after a tool could go to the wrong model.

use std::path::Path;

use serde_json::{Value, json};

use super::conversations::GeminiConversations;
use super::dialogue::{NOTE_START, edited_file, parts};
use crate::agents::conversations::Conversations;
use crate::agents::dialogue::Step;
use crate::agents::notes::{
    Channel, ContextChange, Hook, MAX_SEARCHED_BYTES, Notes, Objection, Stage, Unit,
};
use crate::agents::protocol;
use crate::json::{Lines, holding};

/// How much of the transcript's end is searched for a compaction, after each turn.
const RECENT_BYTES: u64 = 4 * 1024 * 1024;

pub struct GeminiNotes;

impl Notes for GeminiNotes {
    fn channel(&self) -> Channel {
        Channel {
            // It has no limit of its own.
            budget: 60_000,
            unit: Unit::Utf16,
            is_shown: false,
            can_ask: false,
            // It takes a prompt back, with its note, if the turn fails.
            may_stray: true,
        }
    }

    fn read(&self, payload: &Value) -> Option<Hook> {
        let stage = match protocol::event(payload)? {
            "BeforeAgent" => return Some(protocol::context(payload, ContextChange::Prompted)),
            "AfterAgent" if has_just_compacted(payload) => {
                return Some(protocol::context(payload, ContextChange::CompactedUnheard));
            }
            "AfterAgent" => return Some(Hook::TurnFinished),
            "BeforeTool" => Stage::Proposed,
            "AfterTool" if payload["tool_response"]["error"].is_null() => Stage::Applied,
            "AfterTool" => Stage::Failed,
            _ => return None,
        };
        let file = edited_file(&payload["tool_name"], &payload["tool_input"]);
        protocol::edit(payload, stage, None, file.as_slice())
    }

    fn takes_back_stopped_prompt(&self) -> bool {
        true
    }

    fn note_reply(&self, payload: &Value, note: &str) -> String {
        protocol::note_reply(payload, note)
    }

    fn objection_reply(&self, _objection: Objection, reason: &str) -> String {
        json!({"decision": "deny", "reason": reason}).to_string()
    }

    fn past_notes(&self, payload: &Value, _account: &Path) -> Option<Vec<String>> {
        let lines = transcript_end(payload, MAX_SEARCHED_BYTES)?.whole();
        // Each with the id of its message.
        let mut notes: Vec<(Value, String)> = Vec::new();
        for record in lines.records(holding(&[NOTE_START, "$rewindTo", "removeIds"])) {
            if let Some(first) = notes.iter().position(|(id, _)| *id == record["$rewindTo"]) {
                notes.truncate(first);
            }
            let removed = parts(&record["$patch"]["removeIds"]);
            notes.retain(|(id, _)| !removed.contains(id));
            if record["type"] == "user" {
                let added = parts(&record["content"]).iter().filter_map(note_in);
                notes.extend(added.map(|note| (record["id"].clone(), note)));
            }
        }
        Some(notes.into_iter().map(|(_, note)| note).collect())
    }
}

fn note_in(part: &Value) -> Option<String> {
    let note = part["text"].as_str()?.strip_prefix(NOTE_START)?;
    let note = note.strip_suffix("</hook_context>")?;
    Some(note.replace("&lt;", "<").replace("&gt;", ">"))
}

/// Whether the conversation was compacted since the turn before this one began. No hook tells:
/// the one that is named for it comes before every request.
fn has_just_compacted(payload: &Value) -> bool {
    let Some(lines) = transcript_end(payload, RECENT_BYTES) else {
        return false;
    };
    let conversations: &dyn Conversations = &GeminiConversations;
    let is_message = holding(&["\"content\":[{\"text\""]);
    let mut turns_since: Option<u32> = None;
    for entry in conversations.entries(lines, &is_message) {
        match entry.step {
            Step::Compacted => turns_since = Some(0),
            Step::TurnBegan => turns_since = turns_since.map(|turns| turns + 1),
            _ => {}
        }
    }
    turns_since.is_some_and(|turns| turns <= 1)
}

fn transcript_end(payload: &Value, length: u64) -> Option<Lines> {
    let path = Path::new(payload["transcript_path"].as_str()?);
    Lines::last(path, length, None).ok()
}
