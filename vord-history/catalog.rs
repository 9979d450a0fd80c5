//! The sessions that the history commands work on.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Context, Result};
use vord::clock::Moment;
use vord::git::Place;
use vord::logging::OrLog;
use vord::record::Recording;
use vord::store::{Session, Store};

use crate::PROGRAM;
use crate::options::Filter;

/// The sessions that have ended or are marked as done, newest first.
pub fn ended(store: &Store, filter: &Filter) -> Result<Vec<Session>> {
    let mut sessions = all(store, filter)?;
    sessions.retain(|session| !session.alive || session.record.marked_done);
    Ok(sessions)
}

/// All sessions of the filter's project, live ones too, newest first.
pub fn all(store: &Store, filter: &Filter) -> Result<Vec<Session>> {
    redact_abandoned(store).or_log("redact the records of killed wrappers");
    let listing = store.everything(Moment::now());
    store.repair(&listing.damaged).or_log("repair a record");
    let mut sessions = vord::cli::sessions(PROGRAM, listing);
    if let Some(query) = &filter.project {
        // The directory of an ended session may be gone.
        let directory = std::path::absolute(query).context("cannot find that project")?;
        let project = Place::of(&directory).project;
        let is_named = |session: &Session| *query == Path::new(session.record.place.project_name());
        if !directory.is_dir() && sessions.iter().any(is_named) {
            sessions.retain(is_named);
        } else {
            sessions.retain(|session| session.record.place.project == project);
        }
    }
    sort_newest_first(&mut sessions);
    Ok(sessions)
}

pub fn sort_newest_first(sessions: &mut [Session]) {
    sessions.sort_by_cached_key(|session| {
        let id = session.record.id.clone();
        (Reverse(session.last_active()), id)
    });
}

/// A wrapper that was killed under `--no-record` could not redact its record, which must not show.
fn redact_abandoned(store: &Store) -> Result<()> {
    let is_unredacted =
        |session: &Session| !session.alive && session.record.launch.recording == Recording::Refused;
    let unarchived = store.unarchived(Moment::now()).sessions;
    if unarchived.iter().any(is_unredacted) {
        let _archive = store.lock_archive()?;
        store.sweep_locked();
    }
    Ok(())
}
