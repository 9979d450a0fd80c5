//! `[limits]`: whether vord continues a turn that a usage limit has stopped.

use serde::Deserialize;

/// The names that a fault in the config may have hidden these settings under.
pub const NAMES: [&str; 3] = ["limits", "continue", "prompt"];

/// The settings for the end of a limit.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Limits {
    #[serde(rename = "continue")]
    continues: bool,
    prompt: PromptText,
    /// A fault in the config may have hidden the user's own prompt.
    #[serde(skip)]
    pub is_in_doubt: bool,
}

/// Never blank.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct PromptText(String);

impl Default for PromptText {
    fn default() -> Self {
        Self("Continue.".to_owned())
    }
}

impl TryFrom<String> for PromptText {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if crate::text::clean(&text).is_empty() {
            return Err("the prompt is empty");
        }
        Ok(Self(text))
    }
}

impl Limits {
    /// What to send after a limit, if vord is to continue.
    pub fn prompt(&self) -> Option<&str> {
        (self.continues && !self.is_in_doubt).then_some(&self.prompt.0)
    }
}
