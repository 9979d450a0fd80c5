//! Codex takes notes unseen. It edits with patches, each of which may name several files.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::notes::{Channel, NoteTrigger, Notes, Stretch, Unit, search, usual_trigger};
use crate::json::{self, text};

const FILE_HEADERS: [&str; 4] = [
    "*** Add File: ",
    "*** Update File: ",
    "*** Delete File: ",
    "*** Move to: ",
];

const MAX_FORKS: u8 = 8;

impl Notes for super::Codex {
    fn channel(&self) -> Channel {
        // Asked to ask, it reports a failed hook and applies the edit.
        Channel {
            budget: 10_000,
            unit: Unit::Bytes,
            is_shown: false,
            can_ask: false,
        }
    }

    fn trigger(&self, hook: &Value) -> NoteTrigger {
        let usual = usual_trigger(hook);
        // Its SessionStart waits for the next prompt, which may come only after a resume.
        let has_compacted =
            hook["hook_event_name"] == "PostCompact" && text(hook, "agent_id").is_empty();
        NoteTrigger {
            is_compaction: usual.is_compaction || has_compacted,
            ..usual
        }
    }

    fn past_notes(&self, hook: &Value, account: &Path) -> Option<Vec<String>> {
        notes_in(
            Path::new(text(hook, "transcript_path")),
            None,
            account,
            MAX_FORKS,
        )
    }

    /// A patch that is run through the shell comes twice, first as `Bash`.
    fn edited_files<'a>(&self, hook: &'a Value) -> Vec<&'a str> {
        let patch = if hook["tool_name"] == "apply_patch" {
            text(&hook["tool_input"], "command")
        } else {
            ""
        };
        let file = |line: &'a str| {
            FILE_HEADERS
                .iter()
                .find_map(|header| line.strip_prefix(header))
        };
        patch.lines().filter_map(file).map(str::trim).collect()
    }
}

/// A fork's rollout holds no copy of its past: it names a stretch of its parent's.
fn notes_in(rollout: &Path, end: Option<u64>, account: &Path, forks: u8) -> Option<Vec<String>> {
    let (mut notes, mut base) = (Vec::<String>::new(), Value::Null);
    search(
        rollout,
        Stretch {
            end,
            ..Stretch::ALL
        },
        &["\"developer\"", "\"compacted\"", "\"history_base\""],
        |mut line| {
            if line["type"] == "compacted" {
                (notes, base) = (Vec::new(), Value::Null);
            } else if line["payload"]["role"] == "developer" {
                notes.push(json::message(&line["payload"]["content"]));
            } else if line["type"] == "session_meta" {
                base = line
                    .pointer_mut("/payload/history_base")
                    .map(Value::take)
                    .unwrap_or_default();
            }
        },
    )?;
    let inherited = || {
        let parent = find(
            &account.join("sessions"),
            &format!("-{}.jsonl", base["thread_id"].as_str()?),
            3,
        )?;
        notes_in(
            &parent,
            base["end_byte_offset"].as_u64(),
            account,
            forks.checked_sub(1)?,
        )
    };
    Some([inherited().unwrap_or_default(), notes].concat())
}

/// Searches the folders for year, month and day, the newest first.
fn find(folder: &Path, ending: &str, depth: u8) -> Option<PathBuf> {
    let mut paths: Vec<PathBuf> = folder
        .read_dir()
        .ok()?
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths.into_iter().rev().find_map(|path| match depth {
        0 => path.to_string_lossy().ends_with(ending).then_some(path),
        _ => find(&path, ending, depth - 1),
    })
}
