//! The text of a recording without its escape sequences, which is much faster than a replay.

use vord::escapes::{ESCAPE, Sequence};
use vord::recording::{self, Frame};

/// The final byte of the sequence that sets colours, and so moves no cursor.
const SET_PEN: u8 = b'm';

/// The text of its snapshots, then that of its output.
pub fn of_segment(segment: &[u8]) -> Vec<u8> {
    let mut pictures: Vec<u8> = Vec::new();
    let mut output: Vec<u8> = Vec::new();
    for (_, frame) in recording::frames(segment) {
        match frame {
            Frame::Output(bytes) => output.extend_from_slice(bytes),
            Frame::Snapshot(_, snapshot) => pictures.extend(snapshot.picture),
            Frame::Resize(_) => {}
        }
    }
    let mut text: Vec<u8> = Vec::with_capacity(segment.len());
    append_text(&pictures, &mut text);
    text.push(b'\n');
    append_text(&output, &mut text);
    text
}

/// Agents move the cursor in place of a space, so a move becomes one.
fn append_text(mut bytes: &[u8], text: &mut Vec<u8>) {
    while let Some(start) = memchr::memchr(ESCAPE, bytes) {
        text.extend_from_slice(&bytes[..start]);
        bytes = &bytes[start..];
        let mut sequence = Sequence::Ground;
        while let Some((&byte, rest)) = bytes.split_first() {
            bytes = rest;
            let was_csi = sequence == Sequence::Csi;
            sequence = sequence.after(byte);
            if sequence == Sequence::Ground {
                if was_csi && byte != SET_PEN {
                    text.push(b' ');
                }
                break;
            }
        }
    }
    text.extend_from_slice(bytes);
}
