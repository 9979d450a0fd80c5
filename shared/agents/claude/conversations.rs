//! Claude's transcripts are `projects/FOLDER/ID.jsonl`. The folder's name is lossy, so the records tell the directory.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::agents::conversations::{
    Conversations, Grammar, Keep, Origin, Resumption, Speech, Takes, entries, records_with,
};
use crate::json::{self, text};
use crate::record::Flag;

const MODE: &str = "--permission-mode";
const MODES: [&str; 7] = [
    "default",
    "manual",
    "acceptEdits",
    "plan",
    "auto",
    "dontAsk",
    "bypassPermissions",
];
const GRAMMAR: Grammar = Grammar(&[
    (
        Takes::Nothing,
        Keep::Name,
        "--allow-dangerously-skip-permissions --ax-screen-reader --bare --brief --chrome --no-chrome --ide \
        --disable-slash-commands --exclude-dynamic-system-prompt-sections --restricted --safe-mode \
        --strict-mcp-config --verbose",
    ),
    (
        Takes::One,
        Keep::Name,
        "--agent --autocompact --effort --fallback-model --model --permission-mode --setting-sources \
        --system-prompt-snapshot",
    ),
    (
        Takes::Many,
        Keep::Name,
        "--betas --tools --disallowed-tools|--disallowedTools",
    ),
    (Takes::Many, Keep::Setting, "--allowed-tools|--allowedTools"),
    (Takes::Each, Keep::Setting, "--plugin-url"),
    (
        Takes::One,
        Keep::Prompt,
        "--append-system-prompt --system-prompt --agents",
    ),
    (
        Takes::One,
        Keep::Path,
        "--append-system-prompt-file --system-prompt-file",
    ),
    (Takes::Each, Keep::Path, "--plugin-dir"),
    (Takes::Many, Keep::Path, "--add-dir"),
    (Takes::One, Keep::Document, "--settings"),
    (Takes::Many, Keep::Document, "--mcp-config"),
    (
        Takes::Nothing,
        Keep::No,
        "-c|--continue --dangerously-skip-permissions --fork-session -p|--print --allow-account-switch \
        --forward-subagent-text --include-hook-events --include-partial-messages --no-session-persistence \
        --replay-user-messages",
    ),
    (
        Takes::One,
        Keep::No,
        "--debug-file --input-format --output-format --json-schema --max-budget-usd --max-turns -n|--name \
        --permission-prompts --remote-control-session-name-prefix --session-id",
    ),
    (Takes::Many, Keep::No, "--file"),
    (
        Takes::Maybe,
        Keep::No,
        "-d|--debug --from-pr --prompt-suggestions --remote-control -r|--resume --teleport -w|--worktree",
    ),
]);

impl Conversations for super::Claude {
    fn grammar(&self) -> Grammar {
        GRAMMAR
    }

    fn transcripts(&self, account: &Path) -> Vec<(String, PathBuf)> {
        let files = entries(&account.join("projects"), 1).into_iter();
        files
            .filter_map(|(name, path)| Some((name.strip_suffix(".jsonl")?.to_owned(), path)))
            .collect()
    }

    fn origin(&self, transcript: &Path) -> Option<Origin> {
        let first = records_with(transcript, &["\"user\""]).find(is_prompt)?;
        Some(Origin {
            directory: text(&first, "cwd").to_owned(),
            created: json::time(&first["timestamp"]),
        })
    }

    fn title(&self, _account: &Path, _id: &str, transcript: &Path) -> Option<String> {
        let titles: Vec<Value> =
            records_with(transcript, &["\"custom-title\"", "\"ai-title\""]).collect();
        let last = |key: &str| titles.iter().rev().find_map(|record| record[key].as_str());
        last("customTitle").or(last("aiTitle")).map(str::to_owned)
    }

    fn speech(&self, record: &Value) -> Option<Speech> {
        let said = || json::message(&record["message"]["content"]);
        match text(record, "type") {
            "assistant" => Some(Speech::Agent(said())),
            _ => is_prompt(record).then(|| Speech::User(said())),
        }
    }

    fn workplace(&self, _transcript: &Path) -> Option<String> {
        None
    }

    /// The mode is always named: Claude's own record of it lags, and its default is not the strictest.
    fn resume(&self, mut resumption: Resumption) -> Result<Vec<String>> {
        let launched = resumption
            .flags
            .extract_if(.., |flag| flag.name() == MODE)
            .last();
        let strict = launched
            .as_ref()
            .map(Flag::value)
            .filter(|mode| matches!(*mode, "plan" | "dontAsk"));
        let mode = resumption
            .mode
            .filter(|mode| MODES.contains(mode))
            .or(strict)
            .unwrap_or("default");
        if !resumption.is_given(&[MODE, "--dangerously-skip-permissions"]) {
            resumption.flags.push(Flag::new(MODE, mode));
        }
        // Last, so that no list of values swallows what the user adds.
        resumption.flags.push(Flag::new("--resume", resumption.id));
        Ok(resumption.flags.into_iter().flat_map(Flag::words).collect())
    }
}

/// Print mode names no origin; Claude's own messages there are marked, tagged or hold no text.
fn is_prompt(record: &Value) -> bool {
    let is_typed = || {
        let said = json::message(&record["message"]["content"]);
        record["isMeta"] != true && !said.is_empty() && !said.starts_with(['<', '['])
    };
    record["type"] == "user"
        && record["isSidechain"] != true
        && record["origin"]["kind"]
            .as_str()
            .map_or_else(is_typed, |kind| kind == "human")
}
