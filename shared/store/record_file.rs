//! Reads and writes one record's file.
//!
//! A record is replaced by rename. Where that fails, as on a full disk, its writer locks the file
//! itself and overwrites it, and keeps the lock for as long as that fails too. A lock takes no
//! room on the disk and ends with its holder. Readers hold a shared one while they read, so they
//! either see a whole, current record or know that they may not.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{FileExt as _, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use fs2::FileExt;

use super::compatible::{self, Format};
use crate::disk;
use crate::logging::OrLog;
use crate::record::{FORMAT, Record, Recording};
use crate::text::show_path;

/// Far more than a wrapper writes. A larger file reads as cut off.
const MAX_RECORD_BYTES: u64 = 8 * 1024 * 1024;
/// A reader holds its lock for microseconds.
const READER_TIMEOUT: Duration = Duration::from_millis(500);
/// How often a record is read that is found in the middle of being overwritten.
const MAX_READS: usize = 5;
const RECORDING_POINTER: &str = "/launch/recording";

impl Format for Record {
    /// Each stand-in keeps what is certain: that a box is open, or that the session has ended.
    fn stand_in(pointer: &str) -> Option<&'static str> {
        let steps: Vec<&str> = pointer.split('/').skip(1).collect();
        match steps[..] {
            ["kind"] | ["facts", "workers", _, "kind"] => Some("command"),
            ["facts", _, "source"] => Some("report"),
            ["facts", "turn", "what"] => Some("turn"),
            ["facts", "stated_box" | "guessed_box", "what"] => Some("dialog"),
            ["facts", "outcome", "what"] => Some("finished"),
            ["facts", "outcome", "what", "failed"] => Some("provider"),
            ["facts", "end", "what"] => Some("quit"),
            _ if pointer == RECORDING_POINTER => Some("refused"),
            _ => None,
        }
    }
}

/// A record as it was found on disk.
pub struct Stored {
    pub record: Record,
    pub text: String,
    /// Its wrapper has a newer record, which it cannot write.
    is_behind: bool,
    unknown_values: Vec<String>,
}

impl Stored {
    /// Whether the state that this record gives may be wrong.
    pub fn is_unreliable(&self) -> bool {
        let decides_state =
            |pointer: &String| pointer.starts_with("/facts/") && !pointer.ends_with("/source");
        self.is_behind || self.unknown_values.iter().any(decides_state)
    }

    /// Whether it ran under `--no-record`. An unknown setting reads as that, but deletes nothing.
    pub fn needs_redaction(&self) -> bool {
        let is_stand_in = |pointer: &String| pointer == RECORDING_POINTER;
        self.record.launch.recording == Recording::Refused
            && !self.unknown_values.iter().any(is_stand_in)
    }
}

/// The error for a file that is not JSON at all, such as a power cut leaves.
#[derive(Debug)]
pub struct Damaged;

impl std::fmt::Display for Damaged {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("it is empty or damaged")
    }
}

impl std::error::Error for Damaged {}

/// Reads a record that no wrapper holds. `None` if there is no such file.
pub fn read(path: &Path, id: &str) -> Result<Option<Stored>> {
    let stored = open(path).and_then(|file| file.map(|file| parse(&file, id)).transpose());
    stored.with_context(|| skipped(path))
}

/// Reads the record of a running session.
pub fn read_live(path: &Path, id: &str) -> Result<Option<Stored>> {
    for _ in 0..MAX_READS {
        let Some(file) = open(path).with_context(|| skipped(path))? else {
            return Ok(None);
        };
        let probe = FileExt::try_lock_shared(&file);
        let is_behind = probe.is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
        match parse(&file, id) {
            Ok(stored) => {
                return Ok(Some(Stored {
                    is_behind,
                    ..stored
                }));
            }
            Err(_) if is_behind => std::thread::sleep(Duration::from_millis(1)),
            Err(error) => return Err(error.context(skipped(path))),
        }
    }
    anyhow::bail!(
        "session {id} is running, but its wrapper cannot write {}; the disk may be full",
        show_path(path)
    )
}

fn skipped(path: &Path) -> String {
    format!("skipped the record {}", show_path(path))
}

fn open(path: &Path) -> Result<Option<File>> {
    match File::open(path) {
        Ok(file) => Ok(Some(file)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

fn parse(file: &File, id: &str) -> Result<Stored> {
    let mut bytes: Vec<u8> = Vec::with_capacity(8 * 1024);
    file.take(MAX_RECORD_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8(bytes).map_err(|_| Damaged)?;
    let parsed = compatible::parse::<Record>(&text).map_err(|error| {
        match error.downcast_ref::<serde_json::Error>() {
            Some(cause) if !cause.is_data() => Damaged.into(),
            _ => error,
        }
    })?;
    let record = parsed.value;
    ensure!(
        record.version <= FORMAT,
        "its format {} needs a newer vord",
        record.version
    );
    ensure!(record.id == id, "it names another session");
    Ok(Stored {
        record,
        text,
        is_behind: false,
        unknown_values: parsed.unknown_values,
    })
}

/// The one writer of a record in the live directory.
pub struct Writer {
    path: PathBuf,
    /// The record's file, locked, for as long as it is out of date.
    outdated: Option<File>,
}

impl Writer {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            outdated: None,
        }
    }

    /// After a failure, readers show the record as stale until a write succeeds.
    pub fn write(&mut self, content: &[u8]) -> Result<()> {
        let Err(error) = disk::replace(&self.path, content) else {
            self.outdated = None;
            return Ok(());
        };
        let Some(file) = self.lock().or_log("mark the record as stale") else {
            return Err(error);
        };
        // Under a limit on the size of files, the overwrite would stop half-way.
        let is_too_large = error
            .downcast_ref::<io::Error>()
            .is_some_and(|cause| cause.kind() == ErrorKind::FileTooLarge);
        if is_too_large
            || overwrite(&file, content)
                .or_log("overwrite the record")
                .is_none()
        {
            self.outdated = Some(file);
            return Err(error);
        }
        drop(file);
        self.wake_watchers().or_log("touch the live directory");
        Ok(())
    }

    /// Where there is no record yet, an empty file tells readers that one is missing.
    fn lock(&mut self) -> Result<File> {
        if let Some(file) = self.outdated.take()
            && file.metadata()?.nlink() > 0
        {
            return Ok(file);
        }
        if !self.path.exists() {
            disk::open(&self.path)?;
        }
        // A disk that has become read-only still gives locks.
        let writable = File::options().write(true).open(&self.path);
        let file = writable.or_else(|_| File::open(&self.path))?;
        disk::wait_for_lock(file, &self.path, READER_TIMEOUT)
    }

    /// Watchers look at the directory's time, which only a rename would have changed.
    fn wake_watchers(&self) -> io::Result<()> {
        let directory = self.path.parent().unwrap_or(&self.path);
        File::open(directory)?.set_modified(SystemTime::now())
    }
}

/// Grows the file with spaces first, so that a record that does not fit leaves the old one whole.
fn overwrite(file: &File, content: &[u8]) -> io::Result<()> {
    let old_length = file.metadata()?.len();
    let mut padded = content.to_vec();
    padded.resize(content.len().max(old_length as usize), b' ');
    let growth = vec![b' '; padded.len() - old_length as usize];
    file.write_all_at(&growth, old_length)?;
    file.write_all_at(&padded, 0)
}
