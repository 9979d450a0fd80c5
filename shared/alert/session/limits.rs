//! A usage limit stops every session of an account, and only the first of them should say so.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::cache;
use crate::clock::{MINUTE, Millis, Moment};
use crate::config::notify::AlertKind;
use crate::logging::OrLog;
use crate::store::Store;
use crate::summary::{Open, Summary, UnknownFields, WallTime};

/// A message gives the reset to the minute, and the agent's record to the second.
const SAME_RESET: Millis = 2 * MINUTE;
/// Without a reset time, limits that are hit this close together are one.
const SAME_HIT: Millis = 10 * MINUTE;
const MAX_LIMITS: usize = 32;
/// The supervisor waits for this lock, and its holder may have been suspended.
const LOCK_TIMEOUT: Duration = Duration::from_millis(100);

/// The stored list, newest first.
#[derive(Default, Serialize, Deserialize)]
struct Announced {
    version: u32,
    limits: Vec<Limit>,
    #[serde(flatten)]
    unknown: UnknownFields,
}

/// A limit, or its end, that the user has been told of.
#[derive(Serialize, Deserialize)]
struct Limit {
    agent: String,
    #[serde(rename = "occasion")]
    kind: Open<AlertKind>,
    resets_at: Option<WallTime>,
    at: WallTime,
    #[serde(flatten)]
    unknown: UnknownFields,
}

/// Whether another session has already alerted of this limit. If none has, this one is noted as
/// the first. If the list cannot be kept, two alerts are better than none.
pub fn is_repeat(store: &Store, kind: AlertKind, session: &Summary, now: Moment) -> bool {
    let resets_at = match kind {
        AlertKind::Limited => session.resets_at.map(WallTime::from),
        AlertKind::LimitEnded => Some(session.since),
        _ => return false,
    };
    let limit = Limit {
        agent: session.agent.clone(),
        kind: Open::Known(kind),
        resets_at,
        at: now.into(),
        unknown: UnknownFields::new(),
    };
    let add = |announced: &mut Announced| announced.add(limit);
    let is_new = cache::add_to(store, &store.alerts_file(), LOCK_TIMEOUT, add);
    is_new.or_log("note a limit") == Some(false)
}

impl Announced {
    /// Returns whether it was new.
    fn add(&mut self, limit: Limit) -> bool {
        if self.limits.iter().any(|known| known.is_same(&limit)) {
            return false;
        }
        self.version = 1;
        self.limits.insert(0, limit);
        self.limits.truncate(MAX_LIMITS);
        true
    }
}

impl Limit {
    fn is_same(&self, other: &Self) -> bool {
        if self.agent != other.agent || self.kind != other.kind {
            return false;
        }
        let apart = |a: WallTime, b: WallTime| a.since(b).saturating_abs();
        match (self.resets_at, other.resets_at) {
            (Some(ours), Some(theirs)) => apart(ours, theirs) <= SAME_RESET,
            _ => apart(self.at, other.at) <= SAME_HIT,
        }
    }
}
