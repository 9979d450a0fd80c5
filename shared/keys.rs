//! Tells the user's typing from what the terminal sends by itself: replies, mouse and focus reports.

use crate::clock::{Millis, Moment};
use crate::escapes::{ESCAPE, Sequence};
use crate::report::INTRODUCER;

/// The parts of one reply or paste arrive closer together than this. Alt-] looks like the start
/// of a reply, and has no end.
const MAX_PAUSE: Millis = 500;
/// Enough of a sequence to tell its kind.
const MAX_HEAD_BYTES: usize = 32;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";

/// What the terminal's bytes mean. It never says which key was pressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Typed,
    Focus(bool),
    /// The terminal has answered a query for OSC 7501.
    ReadsReports,
}

/// The parser of one terminal's input.
#[derive(Default)]
pub struct Keys {
    sequence: Sequence,
    /// The start of the open sequence.
    head: Vec<u8>,
    /// The bytes that an old-style mouse report still lacks.
    mouse_bytes: u8,
    in_paste: bool,
    last_read: Moment,
    last_typed: Moment,
}

impl Keys {
    pub fn read(&mut self, bytes: &[u8], now: Moment) -> Vec<Input> {
        if now.since(self.last_read) > MAX_PAUSE {
            self.sequence = Sequence::Ground;
            self.mouse_bytes = 0;
        }
        self.last_read = now;
        let mut inputs: Vec<Input> = Vec::new();
        for &byte in bytes {
            if let Some(input) = self.step(byte)
                && inputs.last() != Some(&input)
            {
                inputs.push(input);
            }
        }
        // A terminal writes a sequence in one piece, so an escape that comes alone is the key.
        if bytes == [ESCAPE] && self.sequence == Sequence::Escape && !self.in_paste {
            self.sequence = Sequence::Ground;
            inputs.push(Input::Typed);
        }
        if inputs.contains(&Input::Typed) {
            self.last_typed = now;
        }
        inputs
    }

    /// How much longer the rest of an open sequence or paste may take to come. Until then, bytes
    /// from anyone else would land inside it.
    pub fn open_for(&self, now: Moment) -> Option<Millis> {
        let since = if self.sequence != Sequence::Ground || self.mouse_bytes > 0 {
            self.last_read
        } else if self.in_paste {
            self.last_typed
        } else {
            return None;
        };
        let left = (since + MAX_PAUSE).since(now);
        (left > 0).then_some(left)
    }

    fn step(&mut self, byte: u8) -> Option<Input> {
        if self.mouse_bytes > 0 {
            self.mouse_bytes -= 1;
            return None;
        }
        let before = self.sequence;
        self.sequence = before.after(byte);
        let answers_query = self.head.starts_with(INTRODUCER.as_bytes());
        if byte == ESCAPE {
            self.head.clear();
        }
        if self.head.len() < MAX_HEAD_BYTES {
            self.head.push(byte);
        }
        match (before, self.sequence) {
            (Sequence::Osc, Sequence::Ground | Sequence::Escape) if answers_query => {
                Some(Input::ReadsReports)
            }
            (Sequence::Csi, Sequence::Ground) => self.control_sequence(),
            (Sequence::Ground, Sequence::Ground) => Some(Input::Typed),
            (Sequence::Escape, _) => self.after_escape(byte),
            _ => None,
        }
    }

    /// An escape before anything that starts no reply stands for Alt.
    fn after_escape(&mut self, byte: u8) -> Option<Input> {
        match byte {
            b'[' | b']' | b'P' | b'_' | b'\\' => None,
            ESCAPE => Some(Input::Typed),
            _ => {
                self.sequence = Sequence::Ground;
                Some(Input::Typed)
            }
        }
    }

    fn control_sequence(&mut self) -> Option<Input> {
        match &self.head[..] {
            b"\x1b[I" => Some(Input::Focus(true)),
            b"\x1b[O" => Some(Input::Focus(false)),
            b"\x1b[M" => {
                self.mouse_bytes = 3;
                None
            }
            PASTE_START | PASTE_END => {
                self.in_paste = self.head == PASTE_START;
                Some(Input::Typed)
            }
            // Replies, and mouse reports.
            [_, _, b'<' | b'=' | b'>' | b'?', ..] | [.., b'R' | b'M' | b'n' | b't' | b'y'] => None,
            // The release of a key, in the kitty protocol. The Enter that sent the prompt may
            // come up after a quick answer, and must not mark that as seen.
            [.., b':', b'3', _] => None,
            _ => Some(Input::Typed),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &str) -> Vec<Input> {
        Keys::default().read(bytes.as_bytes(), Moment::default())
    }

    #[test]
    fn replies_and_mouse_reports_are_not_typing() {
        let replies = [
            "\x1b[?62;22c",
            "\x1b[3;1R",
            "\x1b]11;rgb:0/0/0\x1b\\",
            "\x1b[<35;1;1M",
            "\x1b[M #!",
            "\x1b[?1u",
            "\x1bP>|xterm\x1b\\",
            "\x1b[?997;1n",
            "\x1b[13;1:3u",
            "\x1b[4;600;800t",
        ];
        assert_eq!(read(&replies.concat()), []);
    }

    #[test]
    fn keys_are_typing_in_every_encoding() {
        for key in [
            "a",
            "é",
            "\r",
            "\x1b",
            "\x1b[A",
            "\x1bOP",
            "\x1b[13;2u",
            "\x1b[27;2;13~",
            "\x1bb",
            "\x1b[200~x\x1b[201~",
        ] {
            assert_eq!(read(key), [Input::Typed], "{key:?}");
        }
    }

    #[test]
    fn focus_is_reported_as_such() {
        assert_eq!(
            read("\x1b[I\x1b[O"),
            [Input::Focus(true), Input::Focus(false)]
        );
    }

    #[test]
    fn a_sequence_or_a_paste_is_open_until_its_end_or_a_pause() {
        let now = Moment::default();
        for (start, end) in [
            ("\x1b[1;", "5A"),
            ("\x1b[200~a", "b\x1b[201~"),
            ("\x1b]11;", "0\x07"),
        ] {
            let mut keys = Keys::default();
            keys.read(start.as_bytes(), now);
            assert_eq!(keys.open_for(now), Some(MAX_PAUSE), "{start:?}");
            assert_eq!(keys.open_for(now + MAX_PAUSE), None);
            keys.read(end.as_bytes(), now);
            assert_eq!(keys.open_for(now), None, "{end:?}");
        }
    }

    #[test]
    fn the_answer_to_the_query_for_reports_is_recognised() {
        assert_eq!(read("\x1b]7501;?\x1b\\"), [Input::ReadsReports]);
        assert_eq!(read("\x1b]7501;?\x07"), [Input::ReadsReports]);
    }
}
