//! Records the agent's output and resizes, never keys. This part only fills a buffer; a thread
//! writes it.

mod pruning;
mod writer;

use std::sync::mpsc::{SyncSender, TrySendError};
use std::thread::JoinHandle;

use vord::clock::{MINUTE, Millis, Moment, SECOND};
use vord::escapes::{ESCAPE, Unfinished};
use vord::logging::OrLog;
use vord::record::{Kind, Record, Recording};
use vord::recording::{Frame, SEGMENT_BYTES, Snapshot, SnapshotKind};
use vord::screen::{Emulator, Size};

use crate::settings::Settings;
use crate::warnings::warn;
pub use pruning::clean_up_in_background;
use writer::Batch;

const BATCH_BYTES: usize = 32 * 1024;
/// What `kill -9` can lose.
const BATCH_WAIT: Millis = 200;

/// One session's recording, as it is made. Only `finish` waits for the disk.
pub struct Recorder {
    /// `None` once the writer has given up.
    outbox: Option<SyncSender<Batch>>,
    writer: JoinHandle<()>,
    batch: Batch,
    batch_due: Option<Moment>,
    snapshot_due: Option<Moment>,
    has_snapshot: bool,
    segment_bytes: usize,
    /// Output is missing, so what follows needs a new segment.
    has_gap: bool,
    is_paused: bool,
    /// No escape sequence has come yet.
    is_plain: bool,
    unfinished: Unfinished,
}

impl Recorder {
    /// `None` if this session is not to be recorded, or cannot be.
    pub fn start(settings: &Settings, record: &Record, size: Size) -> Option<Self> {
        if !is_wanted(settings, record) {
            return None;
        }
        let (outbox, writer) = match writer::start(settings, &record.id) {
            Ok(started) => started,
            Err(error) => {
                warn(format!("{error:#}; this session is not recorded"));
                return None;
            }
        };
        let mut batch = Batch {
            opens_segment: true,
            bytes: Vec::new(),
        };
        let blank = Snapshot {
            size,
            alternate: false,
            picture: Vec::new(),
        };
        let first = Frame::Snapshot(SnapshotKind::Start, blank);
        first.write(record.facts.started.wall, &mut batch.bytes);
        Some(Self {
            outbox: Some(outbox),
            writer,
            batch,
            batch_due: None,
            snapshot_due: None,
            has_snapshot: false,
            segment_bytes: 0,
            has_gap: false,
            is_paused: false,
            is_plain: true,
            unfinished: Unfinished::default(),
        })
    }

    /// `before` has not yet been fed these bytes.
    pub fn output(&mut self, bytes: &[u8], before: &Emulator, now: Moment) {
        if !self.is_on() {
            return;
        }
        if self.has_gap || self.segment_bytes >= SEGMENT_BYTES {
            self.send();
            self.batch.opens_segment = true;
            self.snapshot(before, now);
        }
        self.add(&Frame::Output(bytes), now);
        self.is_plain = self.is_plain && !bytes.contains(&ESCAPE);
        self.unfinished.feed(bytes);
        let until_snapshot = if self.has_snapshot { MINUTE } else { SECOND };
        self.snapshot_due.get_or_insert(now + until_snapshot);
        if self.batch.bytes.len() >= BATCH_BYTES {
            self.send();
            // In a burst, growing each batch by steps would leave the heap full of holes.
            self.batch.bytes.reserve(BATCH_BYTES + BATCH_BYTES / 4);
        }
    }

    pub fn resize(&mut self, size: Size, now: Moment) {
        self.add(&Frame::Resize(size), now);
    }

    /// Notes that some output will not be recorded.
    pub fn skip(&mut self) {
        self.send();
        self.has_gap = true;
        self.unfinished = Unfinished::default();
    }

    /// While paused, neither output nor the screen is recorded.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.skip();
        self.is_paused = is_paused;
    }

    /// Called soon after any output. Returns how soon it wants to be called again.
    pub fn tick(&mut self, emulator: &Emulator, now: Moment) -> Option<Millis> {
        if !self.is_on() {
            return None;
        }
        let is_due = |due: Option<Moment>| due.is_some_and(|due| now.since(due) >= 0);
        if self.has_gap || is_due(self.snapshot_due) {
            self.snapshot(emulator, now);
        }
        if is_due(self.batch_due) {
            self.send();
        }
        let retry = self.has_gap.then_some(now + BATCH_WAIT);
        let dues = [self.batch_due, self.snapshot_due, retry];
        dues.into_iter().flatten().map(|due| due.since(now)).min()
    }

    pub fn finish(mut self, emulator: &Emulator, now: Moment) {
        if self.is_on() {
            self.snapshot(emulator, now);
        }
        if let Some(outbox) = self.outbox {
            outbox.send(self.batch).or_log("record the last output");
        }
        if self.writer.join().is_err() {
            log::warn!("the recording's writer panicked");
        }
    }

    fn is_on(&self) -> bool {
        self.outbox.is_some() && !self.is_paused
    }

    fn snapshot(&mut self, emulator: &Emulator, now: Moment) {
        let kind = if self.has_gap {
            SnapshotKind::Gap
        } else {
            SnapshotKind::Routine
        };
        let mut snapshot = Snapshot::of(emulator.screen(), self.is_plain);
        // It can fall between two reads that share a sequence, whose rest would replay as text.
        snapshot.picture.extend(self.unfinished.head());
        let starts_batch = self.batch.opens_segment && self.batch.bytes.is_empty();
        let opens_segment = self.has_gap || starts_batch;
        self.has_gap = false;
        self.has_snapshot = true;
        self.snapshot_due = None;
        self.add(&Frame::Snapshot(kind, snapshot), now);
        if opens_segment {
            self.batch.opens_segment = true;
            self.segment_bytes = 0;
        }
    }

    fn add(&mut self, frame: &Frame, now: Moment) {
        if self.is_on() && !self.has_gap {
            let before = self.batch.bytes.len();
            frame.write(now.wall, &mut self.batch.bytes);
            self.segment_bytes += self.batch.bytes.len() - before;
            self.batch_due.get_or_insert(now + BATCH_WAIT);
        }
    }

    /// A disk that falls behind costs a stretch of the recording, and never holds up the agent.
    fn send(&mut self) {
        self.batch_due = None;
        let Some(outbox) = &self.outbox else { return };
        if self.batch.bytes.is_empty() {
            return;
        }
        match outbox.try_send(std::mem::take(&mut self.batch)) {
            Ok(()) => {}
            Err(TrySendError::Full(_)) => self.has_gap = true,
            Err(TrySendError::Disconnected(_)) => self.outbox = None,
        }
    }
}

fn is_wanted(settings: &Settings, record: &Record) -> bool {
    let echoes_secrets = matches!(record.kind, Kind::Shell | Kind::Remote);
    match record.launch.recording {
        _ if !settings.on_terminal => false,
        Recording::Asked => true,
        Recording::Refused => false,
        Recording::Usual => !echoes_secrets || settings.config.history.record_shells,
    }
}
