//! A wrapper's hold on its session: the lock that means "alive", and the sole right to write the record.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;

use anyhow::{Context, Result, ensure};

use super::Store;
use super::archive::redact;
use crate::disk;
use crate::record::Record;

pub struct Lease {
    store: Store,
    id: String,
    lock: Option<File>,
}

impl Store {
    /// For a new session. Nothing is written before the first `publish`.
    pub fn lease(&self, id: &str) -> Lease {
        Lease {
            store: self.clone(),
            id: id.to_owned(),
            lock: None,
        }
    }

    /// Takes over an ended session. Of two callers at once, one fails.
    pub fn reclaim(&self, id: &str) -> Result<(Lease, Record)> {
        let _archive = self.lock_archive()?;
        self.gather()?;
        let session = self
            .session(id)
            .with_context(|| format!("session {id} has no readable record"))?;
        ensure!(!self.is_locked(id), "session {id} is already running");
        let mut lease = self.lease(id);
        lease.hold()?;
        Ok((lease, session.record))
    }
}

impl Lease {
    /// False once someone has deleted the state directory.
    pub fn is_intact(&self) -> bool {
        self.holds_lock() && self.store.live_file(&self.id).exists()
    }

    pub fn publish(&mut self, record: &Record) -> Result<()> {
        self.hold()?;
        disk::replace(
            &self.store.live_file(&self.id),
            &serde_json::to_vec(record)?,
        )
    }

    /// Drops the archived record of a session that is live again.
    pub fn leave_archive(&self) {
        let _ = fs::remove_file(self.store.listed_directory().join(&self.id));
        let _ = fs::remove_file(self.store.archive_file(&self.id));
    }

    /// Moves the ended session to the archive.
    pub fn close(&mut self, record: &Record) -> Result<()> {
        let mut record = record.clone();
        redact(&mut record);
        self.publish(&record)?;
        self.store.move_to_archive(&record)
    }

    fn holds_lock(&self) -> bool {
        let held = self.lock.as_ref().and_then(|file| file.metadata().ok());
        held.zip(fs::metadata(self.store.lock_file(&self.id)).ok())
            .is_some_and(|(a, b)| a.ino() == b.ino())
    }

    fn hold(&mut self) -> Result<()> {
        if !self.holds_lock() {
            self.lock = None;
            self.lock = Some(disk::lock(&self.store.lock_file(&self.id))?);
        }
        Ok(())
    }
}
