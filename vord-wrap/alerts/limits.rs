//! A usage limit stops every session of an account, and only the first of them should say so.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use vord::clock::UnixTime;
use vord::config::notify::AlertKind;
use vord::disk;
use vord::store::{Session, Store};

/// In seconds. A message gives the reset to the minute, and the agent's record to the second.
const SAME_RESET: u64 = 120;
/// In seconds. Without a reset time, limits that are hit this close together are one.
const TOGETHER: u64 = 600;
const KEPT: usize = 32;

#[derive(Default, Serialize, Deserialize)]
struct Announced {
    version: u32,
    limits: Vec<Limit>,
}

#[derive(Serialize, Deserialize)]
struct Limit {
    agent: String,
    occasion: AlertKind,
    resets_at: Option<UnixTime>,
    at: UnixTime,
}

/// True for whatever is no limit. If the list cannot be kept, two alerts are better than none.
pub fn is_first(store: &Store, session: &Session, occasion: AlertKind) -> bool {
    let resets_at = match occasion {
        AlertKind::Limited => session.status.resets_at,
        AlertKind::LimitEnded => Some(UnixTime::from_wall(session.status.since)),
        _ => return true,
    };
    let (agent, at) = (
        session.record.agent().to_owned(),
        session.read_at.unix_time(),
    );
    claim(
        store,
        Limit {
            agent,
            occasion,
            resets_at,
            at,
        },
    )
    .unwrap_or(true)
}

fn claim(store: &Store, limit: Limit) -> Result<bool> {
    let lock = disk::open(&store.cache_file("alerts.lock"))?;
    // Its holder may have been suspended, so the wait is bounded.
    for _ in (0..100).take_while(|_| fs2::FileExt::try_lock_exclusive(&lock).is_err()) {
        std::thread::sleep(Duration::from_millis(1));
    }
    let path = store.cache_file("alerts.json");
    let Announced { mut limits, .. } =
        serde_json::from_slice(&std::fs::read(&path).unwrap_or_default()).unwrap_or_default();
    if limits.iter().any(|known| known.is(&limit)) {
        return Ok(false);
    }
    limits.insert(0, limit);
    limits.truncate(KEPT);
    disk::replace(
        &path,
        &serde_json::to_vec(&Announced { version: 1, limits })?,
    )
    .map(|()| true)
}

impl Limit {
    fn is(&self, other: &Self) -> bool {
        (&self.agent, self.occasion) == (&other.agent, other.occasion)
            && match self.resets_at.zip(other.resets_at) {
                Some((ours, theirs)) => ours.0.abs_diff(theirs.0) <= SAME_RESET,
                None => self.at.0.abs_diff(other.at.0) <= TOGETHER,
            }
    }
}
