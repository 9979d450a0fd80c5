//! Claude takes notes unseen, and can put an edit to the user.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::dialogue::edited_file;
use crate::agents::files::{locate, modified, walk};
use crate::agents::notes::{Channel, Hook, MAX_SEARCHED_BYTES, Notes, Objection, Unit};
use crate::agents::protocol;
use crate::clock::{Millis, Moment, SECOND};
use crate::json::{self, Lines, holding};

/// How far the time of the last answer may differ between a hook and the transcript.
const TOLERANCE: Millis = 3 * SECOND;
const MAX_FORK_CANDIDATES: usize = 32;
/// How much of a transcript's end is searched for its last answer.
const LAST_ANSWER_BYTES: u64 = 1024 * 1024;

pub struct ClaudeNotes;

impl Notes for ClaudeNotes {
    fn channel(&self) -> Channel {
        Channel {
            budget: 10_000,
            unit: Unit::Utf16,
            is_shown: false,
            can_ask: true,
            may_stray: false,
        }
    }

    fn read(&self, payload: &Value) -> Option<Hook> {
        let file = edited_file(&payload["tool_name"], &payload["tool_input"]);
        protocol::read_context(payload)
            .or_else(|| protocol::read_work(payload, &payload["tool_use_id"], file.as_slice()))
    }

    fn is_heard_in_turn(&self, payload: &Value, conversation: &str) -> bool {
        protocol::follows_tool(payload, conversation)
    }

    fn takes_back_stopped_prompt(&self) -> bool {
        true
    }

    fn note_reply(&self, payload: &Value, note: &str) -> String {
        protocol::note_reply(payload, note)
    }

    fn objection_reply(&self, objection: Objection, reason: &str) -> String {
        protocol::objection_reply(objection, reason)
    }

    fn past_notes(&self, payload: &Value, account: &Path) -> Option<Vec<String>> {
        let transcript = transcript(payload, account).or_else(|| fork_original(payload))?;
        let lines = Lines::last(&transcript, MAX_SEARCHED_BYTES, None).ok()?;
        let mut notes: Vec<String> = Vec::new();
        for record in lines.records(holding(&["hook_additional_context", "compact_boundary"])) {
            let attachment = &record["attachment"];
            if record["subtype"] == "compact_boundary" {
                notes.clear();
            } else if attachment["type"] == "hook_additional_context"
                && let Some(parts) = attachment["content"].as_array()
            {
                notes.extend(parts.iter().filter_map(Value::as_str).map(str::to_owned));
            }
        }
        Some(notes)
    }
}

fn transcript(payload: &Value, account: &Path) -> Option<PathBuf> {
    if let Some(named) = named_transcript(payload)
        && named.is_file()
    {
        return Some(named.to_owned());
    }
    // After a resume from another directory, the hook names a folder that it is not in.
    let id = protocol::conversation(payload)?;
    locate(&account.join("projects"), &format!("{id}.jsonl"))
}

fn named_transcript(payload: &Value) -> Option<&Path> {
    payload["transcript_path"].as_str().map(Path::new)
}

/// With `--fork-session` the copy is written only after the first prompt, and no hook names the
/// original. It is the folder's one conversation whose last answer is as old as the hook says.
fn fork_original(payload: &Value) -> Option<PathBuf> {
    if payload["source"] != "fork" {
        return None;
    }
    let seconds = payload["seconds_since_last_response"].as_i64()?;
    let age = seconds.saturating_mul(SECOND);
    let answered = Moment::now().wall.saturating_sub(age);
    let folder = named_transcript(payload)?.parent()?;
    let mut fitting = transcripts_changed_since(folder, answered.saturating_sub(TOLERANCE));
    fitting.truncate(MAX_FORK_CANDIDATES);
    fitting.retain(|path| {
        last_answer_time(path).is_some_and(|last| last.abs_diff(answered) <= TOLERANCE as u64)
    });
    match fitting.len() {
        1 => fitting.pop(),
        _ => None,
    }
}

/// The least recently changed comes first.
fn transcripts_changed_since(folder: &Path, since: Millis) -> Vec<PathBuf> {
    let mut found: Vec<PathBuf> = walk(folder, 1)
        .filter(|path| path.extension().is_some_and(|ending| ending == "jsonl"))
        .filter(|path| modified(path).is_some_and(|changed| changed >= since))
        .collect();
    found.sort_by_cached_key(|path| modified(path));
    found
}

fn last_answer_time(transcript: &Path) -> Option<Millis> {
    Lines::last(transcript, LAST_ANSWER_BYTES, None)
        .ok()?
        .records(holding(&["\"assistant\""]))
        .filter(|record| record["type"] == "assistant")
        .filter_map(|record| json::time(&record["timestamp"]))
        .last()
}
