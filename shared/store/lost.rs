//! The sessions that `vord-history restore` would bring back, found without reading the whole
//! archive. An archived session that bears on that has a marker.

use std::collections::HashSet;

use super::interruption::{last_loss, lost_together, was_active};
use super::{Session, Store};
use crate::clock::{DAY, Millis, Moment};
use crate::disk::{self, ids};
use crate::logging::OrLog;
use crate::record::Record;

/// Long enough for a weekend.
const MENTIONED_FOR: Millis = 3 * DAY;

impl Store {
    /// Marks a record that goes to the archive, if it tells of an interruption.
    pub(super) fn mark_if_lost(&self, record: &Record) {
        if last_loss(record).is_some() {
            disk::open(&self.lost_marker(&record.id)).or_log("mark a lost session");
        }
    }

    /// Keeps the markers of the latest interruption, and no others.
    pub(super) fn unmark_older_losses(&self) {
        let marked: Vec<String> = ids(&self.lost_directory(), "").collect();
        let sessions: Vec<Session> = marked.iter().filter_map(|id| self.session(id)).collect();
        let lost = lost_together(&sessions).into_iter();
        let mut kept: HashSet<&String> = lost.map(|record| &record.id).collect();
        // This one shows which interruption is the latest, even if it is back or put aside.
        let records = sessions.iter().map(|session| &session.record);
        let latest = records.max_by_key(|record| last_loss(record));
        kept.extend(latest.map(|record| &record.id));
        for id in marked.iter().filter(|id| !kept.contains(id)) {
            disk::remove(&self.lost_marker(id)).or_log("unmark a lost session");
        }
    }
}

/// Those that are worth a mention, out of the unarchived sessions and the marked ones.
pub(super) fn restorable(sessions: &[Session], now: Moment) -> Vec<Session> {
    let mut lost = lost_together(sessions);
    lost.retain(|record| was_active(record) && can_resume(record));
    lost.retain(|record| !record.dismissed && is_recent(record, now));
    let as_ended = |record: &Record| Session::new(record.clone(), false, now);
    lost.into_iter().map(as_ended).collect()
}

/// As far as the record tells: the agent's own files are not read.
fn can_resume(record: &Record) -> bool {
    let has_way_back = record.about.conversation.is_some() || record.launch.restart.is_some();
    has_way_back && record.launch.unrestorable.is_none()
}

fn is_recent(record: &Record, now: Moment) -> bool {
    let known_since = match record.facts.exit_code {
        Some(_) => record.refreshed.wall,
        // Its wrapper was killed, and the machine may have been off ever since.
        None => record.launch.found_lost.unwrap_or(now.wall),
    };
    now.wall.saturating_sub(known_since) < MENTIONED_FOR
}
