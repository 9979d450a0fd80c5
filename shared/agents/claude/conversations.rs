//! Claude's transcripts are `projects/FOLDER/ID.jsonl`. The folder's name is lossy, so the records
//! tell the directory.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::dialogue;
use super::files::job_files;
use crate::agents::conversations::{Conversations, Origin, Resumption, Transcript};
use crate::agents::dialogue::Step;
use crate::agents::files::{file_name, walk};
use crate::clock::Millis;
use crate::json::{self, holding, records};
use crate::record::Flag;
use crate::text::is_identifier;

const MODE_FLAG: &str = "--permission-mode";
const MODES: [&str; 7] = [
    "default",
    "manual",
    "acceptEdits",
    "plan",
    "auto",
    "dontAsk",
    "bypassPermissions",
];
/// The modes that allow less than `default`.
const STRICT_MODES: [&str; 2] = ["plan", "dontAsk"];

pub struct ClaudeConversations;

impl Conversations for ClaudeConversations {
    fn transcripts(&self, account: &Path) -> Vec<Transcript> {
        let transcript = |path: PathBuf| {
            let id = file_name(&path)?.strip_suffix(".jsonl")?.to_owned();
            Some(Transcript { id, path })
        };
        let files = walk(&account.join("projects"), 2);
        files.filter_map(transcript).collect()
    }

    fn origin(&self, transcript: &Transcript) -> Option<Origin> {
        let first = records(&transcript.path, holding(&["\"user\""])).find(dialogue::is_prompt)?;
        Some(Origin {
            directory: first["cwd"].as_str()?.to_owned(),
            created: json::time(&first["timestamp"]),
        })
    }

    fn title(&self, _account: &Path, transcript: &Transcript) -> Option<String> {
        let filter = holding(&["\"custom-title\"", "\"ai-title\""]);
        let titles: Vec<Value> = records(&transcript.path, filter).collect();
        let last = |key: &str| titles.iter().rev().find_map(|record| record[key].as_str());
        last("customTitle").or(last("aiTitle")).map(str::to_owned)
    }

    fn steps(&self, record: &Value) -> Vec<Step> {
        dialogue::steps(record)
    }

    fn time(&self, record: &Value) -> Option<Millis> {
        json::time(&record["timestamp"])
    }

    /// The agents view hands a conversation to a daemon's process, which has a status file.
    fn attach(&self, account: &Path, id: &str) -> Option<Vec<String>> {
        let mut jobs = job_files(account).filter_map(|path| json::read(&path));
        let status = jobs.find(|status| status["sessionId"] == id)?;
        let job = status["jobId"].as_str().filter(|job| is_identifier(job))?;
        Some(vec!["attach".to_owned(), job.to_owned()])
    }

    /// The mode is always named: Claude's own record of it lags, and its default is not the
    /// strictest.
    fn resume(&self, mut resumption: Resumption) -> Result<Vec<String>> {
        let mode = mode(&resumption).to_owned();
        resumption.flags.retain(|flag| flag.name != MODE_FLAG);
        if !resumption.is_given(&[MODE_FLAG, "--dangerously-skip-permissions"]) {
            resumption.flags.push(Flag::new(MODE_FLAG, &mode));
        }
        // Last, so that no list of values swallows what the user adds.
        let id = &resumption.transcript.id;
        resumption.flags.push(Flag::new("--resume", id));
        Ok(resumption.into_words())
    }
}

/// The mode that vord last saw, else a strict one of the launch, else the manual one.
fn mode<'a>(resumption: &'a Resumption) -> &'a str {
    let allowed: &[&str] = if resumption.is_foreign {
        &["plan"]
    } else {
        &MODES
    };
    if let Some(seen) = resumption.mode
        && allowed.contains(&seen)
    {
        return seen;
    }
    let launched = resumption.flags.iter().rfind(|flag| flag.name == MODE_FLAG);
    match launched.and_then(Flag::value) {
        Some(mode) if STRICT_MODES.contains(&mode) => mode,
        _ => "default",
    }
}
