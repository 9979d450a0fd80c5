//! Symbols and colours. Each light has a symbol of its own, so colour is never the only cue.

use clap::ValueEnum;
use vord::status::{Light, State};
use vord::summary::{Summary, most_urgent};

/// The set of marks that stand for the lights.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Symbols {
    #[default]
    Emoji,
    Shapes,
    Ascii,
}

/// How a piece of text is shown, and which symbol goes with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tint {
    Plain,
    Dim,
    Bold,
    Light(Light),
    /// A finished turn. It is amber, like a box.
    Done,
    HandedOff,
    Unread,
    /// A light that may be out of date.
    Stale,
}

/// One colour, for terminals and for bars that have no palette.
#[derive(Clone, Copy)]
pub struct Colour {
    /// Its place among the terminal's first eight.
    pub index: u8,
    pub rgb: &'static str,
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
        let (emoji, shape, ascii) = match tint {
            Tint::Light(Light::Green) => ("🟢", "▸", "*"),
            Tint::Light(Light::Amber) => ("🟡", "◆", "?"),
            Tint::Light(Light::Red) => ("🔴", "✕", "x"),
            Tint::Light(Light::Hourglass) => ("⏳", "⧗", "z"),
            Tint::Done => ("🏁", "✓", "v"),
            Tint::HandedOff => ("🟣", "▹", "="),
            Tint::Unread => ("🔵", "◉", "o"),
            Tint::Stale => ("❔", "◌", "_"),
            _ => ("⚪", "○", "."),
        };
        match self {
            Self::Emoji => emoji,
            Self::Shapes => shape,
            Self::Ascii => ascii,
        }
    }

    /// `fancy`, unless the user has asked for ASCII.
    pub fn or_ascii(self, fancy: &'static str, ascii: &'static str) -> &'static str {
        match self {
            Self::Ascii => ascii,
            Self::Emoji | Self::Shapes => fancy,
        }
    }
}

impl Tint {
    /// A session's light, with the shades that only its own row shows.
    pub fn of(session: &Summary) -> Self {
        match session.state.known() {
            _ if session.stale => Self::Stale,
            Some(State::HandedOff) => Self::HandedOff,
            Some(State::Idle) if session.unread => Self::Unread,
            _ => Self::Light(session.light()),
        }
    }

    /// Like [`Self::of`], but it tells a finished turn from a box.
    pub fn in_table(session: &Summary) -> Self {
        if session.state == State::Done && !session.stale {
            Self::Done
        } else {
            Self::of(session)
        }
    }

    /// The light that stands for several sessions.
    pub fn overall<'a>(sessions: impl IntoIterator<Item = &'a Summary>) -> Self {
        match most_urgent(sessions) {
            Some(session) if session.stale => Self::Stale,
            Some(session) => Self::Light(session.light()),
            None => Self::Light(Light::Grey),
        }
    }

    pub fn colour(self) -> Option<Colour> {
        let (index, rgb) = match self {
            Self::Light(Light::Red) => (1, "ff453a"),
            Self::Light(Light::Green) => (2, "30d158"),
            Self::Light(Light::Amber) | Self::Done => (3, "ffb300"),
            Self::Unread => (4, "0a84ff"),
            Self::HandedOff => (5, "bf5af2"),
            Self::Light(Light::Hourglass) => (6, "64d2ff"),
            _ => return None,
        };
        Some(Colour { index, rgb })
    }

    /// Its colour, unless the user wants none.
    pub fn wanted_colour(self) -> Option<Colour> {
        match vord::env::variable("NO_COLOR") {
            Some(_) => None,
            None => self.colour(),
        }
    }

    pub fn on(self, text: impl Into<String>) -> Span {
        Span {
            text: text.into(),
            tint: self,
        }
    }

    fn ansi(self) -> Option<String> {
        match self {
            Self::Dim | Self::Stale => Some("\x1b[2m".to_owned()),
            Self::Bold => Some("\x1b[1m".to_owned()),
            _ => Some(format!("\x1b[3{}m", self.colour()?.index)),
        }
    }
}

/// One line for a terminal, without spaces at its end: they would wrap in a narrower window.
pub fn paint(spans: &[Span], has_colour: bool) -> String {
    let has_text = |span: &Span| !span.text.trim().is_empty();
    let count = spans.iter().rposition(has_text).map_or(0, |last| last + 1);
    let mut line = String::new();
    for (index, span) in spans[..count].iter().enumerate() {
        let text = if index + 1 == count {
            span.text.trim_end()
        } else {
            &span.text
        };
        if has_colour && let Some(start) = span.tint.ansi() {
            line.extend([&start, text, "\x1b[0m"]);
        } else {
            line.push_str(text);
        }
    }
    line + "\n"
}
