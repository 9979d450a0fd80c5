//! Symbols and colours. Each light has a symbol of its own, so colour is never the only cue.

use clap::ValueEnum;
use vord::status::{Light, State};
use vord::store::Session;

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Symbols {
    #[default]
    Emoji,
    Shapes,
    Ascii,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tint {
    Plain,
    Dim,
    Bold,
    Light(Light),
    HandedOff,
    Unread,
}

/// Clean text in one tint.
#[derive(Clone, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    pub tint: Tint,
}

impl Symbols {
    /// None of the ASCII ones means anything to a prompt, tmux, Pango or SwiftBar.
    pub fn of(self, tint: Tint) -> &'static str {
        let choices = match tint {
            Tint::Light(Light::Green) => ["🟢", "▸", "*"],
            Tint::Light(Light::Amber) => ["🟡", "◆", "?"],
            Tint::Light(Light::Red) => ["🔴", "✕", "x"],
            Tint::Light(Light::Hourglass) => ["⏳", "⧗", "z"],
            Tint::HandedOff => ["🟣", "▹", "="],
            Tint::Unread => ["🔵", "◉", "o"],
            _ => ["⚪", "○", "."],
        };
        choices[self as usize]
    }

    /// `fancy`, unless the user has asked for ASCII.
    pub fn or_ascii(self, fancy: &'static str, ascii: &'static str) -> &'static str {
        if matches!(self, Self::Ascii) {
            ascii
        } else {
            fancy
        }
    }
}

impl Tint {
    /// A session's light, with the two shades that only its own row shows.
    pub fn of(session: &Session) -> Self {
        match session.status.state {
            State::HandedOff => Self::HandedOff,
            State::Idle if session.status.unread => Self::Unread,
            _ => Self::Light(session.light()),
        }
    }

    /// Its place in the terminal's palette, and its RGB value for bars that have none.
    pub fn colour(self) -> Option<(u8, &'static str)> {
        Some(match self {
            Self::Light(Light::Red) => (1, "ff453a"),
            Self::Light(Light::Green) => (2, "30d158"),
            Self::Light(Light::Amber) => (3, "ffb300"),
            Self::Unread => (4, "0a84ff"),
            Self::HandedOff => (5, "bf5af2"),
            Self::Light(Light::Hourglass) => (6, "64d2ff"),
            _ => return None,
        })
    }

    pub fn ansi(self) -> Option<String> {
        match self {
            Self::Dim => Some("\x1b[2m".to_owned()),
            Self::Bold => Some("\x1b[1m".to_owned()),
            _ => self.colour().map(|(index, _)| format!("\x1b[3{index}m")),
        }
    }

    pub fn on(self, text: impl Into<String>) -> Span {
        Span {
            text: text.into(),
            tint: self,
        }
    }
}

/// One line for a terminal.
pub fn paint(spans: &[Span], colour: bool) -> String {
    // Spaces at the end would wrap when the window is made narrower.
    let last = spans
        .iter()
        .rposition(|span| !span.text.trim().is_empty())
        .unwrap_or(0);
    let mut line = String::new();
    for (index, span) in spans.iter().enumerate().take(last + 1) {
        let text = if index == last {
            span.text.trim_end()
        } else {
            &span.text
        };
        match colour.then(|| span.tint.ansi()).flatten() {
            Some(start) => line.extend([&start, text, "\x1b[0m"]),
            None => line.push_str(text),
        }
    }
    line + "\n"
}
