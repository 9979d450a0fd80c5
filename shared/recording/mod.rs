//! The stored form of a recording: a folder of small numbered segments, each of which starts with a
//! snapshot. So the oldest output can go file by file, and a replay reads only the last few.
//! docs/formats.md has the bytes.

mod frame;
mod snapshot;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use frame::{Frame, HEADER, SnapshotKind, frames};
pub use snapshot::Snapshot;

use crate::disk;

/// A segment is full once it holds this much after its snapshot.
pub const SEGMENT_BYTES: usize = 192 * 1024;
/// The extension of a segment's file.
pub const OUTPUT: &str = "rec";
/// The extension of a segment that has been cut down to the last screen.
pub const LAST_SCREEN: &str = "last";

/// One file of a recording.
#[derive(Clone, Debug)]
pub struct Segment {
    pub number: u64,
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: SystemTime,
}

pub fn segment_path(folder: &Path, number: u64, extension: &str) -> PathBuf {
    folder.join(format!("{number:08}.{extension}"))
}

/// Oldest first. Callers delete what this returns, so it follows no symlink.
pub fn segments(folder: &Path) -> Vec<Segment> {
    if folder.is_symlink() {
        return Vec::new();
    }
    let entries = disk::entries(folder);
    let mut found: Vec<Segment> = entries.filter_map(|entry| Segment::of(&entry)).collect();
    found.sort_by_key(|segment| segment.number);
    found
}

impl Segment {
    fn of(entry: &fs::DirEntry) -> Option<Self> {
        let name = entry.file_name();
        let (number, extension) = name.to_str()?.split_once('.')?;
        let file = entry.metadata().ok()?;
        if !file.is_file() || !matches!(extension, OUTPUT | LAST_SCREEN) {
            return None;
        }
        Some(Self {
            number: number.parse().ok()?,
            path: entry.path(),
            bytes: file.len(),
            modified: file.modified().ok()?,
        })
    }
}
