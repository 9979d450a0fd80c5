//! A session's screen and its open box, as `peek` gives them.

use serde::{Deserialize, Serialize};

use crate::status::Ask;
use crate::text::spell_out;

/// What a session shows at one moment. Its text is untrusted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Peek {
    /// The rows from the top, down to the last that is not blank.
    pub screen: Vec<String>,
    /// The screen's width.
    pub columns: u16,
    /// Its height.
    pub rows: u16,
    /// Escape sequences that draw the screen, in colour. They are for an emulator of that size,
    /// and never for a terminal.
    pub picture: String,
    /// The composer holds text of the user's.
    pub draft: bool,
    #[serde(rename = "box")]
    pub open_box: Option<OpenBox>,
}

/// A box that waits for an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenBox {
    /// Its serial number in the session.
    pub id: u64,
    pub kind: Ask,
    /// The whole command, edit, plan, question or tool call.
    pub text: String,
    /// False if only a screen is known, which may have cut the text.
    pub complete: bool,
    /// Those of the page that is on show.
    pub options: Vec<BoxOption>,
    /// All that a question box asks, where that is known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<BoxQuestion>,
}

impl OpenBox {
    /// The text and the options, safe for a terminal. A character that would hide a part of a
    /// command is spelled out.
    pub fn lines(&self) -> Vec<String> {
        let readable = |line: &str| spell_out(&line.replace('\t', "    "));
        let mut lines: Vec<String> = self.text.lines().map(readable).collect();
        // The text of a question lists its own options.
        let listed = match &self.questions[..] {
            [] => 0,
            [only] => only.options.len(),
            _ => self.options.len(),
        };
        let mut options = self.options.iter().skip(listed).peekable();
        if listed == 0 && options.peek().is_some() {
            lines.push(String::new());
        }
        for BoxOption { number, label } in options {
            lines.push(format!("  {number}. {}", readable(label)));
        }
        lines
    }
}

/// One question of a box.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BoxQuestion {
    pub text: String,
    /// Several options may be chosen.
    pub multiple: bool,
    /// The number after the last of these stands for a free answer.
    pub options: Vec<BoxOption>,
}

/// One of the things that a box offers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BoxOption {
    pub number: u32,
    pub label: String,
}
