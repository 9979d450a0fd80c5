//! Kimi keeps each conversation in a folder, `sessions/WORKSPACE/ID`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::agents::conversations::{
    Conversations, Grammar, Keep, Origin, Resumption, Speech, Takes, entries,
};
use crate::json::{self, text};
use crate::record::Flag;

const TRANSCRIPT: &str = "agents/main/wire.jsonl";
/// Kimi restores its modes and its agent profile itself. A mode flag could only grant more, and it refuses the others.
const GRAMMAR: Grammar = Grammar(&[
    (Takes::One, Keep::Name, "-m|--model"),
    (Takes::Each, Keep::Path, "--add-dir --skills-dir"),
    (
        Takes::Nothing,
        Keep::No,
        "-c|--continue -y|--yolo --auto --plan",
    ),
    (
        Takes::One,
        Keep::No,
        "-p|--prompt --output-format --agent --agent-file",
    ),
    (Takes::Maybe, Keep::No, "-S|-r|--resume|--session"),
]);

impl Conversations for super::Kimi {
    fn grammar(&self) -> Grammar {
        GRAMMAR
    }

    fn transcripts(&self, account: &Path) -> Vec<(String, PathBuf)> {
        let folders = entries(&account.join("sessions"), 1).into_iter();
        folders
            .map(|(id, folder)| (id, folder.join(TRANSCRIPT)))
            .collect()
    }

    fn origin(&self, transcript: &Path) -> Option<Origin> {
        let state = state(transcript)?;
        let created = state["createdAt"]
            .as_i64()
            .or_else(|| json::time(&state["createdAt"]));
        Some(Origin {
            directory: state["cwd"]
                .as_str()
                .or(state["workDir"].as_str())?
                .to_owned(),
            created,
        })
    }

    fn title(&self, _account: &Path, _id: &str, transcript: &Path) -> Option<String> {
        state(transcript)?["title"].as_str().map(str::to_owned)
    }

    fn speech(&self, record: &Value) -> Option<Speech> {
        match text(record, "type") {
            "turn.prompt" | "turn.steer" if record["origin"]["kind"] == "user" => {
                Some(Speech::User(json::message(&record["input"])))
            }
            "context.append_loop_event" => Some(Speech::Agent(
                record["event"]["part"]["text"].as_str()?.into(),
            )),
            _ => None,
        }
    }

    /// It continues a conversation nowhere else.
    fn workplace(&self, transcript: &Path) -> Option<String> {
        self.origin(transcript).map(|origin| origin.directory)
    }

    fn resume(&self, mut resumption: Resumption) -> Result<Vec<String>> {
        if let (Some(elsewhere), Some(own)) =
            (resumption.elsewhere, self.workplace(resumption.transcript))
        {
            let is_own = Path::new(&own) == elsewhere;
            ensure!(
                is_own,
                "Kimi continues a conversation only in its own directory; put {own} back"
            );
        }
        resumption.flags.push(Flag::new("--session", resumption.id));
        Ok(resumption.flags.into_iter().flat_map(Flag::words).collect())
    }
}

fn state(transcript: &Path) -> Option<Value> {
    json::parse(&std::fs::read(transcript.ancestors().nth(3)?.join("state.json")).ok()?)
}
