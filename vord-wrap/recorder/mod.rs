//! Records the agent's output and resizes, never keys. This part only fills a buffer; a thread writes it.

mod pruning;
mod writer;

use std::sync::mpsc::{SyncSender, TrySendError};
use std::thread::JoinHandle;

use vord::clock::{MINUTE, Millis, Moment, SECOND};
use vord::record::{Kind, Record, Recording};
use vord::recording::{Frame, SEGMENT_BYTES, Snapshot, SnapshotKind};
use vord::screen::{Emulator, Size};

use crate::settings::Settings;
pub use pruning::clean_up;
use writer::Batch;

const BATCH_BYTES: usize = 32 * 1024;
/// What `kill -9` can lose.
const BATCH_WAIT: Millis = 200;
/// Of a longer sequence only the start is kept, which is enough to keep its rest off the screen.
const MAX_OPENING_BYTES: usize = 256;

/// All methods but `start` and `finish` run under the relay's lock, and must do no I/O.
pub struct Recorder {
    /// `None` once the writer has given up.
    outbox: Option<SyncSender<Batch>>,
    writer: JoinHandle<()>,
    batch: Batch,
    batch_due: Option<Moment>,
    snapshot_due: Option<Moment>,
    has_snapshot: bool,
    segment_bytes: usize,
    /// Set when a batch was dropped: what follows needs a new segment.
    has_gap: bool,
    is_plain: bool,
    /// The escape sequence or character that the output so far ends inside.
    opening: Vec<u8>,
}

impl Recorder {
    pub fn start(settings: &Settings, record: &Record, size: Size) -> Option<Self> {
        let echoes_secrets = matches!(record.kind, Kind::Shell | Kind::Remote);
        let is_wanted = match record.launch.recording {
            Recording::Usual => !echoes_secrets || settings.config.history.record_shells,
            asked => asked == Recording::Asked,
        };
        let (outbox, writer) =
            (is_wanted && settings.on_terminal).then(|| writer::start(settings, &record.id))??;
        let mut batch = Batch {
            opens_segment: true,
            bytes: Vec::new(),
        };
        let blank = Snapshot {
            size,
            alternate: false,
            picture: Vec::new(),
        };
        Frame::Snapshot(SnapshotKind::Start, blank)
            .write(record.facts.started.wall, &mut batch.bytes);
        Some(Self {
            outbox: Some(outbox),
            writer,
            batch,
            batch_due: None,
            snapshot_due: None,
            has_snapshot: false,
            segment_bytes: 0,
            has_gap: false,
            is_plain: true,
            opening: Vec::new(),
        })
    }

    /// `before` has not yet been fed these bytes.
    pub fn output(&mut self, bytes: &[u8], before: &Emulator, now: Moment) {
        if self.outbox.is_none() {
            return;
        }
        if self.has_gap || self.segment_bytes >= SEGMENT_BYTES {
            self.send();
            self.batch.opens_segment = true;
            self.snapshot(before, now);
        }
        self.add(&Frame::Output(bytes), now);
        self.note_opening(bytes);
        self.snapshot_due
            .get_or_insert(now + if self.has_snapshot { MINUTE } else { SECOND });
        if self.batch.bytes.len() >= BATCH_BYTES {
            self.send();
            // In a burst, growing each batch by steps would leave the heap full of holes.
            self.batch.bytes.reserve(BATCH_BYTES + BATCH_BYTES / 4);
        }
    }

    pub fn resize(&mut self, size: Size, now: Moment) {
        self.add(&Frame::Resize(size), now);
    }

    /// Called soon after any output. Returns how soon it wants to be called again.
    pub fn tick(&mut self, emulator: &Emulator, now: Moment) -> Option<Millis> {
        self.outbox.as_ref()?;
        let is_due = |due: Option<Moment>| due.is_some_and(|due| now.since(due) >= 0);
        if self.has_gap || is_due(self.snapshot_due) {
            self.snapshot(emulator, now);
        }
        if is_due(self.batch_due) {
            self.send();
        }
        let retry = self.has_gap.then_some(now + BATCH_WAIT);
        [self.batch_due, self.snapshot_due, retry]
            .into_iter()
            .flatten()
            .map(|due| due.since(now))
            .min()
    }

    pub fn finish(mut self, emulator: &Emulator, now: Moment) {
        self.snapshot(emulator, now);
        if let Some(outbox) = self.outbox {
            let _ = outbox.send(self.batch);
        }
        let _ = self.writer.join();
    }

    fn snapshot(&mut self, emulator: &Emulator, now: Moment) {
        let occasion = if self.has_gap {
            SnapshotKind::Gap
        } else {
            SnapshotKind::Routine
        };
        let mut snapshot = Snapshot::of(emulator.screen(), self.is_plain);
        snapshot.picture.extend(&self.opening);
        let opens_segment = self.has_gap || self.batch.opens_segment && self.batch.bytes.is_empty();
        (self.has_gap, self.has_snapshot, self.snapshot_due) = (false, true, None);
        self.add(&Frame::Snapshot(occasion, snapshot), now);
        if opens_segment {
            (self.batch.opens_segment, self.segment_bytes) = (true, 0);
        }
    }

    fn add(&mut self, frame: &Frame, now: Moment) {
        if self.outbox.is_some() && !self.has_gap {
            let before = self.batch.bytes.len();
            frame.write(now.wall, &mut self.batch.bytes);
            self.segment_bytes += self.batch.bytes.len() - before;
            self.batch_due.get_or_insert(now + BATCH_WAIT);
        }
    }

    /// A disk that falls behind costs a stretch of the recording, and never holds up the agent.
    fn send(&mut self) {
        self.batch_due = None;
        let Some(outbox) = self
            .outbox
            .as_ref()
            .filter(|_| !self.batch.bytes.is_empty())
        else {
            return;
        };
        match outbox.try_send(std::mem::take(&mut self.batch)) {
            Ok(()) => {}
            Err(TrySendError::Full(_)) => self.has_gap = true,
            Err(TrySendError::Disconnected(_)) => self.outbox = None,
        }
    }

    /// A snapshot can fall between two reads that share a sequence, whose rest would replay as text.
    fn note_opening(&mut self, bytes: &[u8]) {
        let escape = memchr::memrchr(0x1b, bytes);
        if escape.is_some() {
            (self.is_plain, self.opening) = (false, Vec::new());
        }
        let seen = self.opening.len();
        self.opening
            .extend_from_slice(&bytes[escape.unwrap_or(0)..]);
        let is_open = match &self.opening[..] {
            [0x1b, b'[', rest @ ..] => !rest.iter().any(|byte| (0x40..0x7f).contains(byte)),
            [0x1b, b']' | b'P' | b'_' | b'^' | b'X', ..] => {
                memchr::memchr(0x07, &self.opening[seen..]).is_none()
            }
            [0x1b, rest @ ..] => rest.iter().all(|byte| (0x20..0x30).contains(byte)),
            _ => false,
        };
        if is_open {
            return self.opening.truncate(MAX_OPENING_BYTES);
        }
        let tail = &self.opening[self.opening.len().saturating_sub(3)..];
        let cut = tail
            .utf8_chunks()
            .last()
            .map_or(&[][..], |chunk| chunk.invalid());
        let unfinished = if cut.first().is_some_and(|&byte| byte >= 0xc2) {
            cut.len()
        } else {
            0
        };
        self.opening.drain(..self.opening.len() - unfinished);
    }
}
