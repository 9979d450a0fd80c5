//! A prompt on its way to an agent.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::text::without_controls;

pub const MAX_PROMPT_BYTES: usize = 100 * 1024;

/// The user's words, and how to give them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prompt {
    pub text: String,
    pub delivery: Delivery,
    /// It is one of the agent's own commands, such as `/compact`.
    pub is_command: bool,
}

/// What to do if the agent is not free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// Refuse.
    AtRest,
    /// Keep the prompt until it is.
    Queued,
    /// Join the turn that runs.
    Steering,
}

impl Prompt {
    pub fn check_length(bytes: usize) -> Result<()> {
        ensure!(
            bytes <= MAX_PROMPT_BYTES,
            "the prompt is longer than {} KiB; put it in a file, and name that",
            MAX_PROMPT_BYTES / 1024
        );
        Ok(())
    }

    /// Says why this cannot be given to any agent. The command and the wrapper both ask.
    pub fn check(&self) -> Result<()> {
        Self::check_length(self.text.len())?;
        let text = without_controls(&self.text);
        let text = text.trim();
        ensure!(!text.is_empty(), "the prompt is empty");
        ensure!(
            !self.is_command || text.starts_with('/') && !text.contains('\n'),
            "a command is one line that starts with /, such as /compact"
        );
        Ok(())
    }
}
