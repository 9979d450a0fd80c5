//! What a command and a wrapper say to each other to read a session, or to type into it.

mod client;
mod peek;
mod prompt;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

pub use client::{Failure, ask, peek};
pub use peek::{BoxOption, BoxQuestion, OpenBox, Peek};
pub use prompt::{Delivery, MAX_PROMPT_BYTES, Prompt};

use crate::clock::{MINUTE, Millis};
use crate::record::Caller;
use crate::text::without_controls;

/// Nothing is typed later than this after an order's deadline. Its sender waits a little longer.
pub const MAX_TYPING_TIME: Millis = MINUTE;

/// The one reason for a refusal after which `send` tries again by itself.
pub const STILL_STARTING: &str = "the session is still starting";

/// An action, and who asks for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    pub action: Action,
    pub caller: Caller,
}

/// What a wrapper is asked to do at its agent's terminal.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Changes nothing. It shows that the wrapper runs and knows these orders.
    Ping,
    Peek,
    Send(Prompt),
    /// Drops the queued prompts.
    Cancel,
    Answer(Answer),
    Stop,
    /// Asks what becomes of the message with this id, which is in the session's inbox.
    Deliver(String),
    /// The caller is a child of the session's, whose wrapper may die without a report.
    Adopt,
}

/// The user's answer to a box.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    /// One for each question.
    pub choices: Vec<Choice>,
    /// The reason for `no`, or a free answer.
    pub text: Option<String>,
    /// The box that the user has read. Any other is not answered.
    pub box_id: Option<u64>,
}

impl Answer {
    /// Says why this cannot be given to any box. The command and the wrapper both ask.
    pub fn check(&self) -> Result<()> {
        let is_empty = |choice: &Choice| *choice == Choice::Options(Vec::new());
        let has_choice = !self.choices.is_empty() || self.text.is_some();
        ensure!(
            has_choice && !self.choices.iter().any(is_empty),
            "nothing is chosen"
        );
        if let Some(text) = &self.text {
            let limit = MAX_PROMPT_BYTES / 1024;
            ensure!(
                text.len() <= MAX_PROMPT_BYTES,
                "the text is longer than {limit} KiB"
            );
            ensure!(
                !without_controls(text).trim().is_empty(),
                "the text is empty"
            );
        }
        Ok(())
    }
}

/// The answer to one question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// The narrowest approval.
    Yes,
    No,
    /// Options by their numbers, counted from 1. Several make a multiple choice.
    Options(Vec<u32>),
}

/// What became of an order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Peeked(Peek),
    /// The agent has taken it. `turn` is the one that a prompt began or joined.
    Done {
        turn: Option<u64>,
    },
    /// The prompt waits with the wrapper. Its ticket appears in the record once it has been typed.
    Queued {
        ticket: u64,
    },
    /// With the number of prompts that were dropped.
    Cancelled {
        count: usize,
    },
    /// The message stays in the inbox for now. With the reason.
    Waits(String),
    /// Nothing has reached the agent, and nothing will. With the reason.
    Refused(String),
    /// vord has typed, and the agent has not shown the result. Nothing more is typed.
    Unconfirmed(String),
}
