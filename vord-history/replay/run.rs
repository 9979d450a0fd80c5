//! Reads the end of a recording, and marks the places at which the player has to act.

use std::fs::File;
use std::io::{ErrorKind, Read};

use anyhow::{Context, Result, ensure};
use memchr::memchr_iter;
use vord::clock::Millis;
use vord::escapes::ESCAPE;
use vord::recording::{self, Frame, HEADER, Segment, Snapshot, SnapshotKind};
use vord::screen::Size;
use vord::text::show_path;

/// How much of a recording's end is played.
const WINDOW_BYTES: u64 = 512 * 1024;
/// Only the snapshot of an immense window makes a segment this long.
const MAX_SEGMENT_BYTES: u64 = 32 << 20;
/// More than any scrollback holds. Short lines are the slowest output to play.
const ENOUGH_LINES: usize = 12_000;
/// How many leaves of the alternate screen are cued in one run.
const MAX_LEAVES: usize = 16;
/// How many wipes before each leave are cued.
const MAX_WIPES: usize = 3;
const LEAVES: [&[u8]; 3] = [b"\x1b[?1049l", b"\x1b[?1047l", b"\x1b[?47l"];
const WIPES: [&[u8]; 3] = [b"\x1b[J", b"\x1b[0J", b"\x1b[2J"];

/// One run of a session, from its start or a resume.
#[derive(Default)]
pub struct Run {
    /// All of it, in one piece.
    pub output: Vec<u8>,
    /// In the order of their offsets.
    pub cues: Vec<Cue>,
    writes: Vec<Write>,
}

/// Something that happens after `offset` bytes of a run's output.
pub struct Cue {
    pub offset: usize,
    pub action: Action,
}

/// What a [`Cue`] stands for.
pub enum Action {
    Resize(Size),
    Paint(Snapshot),
    /// The output is about to clear the screen, which may be part of leaving it.
    Wipe,
    /// The output is about to leave the alternate screen.
    Leave,
}

/// One frame of output.
struct Write {
    /// The offset after its last byte.
    end: usize,
    at: Millis,
}

/// The runs in the last segments, oldest first.
pub fn read_last(segments: &[Segment]) -> Result<Vec<Run>> {
    let contents = read_window(segments)?;
    ensure!(!contents.is_empty(), "no part of the recording can be read");
    let mut runs: Vec<Run> = Vec::new();
    let mut run = Run::default();
    for (at, frame) in contents.iter().flat_map(|bytes| recording::frames(bytes)) {
        if matches!(frame, Frame::Snapshot(SnapshotKind::Start, _)) && !run.is_empty() {
            runs.push(std::mem::take(&mut run));
        }
        run.add(at, frame);
    }
    runs.push(run);
    for run in &mut runs {
        run.cue_leaves();
    }
    Ok(runs)
}

/// The contents of as many of the last segments as are worth playing, oldest first.
fn read_window(segments: &[Segment]) -> Result<Vec<Vec<u8>>> {
    let mut contents: Vec<Vec<u8>> = Vec::new();
    let mut total_bytes = 0;
    let mut total_lines = 0;
    for segment in segments.iter().rev() {
        let is_too_much = total_bytes > 0 && total_bytes + segment.bytes > WINDOW_BYTES;
        if is_too_much || total_lines > ENOUGH_LINES {
            break;
        }
        if let Some(bytes) = read_segment(segment)? {
            total_bytes += segment.bytes;
            total_lines += memchr_iter(b'\n', &bytes).count();
            contents.push(bytes);
        }
    }
    contents.reverse();
    Ok(contents)
}

/// `None` for one that is damaged, or has been trimmed away since it was listed.
pub fn read_segment(segment: &Segment) -> Result<Option<Vec<u8>>> {
    let path = show_path(&segment.path);
    let file = match File::open(&segment.path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        file => file.with_context(|| format!("cannot read {path}"))?,
    };
    let mut bytes: Vec<u8> = Vec::new();
    file.take(MAX_SEGMENT_BYTES)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {path}"))?;
    if !bytes.starts_with(HEADER) && !HEADER.starts_with(&bytes) {
        crate::warn(&format!(
            "skipped {path}: it is damaged, or needs a newer vord"
        ));
        return Ok(None);
    }
    Ok(Some(bytes))
}

impl Run {
    /// When its last output was written.
    pub fn ended_at(&self) -> Millis {
        self.writes.last().map_or(0, |write| write.at)
    }

    /// When the byte at `offset` was written.
    pub fn written_at(&self, offset: usize) -> Millis {
        let write = self.writes.iter().find(|write| write.end > offset);
        write.map_or(self.ended_at(), |write| write.at)
    }

    /// The sizes that its window had, in order.
    pub fn sizes(&self) -> impl Iterator<Item = Size> {
        self.cues.iter().filter_map(|cue| match &cue.action {
            Action::Resize(size) => Some(*size),
            Action::Paint(snapshot) => Some(snapshot.size),
            Action::Wipe | Action::Leave => None,
        })
    }

    fn is_empty(&self) -> bool {
        self.output.is_empty() && self.cues.is_empty()
    }

    fn add(&mut self, at: Millis, frame: Frame) {
        let action = match frame {
            Frame::Output(bytes) => {
                self.output.extend_from_slice(bytes);
                let end = self.output.len();
                self.writes.push(Write { end, at });
                return;
            }
            Frame::Resize(size) => Action::Resize(size),
            Frame::Snapshot(_, snapshot) => Action::Paint(snapshot),
        };
        let offset = self.output.len();
        self.cues.push(Cue { offset, action });
    }

    /// Cues the last leaves of the alternate screen, and the few wipes just before each.
    fn cue_leaves(&mut self) {
        let mut leaves = 0;
        let mut wipes_wanted = 0;
        for offset in memchr_iter(ESCAPE, &self.output).rev() {
            let is_next = |sequence: &&[u8]| self.output[offset..].starts_with(sequence);
            let action = if leaves < MAX_LEAVES && LEAVES.iter().any(is_next) {
                leaves += 1;
                wipes_wanted = MAX_WIPES;
                Action::Leave
            } else if wipes_wanted > 0 && WIPES.iter().any(is_next) {
                wipes_wanted -= 1;
                Action::Wipe
            } else {
                continue;
            };
            self.cues.push(Cue { offset, action });
        }
        self.cues.sort_by_key(|cue| cue.offset);
    }
}
