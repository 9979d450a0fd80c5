//! A session's screen and its open box, as `peek` gives them.

use serde::{Deserialize, Serialize};

use crate::status::Ask;

/// What a session shows at one moment. Its text is untrusted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Peek {
    /// The rows from the top, down to the last that is not blank.
    pub screen: Vec<String>,
    /// The screen's width.
    pub columns: u16,
    /// Escape sequences that draw the screen, in colour. They are for an emulator of that width,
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
    pub options: Vec<BoxOption>,
}

/// One of the things that a box offers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BoxOption {
    pub number: u32,
    pub label: String,
}
