//! `vord-history prune`: removes what the user's limits no longer keep.

use std::collections::HashSet;
use std::io::{self, Write};

use anyhow::{Result, ensure};
use vord::clock::{DAY, Millis, Moment};
use vord::config::history::History;
use vord::logging::OrLog;
use vord::store::{Session, Store};
use vord::text::fit;

use crate::options::PruneArgs;
use crate::{PROGRAM, catalog, trim};

const MEBIBYTE: f64 = 1024.0 * 1024.0;

/// One prune, and what it has removed so far.
struct Pruning<'a> {
    store: &'a Store,
    dry_run: bool,
    removed_ids: HashSet<String>,
    /// For the report.
    descriptions: Vec<String>,
}

pub fn run(store: &Store, args: &PruneArgs) -> Result<()> {
    let limits = vord::cli::load_config(PROGRAM).history;
    ensure!(
        !limits.is_in_doubt,
        "nothing was removed; correct the config first"
    );
    store.refuse_symlinks()?;
    let mut pruning = Pruning {
        store,
        dry_run: args.dry_run,
        removed_ids: HashSet::new(),
        descriptions: Vec::new(),
    };
    if !args.recordings {
        pruning.remove_expired(&limits)?;
        pruning.remove_orphans()?;
    }
    pruning.trim(limits.max_total_mib.bytes())?;
    Ok(pruning.report()?)
}

impl Pruning<'_> {
    fn remove_expired(&mut self, limits: &History) -> Result<()> {
        let store = self.store;
        let listing = store.everything(Moment::now());
        if !self.dry_run {
            store.repair(&listing.damaged).or_log("repair a record");
            store.keep_accounts(listing.sessions.iter().map(|session| &*session.record));
        }
        let mut ended = vord::cli::sessions(PROGRAM, listing);
        ended.retain(|session| !session.alive);
        catalog::sort_newest_first(&mut ended);
        for session in ended.iter().skip(limits.keep_sessions as usize) {
            if !has_expired(session, limits) {
                continue;
            }
            let record = &session.record;
            let title = fit(record.title().unwrap_or(record.agent()), 50);
            let description = format!("session {} ({title})", record.id);
            // It may have been resumed or marked since it was listed.
            let is_unchanged = || {
                store
                    .session(&record.id)
                    .is_some_and(|now| now.record == *record)
            };
            self.remove_if(&record.id, description, is_unchanged)?;
        }
        Ok(())
    }

    fn remove_orphans(&mut self) -> Result<()> {
        let store = self.store;
        for id in store.recorded_ids() {
            let is_orphan = || !store.is_locked(&id) && !store.has_record(&id);
            if is_orphan() {
                let description = format!("recording {id}, which has no session");
                self.remove_if(&id, description, is_orphan)?;
            }
        }
        Ok(())
    }

    /// The lock is taken for each session, so that a resume need not wait for them all.
    fn remove_if(&mut self, id: &str, description: String, holds: impl Fn() -> bool) -> Result<()> {
        if !self.dry_run {
            let _archive = self.store.lock_archive()?;
            if self.store.is_locked(id) || !holds() {
                return Ok(());
            }
            self.store.remove(id)?;
        }
        self.removed_ids.insert(id.to_owned());
        self.descriptions.push(description);
        Ok(())
    }

    fn trim(&mut self, max_bytes: u64) -> Result<()> {
        let freed = trim::run(self.store, max_bytes, &self.removed_ids, self.dry_run)?;
        if freed > 0 {
            let mebibytes = freed as f64 / MEBIBYTE;
            let description = format!("{mebibytes:.1} MiB of the oldest output");
            self.descriptions.push(description);
        }
        Ok(())
    }

    fn report(&self) -> io::Result<()> {
        let mut out = io::stdout().lock();
        if self.descriptions.is_empty() {
            return writeln!(out, "Nothing to prune.");
        }
        let verb = if self.dry_run {
            "Would remove"
        } else {
            "Removed"
        };
        for description in &self.descriptions {
            writeln!(out, "{verb} {description}.")?;
        }
        Ok(())
    }
}

fn has_expired(session: &Session, limits: &History) -> bool {
    let record = &session.record;
    // The record that a placeholder stands for may have had one of the other marks.
    let is_kept = record.marked_done || record.facts.parked.is_some() || record.placeholder;
    !is_kept && session.inactive_for() > Millis::from(limits.keep_days) * DAY
}
