//! Removing sessions. Only entries of the state directory's own folders go, and never through a symlink.

use std::cmp::Reverse;
use std::io::{self, Write};

use anyhow::{Result, ensure};
use vord::clock::{DAY, Millis, Moment};
use vord::config::history::History;
use vord::disk::ids;
use vord::store::{Session, Store};
use vord::text::{fit, is_identifier};

use crate::list::last_active;
use crate::{PROGRAM, trim};

pub fn delete(store: &Store, queries: &[String]) -> Result<()> {
    // A damaged record answers to no lookup, and can be deleted by its full id.
    let id = |query: &String| match is_identifier(query) && store.has_record(query) {
        true => Ok(query.clone()),
        false => store.find(Some(query)).map(|session| session.record.id),
    };
    let chosen: Vec<String> = queries.iter().map(id).collect::<Result<_>>()?;
    store.refuse_symlinks()?;
    let _archive = store.lock_archive()?;
    for id in &chosen {
        ensure!(
            !store.is_locked(id),
            "session {id} is running; end it first"
        );
    }
    store.sweep_locked();
    chosen.iter().try_for_each(|id| store.remove(id))
}

pub fn run(store: &Store, dry_run: bool, recordings_only: bool) -> Result<()> {
    let limits = vord::cli::load_config(PROGRAM).history;
    ensure!(
        !limits.is_in_doubt,
        "nothing was removed; correct the config first"
    );
    store.refuse_symlinks()?;
    let (mut report, verb): (Vec<String>, &str) =
        (Vec::new(), if dry_run { "Would remove" } else { "Removed" });
    let mut gone: Vec<String> = Vec::new();
    if !recordings_only {
        for Session { record, .. } in expired(store, &limits) {
            // The lock is taken for each, so that a resume need not wait for them all.
            let is_unchanged = || {
                store
                    .session(&record.id)
                    .is_some_and(|now| now.record == record)
            };
            if dry_run || remove_if(store, &record.id, is_unchanged)? {
                let title = fit(record.title().unwrap_or(record.agent()), 50);
                report.push(format!("{verb} session {} ({title}).", record.id));
                gone.push(record.id);
            }
        }
        for id in ids(&store.recordings_directory(), "") {
            let is_orphan = || !store.is_locked(&id) && !store.has_record(&id);
            if is_orphan() && (dry_run || remove_if(store, &id, is_orphan)?) {
                report.push(format!("{verb} recording {id}, which has no session."));
                gone.push(id);
            }
        }
    }
    let freed = trim::run(store, limits.max_total_mib.bytes(), &gone, dry_run)?;
    if freed > 0 {
        report.push(format!(
            "{verb} {:.1} MiB of the oldest output.",
            freed as f64 / f64::from(1 << 20)
        ));
    }
    Ok(writeln!(
        io::stdout(),
        "{}",
        if report.is_empty() {
            "Nothing to prune.".to_owned()
        } else {
            report.join("\n")
        }
    )?)
}

fn expired(store: &Store, limits: &History) -> Vec<Session> {
    let now = Moment::now();
    let mut sessions = vord::cli::sessions(PROGRAM, store.everything(now));
    sessions.retain(|session| !session.alive);
    sessions.sort_by_cached_key(|session| Reverse(last_active(session)));
    let is_old = |session: &Session| {
        now.wall.saturating_sub(last_active(session)) > Millis::from(limits.keep_days) * DAY
    };
    let is_kept =
        |session: &Session| session.record.marked_done || session.record.facts.parked.is_some();
    sessions
        .into_iter()
        .skip(limits.keep_sessions as usize)
        .filter(|session| is_old(session) && !is_kept(session))
        .collect()
}

fn remove_if(store: &Store, id: &str, still_holds: impl Fn() -> bool) -> Result<bool> {
    let _archive = store.lock_archive()?;
    if store.is_locked(id) || !still_holds() {
        Ok(false)
    } else {
        store.remove(id).map(|()| true)
    }
}
