//! Claude takes notes unseen, and can put an edit to the user.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde_json::Value;

use crate::agents::Trail;
use crate::agents::notes::{Channel, Notes, Stretch, Unit, search};
use crate::clock::{Millis, Moment, SECOND};
use crate::json::{self, text};
use crate::text::is_identifier;

/// How far the hook's account of the last answer's time may be from the transcript's.
const TOLERANCE: Millis = 3 * SECOND;
const MAX_CANDIDATES: usize = 32;
const LAST_LINES: u64 = 1024 * 1024;

impl Notes for super::Claude {
    fn channel(&self) -> Channel {
        Channel {
            budget: 10_000,
            unit: Unit::Utf16,
            is_shown: false,
            can_ask: true,
        }
    }

    fn past_notes(&self, hook: &Value, account: &Path) -> Option<Vec<String>> {
        let transcript = transcript(hook, account).or_else(|| original(hook))?;
        let mut notes: Vec<String> = Vec::new();
        search(
            &transcript,
            Stretch::ALL,
            &["hook_additional_context", "compact_boundary"],
            |line| {
                if line["subtype"] == "compact_boundary" {
                    notes.clear();
                } else if line["attachment"]["type"] == "hook_additional_context" {
                    let parts = line["attachment"]["content"]
                        .as_array()
                        .into_iter()
                        .flatten();
                    notes.extend(parts.filter_map(Value::as_str).map(str::to_owned));
                }
            },
        )?;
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
    Some(PathBuf::from(text(hook, "transcript_path")))
        .filter(|path| path.is_file())
        .or_else(|| {
            let id = Some(text(hook, "session_id")).filter(|id| is_identifier(id))?;
            Trail {
                account,
                pid: 0,
                conversation: None,
                known: &[],
            }
            .locate("projects", &format!("{id}.jsonl"))
        })
}

/// With `--fork-session` the copy is written only after the first prompt, and no hook names the original.
/// It is the folder's one conversation whose last answer is as old as the hook says.
fn original(hook: &Value) -> Option<PathBuf> {
    let age = hook["seconds_since_last_response"]
        .as_i64()
        .filter(|_| hook["source"] == "fork")?;
    let answered = Moment::now()
        .wall
        .saturating_sub(age.saturating_mul(SECOND));
    let dated = |path: PathBuf| {
        let changed = path
            .metadata()
            .ok()?
            .modified()
            .ok()?
            .duration_since(UNIX_EPOCH)
            .ok()?
            .as_millis() as Millis;
        (path.extension()? == "jsonl" && changed + TOLERANCE >= answered).then_some((changed, path))
    };
    let folder = Path::new(text(hook, "transcript_path"))
        .parent()?
        .read_dir()
        .ok()?;
    let mut candidates: Vec<(Millis, PathBuf)> = folder
        .flatten()
        .filter_map(|entry| dated(entry.path()))
        .collect();
    candidates.sort();
    let mut fitting = candidates
        .into_iter()
        .take(MAX_CANDIDATES)
        .map(|(_, path)| path)
        .filter(|path| {
            let mut last: Option<Millis> = None;
            search(
                path,
                Stretch {
                    end: None,
                    length: LAST_LINES,
                },
                &["\"assistant\""],
                |line| {
                    last = json::time(&line["timestamp"])
                        .filter(|_| line["type"] == "assistant")
                        .or(last);
                },
            );
            last.is_some_and(|last| last.abs_diff(answered) <= TOLERANCE as u64)
        });
    fitting.next().filter(|_| fitting.next().is_none())
}
