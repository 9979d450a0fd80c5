//! Conversations that are no files which vord can read, as in a database. The agent's own command
//! exports one, and vord writes that down as a transcript, which is then read like any other.
//!
//! An export takes seconds, so neither a listing nor a wrapper ever asks for one.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::conversations::{
    Conversations, Export, Exporter, Heading, Origin, Resumption, Transcript,
};
use super::dialogue::Step;
use crate::clock::Millis;
use crate::json;

impl Export {
    /// The content of its transcript: the heading, and then one entry a line.
    pub fn to_lines(&self) -> Result<Vec<u8>> {
        let mut lines = serde_json::to_vec(&self.heading)?;
        for entry in &self.entries {
            lines.push(b'\n');
            serde_json::to_writer(&mut lines, entry)?;
        }
        lines.push(b'\n');
        Ok(lines)
    }
}

/// Reads the transcripts that were made from an agent's exports.
pub struct Exported(pub &'static dyn Exporter);

impl Conversations for Exported {
    fn exporter(&self) -> Option<&'static dyn Exporter> {
        Some(self.0)
    }

    fn transcripts(&self, _account: &Path) -> Vec<Transcript> {
        Vec::new()
    }

    fn origin(&self, transcript: &Transcript) -> Option<Origin> {
        let heading = heading(transcript)?;
        Some(Origin {
            directory: heading.directory,
            created: Some(heading.created),
        })
    }

    fn title(&self, _account: &Path, transcript: &Transcript) -> Option<String> {
        heading(transcript)?.title
    }

    fn steps(&self, record: &Value) -> Vec<Step> {
        Vec::from_iter(Step::deserialize(&record["step"]).ok())
    }

    fn time(&self, record: &Value) -> Option<Millis> {
        record["at"].as_i64()
    }

    fn workplace(&self, transcript: &Transcript) -> Option<String> {
        Some(heading(transcript)?.directory)
    }

    fn resume(&self, resumption: Resumption) -> Result<Vec<String>> {
        let heading = heading(resumption.transcript).context("its export cannot be read")?;
        Ok(self.0.resume(resumption, &heading))
    }
}

fn heading(transcript: &Transcript) -> Option<Heading> {
    Heading::deserialize(json::records(&transcript.path, |_| true).next()?).ok()
}
