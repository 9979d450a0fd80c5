//! What happened in a saved conversation, in terms that are the same for every agent.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::clock::Millis;
use crate::text::excerpt;

const MAX_DETAIL_CHARS: usize = 200;

/// One step of a conversation, with its time.
#[derive(Debug, Serialize)]
pub struct Entry {
    /// On the wall clock.
    pub at: Option<Millis>,
    pub step: Step,
}

/// What a hook or the agent itself has put into the model's context is never a step.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// By a prompt, or by the agent itself.
    TurnBegan,
    /// The user's prompt, at the start of a turn or in the middle of one.
    Prompt(String),
    /// Other input of the user's: one of the agent's own commands, or the answer to a box.
    Input(String),
    /// What the model said to the user.
    Said(String),
    Tool(ToolCall),
    Compacted,
    TurnEnded(TurnEnd),
}

/// How the agent says that a turn has ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnEnd {
    Finished,
    Interrupted,
    /// With the agent's message.
    Failed(String),
}

/// A call that the model made. It may have been refused.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    pub name: String,
    /// The start of its main argument, on one line.
    pub detail: Option<String>,
    /// The files that it changes, as it names them.
    pub edited: Vec<String>,
}

impl ToolCall {
    pub(super) fn new(name: &str, detail: Option<&str>) -> Self {
        Self {
            name: name.to_owned(),
            detail: detail.and_then(|text| excerpt(text, MAX_DETAIL_CHARS)),
            edited: Vec::new(),
        }
    }

    /// The main argument is the first text at one of these JSON pointers, else all the arguments.
    pub(super) fn with_arguments(name: &str, arguments: &Value, pointers: &[&str]) -> Self {
        let text_at = |pointer: &&str| arguments.pointer(pointer)?.as_str();
        if let Some(main) = pointers.iter().find_map(text_at) {
            return Self::new(name, Some(main));
        }
        match arguments.as_object() {
            Some(fields) if !fields.is_empty() => Self::new(name, Some(&arguments.to_string())),
            _ => Self::new(name, None),
        }
    }

    pub(super) fn editing<'a>(mut self, files: impl IntoIterator<Item = &'a str>) -> Self {
        self.edited = files.into_iter().map(str::to_owned).collect();
        self
    }
}

impl Step {
    /// The words of the user or the model.
    pub fn words(&self) -> Option<&str> {
        match self {
            Self::Prompt(text) | Self::Input(text) | Self::Said(text) => Some(text),
            _ => None,
        }
    }

    /// The user's answers to a box of questions, one a line.
    pub(super) fn answers<'a>(pairs: impl Iterator<Item = (&'a str, &'a Value)>) -> Self {
        let line = |(question, answer): (&str, &Value)| {
            let question = question.lines().next()?;
            Some(format!("{question} → {}", answer.as_str()?))
        };
        let lines: Vec<String> = pairs.filter_map(line).collect();
        Self::Input(lines.join("\n"))
    }

    /// The same, from an object whose keys are the questions.
    pub(super) fn answers_by_question(answers: &Value) -> Option<Self> {
        let pairs = answers.as_object()?.iter();
        let pairs = pairs.map(|(question, answer)| (question.as_str(), answer));
        Some(Self::answers(pairs))
    }
}
