//! vt100 behind one door that keeps its traps out: split characters, the emoji selector, endless strings, panics.

use std::num::NonZeroU16;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::View;
use crate::report::Report;

/// vt100 would buffer an unterminated OSC without limit.
const STRING_LIMIT: usize = 16 * 1024;
/// A cell takes 32 bytes, and a window's size is whatever the terminal claims.
const SIDE_LIMIT: u16 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub columns: u16,
    pub rows: u16,
}

impl Size {
    /// Rows and columns, with 80×24 for a window that has no size.
    pub fn usable(self) -> (NonZeroU16, NonZeroU16) {
        let side = |length: u16, usual: u16| {
            NonZeroU16::new(if length == 0 {
                usual
            } else {
                length.min(SIDE_LIMIT)
            })
            .unwrap_or(NonZeroU16::MIN)
        };
        (side(self.rows, 24), side(self.columns, 80))
    }
}

#[derive(Default)]
struct Notices {
    title: String,
    reports: Vec<Report>,
    in_frame: bool,
}

impl vt100::Callbacks for Notices {
    fn set_window_title(&mut self, _: &mut vt100::Screen, title: &[u8]) {
        self.title = String::from_utf8_lossy(title).into_owned();
    }

    fn unhandled_osc(&mut self, screen: &mut vt100::Screen, parts: &[&[u8]]) {
        match parts {
            [b"7501", body @ ..] => self.reports.extend(Report::parse(&body.join(&b';'))),
            [b"0" | b"2", title @ ..] => self.set_window_title(screen, &title.join(&b';')),
            _ => {}
        }
    }

    fn unhandled_csi(
        &mut self,
        _: &mut vt100::Screen,
        prefix: Option<u8>,
        _: Option<u8>,
        numbers: &[&[u16]],
        last: char,
    ) {
        if prefix == Some(b'?') && matches!(last, 'h' | 'l') && numbers.contains(&&[2026][..]) {
            self.in_frame = last == 'h';
        }
    }
}

pub struct Emulator {
    parser: vt100::Parser<Notices>,
    scrollback: usize,
    /// The start of a character whose other bytes are still to come.
    unfinished: Vec<u8>,
    after_escape: bool,
    /// The length so far of the OSC that is open.
    string: Option<usize>,
}

impl Emulator {
    pub fn new(size: Size, scrollback: usize) -> Self {
        let (rows, columns) = size.usable();
        let parser =
            vt100::Parser::new_with_callbacks(rows, columns, scrollback, Notices::default());
        Self {
            parser,
            scrollback,
            unfinished: Vec::new(),
            after_escape: false,
            string: None,
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        let mut joined = std::mem::take(&mut self.unfinished);
        let bytes = if joined.is_empty() {
            bytes
        } else {
            joined.extend_from_slice(bytes);
            &joined
        };
        // The parser loses a byte when a read ends inside a character.
        let (whole, rest) = bytes.split_at(bytes.len() - unfinished_length(bytes));
        self.unfinished = rest.to_vec();
        // A broken character would set off the same loss. U+FE0F makes it panic at the right edge.
        let text = String::from_utf8_lossy(self.bound_string(whole));
        for piece in text.split('\u{fe0f}') {
            self.guarded(|parser| parser.process(piece.as_bytes()));
        }
    }

    pub fn resize(&mut self, size: Size) {
        let (rows, columns) = size.usable();
        self.guarded(|parser| parser.set_size(rows, columns));
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn screen_mut(&mut self) -> &mut vt100::Screen {
        self.parser.screen_mut()
    }

    pub fn view(&self) -> View {
        View::new(
            self.screen().rows(0, self.screen().size().1.get()),
            &self.parser.callbacks().title,
        )
    }

    /// Whether the agent is in the middle of drawing a synchronized frame.
    pub fn in_frame(&self) -> bool {
        self.parser.callbacks().in_frame
    }

    /// The reports since the last call. Whoever feeds the emulator must take them.
    pub fn take_reports(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.parser.callbacks_mut().reports)
    }

    /// Leaves out what an open OSC holds beyond the limit.
    fn bound_string<'a>(&mut self, mut bytes: &'a [u8]) -> &'a [u8] {
        let ends_string = |byte: &u8| matches!(byte, 0x07 | 0x18 | 0x1a | 0x1b);
        if self.string.is_some_and(|length| length > STRING_LIMIT) {
            bytes = &bytes[bytes.iter().position(ends_string).unwrap_or(bytes.len())..];
        }
        let (opener, after_escape) = match memchr::memrchr(0x1b, bytes) {
            Some(at) => (&bytes[at + 1..], true),
            None => (bytes, self.after_escape),
        };
        let so_far = if after_escape {
            opener.starts_with(b"]").then_some(0)
        } else {
            self.string
        };
        self.string = so_far
            .filter(|_| !opener.iter().any(ends_string))
            .map(|length| length + opener.len());
        self.after_escape = after_escape && opener.is_empty();
        bytes
    }

    fn guarded(&mut self, step: impl FnOnce(&mut vt100::Parser<Notices>)) {
        if catch_unwind(AssertUnwindSafe(|| step(&mut self.parser))).is_err() {
            let (rows, columns) = self.screen().size();
            let notices = std::mem::take(self.parser.callbacks_mut());
            self.parser =
                vt100::Parser::new_with_callbacks(rows, columns, self.scrollback, notices);
        }
    }
}

fn unfinished_length(bytes: &[u8]) -> usize {
    let is_unfinished = |length: &usize| {
        let error = std::str::from_utf8(&bytes[bytes.len() - length..]).err();
        error.is_some_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
    };
    (1..=bytes.len().min(3)).find(is_unfinished).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_the_parser_costs_only_the_picture() {
        let mut emulator = Emulator::new(
            Size {
                columns: 10,
                rows: 2,
            },
            0,
        );
        emulator.feed(b"\x1b]0;kept\x07lost");
        emulator.guarded(|_| panic!("a fault in vt100"));
        emulator.feed(b"after");
        assert_eq!(
            emulator.view(),
            View {
                text: "after".into(),
                title: "kept".into()
            }
        );
    }
}
