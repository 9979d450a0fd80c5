//! vt100, guarded against its traps: split characters, the emoji selector, endless strings, huge
//! repeat counts and panics.

use std::num::NonZeroU16;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::reading::View;
use crate::escapes::{Sequence, Unfinished, unfinished_character};
use crate::report::Report;

/// vt100 would buffer an unterminated OSC without limit.
const MAX_OSC_BYTES: usize = 16 * 1024;
/// A cell takes 32 bytes, and a window's size is whatever the terminal claims.
const MAX_SIDE: u16 = 1000;
const DEFAULT_ROWS: NonZeroU16 = NonZeroU16::new(24).expect("it is not zero");
const DEFAULT_COLUMNS: NonZeroU16 = NonZeroU16::new(80).expect("it is not zero");
/// It makes vt100 panic at the right edge.
const EMOJI_SELECTOR: char = '\u{fe0f}';
/// The final byte of REP, which repeats the last character. It is the one sequence whose count
/// vt100 does not bound by the size of the screen.
const REPEAT: u8 = b'b';
/// A final byte that vt100 does not act on, so that it hands the sequence's count to a callback.
const INERT: char = 'y';
/// The private mode that is set while a frame is being drawn.
const SYNCHRONIZED_OUTPUT: &[u16] = &[2026];

/// The size of a window, as its terminal gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub columns: u16,
    pub rows: u16,
}

impl Size {
    /// Rows and columns, with 80×24 for a window that has no size.
    pub fn usable(self) -> (NonZeroU16, NonZeroU16) {
        let rows = NonZeroU16::new(self.rows.min(MAX_SIDE));
        let columns = NonZeroU16::new(self.columns.min(MAX_SIDE));
        (
            rows.unwrap_or(DEFAULT_ROWS),
            columns.unwrap_or(DEFAULT_COLUMNS),
        )
    }
}

/// What the output has said besides drawing.
#[derive(Default)]
struct Notices {
    title: String,
    title_is_new: bool,
    reports: Vec<Report>,
    in_frame: bool,
    /// The count of the last sequence that ended in [`INERT`].
    count: Option<u16>,
}

impl vt100::Callbacks for Notices {
    fn set_window_title(&mut self, _: &mut vt100::Screen, title: &[u8]) {
        self.title = String::from_utf8_lossy(title).into_owned();
        self.title_is_new = true;
    }

    fn unhandled_osc(&mut self, screen: &mut vt100::Screen, parts: &[&[u8]]) {
        match parts {
            [b"7501", body @ ..] => self.reports.extend(Report::parse(&body.join(&b';'))),
            // A title that holds a semicolon arrives here, in pieces.
            [b"0" | b"2", title @ ..] => self.set_window_title(screen, &title.join(&b';')),
            _ => {}
        }
    }

    fn unhandled_csi(
        &mut self,
        _: &mut vt100::Screen,
        prefix: Option<u8>,
        _: Option<u8>,
        parameters: &[&[u16]],
        last: char,
    ) {
        match (prefix, last) {
            (Some(b'?'), 'h' | 'l') if parameters.contains(&SYNCHRONIZED_OUTPUT) => {
                self.in_frame = last == 'h';
            }
            (None, INERT) => self.count = parameters.concat().first().copied(),
            _ => {}
        }
    }
}

/// A terminal's screen, kept up to date from the bytes that are written to it.
pub struct Emulator {
    parser: vt100::Parser<Notices>,
    scrollback: usize,
    /// The start of a character whose other bytes are still to come.
    held: Vec<u8>,
    /// The sequence that the parser is inside.
    unfinished: Unfinished,
}

impl Emulator {
    pub fn new(size: Size, scrollback: usize) -> Self {
        let (rows, columns) = size.usable();
        let notices = Notices::default();
        Self {
            parser: vt100::Parser::new_with_callbacks(rows, columns, scrollback, notices),
            scrollback,
            held: Vec::new(),
            unfinished: Unfinished::default(),
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        let mut joined = std::mem::take(&mut self.held);
        let bytes = if joined.is_empty() {
            bytes
        } else {
            joined.extend_from_slice(bytes);
            &joined
        };
        // The parser loses a byte after a character that is cut short or broken.
        let (whole, rest) = bytes.split_at(bytes.len() - unfinished_character(bytes));
        self.held = rest.to_vec();
        let text = String::from_utf8_lossy(self.skip_overlong_osc(whole));
        for piece in text.split(EMOJI_SELECTOR) {
            self.process_clamped(piece.as_bytes());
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
        let (_, columns) = self.screen().size();
        let rows = self.screen().rows(0, columns.get());
        View::new(rows, &self.parser.callbacks().title)
    }

    /// Whether the agent is in the middle of drawing a synchronized frame.
    pub fn in_frame(&self) -> bool {
        self.parser.callbacks().in_frame
    }

    /// The reports since the last call. Whoever feeds the emulator must take them.
    pub fn take_reports(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.parser.callbacks_mut().reports)
    }

    /// The window's title, if it has been set since the last call.
    pub fn take_new_title(&mut self) -> Option<String> {
        let notices = self.parser.callbacks_mut();
        std::mem::take(&mut notices.title_is_new).then(|| notices.title.clone())
    }

    /// Leaves out what an open OSC holds beyond the limit.
    fn skip_overlong_osc<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        let osc = Sequence::Osc;
        if self.unfinished.sequence() != osc || self.unfinished.length() <= MAX_OSC_BYTES {
            return bytes;
        }
        let end = bytes.iter().position(|&byte| osc.after(byte) != osc);
        &bytes[end.unwrap_or(bytes.len())..]
    }

