//! Where escape sequences and UTF-8 characters begin and end, in a stream that is read in pieces.

pub const ESCAPE: u8 = 0x1b;
pub const BELL: u8 = 0x07;
/// Ends any sequence, and shows nothing.
pub const CANCEL: u8 = 0x18;
const SUBSTITUTE: u8 = 0x1a;

/// The kind of sequence that a terminal's parser is inside, after some byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sequence {
    /// None: plain text may follow.
    #[default]
    Ground,
    /// Just after an escape.
    Escape,
    /// An escape sequence with intermediate bytes, such as `ESC ( B`.
    Intermediate,
    /// `ESC [`, up to its final byte.
    Csi,
    /// `ESC ]`, up to a bell or an escape.
    Osc,
    /// DCS, SOS, PM or APC: a string that a bell does not end.
    Data,
}

impl Sequence {
    pub fn after(self, byte: u8) -> Self {
        match (self, byte) {
            (_, ESCAPE) => Self::Escape,
            (_, CANCEL | SUBSTITUTE) | (Self::Osc, BELL) => Self::Ground,
            (Self::Escape, b'[') => Self::Csi,
            (Self::Escape, b']') => Self::Osc,
            (Self::Escape, b'P' | b'X' | b'^' | b'_') => Self::Data,
            (Self::Escape | Self::Intermediate, 0x20..0x30) => Self::Intermediate,
            (Self::Escape | Self::Intermediate, 0x30..) | (Self::Csi, 0x40..) => Self::Ground,
            _ => self,
        }
    }
}

/// The escape sequence or the character that a stream ends inside.
#[derive(Debug, Default)]
pub struct Unfinished {
    sequence: Sequence,
    head: Vec<u8>,
    length: usize,
}

impl Unfinished {
    /// Of a longer sequence only the start is kept.
    const MAX_HEAD_BYTES: usize = 256;

    /// An escape ends whatever came before it, so only the bytes from the last one on are read.
    pub fn feed(&mut self, mut bytes: &[u8]) {
        if let Some(last_escape) = memchr::memrchr(ESCAPE, bytes) {
            self.close();
            self.sequence = Sequence::Escape;
            self.keep(&[ESCAPE]);
            bytes = &bytes[last_escape + 1..];
        }
        while self.sequence != Sequence::Ground {
            let Some((&byte, rest)) = bytes.split_first() else {
                return;
            };
            bytes = rest;
            self.sequence = self.sequence.after(byte);
            self.keep(&[byte]);
            if self.sequence == Sequence::Ground {
                self.close();
            }
        }
        self.head.extend(&bytes[bytes.len().saturating_sub(3)..]);
        self.length = unfinished_character(&self.head);
        self.head.drain(..self.head.len() - self.length);
    }

    pub fn sequence(&self) -> Sequence {
        self.sequence
    }

    /// Its first bytes. Empty if the stream ends between sequences and characters.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// How many of its bytes have come.
    pub fn length(&self) -> usize {
        self.length
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.length += bytes.len();
        if self.head.len() < Self::MAX_HEAD_BYTES {
            self.head.extend(bytes);
        }
    }

    fn close(&mut self) {
        self.head.clear();
        self.length = 0;
    }
}

/// How many bytes at the end are the start of a UTF-8 character whose rest is still to come.
pub fn unfinished_character(bytes: &[u8]) -> usize {
    for length in 1..=bytes.len().min(3) {
        if let Err(error) = std::str::from_utf8(&bytes[bytes.len() - length..])
            && error.valid_up_to() == 0
            && error.error_len().is_none()
        {
            return length;
        }
    }
    0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_is_whole_only_between_sequences_and_characters_however_it_is_split() {
        let stream = "a日\x1b[1;31m\x1b]0;x\x07\x1bPq\x07#\x1b\\\x1b(Bz".as_bytes();
        let gaps = [0, 1, 4, 11, 17, 24, 27, 28];
        for end in 0..=stream.len() {
            for size in 1..=4 {
                let mut unfinished = Unfinished::default();
                for piece in stream[..end].chunks(size) {
                    unfinished.feed(piece);
                }
                assert_eq!(unfinished.head().is_empty(), gaps.contains(&end), "{end}");
                assert!(stream[..end].ends_with(unfinished.head()));
            }
        }
    }
}
