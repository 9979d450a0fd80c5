//! Several watchers may see one session, and only the first of them should alert. Each may watch
//! other hosts or projects, so none can stand in for the rest.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::cache;
use crate::clock::{Millis, SECOND};
use crate::config::notify::AlertKind;
use crate::logging::OrLog;
use crate::record::fingerprint;
use crate::store::Store;
use crate::summary::{Open, Summary, UnknownFields, WallTime};

/// Each watcher corrects a host's times by its own estimate of that host's clock.
const CLOCK_DOUBT: Millis = 3 * SECOND;
const MAX_ALERTS: usize = 500;
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// The stored list, newest first.
#[derive(Default, Serialize, Deserialize)]
struct Raised {
    version: u32,
    alerts: Vec<Entry>,
    #[serde(flatten)]
    unknown: UnknownFields,
}

/// An alert that some watcher has raised.
#[derive(Serialize, Deserialize)]
struct Entry {
    /// `ID` or `HOST:ID`.
    session: String,
    kind: Open<AlertKind>,
    /// When the state began, on the wall clock.
    since: Millis,
    /// Of what tells two waits apart that begin close together.
    checksum: u32,
    #[serde(flatten)]
    unknown: UnknownFields,
}

/// Whether a watcher has already raised this alert. If none has, this one is noted as the first.
/// If the list cannot be kept, two alerts are better than none.
pub fn is_repeat(store: &Store, kind: AlertKind, session: &Summary) -> bool {
    let question = session.detail.as_ref().filter(|_| session.question_pending);
    let marks = format!("{:?} {:?} {question:?}", session.turn, session.open_box);
    let WallTime(since) = session.since;
    let entry = Entry {
        session: session.address().into_owned(),
        kind: Open::Known(kind),
        since,
        checksum: fingerprint(&marks),
        unknown: UnknownFields::new(),
    };
    let doubt = if session.host.is_some() {
        CLOCK_DOUBT
    } else {
        0
    };
    let add = |raised: &mut Raised| raised.add(entry, doubt);
    let is_new = cache::add_to(store, &store.watched_file(), LOCK_TIMEOUT, add);
    is_new.or_log("note an alert") == Some(false)
}

impl Raised {
    /// Returns whether it was new.
    fn add(&mut self, entry: Entry, doubt: Millis) -> bool {
        let is_same = |known: &Entry| {
            known.session == entry.session
                && known.kind == entry.kind
                && known.checksum == entry.checksum
                && known.since.saturating_sub(entry.since).saturating_abs() <= doubt
        };
        if self.alerts.iter().any(is_same) {
            return false;
        }
        self.version = 1;
        self.alerts.insert(0, entry);
        self.alerts.truncate(MAX_ALERTS);
        true
    }
}