    /// Processes the bytes, with each REP cut down to one row.
    fn process_clamped(&mut self, bytes: &[u8]) {
        let mut done = 0;
        for at in memchr::memchr_iter(REPEAT, bytes) {
            // A letter or a space before it leaves no REP open, which rules out most text.
            if let [.., b'a'..=b'z' | b'A'..=b'Z' | b' '] = bytes[..at] {
                continue;
            }
            self.process(&bytes[done..at]);
            done = at;
            // With a space it is another sequence, which vt100's callback does not tell apart.
            let has_space = self.unfinished.head().contains(&b' ');
            if self.unfinished.sequence() == Sequence::Csi && !has_space {
                self.end_repeat();
                done += 1;
            }
        }
        self.process(&bytes[done..]);
    }

    /// Ends the open sequence so that vt100 only reads its count, and then repeats it, clamped.
    fn end_repeat(&mut self) {
        self.parser.callbacks_mut().count = None;
        self.process(&[INERT as u8]);
        if let Some(count) = self.parser.callbacks().count {
            let (_, columns) = self.screen().size();
            self.process(format!("\x1b[{}b", count.min(columns.get())).as_bytes());
        }
    }

    fn process(&mut self, bytes: &[u8]) {
        self.unfinished.feed(bytes);
        self.guarded(|parser| parser.process(bytes));
    }

    /// After a panic the parser starts afresh, with a blank screen.
    fn guarded(&mut self, step: impl FnOnce(&mut vt100::Parser<Notices>)) {
        if catch_unwind(AssertUnwindSafe(|| step(&mut self.parser))).is_err() {
            let (rows, columns) = self.screen().size();
            let notices = std::mem::take(self.parser.callbacks_mut());
            self.parser =
                vt100::Parser::new_with_callbacks(rows, columns, self.scrollback, notices);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: Size = Size {
        columns: 10,
        rows: 3,
    };

    /// The screen's text, which must not depend on how the bytes are split.
    fn text_after(bytes: &[u8]) -> String {
        let texts = [1, 2, 3, bytes.len()].map(|size| {
            let mut emulator = Emulator::new(SIZE, 0);
            for piece in bytes.chunks(size) {
                emulator.feed(piece);
            }
            emulator.view().text
        });
        assert!(texts.iter().all(|text| *text == texts[0]), "{texts:?}");
        texts[0].clone()
    }

    #[test]
    fn a_panic_in_the_parser_costs_only_the_picture() {
        let mut emulator = Emulator::new(SIZE, 0);
        emulator.feed(b"\x1b]0;kept\x07lost");
        emulator.guarded(|_| panic!("a fault in vt100"));
        emulator.feed(b"after");
        assert_eq!(emulator.view().text, "after");
        assert_eq!(emulator.view().title, "kept");
    }

    #[test]
    fn a_character_is_repeated_for_one_row_at_most() {
        assert_eq!(text_after(b"x\x1b[3b-\x1b[b1b"), "xxxx--1b");
        assert_eq!(text_after(b"x\x1b[65535b."), "xxxxxxxxxx\nx.");
        let padded = format!("x\x1b[{}65535;1b.", "0".repeat(1000));
        assert_eq!(text_after(padded.as_bytes()), "xxxxxxxxxx\nx.");
        assert_eq!(text_after(b"x\x1b[?9b\x1b]0;[9b\x07."), "x.");
        assert_eq!(text_after(b"x\x1b[9 b."), "x.");
    }

    #[test]
    fn an_endless_title_is_cut_and_what_follows_it_is_drawn() {
        let mut emulator = Emulator::new(SIZE, 0);
        emulator.feed(b"\x1b]0;");
        for _ in 0..100 {
            emulator.feed(&[b'x'; 1024]);
        }
        emulator.feed(b"\x07after");
        assert_eq!(emulator.view().text, "after");
        assert!(emulator.view().title.len() <= MAX_OSC_BYTES + 1024);
    }
}
