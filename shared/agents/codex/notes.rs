//! Codex takes notes unseen. It edits with patches, each of which may name several files.

use std::path::Path;

use serde_json::Value;

use super::conversations::rollouts;
use crate::agents::notes::{
    Channel, ContextChange, Hook, MAX_SEARCHED_BYTES, Notes, Objection, Unit,
};
use crate::agents::patch::files_in_patch;
use crate::agents::protocol;
use crate::json::{self, Lines, holding};

/// How many forks of forks are followed back.
const MAX_FORKS: u8 = 8;

pub struct CodexNotes;

impl Notes for CodexNotes {
    fn channel(&self) -> Channel {
        Channel {
            budget: 10_000,
            unit: Unit::Bytes,
            is_shown: false,
            // Told to ask, it reports a failed hook and applies the edit.
            can_ask: false,
            may_stray: false,
        }
    }

    fn read(&self, payload: &Value) -> Option<Hook> {
        // Its SessionStart waits for the next prompt, which may come only after a resume.
        if protocol::event(payload)? == "PostCompact" && !protocol::is_subagent(payload) {
            return Some(protocol::context(payload, ContextChange::CompactedUnheard));
        }
        let files = patched_files(payload);
        protocol::read_context(payload)
            .or_else(|| protocol::read_work(payload, &payload["tool_use_id"], &files))
    }

    fn is_heard_in_turn(&self, payload: &Value, conversation: &str) -> bool {
        protocol::follows_tool(payload, conversation)
    }

    fn note_reply(&self, payload: &Value, note: &str) -> String {
        protocol::note_reply(payload, note)
    }

    fn objection_reply(&self, objection: Objection, reason: &str) -> String {
        protocol::objection_reply(objection, reason)
    }

    fn past_notes(&self, payload: &Value, account: &Path) -> Option<Vec<String>> {
        let rollout = Path::new(payload["transcript_path"].as_str()?);
        notes_in(rollout, None, account, MAX_FORKS)
    }
}

/// A patch that is run through the shell comes twice, first as `Bash`, which does not count.
fn patched_files(payload: &Value) -> Vec<&str> {
    if payload["tool_name"] != "apply_patch" {
        return Vec::new();
    }
    let Some(patch) = payload["tool_input"]["command"].as_str() else {
        return Vec::new();
    };
    files_in_patch(patch)
}

/// The notes in a rollout up to the offset `end`, after those that it inherits.
fn notes_in(rollout: &Path, end: Option<u64>, account: &Path, forks: u8) -> Option<Vec<String>> {
    let lines = Lines::last(rollout, MAX_SEARCHED_BYTES, end).ok()?;
    let filter = holding(&["\"developer\"", "\"compacted\"", "\"history_base\""]);
    let mut notes: Vec<String> = Vec::new();
    let mut base: Option<Value> = None;
    for record in lines.records(filter) {
        let payload = &record["payload"];
        if record["type"] == "compacted" {
            notes.clear();
            base = None;
        } else if payload["role"] == "developer" {
            notes.push(json::message(&payload["content"]));
        } else if record["type"] == "session_meta" {
            base = payload.get("history_base").cloned();
        }
    }
    let inherited = base.and_then(|base| inherited_notes(&base, account, forks));
    Some([inherited.unwrap_or_default(), notes].concat())
}

/// A fork's rollout holds no copy of its past: its `base` names a stretch of its parent's.
fn inherited_notes(base: &Value, account: &Path, forks: u8) -> Option<Vec<String>> {
    let ending = format!("-{}.jsonl", base["thread_id"].as_str()?);
    let parent = rollouts(account).find(|path| path.to_string_lossy().ends_with(&ending))?;
    let end = base["end_byte_offset"].as_u64();
    notes_in(&parent, end, account, forks.checked_sub(1)?)
}
