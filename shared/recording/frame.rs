//! The bytes of a segment: a header, then frames of a kind, a time, a length and a body.

use super::snapshot::Snapshot;
use crate::clock::Millis;
use crate::screen::Size;

/// The first bytes of every segment.
pub const HEADER: &[u8] = b"vord-recording 1\n";
const OUTPUT: u8 = b'o';
const RESIZE: u8 = b'r';
const START: u8 = b'b';
const ROUTINE: u8 = b's';
const GAP: u8 = b'g';

/// One thing that happened in a recorded terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Frame<'a> {
    Output(&'a [u8]),
    Resize(Size),
    Snapshot(SnapshotKind, Snapshot),
}

/// Why a snapshot was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum SnapshotKind {
    /// A run of the session begins: its first, or a resume.
    Start = START,
    /// It shows what the output before it has drawn.
    Routine = ROUTINE,
    /// Output is missing before it.
    Gap = GAP,
}

/// A frame whose body has not been read yet.
struct RawFrame<'a> {
    kind: u8,
    at: Millis,
    body: &'a [u8],
    /// The segment ends inside the body.
    is_cut: bool,
}

impl Frame<'_> {
    /// Appends it to `out`, as having happened `at` that time on the wall clock.
    pub fn write(&self, at: Millis, out: &mut Vec<u8>) {
        match self {
            Self::Output(bytes) => write_parts(OUTPUT, at, &[bytes], out),
            Self::Resize(size) => write_parts(RESIZE, at, &[&size_bytes(*size)], out),
            Self::Snapshot(kind, snapshot) => {
                let size = size_bytes(snapshot.size);
                let alternate = [u8::from(snapshot.alternate)];
                let parts: [&[u8]; 3] = [&size, &alternate, &snapshot.picture];
                write_parts(*kind as u8, at, &parts, out);
            }
        }
    }
}

fn write_parts(kind: u8, at: Millis, body: &[&[u8]], out: &mut Vec<u8>) {
    let length: usize = body.iter().map(|part| part.len()).sum();
    out.push(kind);
    out.extend_from_slice(&at.to_le_bytes());
    out.extend_from_slice(&(length as u32).to_le_bytes());
    for part in body {
        out.extend_from_slice(part);
    }
}

fn size_bytes(size: Size) -> Vec<u8> {
    [size.columns.to_le_bytes(), size.rows.to_le_bytes()].concat()
}

/// The frames of a segment with their times, up to a cut or to damage. A kind that a later release
/// has added is skipped.
pub fn frames(segment: &[u8]) -> impl Iterator<Item = (Millis, Frame<'_>)> {
    let mut rest = segment.strip_prefix(HEADER).unwrap_or_default();
    std::iter::from_fn(move || RawFrame::take(&mut rest))
        .filter(|raw| !raw.is_of_later_release())
        .map_while(|raw| Some((raw.at, raw.read()?)))
}

impl<'a> RawFrame<'a> {
    fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        let (&kind, rest) = bytes.split_first()?;
        let (at, rest) = rest.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let length = u32::from_le_bytes(*length) as usize;
        let (body, rest) = rest.split_at(length.min(rest.len()));
        *bytes = rest;
        Some(Self {
            kind,
            at: Millis::from_le_bytes(*at),
            body,
            is_cut: body.len() < length,
        })
    }

    /// Every kind is a small letter. Any other byte is damage.
    fn is_of_later_release(&self) -> bool {
        let is_known = matches!(self.kind, OUTPUT | RESIZE | START | ROUTINE | GAP);
        self.kind.is_ascii_lowercase() && !is_known
    }

    /// Of a frame that is cut, only output is of use.
    fn read(&self) -> Option<Frame<'a>> {
        let snapshot_kind = match self.kind {
            OUTPUT => return Some(Frame::Output(self.body)),
            _ if self.is_cut => return None,
            RESIZE => return read_size(self.body).map(|(size, _)| Frame::Resize(size)),
            START => SnapshotKind::Start,
            ROUTINE => SnapshotKind::Routine,
            GAP => SnapshotKind::Gap,
            _ => return None,
        };
        let (size, rest) = read_size(self.body)?;
        let (&alternate, picture) = rest.split_first()?;
        let snapshot = Snapshot {
            size,
            alternate: alternate != 0,
            picture: picture.to_vec(),
        };
        Some(Frame::Snapshot(snapshot_kind, snapshot))
    }
}

/// The size that `body` starts with, and the rest.
fn read_size(body: &[u8]) -> Option<(Size, &[u8])> {
    let (columns, rest) = body.split_first_chunk()?;
    let (rows, rest) = rest.split_first_chunk()?;
    let size = Size {
        columns: u16::from_le_bytes(*columns),
        rows: u16::from_le_bytes(*rows),
    };
    Some((size, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_of_a_later_release_is_skipped_and_damage_ends_the_segment() {
        let mut segment = HEADER.to_vec();
        write_parts(b'z', 1, &[b"later"], &mut segment);
        Frame::Output(b"shown").write(2, &mut segment);
        write_parts(0, 3, &[], &mut segment);
        Frame::Output(b"beyond the damage").write(4, &mut segment);
        let read: Vec<(Millis, Frame)> = frames(&segment).collect();
        assert_eq!(read, [(2, Frame::Output(b"shown"))]);
    }
}
