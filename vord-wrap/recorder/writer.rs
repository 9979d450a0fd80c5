//! The thread that puts a recording on disk and keeps it under its cap.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::JoinHandle;
use std::time::SystemTime;

use anyhow::{Context, Result};
use vord::disk;
use vord::logging::OrLog;
use vord::process::spawn_thread;
use vord::recording::{self, HEADER, OUTPUT, Segment};
use vord::text::show_path;

use super::pruning::Trimmer;
use crate::settings::Settings;
use crate::warnings::warn;

/// About 768 KiB when they are full.
const MAX_WAITING_BATCHES: usize = 24;

/// Whole frames, to be written at once.
#[derive(Default)]
pub struct Batch {
    pub opens_segment: bool,
    pub bytes: Vec<u8>,
}

struct Writer {
    folder: PathBuf,
    cap: u64,
    /// Oldest first.
    segments: VecDeque<Segment>,
    /// The last segment.
    file: Option<File>,
    trimmer: Trimmer,
}

pub fn start(settings: &Settings, id: &str) -> Result<(SyncSender<Batch>, JoinHandle<()>)> {
    let (outbox, inbox) = mpsc::sync_channel(MAX_WAITING_BATCHES);
    let limits = &settings.config.history;
    let writer = Writer {
        folder: settings.store.recording_folder(id),
        cap: limits.recording_cap(),
        segments: VecDeque::new(),
        file: None,
        trimmer: Trimmer::new(settings.store.clone(), limits.max_total_mib.bytes()),
    };
    let thread = spawn_thread("recorder", move || writer.run(&inbox))?;
    Ok((outbox, thread))
}

impl Writer {
    fn run(mut self, inbox: &Receiver<Batch>) {
        // A resumed session goes on with its recording.
        self.segments = recording::segments(&self.folder).into();
        for batch in inbox {
            if let Err(error) = self.write(&batch) {
                return warn(format!("{error:#}; the recording ends there"));
            }
        }
    }

    fn write(&mut self, batch: &Batch) -> Result<()> {
        if batch.opens_segment {
            self.open_segment()?;
        }
        self.append(&batch.bytes)?;
        let mut total: u64 = self.segments.iter().map(|segment| segment.bytes).sum();
        if total <= self.cap {
            self.trimmer.note_growth(batch.bytes.len() as u64);
        }
        while total > self.cap
            && self.segments.len() > 1
            && let Some(oldest) = self.segments.pop_front()
        {
            disk::remove(&oldest.path).or_log("drop an old segment");
            total -= oldest.bytes;
        }
        Ok(())
    }

    fn open_segment(&mut self) -> Result<()> {
        let number = self.segments.back().map_or(0, |last| last.number) + 1;
        let path = recording::segment_path(&self.folder, number, OUTPUT);
        self.file = Some(disk::open(&path)?);
        self.segments.push_back(Segment {
            number,
            path,
            bytes: 0,
            modified: SystemTime::now(),
        });
        self.append(HEADER)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let (Some(file), Some(segment)) = (&mut self.file, self.segments.back_mut()) else {
            return Ok(());
        };
        file.write_all(bytes)
            .with_context(|| format!("cannot write {}", show_path(&segment.path)))?;
        segment.bytes += bytes.len() as u64;
        Ok(())
    }
}
