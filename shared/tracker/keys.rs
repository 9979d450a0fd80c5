//! Tells the user's typing from what the terminal sends by itself: replies, mouse and focus reports.

use crate::clock::{Millis, Moment};
use crate::report::INTRODUCER;
use crate::status::Event;

/// The parts of one reply arrive closer together than this. Alt-] looks like the start of one, and has no end.
const SAME_SEQUENCE: Millis = 500;

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Ground,
    Escape,
    Control,
    String,
    StringEscape,
    /// So many bytes of an old-style mouse report are still to come.
    Mouse(u8),
}

#[derive(Default)]
pub struct Keys {
    pub reads_reports: bool,
    mode: Mode,
    /// The start of the sequence, without its escape.
    head: Vec<u8>,
    last: Moment,
}

impl Keys {
    pub fn read(&mut self, bytes: &[u8], now: Moment) -> Vec<Event> {
        if now.since(std::mem::replace(&mut self.last, now)) > SAME_SEQUENCE {
            self.mode = Mode::Ground;
        }
        let mut events: Vec<Event> = Vec::new();
        for &byte in bytes {
            let event = self.step(byte);
            events.extend(event.filter(|event| events.last() != Some(event)));
        }
        // A terminal writes a sequence in one piece, so an escape that comes alone is the key.
        if self.mode == Mode::Escape && bytes.len() == 1 {
            self.mode = Mode::Ground;
            events.push(Event::Typed);
        }
        events
    }

    fn step(&mut self, byte: u8) -> Option<Event> {
        if self.head.len() < 32 {
            self.head.push(byte);
        }
        let (mode, event) = match (self.mode, byte) {
            (Mode::Mouse(1), _) => (Mode::Ground, None),
            (Mode::Mouse(left), _) => (Mode::Mouse(left - 1), None),
            (Mode::String, 0x07) | (Mode::StringEscape, _) => {
                self.reads_reports |= self.head.starts_with(&INTRODUCER.as_bytes()[1..]);
                (Mode::Ground, None)
            }
            (Mode::String, 0x1b) => (Mode::StringEscape, None),
            (Mode::String, _) => (Mode::String, None),
            (before, 0x1b) => {
                self.head.clear();
                (
                    Mode::Escape,
                    (before == Mode::Escape).then_some(Event::Typed),
                )
            }
            (Mode::Escape, b'[') => (Mode::Control, None),
            (Mode::Escape, b']' | b'P' | b'_') => (Mode::String, None),
            (Mode::Control, b'M') if self.head == b"[M" => (Mode::Mouse(3), None),
            (Mode::Control, 0x40..) => (Mode::Ground, control_sequence(&self.head)),
            (Mode::Control, _) => (Mode::Control, None),
            (Mode::Ground | Mode::Escape, _) => (Mode::Ground, Some(Event::Typed)),
        };
        self.mode = mode;
        event
    }
}

fn control_sequence(sequence: &[u8]) -> Option<Event> {
    match sequence {
        b"[I" => Some(Event::Focus(true)),
        b"[O" => Some(Event::Focus(false)),
        [_, b'<' | b'=' | b'>' | b'?', ..] | [.., b'R' | b'M' | b'n' | b't' | b'y'] => None,
        // The release of a key, in the kitty protocol: the Enter that sent the prompt may come up after a quick answer.
        [.., b':', b'3', _] => None,
        _ => Some(Event::Typed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &str) -> Vec<Event> {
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
            assert_eq!(read(key), [Event::Typed], "{key:?}");
        }
    }

    #[test]
    fn focus_is_reported_as_such() {
        assert_eq!(
            read("\x1b[I\x1b[O"),
            [Event::Focus(true), Event::Focus(false)]
        );
    }
}
