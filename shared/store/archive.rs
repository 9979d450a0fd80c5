//! Moving ended sessions out of the live directory, and changing them afterwards.

use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::record_file::{self, Damaged, Stored, Writer};
use super::{LOCK_SUFFIX, RECORD_SUFFIX, SOCKET_SUFFIX, Session, Store, compatible};
use crate::clock::{Moment, UnixTime};
use crate::disk::{self, ids};
use crate::logging::OrLog;
use crate::record::{Kind, Ledger, Loss, Record};
use crate::status::Facts;
use crate::text::{is_identifier, show_path};

/// A younger file may belong to a wrapper that is just starting.
const LEFTOVER_AGE: Duration = Duration::from_secs(60);

impl Store {
    /// Changes the record of an ended session.
    pub fn amend(&self, id: &str, change: impl FnOnce(&mut Record) -> Result<()>) -> Result<()> {
        let _archive = self.lock_archive()?;
        ensure!(!self.is_locked(id), "session {id} is running; try again");
        let mut stored = self
            .read_ended(id)?
            .with_context(|| format!("session {id} is gone"))?;
        change(&mut stored.record)?;
        let content = compatible::rewrite(&stored.text, &stored.record)?;
        disk::replace_durably(&self.archive_file(id), &content)
    }

    /// Archives the sessions whose wrappers are gone, unless someone else holds the archive's lock.
    pub fn sweep(&self) -> Result<()> {
        let lock = disk::open(&self.archive_lock_file())?;
        if fs2::FileExt::try_lock_exclusive(&lock).is_ok() {
            self.sweep_locked();
        }
        Ok(())
    }

    /// The sweep, for a caller that holds the archive's lock. One record's failure stops no other.
    pub fn sweep_locked(&self) {
        for id in ids(&self.live_directory(), RECORD_SUFFIX) {
            if !self.is_locked(&id) {
                self.archive_abandoned(&id).or_log("archive a session");
            }
        }
        for id in ids(&self.listed_directory(), "") {
            if self.session(&id).is_none_or(|session| !session.is_listed()) {
                disk::remove(&self.listed_marker(&id)).or_log("unlist a session");
            }
        }
        self.unmark_older_losses();
        // The draft of an inbox may hold a message that was not to be kept.
        let drafts = disk::entries(&self.inboxes_directory()).filter(is_draft);
        let live = disk::entries(&self.live_directory());
        for entry in drafts.chain(live.filter(|entry| self.is_leftover(entry))) {
            let path = entry.path();
            if disk::age(&path).is_some_and(|age| age > LEFTOVER_AGE) {
                disk::remove(&path).or_log("remove a leftover");
            }
        }
    }

    /// Gives ended sessions whose records are damaged a placeholder, so that they cost no further
    /// warning and their recordings stay listed.
    pub fn repair(&self, damaged: &[String]) -> Result<()> {
        if damaged.is_empty() {
            return Ok(());
        }
        let _archive = self.lock_archive()?;
        self.sweep_locked();
        for id in damaged {
            let path = self.archive_file(id);
            let is_damaged = record_file::read(&path, id).is_err_and(|error| error.is::<Damaged>());
            if is_damaged && !self.is_locked(id) {
                self.replace_damaged(id, &path)?;
            }
        }
        Ok(())
    }

    /// The record of a session that no wrapper holds, from the archive, to which it is moved first.
    /// The caller holds the archive's lock.
    pub(super) fn read_ended(&self, id: &str) -> Result<Option<Stored>> {
        if !is_identifier(id) {
            return Ok(None);
        }
        self.archive_abandoned(id)?;
        self.sweep_locked();
        record_file::read(&self.archive_file(id), id)
    }

    /// Does for a wrapper that is gone what it would have done at its end.
    fn archive_abandoned(&self, id: &str) -> Result<()> {
        let path = self.live_file(id);
        let stored = match record_file::read(&path, id) {
            Ok(Some(stored)) => stored,
            Ok(None) => return Ok(()),
            Err(error) if error.is::<Damaged>() => return self.replace_damaged(id, &path),
            Err(error) => return Err(error),
        };
        let mut record = Session::new(stored.record.clone(), false, Moment::now()).record;
        if let Some(socket) = record.socket.take() {
            remove_socket(Path::new(&socket), id);
        }
        note_loss(&mut record);
        forget_guest(&mut record);
        let content = if stored.needs_redaction() {
            // A later release's fields could hold a prompt, so they go too.
            redact(&mut record);
            serde_json::to_vec(&record)?
        } else {
            compatible::rewrite(&stored.text, &*record)?
        };
        Writer::new(path).write(&content)?;
        self.move_to_archive(&record)
    }

