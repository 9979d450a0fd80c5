//! The conversation that a session is in.

use serde::{Deserialize, Serialize};

use crate::text::{ending, excerpt, is_identifier};

/// How all that vord tells a model of messages begins. Such a prompt is not the user's.
pub const MESSAGE_MARK: &str = "[vord] Message";

const MAX_EARLIER: usize = 200;
const MAX_TITLE_CHARS: usize = 120;
const MAX_ANSWER_CHARS: usize = 300;
const MAX_MODE_CHARS: usize = 80;
const MAX_MODEL_CHARS: usize = 80;

/// What the agent's signals tell beyond its state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    /// The agent that now runs inside a wrapped shell or `ssh`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guest: Option<String>,
    /// The id of the guest's own session, if a wrapper further in has named it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mirrored: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// Conversations that the session has left, oldest first.
    pub earlier: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_prompt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_answer: Option<String>,
    /// The permission mode, in the agent's own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// How full the model's context window is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_percent: Option<u8>,
    /// The signal that carries quota readings has come, with or without any.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_quota_source: bool,
    /// The mode that still governs its tools, where `mode` says only what it does, such as plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub underlying_mode: Option<String>,
}

/// How much a session does without asking the user.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Freedom {
    /// It asks, or a sandbox or a reviewer stands in its way.
    #[default]
    Checked,
    /// It asks only about what it finds risky.
    Loose,
    Unchecked,
}

impl About {
    /// Follows the agent into a conversation. An id ends up in paths and commands, so one that is
    /// not safe there is ignored.
    pub fn enter(&mut self, id: &str) {
        if !is_identifier(id) || self.conversation.as_deref() == Some(id) {
            return;
        }
        self.earlier.retain(|earlier| earlier != id);
        let Some(left) = self.conversation.replace(id.to_owned()) else {
            return;
        };
        self.earlier.push(left);
        if self.earlier.len() > MAX_EARLIER {
            self.earlier.remove(0);
        }
        self.title = None;
        self.first_prompt = None;
        self.last_answer = None;
        self.context_percent = None;
    }

    pub fn titled(&mut self, title: &str) {
        set_unless_blank(&mut self.title, title, MAX_TITLE_CHARS);
    }

    /// Only a conversation's first prompt is kept.
    pub fn prompted(&mut self, prompt: &str) {
        if self.first_prompt.is_none() && !prompt.starts_with(MESSAGE_MARK) {
            self.first_prompt = excerpt(prompt, MAX_TITLE_CHARS);
        }
    }

    /// The end is kept, since that is where an answer concludes or asks.
    pub fn answered(&mut self, answer: &str) {
        if let Some(end) = ending(answer, MAX_ANSWER_CHARS) {
            self.last_answer = Some(end);
        }
    }

    pub fn in_mode(&mut self, mode: &str) {
        set_unless_blank(&mut self.mode, mode, MAX_MODE_CHARS);
    }

    pub fn uses_model(&mut self, model: &str) {
        set_unless_blank(&mut self.model, model, MAX_MODEL_CHARS);
    }

    /// The context holds `tokens`, and has room for `window`. Either may be unknown.
    pub fn fills_context(&mut self, tokens: Option<u64>, window: Option<u64>) {
        self.context_percent = match (tokens, window) {
            (Some(tokens), Some(window @ 1..)) => {
                let share = tokens.min(window) as f64 / window as f64;
                Some((share * 100.0).round() as u8)
            }
            _ => None,
        };
    }

    /// For an agent that keeps planning apart from its permissions.
    pub fn in_modes(&mut self, plan_mode: Option<&str>, permissions: Option<&str>) {
        self.underlying_mode = plan_mode.and(permissions).map(str::to_owned);
        if let Some(mode) = plan_mode.or(permissions) {
            self.in_mode(mode);
        }
    }
}

fn set_unless_blank(field: &mut Option<String>, text: &str, max_chars: usize) {
    if let Some(excerpt) = excerpt(text, max_chars) {
        *field = Some(excerpt);
    }
}
