//! A wrapper's hold on its session.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};

use super::archive::{forget_guest, note_loss, redact};
use super::record_file::Writer;
use super::{Store, compatible};
use crate::disk;
use crate::logging::OrLog;
use crate::record::{Record, Recording};

/// The lock that means "alive", and with it the sole right to write the session's record.
pub struct Lease {
    store: Store,
    id: String,
    writer: Writer,
    /// The fields that a later release had stored in the session that this one continues.
    unknown_fields: Map<String, Value>,
    lock: Option<File>,
}

impl Store {
    /// For a new session. Nothing is written before the first `publish`.
    pub fn lease(&self, id: &str) -> Lease {
        Lease {
            store: self.clone(),
            id: id.to_owned(),
            writer: Writer::new(self.live_file(id)),
            unknown_fields: Map::new(),
            lock: None,
        }
    }

    /// Takes over an ended session. Of two callers at once, one fails.
    pub fn reclaim(&self, id: &str) -> Result<(Lease, Record)> {
        let _archive = self.lock_archive()?;
        ensure!(!self.is_locked(id), "session {id} is already running");
        let stored = self
            .read_ended(id)?
            .with_context(|| format!("session {id} has no readable record"))?;
        let mut lease = self.lease(id);
        lease.unknown_fields = compatible::unknown_fields(&stored.text, &stored.record)?;
        lease.hold()?;
        Ok((lease, stored.record))
    }
}

impl Lease {
    /// False once someone has deleted the state directory.
    pub fn is_intact(&self) -> bool {
        self.holds_lock() && self.store.live_file(&self.id).exists()
    }

    /// Writes the record, in place if the disk is full. After an error, readers show the session
    /// as stale until a later call succeeds.
    pub fn publish(&mut self, record: &Record) -> Result<()> {
        self.hold()?;
        let content = self.serialize(record)?;
        let written = self.writer.write(&content);
        if written.is_ok() || record.transitions.is_empty() {
            return written;
        }
        // Without its past, the record may still fit into the room that the old one has.
        let shorter = self.serialize(&Record {
            transitions: Vec::new(),
            ..record.clone()
        })?;
        self.writer.write(&shorter)
    }

    /// Drops the archived record of a session that is live again.
    pub fn leave_archive(&self) {
        disk::remove(&self.store.listed_marker(&self.id)).or_log("unlist a resumed session");
        disk::remove(&self.store.archive_file(&self.id)).or_log("unarchive a resumed session");
    }

    /// Moves the ended session to the archive.
    pub fn close(&mut self, record: &Record) -> Result<()> {
        let mut record = record.clone();
        note_loss(&mut record);
        forget_guest(&mut record);
        if record.launch.recording == Recording::Refused {
            redact(&mut record);
            self.unknown_fields.clear();
        }
        if let Err(error) = self.publish(&record) {
            self.remove_empty_record();
            return Err(error);
        }
        self.store.move_to_archive(&record)
    }

    /// A session whose record could never be written leaves nothing behind.
    fn remove_empty_record(&self) {
        let path = self.store.live_file(&self.id);
        if path.metadata().is_ok_and(|file| file.len() == 0) {
            disk::remove(&path).or_log("remove an empty record");
        }
    }

    fn serialize(&self, record: &Record) -> Result<Vec<u8>> {
        if self.unknown_fields.is_empty() {
            return Ok(serde_json::to_vec(record)?);
        }
        let mut json = serde_json::to_value(record)?;
        for (name, value) in &self.unknown_fields {
            json[name] = value.clone();
        }
        Ok(serde_json::to_vec(&json)?)
    }

    /// Whether the locked file is still the one that readers probe.
    fn holds_lock(&self) -> bool {
        let Some(lock) = &self.lock else {
            return false;
        };
        let probed = fs::metadata(self.store.lock_file(&self.id));
        match (lock.metadata(), probed) {
            (Ok(held), Ok(probed)) => held.ino() == probed.ino(),
            _ => false,
        }
    }

    fn hold(&mut self) -> Result<()> {
        if !self.holds_lock() {
            self.lock = None;
            self.lock = Some(disk::lock(&self.store.lock_file(&self.id))?);
        }
        Ok(())
    }
}
