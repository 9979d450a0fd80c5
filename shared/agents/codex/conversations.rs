//! Codex's transcripts are `sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::dialogue;
use super::flags::override_of;
use crate::agents::conversations::{Conversations, Origin, Resumption, Transcript};
use crate::agents::dialogue::Step;
use crate::agents::files::{file_name, walk};
use crate::clock::Millis;
use crate::json::{self, holding, records};
use crate::record::Flag;
use crate::text::is_identifier;

/// The file in the account directory that holds the conversations' titles.
pub const TITLES: &str = "session_index.jsonl";

/// One of the two settings that make up a mode.
struct Axis {
    flag: &'static str,
    /// Its key in the config.
    key: &'static str,
    strictest: &'static str,
}

const SANDBOX: Axis = Axis {
    flag: "--sandbox",
    key: "sandbox_mode",
    strictest: "read-only",
};
const APPROVAL: Axis = Axis {
    flag: "--ask-for-approval",
    key: "approval_policy",
    strictest: "untrusted",
};
/// Flags that set both.
const PRESETS: [&str; 3] = [
    "--dangerously-bypass-approvals-and-sandbox",
    "--approve-for-me",
    "--full-auto",
];

pub struct CodexConversations;

impl Conversations for CodexConversations {
    fn transcripts(&self, account: &Path) -> Vec<Transcript> {
        let transcript = |path: PathBuf| {
            let name = file_name(&path)?.strip_suffix(".jsonl")?;
            let stamped = name.strip_prefix("rollout-")?;
            let id = stamped.get("2026-01-31T23-59-59-".len()..)?.to_owned();
            Some(Transcript { id, path })
        };
        rollouts(account).filter_map(transcript).collect()
    }

    fn origin(&self, transcript: &Transcript) -> Option<Origin> {
        let first = records(&transcript.path, |_| true).next()?;
        let meta = &first["payload"];
        let is_users = matches!(meta["thread_source"].as_str(), Some("user") | None);
        // A subagent's source is an object.
        if !is_users || !meta["source"].is_string() {
            return None;
        }
        Some(Origin {
            directory: meta["cwd"].as_str()?.to_owned(),
            created: json::time(&meta["timestamp"]),
        })
    }

    fn title(&self, account: &Path, transcript: &Transcript) -> Option<String> {
        let id = transcript.id.as_str();
        let entries = records(&account.join(TITLES), holding(&[id]));
        let last = entries.filter(|entry| entry["id"] == id).last()?;
        last["thread_name"].as_str().map(str::to_owned)
    }

    fn steps(&self, record: &Value) -> Vec<Step> {
        dialogue::steps(record)
    }

    fn time(&self, record: &Value) -> Option<Millis> {
        json::time(&record["timestamp"])
    }

    /// `--cd` and `--worktree` move the conversation, and not always the process.
    fn workplace(&self, transcript: &Transcript) -> Option<String> {
        let filter = holding(&["\"turn_context\"", "\"session_meta\""]);
        records(&transcript.path, filter)
            .filter_map(|record| record["payload"]["cwd"].as_str().map(str::to_owned))
            .last()
    }

    fn resume(&self, mut resumption: Resumption) -> Result<Vec<String>> {
        let settings = last_settings(&resumption.transcript.path);
        SANDBOX.restate(sandbox(&settings), &mut resumption);
        APPROVAL.restate(approval(&settings), &mut resumption);
        resumption.flags.retain(|flag| !may_widen(flag));
        // Without the flag Codex asks, and offers the directory that is gone.
        if let Some(directory) = resumption.elsewhere
            && !resumption.is_given(&["--cd"])
        {
            let flag = Flag::new("--cd", &directory.to_string_lossy());
            resumption.flags.push(flag);
        }
        let mut words = vec!["resume".to_owned(), resumption.transcript.id.clone()];
        words.extend(resumption.into_words());
        Ok(words)
    }
}

/// The files in the folders for year, month and day.
pub fn rollouts(account: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    walk(&account.join("sessions"), 4)
}

impl Axis {
    /// Codex restores its modes itself, but a flag overrides them. So where the launch set this
    /// one, the resume names the value that the conversation `last` had.
    fn restate(&self, last: Option<&str>, resumption: &mut Resumption) {
        let mut flags = resumption.flags.iter().rev();
        let Some(launched) = flags.find_map(|flag| self.value_in(flag)) else {
            return;
        };
        let mode = match last {
            None if launched == self.strictest => Some(self.strictest),
            last => last,
        };
        let sets_it = |flag: &Flag| self.value_in(flag).is_some();
        resumption.flags.retain(|flag| !sets_it(flag));
        let is_given = resumption.is_given(&PRESETS) || resumption.given.iter().any(sets_it);
        if !is_given {
            resumption.flags.extend(mode.map(|mode| self.as_flag(mode)));
        }
    }

    /// The value that `flag` gives it, as its own flag or as an override.
    fn value_in<'a>(&self, flag: &'a Flag) -> Option<&'a str> {
        if flag.name == self.flag {
            flag.value()
        } else {
            override_of(flag, self.key)
        }
    }

    fn as_flag(&self, mode: &str) -> Flag {
        match mode {
            // The flag has lost these values in newer releases.
            "untrusted" | "on-failure" => {
                Flag::new("--config", &format!("{}=\"{mode}\"", self.key))
            }
            _ => Flag::new(self.flag, mode),
        }
    }
}

/// Whether an override could undo a narrowing that the user made later: an automatic reviewer, or
/// a built-in profile other than the strictest.
fn may_widen(flag: &Flag) -> bool {
    if let Some(reviewer) = override_of(flag, "approvals_reviewer") {
        return reviewer != "user";
    }
    let profile = override_of(flag, "default_permissions");
    profile.is_some_and(|profile| profile.starts_with(':') && profile != ":read-only")
}

/// Null if there are none. A change after the last turn is in the thread's settings only.
fn last_settings(rollout: &Path) -> Value {
    let filter = holding(&["\"turn_context\"", "\"thread_settings_applied\""]);
    let mut settings = Value::Null;
    for record in records(rollout, filter) {
        let payload = &record["payload"];
        if record["type"] == "turn_context" || payload["type"] == "thread_settings_applied" {
            settings = payload.get("thread_settings").unwrap_or(payload).clone();
        }
    }
    settings
}

/// The sandbox that a turn's or a thread's settings name.
pub fn sandbox(settings: &Value) -> Option<&str> {
    let named = settings["sandbox_policy"]["type"].as_str();
    if let Some("read-only" | "workspace-write" | "danger-full-access") = named {
        return named;
    }
    let profile = &settings["permission_profile"];
    match profile["file_system"]["entries"].as_array() {
        Some(rules) if rules.iter().any(|rule| rule["access"] == "write") => {
            Some("workspace-write")
        }
        Some(_) => Some("read-only"),
        None if profile["type"] == "disabled" => Some("danger-full-access"),
        None => None,
    }
}

fn approval(settings: &Value) -> Option<&str> {
    let policy = settings["approval_policy"].as_str();
    policy.filter(|policy| is_identifier(policy))
}
