//! Reading sessions. It writes nothing and needs no socket or pid, so it works inside an agent's
//! sandbox.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;

use super::record_file::{self, Damaged};
use super::{RECORD_SUFFIX, Session, Store, lost};
use crate::clock::{DAY, Moment};
use crate::disk::{self, ids};
use crate::parallel;
use crate::text::{is_identifier, show_path};

/// So many archived records are worth a thread.
const BATCH: usize = 256;

/// The sessions that could be read, and what could not.
#[derive(Default)]
pub struct Listing {
    pub sessions: Vec<Session>,
    /// One for each record or directory that could not be read.
    pub warnings: Vec<String>,
    /// The ids of the records that are not JSON at all, for [`Store::repair`].
    pub damaged: Vec<String>,
    /// What `vord-history restore` would bring back, if that was asked for.
    pub restorable: Vec<Session>,
}

impl Store {
    /// One session by its full id, live or ended.
    pub fn session(&self, id: &str) -> Option<Session> {
        if !is_identifier(id) {
            return None;
        }
        self.load(id, Moment::now()).ok()?
    }

    /// The sessions whose wrappers run.
    pub fn live(&self, now: Moment) -> Listing {
        let mut listing = self.unarchived(now);
        listing.sessions.retain(|session| session.alive);
        listing
    }

    /// What `vord-status` shows, in no order. `all` adds whatever ended in the last day.
    pub fn listed(&self, all: bool, now: Moment) -> Listing {
        self.complete(self.unarchived(now), all, now)
    }

    /// Like [`Self::listed`], with [`Listing::restorable`] filled in.
    pub fn listed_with_restorable(&self, all: bool, now: Moment) -> Listing {
        let mut listing = self.unarchived(now);
        self.add_archived(&mut listing, ids(&self.lost_directory(), ""), now);
        listing.restorable = lost::restorable(&listing.sessions, now);
        self.complete(listing, all, now)
    }

    /// Adds the archived sessions that are listed, and drops every session that is not.
    fn complete(&self, mut listing: Listing, all: bool, now: Moment) -> Listing {
        if all {
            self.add_archived(&mut listing, self.archived_in_last_day(), now);
        } else {
            self.add_archived(&mut listing, ids(&self.listed_directory(), ""), now);
        }
        // A shell mirrors the session that runs in it, which would then count twice.
        let alive = listing.sessions.iter().filter(|session| session.alive);
        let hosts: HashSet<String> = alive
            .filter_map(|session| session.record.host.clone())
            .collect();
        listing.sessions.retain(|session| match session.ended_at() {
            Some(ended) if all && now.wall.saturating_sub(ended.wall) < DAY => true,
            Some(_) => session.is_listed(),
            None => !hosts.contains(&session.record.id),
        });
        listing
    }

    /// Every session there is.
    pub fn everything(&self, now: Moment) -> Listing {
        let mut listing = self.unarchived(now);
        let archived = ids(&self.archive_directory(), RECORD_SUFFIX);
        self.add_archived(&mut listing, archived, now);
        listing
    }

    /// The live sessions, and those whose wrappers have died since the last sweep.
    pub fn unarchived(&self, now: Moment) -> Listing {
        let mut listing = Listing::default();
        let directory = self.live_directory();
        let entries = match fs::read_dir(&directory) {
            Ok(entries) => entries.flatten(),
            Err(error) if error.kind() == ErrorKind::NotFound => return listing,
            Err(error) => {
                let warning = format!("cannot read {}: {error}", show_path(&directory));
                listing.warnings.push(warning);
                return listing;
            }
        };
        // A record that is renamed during the scan can come up twice.
        let ids: HashSet<String> = entries
            .filter_map(|entry| disk::id_of(&entry, RECORD_SUFFIX))
            .collect();
        for id in &ids {
            listing.add(id, self.load(id, now));
        }
        listing
    }

    /// Whether another unarchived record holds any of these strings. Far cheaper than parsing them.
    pub fn others_mention(&self, own_id: &str, strings: &[String]) -> bool {
        let quoted: Vec<String> = strings
            .iter()
            .map(|text| serde_json::Value::from(text.as_str()).to_string())
            .collect();
        let others = ids(&self.live_directory(), RECORD_SUFFIX).filter(|id| id != own_id);
        let mut records = others.filter_map(|id| fs::read_to_string(self.live_file(&id)).ok());
        records.any(|record| quoted.iter().any(|text| record.contains(text)))
    }

    fn archived_in_last_day(&self) -> impl Iterator<Item = String> {
        let day = Duration::from_millis(DAY as u64);
        let archived = ids(&self.archive_directory(), RECORD_SUFFIX);
        archived.filter(move |id| disk::age(&self.archive_file(id)).is_none_or(|age| age < day))
    }

    fn add_archived(&self, listing: &mut Listing, ids: impl Iterator<Item = String>, now: Moment) {
        let sessions = listing.sessions.iter();
        let known: HashSet<&str> = sessions.map(|session| session.record.id.as_str()).collect();
        let ids: Vec<String> = ids.filter(|id| !known.contains(id.as_str())).collect();
        let batches: Vec<&[String]> = ids.chunks(BATCH).collect();
        // Each goes straight to its place: a session is large, and fresh memory is the main cost.
        listing.sessions.reserve(ids.len());
        let listing = Mutex::new(listing);
        parallel::map(batches.len(), |index| {
            for id in batches[index] {
                let loaded = self.load_archived(id, now);
                listing.lock().add(id, loaded);
            }
        });
    }

    pub(super) fn load(&self, id: &str, now: Moment) -> Result<Option<Session>> {
        // The lock is probed before the read: a wrapper writes its last record before it lets go,
        // so an ordinary exit never reads as a loss.
        let was_locked = self.is_locked(id);
        let Some(stored) = record_file::read_live(&self.live_file(id), id)? else {
            return self.load_archived(id, now);
        };
        // And after it: a session may have been resumed in between.
        let is_locked = was_locked || self.is_locked(id);
        let is_unreliable = stored.is_unreliable();
        Ok(Some(Session {
            is_unreliable,
            ..Session::new(stored.record, is_locked, now)
        }))
    }

    fn load_archived(&self, id: &str, now: Moment) -> Result<Option<Session>> {
        let stored = record_file::read(&self.archive_file(id), id)?;
        Ok(stored.map(|stored| Session::new(stored.record, false, now)))
    }
}

impl Listing {
    fn add(&mut self, id: &str, loaded: Result<Option<Session>>) {
        match loaded {
            Ok(session) => self.sessions.extend(session),
            Err(error) => {
                self.warnings.push(format!("{error:#}"));
                if error.is::<Damaged>() {
                    self.damaged.push(id.to_owned());
                }
            }
        }
    }
}
