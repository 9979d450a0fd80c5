//! Codex's transcripts are `sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::agents::conversations::{
    Conversations, Grammar, Keep, Origin, Resumption, Speech, Takes, entries, records, records_with,
};
use crate::json::{self, text};
use crate::record::Flag;

const SANDBOX: &str = "--sandbox";
const APPROVAL: &str = "--ask-for-approval";
const BYPASS: &str = "--dangerously-bypass-approvals-and-sandbox";
const SETTINGS: &[&str] = &["\"turn_context\"", "\"thread_settings_applied\""];
const GRAMMAR: Grammar = Grammar(&[
    (
        Takes::Nothing,
        Keep::Name,
        "--no-alt-screen --oss --search --strict-config",
    ),
    (
        Takes::One,
        Keep::Name,
        "-m|--model -p|--profile --local-provider -s|--sandbox -a|--ask-for-approval",
    ),
    (Takes::Each, Keep::Name, "--enable --disable"),
    (Takes::Each, Keep::Setting, "-c|--config"),
    (Takes::Each, Keep::Path, "--add-dir"),
    (Takes::One, Keep::Workplace, "-C|--cd"),
    (
        Takes::Nothing,
        Keep::No,
        "--all --last --include-non-interactive --no-daemon --worktree --approve-for-me --full-auto \
        --yolo|--dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust --json --ephemeral \
        --skip-git-repo-check",
    ),
    (
        Takes::One,
        Keep::No,
        "--color -o|--output-last-message --output-schema",
    ),
    (Takes::Many, Keep::No, "-i|--image"),
]);

impl Conversations for super::Codex {
    fn grammar(&self) -> Grammar {
        GRAMMAR
    }

    fn transcripts(&self, account: &Path) -> Vec<(String, PathBuf)> {
        let id = |name: &str| {
            let stamped = name.strip_prefix("rollout-")?.strip_suffix(".jsonl")?;
            Some(stamped.get("2026-01-31T23-59-59-".len()..)?.to_owned())
        };
        let files = entries(&account.join("sessions"), 3).into_iter();
        files
            .filter_map(|(name, path)| Some((id(&name)?, path)))
            .collect()
    }

    fn origin(&self, transcript: &Path) -> Option<Origin> {
        let meta = records(transcript, |_| true).next()?["payload"].take();
        (matches!(text(&meta, "thread_source"), "user" | "") && meta["source"].is_string()).then(
            || Origin {
                directory: text(&meta, "cwd").to_owned(),
                created: json::time(&meta["timestamp"]),
            },
        )
    }

    fn title(&self, account: &Path, id: &str, _transcript: &Path) -> Option<String> {
        let names_it = |line: &[u8]| memchr::memmem::find(line, id.as_bytes()).is_some();
        let entry = records(&account.join("session_index.jsonl"), names_it)
            .filter(|entry| entry["id"] == id)
            .last()?;
        entry["thread_name"].as_str().map(str::to_owned)
    }

    fn speech(&self, record: &Value) -> Option<Speech> {
        let (payload, item) = (&record["payload"], &record["payload"]["item"]);
        match (text(payload, "type"), text(item, "type")) {
            ("item_completed", "UserMessage") => {
                Some(Speech::User(json::message(&item["content"])))
            }
            ("item_completed", "AgentMessage") => {
                Some(Speech::Agent(json::message(&item["content"])))
            }
            ("item_completed", "Plan") => Some(Speech::Agent(text(item, "text").to_owned())),
            ("user_message", _) => Some(Speech::User(text(payload, "message").to_owned())),
            ("agent_message", _) => Some(Speech::Agent(text(payload, "message").to_owned())),
            _ => None,
        }
    }

    /// `--cd` and `--worktree` move the conversation, and not always the process.
    fn workplace(&self, transcript: &Path) -> Option<String> {
        let places = records_with(transcript, &["\"turn_context\"", "\"session_meta\""]);
        places
            .filter_map(|record| record["payload"]["cwd"].as_str().map(str::to_owned))
            .last()
    }

