//! The conversation that a session is in.

use serde::{Deserialize, Serialize};

use crate::text::{excerpt, is_identifier};

/// What the agent's signals tell beyond its state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    /// The agent that now runs inside a wrapped shell or `ssh`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guest: Option<String>,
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
}

impl About {
    /// Follows the agent into a conversation. An id ends up in paths and commands, so an odd one is ignored.
    pub fn enter(&mut self, id: &str) {
        if !is_identifier(id) || self.conversation.as_deref() == Some(id) {
            return;
        }
        self.earlier.retain(|earlier| earlier != id);
        if let Some(left) = self.conversation.replace(id.to_owned()) {
            self.earlier.push(left);
            self.earlier.drain(..self.earlier.len().saturating_sub(200));
            (self.title, self.first_prompt, self.last_answer) = (None, None, None);
        }
    }

    pub fn titled(&mut self, title: &str) {
        self.title = excerpt(title, 120).or(self.title.take());
    }

    pub fn prompted(&mut self, prompt: &str) {
        self.first_prompt = self.first_prompt.take().or_else(|| excerpt(prompt, 120));
    }

    pub fn answered(&mut self, answer: &str) {
        self.last_answer = excerpt(answer, 400).or(self.last_answer.take());
    }

    pub fn in_mode(&mut self, mode: &str) {
        self.mode = excerpt(mode, 80).or(self.mode.take());
    }
}
