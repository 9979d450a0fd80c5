//! Moving ended sessions out of the live directory, and changing them afterwards.

use std::fs::{self, File};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{Session, Store};
use crate::clock::Moment;
use crate::disk::{self, ids};
use crate::record::{Loss, Record, Recording};

impl Store {
    /// Held by whoever changes a record that has no wrapper.
    pub fn lock_archive(&self) -> Result<File> {
        disk::lock(&self.root.join("archive.lock"))
    }

    /// Changes the record of an ended session.
    pub fn amend(&self, id: &str, change: impl FnOnce(&mut Record) -> Result<()>) -> Result<()> {
        let _archive = self.lock_archive()?;
        self.gather()?;
        let mut record = self
            .session(id)
            .with_context(|| format!("session {id} is gone"))?
            .record;
        ensure!(!self.is_locked(id), "session {id} is running; try again");
        change(&mut record)?;
        disk::replace(&self.archive_file(id), &serde_json::to_vec(&record)?)
    }

    /// Archives the sessions whose wrappers are gone, unless someone else holds the archive's lock.
    pub fn sweep(&self) -> Result<()> {
        let lock = disk::open(&self.root.join("archive.lock"))?;
        if fs2::FileExt::try_lock_exclusive(&lock).is_ok() {
            self.gather()
        } else {
            Ok(())
        }
    }

    /// The sweep, for a caller that holds the archive's lock.
    pub fn gather(&self) -> Result<()> {
        for id in ids(&self.live_directory(), ".json").filter(|id| !self.is_locked(id)) {
            let Some(Session { mut record, .. }) =
                self.session(&id).filter(|_| self.live_file(&id).exists())
            else {
                continue;
            };
            if let Some(socket) = record.socket.take().filter(|path| is_socket(path, &id)) {
                let _ = fs::remove_file(socket);
            }
            redact(&mut record);
            disk::replace(&self.live_file(&id), &serde_json::to_vec(&record)?)?;
            self.move_to_archive(&record)?;
        }
        for id in ids(&self.listed_directory(), "") {
            if self.session(&id).is_none_or(|session| !session.is_listed()) {
                let _ = fs::remove_file(self.listed_directory().join(id));
            }
        }
        self.remove_leftovers();
        Ok(())
    }

    /// Renames the live record, which says that the session has ended, so that it is never in neither place.
    pub(super) fn move_to_archive(&self, record: &Record) -> Result<()> {
        if Session::new(record.clone(), false, Moment::now()).is_listed() {
            disk::open(&self.listed_directory().join(&record.id))?;
        }
        disk::make_directory(&self.archive_directory())?;
        let target = self.archive_file(&record.id);
        fs::rename(self.live_file(&record.id), &target)
            .with_context(|| format!("cannot write {}", target.display()))?;
        let _ = fs::remove_file(self.lock_file(&record.id));
        Ok(())
    }

    /// A wrapper that is killed can leave a draft, or a lock or socket without a record.
    fn remove_leftovers(&self) {
        for entry in fs::read_dir(self.live_directory())
            .into_iter()
            .flatten()
            .flatten()
        {
            let name = entry.file_name().to_string_lossy().into_owned();
            let orphan = |id: &str| !self.live_file(id).exists() && !self.is_locked(id);
            let litter = name.starts_with(".draft-")
                || name
                    .strip_suffix(".lock")
                    .or(name.strip_suffix(".sock"))
                    .is_some_and(orphan);
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if litter && age().is_some_and(|age| age > Duration::from_secs(60)) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

fn is_socket(path: &str, id: &str) -> bool {
    Path::new(path).ends_with(format!("{id}.sock"))
        && fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket())
}

/// Readies the record of an ended session for the archive.
pub(super) fn redact(record: &mut Record) {
    if Loss::of(record).is_some() && record.facts.exit_code.is_none() {
        record.launch.found_lost.get_or_insert(Moment::now().wall);
    }
    if record.launch.recording != Recording::Refused {
        return;
    }
    let (about, facts) = (&mut record.about, &mut record.facts);
    (about.title, about.first_prompt, about.last_answer) = (None, None, None);
    (
        facts.turn,
        facts.stated_box,
        facts.guessed_box,
        facts.declared,
    ) = (None, None, None, None);
    (facts.question, facts.flag) = (None, None);
    facts.workers.clear();
    if let Some(outcome) = &mut facts.outcome {
        outcome.detail = None;
    }
    record.teamwork = Default::default();
}
