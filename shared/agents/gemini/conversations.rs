//! Gemini's saved conversations, and their resume.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::Value;

use super::{chats, dialogue};
use crate::agents::conversations::{Conversations, Origin, Resumption, Transcript};
use crate::agents::dialogue::Step;
use crate::clock::Millis;
use crate::json::{self, LineFilter, Lines, holding};
use crate::record::Flag;

const MODE_FLAG: &str = "--approval-mode";
const MODES: [&str; 4] = ["plan", "default", "auto_edit", "yolo"];

pub struct GeminiConversations;

impl Conversations for GeminiConversations {
    fn transcripts(&self, account: &Path) -> Vec<Transcript> {
        let transcript = |path: PathBuf| {
            let id = heading(&path)?["sessionId"].as_str()?.to_owned();
            Some(Transcript { id, path })
        };
        chats::all(account).filter_map(transcript).collect()
    }

    fn remains(&self, account: &Path, id: &str) -> Option<Transcript> {
        let path = chats::all(account).find(|path| chats::is_named_for(path, id))?;
        let id = id.to_owned();
        Some(Transcript { id, path })
    }

    fn origin(&self, transcript: &Transcript) -> Option<Origin> {
        Some(Origin {
            directory: chats::directory_of(&transcript.path)?,
            created: json::time(&heading(&transcript.path)?["startTime"]),
        })
    }

    fn title(&self, _account: &Path, transcript: &Transcript) -> Option<String> {
        let records = json::records(&transcript.path, holding(&["\"summary\""]));
        let summary = |record: Value| Some(record["$set"]["summary"].as_str()?.to_owned());
        records.filter_map(summary).last()
    }

    fn records<'a>(
        &self,
        lines: Lines,
        filter: &'a LineFilter<'a>,
    ) -> Box<dyn Iterator<Item = Value> + 'a> {
        let is_stamp = holding(&[dialogue::STAMP]);
        let records = lines.records(move |line| filter(line) || is_stamp(line));
        Box::new(dialogue::without_repeats(records))
    }

    fn steps(&self, record: &Value) -> Vec<Step> {
        dialogue::steps(record)
    }

    fn drops_unanswered_prompts(&self) -> bool {
        true
    }

    fn time(&self, record: &Value) -> Option<Millis> {
        json::time(&record["timestamp"])
    }

    /// It finds a conversation nowhere but where it began.
    fn workplace(&self, transcript: &Transcript) -> Option<String> {
        chats::directory_of(&transcript.path)
    }

    /// The mode is always named: Gemini does not restore it, and a setting may make its default a
    /// freer one.
    fn resume(&self, mut resumption: Resumption) -> Result<Vec<String>> {
        if let Some(elsewhere) = resumption.elsewhere
            && let Some(own) = self.workplace(resumption.transcript)
            && Path::new(&own) != elsewhere
        {
            bail!("Gemini continues a conversation only in its own directory; put {own} back");
        }
        let mode = mode(&resumption).to_owned();
        resumption.flags.retain(|flag| flag.name != MODE_FLAG);
        if !resumption.is_given(&[MODE_FLAG, "--yolo"]) {
            resumption.flags.push(Flag::new(MODE_FLAG, &mode));
        }
        let id = &resumption.transcript.id;
        resumption.flags.push(Flag::new("--resume", id));
        Ok(resumption.into_words())
    }
}

/// The mode that vord last saw. Where that is not this conversation's, none that grants anything.
fn mode<'a>(resumption: &'a Resumption) -> &'a str {
    let launched = resumption.flags.iter().rfind(|flag| flag.name == MODE_FLAG);
    match (resumption.mode, launched.and_then(Flag::value)) {
        (Some(seen), _) if MODES.contains(&seen) && !resumption.is_foreign => seen,
        (Some("plan"), _) | (_, Some("plan")) => "plan",
        _ => "default",
    }
}

fn heading(path: &Path) -> Option<Value> {
    json::records(path, |_| true).next()
}
