//! Kimi keeps each conversation in a folder, `sessions/WORKSPACE/ID`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::Value;

use super::dialogue;
use crate::agents::conversations::{Conversations, Origin, Resumption, Transcript};
use crate::agents::dialogue::Step;
use crate::agents::files::{file_name, walk};
use crate::clock::Millis;
use crate::json;
use crate::record::Flag;

/// The transcript's place in a conversation's folder.
pub const MAIN_WIRE: &str = "agents/main/wire.jsonl";

pub struct KimiConversations;

impl Conversations for KimiConversations {
    fn transcripts(&self, account: &Path) -> Vec<Transcript> {
        let transcript = |folder: PathBuf| {
            Some(Transcript {
                id: file_name(&folder)?.to_owned(),
                path: folder.join(MAIN_WIRE),
            })
        };
        let folders = walk(&account.join("sessions"), 2);
        folders.filter_map(transcript).collect()
    }

    fn origin(&self, transcript: &Transcript) -> Option<Origin> {
        let state = state(transcript)?;
        let directory = state["cwd"].as_str().or(state["workDir"].as_str())?;
        let created = &state["createdAt"];
        Some(Origin {
            directory: directory.to_owned(),
            created: created.as_i64().or_else(|| json::time(created)),
        })
    }

    fn title(&self, _account: &Path, transcript: &Transcript) -> Option<String> {
        state(transcript)?["title"].as_str().map(str::to_owned)
    }

    fn steps(&self, record: &Value) -> Vec<Step> {
        dialogue::steps(record)
    }

    fn time(&self, record: &Value) -> Option<Millis> {
        record["time"].as_i64()
    }

    /// It continues a conversation nowhere but where it began.
    fn workplace(&self, transcript: &Transcript) -> Option<String> {
        Some(self.origin(transcript)?.directory)
    }

    fn resume(&self, mut resumption: Resumption) -> Result<Vec<String>> {
        if let Some(elsewhere) = resumption.elsewhere
            && let Some(own) = self.workplace(resumption.transcript)
            && Path::new(&own) != elsewhere
        {
            bail!("Kimi continues a conversation only in its own directory; put {own} back");
        }
        let id = &resumption.transcript.id;
        resumption.flags.push(Flag::new("--session", id));
        Ok(resumption.into_words())
    }
}

/// The `state.json` in the conversation's folder.
fn state(transcript: &Transcript) -> Option<Value> {
    let depth = Path::new(MAIN_WIRE).components().count();
    let folder = transcript.path.ancestors().nth(depth)?;
    json::read(&folder.join("state.json"))
}
