//! Reading sessions. It writes nothing and needs no socket or pid, so it works inside an agent's sandbox.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fs2::FileExt;

use super::{Session, Store};
use crate::clock::{DAY, Moment};
use crate::disk::ids;
use crate::parallel;
use crate::record::{FORMAT, Record};
use crate::text::is_identifier;

/// So many archived records are worth a thread.
const BATCH: usize = 256;
/// Far more than a wrapper writes. A larger file reads as cut off.
const MAX_RECORD_BYTES: u64 = 8 * 1024 * 1024;

#[derive(Default)]
pub struct Listing {
    pub sessions: Vec<Session>,
    /// One for each record that could not be read.
    pub warnings: Vec<String>,
}

impl Store {
    /// The probe is shared, since exclusive ones would see each other and take the dead for alive.
    pub fn is_locked(&self, id: &str) -> bool {
        File::open(self.lock_file(id)).is_ok_and(|file| FileExt::try_lock_shared(&file).is_err())
    }

    /// One session by its full id, live or ended.
    pub fn session(&self, id: &str) -> Option<Session> {
        is_identifier(id)
            .then(|| self.load(id, Moment::now()).ok())
            .flatten()
            .flatten()
    }

    /// The sessions whose wrappers run.
    pub fn live(&self, now: Moment) -> Listing {
        let mut listing = self.unarchived(now);
        listing.sessions.retain(|session| session.alive);
        listing
    }

    /// What `vord-status` shows, by urgency. `all` adds whatever ended in the last day.
    pub fn listed(&self, all: bool, now: Moment) -> Listing {
        let mut listing = self.unarchived(now);
        if all {
            let day = Duration::from_millis(DAY as u64);
            let age = |id: &String| {
                fs::metadata(self.archive_file(id))
                    .ok()?
                    .modified()
                    .ok()?
                    .elapsed()
                    .ok()
            };
            let recent = ids(&self.archive_directory(), ".json")
                .filter(|id| age(id).is_none_or(|age| age < day));
            self.add_archived(&mut listing, recent, now);
        } else {
            self.add_archived(&mut listing, ids(&self.listed_directory(), ""), now);
        }
        let alive = listing.sessions.iter().filter(|session| session.alive);
        let hosts: HashSet<String> = alive
            .filter_map(|session| session.record.host.clone())
            .collect();
        listing.sessions.retain(|session| match session.ended_at() {
            Some(ended) => session.is_listed() || all && now.wall.saturating_sub(ended.wall) < DAY,
            None => !hosts.contains(&session.record.id),
        });
        listing.sessions.sort_by(Session::by_urgency);
        listing
    }

    /// Every session there is.
    pub fn everything(&self, now: Moment) -> Listing {
        let mut listing = self.unarchived(now);
        self.add_archived(&mut listing, ids(&self.archive_directory(), ".json"), now);
        listing
    }

    /// The live sessions, and those whose wrappers have died since the last sweep.
    pub fn unarchived(&self, now: Moment) -> Listing {
        let mut listing = Listing::default();
        let directory = self.live_directory();
        if let Some(error) = fs::metadata(&directory)
            .err()
            .filter(|error| error.kind() != ErrorKind::NotFound)
        {
            listing
                .warnings
                .push(format!("cannot read {}: {error}", directory.display()));
        }
        // A record that is renamed during the scan can come up twice.
        for id in ids(&directory, ".json").collect::<HashSet<String>>() {
            listing.add(self.load(&id, now));
        }
        listing
    }

    fn add_archived(&self, listing: &mut Listing, ids: impl Iterator<Item = String>, now: Moment) {
        let known: HashSet<String> = listing
            .sessions
            .iter()
            .map(|session| session.record.id.clone())
            .collect();
        let ids: Vec<String> = ids.filter(|id| !known.contains(id)).collect();
        let batches: Vec<&[String]> = ids.chunks(BATCH).collect();
        let load = |id: &String| {
            read(&self.archive_file(id), id).map(|found| Some(Session::new(found?, false, now)))
        };
        listing.sessions.reserve(ids.len());
        let loaded = parallel::map(batches.len(), |index| {
            batches[index].iter().map(load).collect::<Vec<_>>()
        });
        loaded
            .into_iter()
            .flatten()
            .for_each(|session| listing.add(session));
    }

    /// Whether another unarchived record holds any of these strings. Far cheaper than parsing them all.
    pub fn others_mention(&self, own_id: &str, strings: &[String]) -> bool {
        let quoted: Vec<String> = strings
            .iter()
            .map(|text| serde_json::Value::from(&**text).to_string())
            .collect();
        let others = ids(&self.live_directory(), ".json").filter(|id| id != own_id);
        let mut records = others.filter_map(|id| fs::read_to_string(self.live_file(&id)).ok());
        records.any(|record| quoted.iter().any(|text| record.contains(text)))
    }

    fn load(&self, id: &str, now: Moment) -> Result<Option<Session>> {
        // The lock first: a wrapper writes its last record before it lets go, so an ordinary exit never reads as a loss.
        let locked = self.is_locked(id);
        Ok(match read(&self.live_file(id), id)? {
            Some(record) => Some(Session::new(record, locked || self.is_locked(id), now)),
            None => {
                read(&self.archive_file(id), id)?.map(|record| Session::new(record, false, now))
            }
        })
    }
}

impl Listing {
    fn add(&mut self, loaded: Result<Option<Session>>) {
        match loaded {
            Ok(session) => self.sessions.extend(session),
            Err(error) => self.warnings.push(format!("{error:#}")),
        }
    }
}

fn read(path: &Path, id: &str) -> Result<Option<Record>> {
    let parse = || -> Result<Option<Record>> {
        let mut text = String::with_capacity(8 * 1024);
        match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file?.take(MAX_RECORD_BYTES).read_to_string(&mut text)?,
        };
        let record: Record = serde_json::from_str(&text)?;
        ensure!(
            record.version <= FORMAT,
            "its format {} needs a newer vord",
            record.version
        );
        ensure!(record.id == id, "it names another session");
        Ok(Some(record))
    };
    parse().with_context(|| format!("skipped the record {}", path.display()))
}
