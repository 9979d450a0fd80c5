//! Kimi keeps each conversation in a folder, `sessions/WORKSPACE/ID`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::Value;

use crate::agents::conversations::{
    Conversations, Dialogue, Origin, Resumption, Speech, Transcript,
};
use crate::agents::files::{file_name, walk};
use crate::json::{self, LineFilter, records};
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

    fn dialogue<'a>(&self, transcript: &Transcript, filter: &'a LineFilter<'a>) -> Dialogue<'a> {
        Box::new(records(&transcript.path, filter).filter_map(|record| speech(&record)))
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

fn speech(record: &Value) -> Option<Speech> {
    match record["type"].as_str()? {
        "turn.prompt" | "turn.steer" if record["origin"]["kind"] == "user" => {
            Some(Speech::User(json::message(&record["input"])))
        }
        "context.append_loop_event" => {
            let said = record["event"]["part"]["text"].as_str()?;
            Some(Speech::Agent(said.to_owned()))
        }
        _ => None,
    }
}
