//! Removing ended sessions. Only entries of the state directory's own folders go, and never through
//! a symlink.

use anyhow::{Result, ensure};

use super::Store;
use crate::disk;
use crate::text::{is_identifier, show_path};

impl Store {
    /// Whether the session has a record, even one that cannot be read.
    pub fn has_record(&self, id: &str) -> bool {
        // The live one first: a record moves from there to the archive.
        let paths = [self.live_file(id), self.archive_file(id)];
        is_identifier(id) && paths.iter().any(|path| path.symlink_metadata().is_ok())
    }

    /// The ids of the sessions that have a recording.
    pub fn recorded_ids(&self) -> impl Iterator<Item = String> + use<> {
        disk::ids(&self.recordings_directory(), "")
    }

    /// To be called before anything is removed.
    pub fn refuse_symlinks(&self) -> Result<()> {
        for folder in [
            self.recordings_directory(),
            self.archive_directory(),
            self.live_directory(),
            self.listed_directory(),
            self.inboxes_directory(),
        ] {
            ensure!(
                !folder.is_symlink(),
                "{} is a symlink, and vord removes nothing through one; \
                 to move the state, set VORD_STATE_DIR",
                show_path(&folder)
            );
        }
        Ok(())
    }

    /// Removes an ended session, for a caller that holds the archive's lock. The record goes last,
    /// so that a removal that fails half-way can be tried again.
    pub fn remove(&self, id: &str) -> Result<()> {
        disk::remove(&self.recording_folder(id))?;
        disk::remove(&self.inbox_file(id))?;
        disk::remove(&self.inbox_lock_file(id))?;
        disk::remove(&self.listed_marker(id))?;
        disk::remove(&self.damaged_file(id))?;
        disk::remove(&self.live_file(id))?;
        disk::remove(&self.archive_file(id))
    }
}