    /// The damaged bytes are kept. So is the archived record of an earlier run, if there is one.
    fn replace_damaged(&self, id: &str, path: &Path) -> Result<()> {
        let record = placeholder(id, path);
        let archived = self.archive_file(id);
        let remains = fs::read(path).with_context(|| format!("cannot read {}", show_path(path)))?;
        if remains.iter().any(u8::is_ascii_graphic) {
            disk::replace(&self.damaged_file(id), &remains)?;
        }
        if path == archived || !archived.exists() {
            disk::replace(&archived, &serde_json::to_vec(&record)?)?;
        }
        disk::remove(&self.live_file(id))
    }

    /// Renames the live record, which says that the session has ended, so that it is always in one
    /// of the two places.
    pub(super) fn move_to_archive(&self, record: &Record) -> Result<()> {
        let id = &record.id;
        if Session::new(record.clone(), false, Moment::now()).is_listed() {
            disk::open(&self.listed_marker(id))?;
        }
        self.mark_if_lost(record);
        self.note_account(record).or_log("note an account");
        disk::make_directory(&self.archive_directory())?;
        let target = self.archive_file(id);
        fs::rename(self.live_file(id), &target)
            .with_context(|| format!("cannot write {}", show_path(&target)))?;
        disk::remove(&self.lock_file(id)).or_log("remove a session's lock");
        Ok(())
    }

    /// A wrapper that is killed can leave a draft, or a lock or socket without a record.
    fn is_leftover(&self, entry: &fs::DirEntry) -> bool {
        if is_draft(entry) {
            return true;
        }
        let owner = disk::id_of(entry, LOCK_SUFFIX).or_else(|| disk::id_of(entry, SOCKET_SUFFIX));
        owner.is_some_and(|id| !self.live_file(&id).exists() && !self.is_locked(&id))
    }
}

fn is_draft(entry: &fs::DirEntry) -> bool {
    let name = entry.file_name();
    name.to_string_lossy().starts_with(disk::DRAFT_PREFIX)
}

/// Stands for a session whose record, in the file at `path`, is damaged.
pub(super) fn placeholder(id: &str, path: &Path) -> Record {
    let now = Moment::now();
    let written = Moment {
        wall: path
            .metadata()
            .map_or(now.wall, |file| UnixTime(file.mtime()).wall()),
        awake: 0,
    };
    let record = Record {
        id: id.to_owned(),
        placeholder: true,
        ..Record::new("unknown", Kind::Command, written)
    };
    *Session::new(record, false, now).record
}

/// The path comes from a record, so nothing but the session's own socket is removed.
fn remove_socket(path: &Path, id: &str) {
    let is_socket = fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket());
    if is_socket && path.ends_with(format!("{id}{SOCKET_SUFFIX}")) {
        disk::remove(path).or_log("remove a session's socket");
    }
}

/// Notes when a session was found to have lost its wrapper, which left no time of its end.
pub(super) fn note_loss(record: &mut Record) {
    if Loss::of(record).is_some() && record.facts.exit_code.is_none() {
        record.launch.found_lost.get_or_insert(Moment::now().wall);
    }
}

/// A shell or other command mirrors the agent that runs in it, and cannot know whether that one
/// runs under `--no-record`. So what it has of the agent's commands and questions ends with it.
pub(super) fn forget_guest(record: &mut Record) {
    if record.about.guest.is_some() {
        redact_facts(&mut record.facts);
    }
}

/// Removes all that the user or the agent said from the record of an ended session.
pub(super) fn redact(record: &mut Record) {
    let about = &mut record.about;
    about.title = None;
    about.first_prompt = None;
    about.last_answer = None;
    record.teamwork = Ledger::default();
    redact_facts(&mut record.facts);
}

fn redact_facts(facts: &mut Facts) {
    facts.turn = None;
    facts.stated_box = None;
    facts.guessed_box = None;
    facts.declared = None;
    facts.wakeup = None;
    facts.question = None;
    facts.flag = None;
    facts.workers.clear();
    if let Some(outcome) = &mut facts.outcome {
        outcome.detail = None;
    }
}
