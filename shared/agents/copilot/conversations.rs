//! Copilot keeps each conversation in a folder, `session-state/ID`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::dialogue;
use crate::agents::conversations::{Conversations, Origin, Resumption, Transcript};
use crate::agents::dialogue::Step;
use crate::agents::files::{file_name, walk};
use crate::clock::Millis;
use crate::json::{self, Lines};
use crate::record::Flag;

const SESSIONS: &str = "session-state";
/// The transcript. It comes with the first prompt, while the folder is there from the launch.
pub const EVENTS_FILE: &str = "events.jsonl";

pub fn folder(account: &Path, id: &str) -> PathBuf {
    account.join(SESSIONS).join(id)
}

pub struct CopilotConversations;

impl Conversations for CopilotConversations {
    fn transcripts(&self, account: &Path) -> Vec<Transcript> {
        let transcript = |folder: PathBuf| {
            let id = file_name(&folder)?.to_owned();
            let path = folder.join(EVENTS_FILE);
            path.exists().then_some(Transcript { id, path })
        };
        let folders = walk(&account.join(SESSIONS), 1);
        folders.filter_map(transcript).collect()
    }

    fn origin(&self, transcript: &Transcript) -> Option<Origin> {
        let mut lines = Lines::last(&transcript.path, u64::MAX, None).ok()?;
        let start = lines.next_record(&|_| true)?;
        Some(Origin {
            directory: start["data"]["context"]["cwd"].as_str()?.to_owned(),
            created: json::time(&start["data"]["startTime"]),
        })
    }

    /// The name in `workspace.yaml`, unless it takes several lines there.
    fn title(&self, _account: &Path, transcript: &Transcript) -> Option<String> {
        let path = transcript.path.with_file_name("workspace.yaml");
        let yaml = std::fs::read_to_string(path).ok()?;
        let name = yaml.lines().find_map(|line| line.strip_prefix("name: "))?;
        match name.chars().next()? {
            '|' | '>' => None,
            '"' => serde_json::from_str(name).ok(),
            '\'' => Some(name[1..].strip_suffix('\'')?.replace("''", "'")),
            _ => Some(name.to_owned()),
        }
    }

    fn steps(&self, record: &Value) -> Vec<Step> {
        dialogue::steps(record)
    }

    fn time(&self, record: &Value) -> Option<Millis> {
        json::time(&record["timestamp"])
    }

    fn resume(&self, mut resumption: Resumption) -> Result<Vec<String>> {
        let id = &resumption.transcript.id;
        resumption.flags.push(Flag::new("--resume", id));
        Ok(resumption.into_words())
    }
}
