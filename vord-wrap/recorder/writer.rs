//! The thread that puts a recording on disk and keeps it under its cap.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc::{self, SyncSender};
use std::thread::JoinHandle;

use anyhow::{Context, Result};
use vord::disk;
use vord::recording::{self, HEADER, OUTPUT};

use super::pruning::Trimmer;
use crate::settings::Settings;
use crate::warnings::warn;

/// About 768 KiB when they are full.
const BATCHES_WAITING: usize = 24;

#[derive(Default)]
pub struct Batch {
    pub opens_segment: bool,
    pub bytes: Vec<u8>,
}

struct Writer {
    folder: PathBuf,
    cap: u64,
    /// The path and size of each segment, oldest first.
    segments: VecDeque<(PathBuf, u64)>,
    number: u64,
    file: Option<File>,
    trimmer: Trimmer,
}

pub fn start(settings: &Settings, id: &str) -> Option<(SyncSender<Batch>, JoinHandle<()>)> {
    let (outbox, inbox) = mpsc::sync_channel::<Batch>(BATCHES_WAITING);
    let (folder, limits) = (
        settings.store.recordings_directory().join(id),
        settings.config.history.clone(),
    );
    let store = settings.store.clone();
    let run = move || {
        let earlier = recording::segments(&folder);
        let mut writer = Writer {
            folder,
            cap: limits.recording_cap(),
            number: earlier.last().map_or(0, |segment| segment.number),
            segments: earlier
                .into_iter()
                .map(|segment| (segment.path, segment.bytes))
                .collect(),
            file: None,
            trimmer: Trimmer::new(store, limits.max_total_mib.bytes()),
        };
        if let Err(error) = inbox.iter().try_for_each(|batch| writer.write(&batch)) {
            warn(format!("{error:#}; the recording ends there"));
        }
    };
    Some((outbox, std::thread::Builder::new().spawn(run).ok()?))
}

impl Writer {
    fn write(&mut self, batch: &Batch) -> Result<()> {
        let header = if batch.opens_segment { HEADER } else { &[] };
        if batch.opens_segment {
            self.number += 1;
            let path = recording::segment_path(&self.folder, self.number, OUTPUT);
            self.file = Some(disk::open(&path)?);
            self.segments.push_back((path, 0));
        }
        let (Some(file), Some((path, size))) = (&mut self.file, self.segments.back_mut()) else {
            return Ok(());
        };
        let written = file
            .write_all(header)
            .and_then(|()| file.write_all(&batch.bytes));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        *size += (header.len() + batch.bytes.len()) as u64;
        let mut total: u64 = self.segments.iter().map(|(_, size)| size).sum();
        if total <= self.cap {
            self.trimmer.note_growth(batch.bytes.len() as u64);
        }
        while total > self.cap
            && self.segments.len() > 1
            && let Some((oldest, size)) = self.segments.pop_front()
        {
            let _ = fs::remove_file(oldest);
            total -= size;
        }
        Ok(())
    }
}