    /// Codex restores its modes itself, but a flag overrides them. So a flag of the launch that set a mode
    /// now names the mode that the conversation last had. A profile does not override them.
    fn resume(&self, mut resumption: Resumption) -> Result<Vec<String>> {
        let (sandbox, approval) = last_modes(resumption.transcript);
        for (name, key, last, strictest) in [
            (SANDBOX, "sandbox_mode", sandbox, "read-only"),
            (APPROVAL, "approval_policy", approval, "untrusted"),
        ] {
            let launched = resumption
                .flags
                .extract_if(.., |flag| setting(flag, name, key).is_some())
                .last();
            let launched = launched.as_ref().and_then(|flag| setting(flag, name, key));
            let is_given = resumption.is_given(&[BYPASS, "--approve-for-me", "--full-auto"])
                || resumption
                    .given
                    .iter()
                    .any(|flag| setting(flag, name, key).is_some());
            let last = last
                .as_deref()
                .or(launched.filter(|mode| *mode == strictest));
            if let Some(mode) = last.filter(|_| !is_given && launched.is_some()) {
                resumption.flags.push(match mode {
                    // The flag has lost these values in newer releases.
                    "untrusted" | "on-failure" => {
                        Flag::new("--config", &format!("{key}=\"{mode}\""))
                    }
                    _ => Flag::new(name, mode),
                });
            }
        }
        resumption
            .flags
            .retain(|flag| setting(flag, "", "approvals_reviewer").is_none_or(|who| who == "user"));
        // A built-in profile other than the strictest could undo a later narrowing.
        let widens = |profile: &str| profile.starts_with(':') && profile != ":read-only";
        resumption
            .flags
            .retain(|flag| !setting(flag, "", "default_permissions").is_some_and(widens));
        // Else it asks, and offers the directory that is gone.
        if let Some(directory) = resumption
            .elsewhere
            .filter(|_| !resumption.is_given(&["--cd"]))
        {
            resumption
                .flags
                .push(Flag::new("--cd", &directory.to_string_lossy()));
        }
        let flags = resumption.flags.into_iter().flat_map(Flag::words);
        Ok(["resume".to_owned(), resumption.id.to_owned()]
            .into_iter()
            .chain(flags)
            .collect())
    }
}

/// The value that a flag gives to a setting, by the setting's own flag or as an override.
fn setting<'a>(flag: &'a Flag, name: &str, key: &str) -> Option<&'a str> {
    let overridden = flag
        .value()
        .split_once('=')
        .filter(|(left, _)| flag.name() == "--config" && left.trim() == key);
    let value = overridden.map(|(_, value)| value.trim().trim_matches(['"', '\'']));
    value.or((flag.name() == name).then(|| flag.value()))
}

/// The sandbox and the approval policy. A change after the last turn is in the thread's settings only.
fn last_modes(transcript: &Path) -> (Option<String>, Option<String>) {
    let is_settings = |record: &Value| {
        record["type"] == "turn_context" || record["payload"]["type"] == "thread_settings_applied"
    };
    let Some(record) = records_with(transcript, SETTINGS)
        .filter(is_settings)
        .last()
    else {
        return (None, None);
    };
    let settings = record["payload"]
        .get("thread_settings")
        .unwrap_or(&record["payload"]);
    let profile = &settings["permission_profile"];
    let may_write = |rules: &Vec<Value>| rules.iter().any(|rule| rule["access"] == "write");
    let sandbox = match (
        text(&settings["sandbox_policy"], "type"),
        profile["file_system"]["entries"].as_array(),
    ) {
        (named @ ("read-only" | "workspace-write" | "danger-full-access"), _) => Some(named),
        (_, Some(rules)) => Some(if may_write(rules) {
            "workspace-write"
        } else {
            "read-only"
        }),
        _ => (profile["type"] == "disabled").then_some("danger-full-access"),
    };
    let approval = settings["approval_policy"]
        .as_str()
        .filter(|policy| crate::text::is_identifier(policy));
    (sandbox.map(str::to_owned), approval.map(str::to_owned))
}
