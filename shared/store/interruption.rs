//! Which sessions were lost together in the latest interruption, such as a reboot or the end of a
//! tmux server.

use super::Session;
use crate::clock::Millis;
use crate::record::{Loss, Record, TOGETHER};
use crate::status::State;

/// Oldest first, and without those that the user has put aside.
pub fn lost_together(sessions: &[Session]) -> Vec<&Record> {
    let mut records: Vec<&Record> = sessions.iter().map(|session| &*session.record).collect();
    let Some(interruption) = Interruption::latest(&records) else {
        return Vec::new();
    };
    records.retain(|record| interruption.took(record));
    records.retain(|record| record.facts.parked.is_none() && !record.marked_done);
    records.sort_by_key(|record| record.facts.started.wall);
    records
}

/// Whether it was working, or waiting for the user, a peer or the end of a limit.
pub fn was_active(record: &Record) -> bool {
    use State::{Done, HandedOff, Limited, NeedsYou, Stalled, Working};
    matches!(
        record.facts.last_state,
        Some(Working | HandedOff | NeedsYou | Done | Stalled | Limited)
    )
}

/// The loss that ended it, else the one that it last came back from.
pub(super) fn last_loss(record: &Record) -> Option<Loss> {
    Loss::of(record).or(record.launch.survived)
}

struct Interruption {
    /// Of the session that was alive last.
    latest: Loss,
    /// When its sessions were found to be gone, if the clock came up behind afterwards.
    found_early: Option<Millis>,
}

impl Interruption {
    /// Sessions that are back already count too, so that an older interruption never comes up.
    fn latest(records: &[&Record]) -> Option<Self> {
        let latest = records.iter().copied().filter_map(last_loss).max()?;
        // No wrapper is found gone before its last record, unless the clock has gone back.
        let found_early = |record: &&Record| {
            let last_alive = Loss::of(record)?.last_alive;
            let found = record.launch.found_lost?;
            (found < last_alive && last_alive >= latest.started).then_some(found)
        };
        Some(Self {
            latest,
            found_early: records.iter().filter_map(found_early).max(),
        })
    }

    fn took(&self, record: &Record) -> bool {
        let Some(loss) = Loss::of(record) else {
            return false;
        };
        let saw_its_end = record.facts.exit_code.is_some();
        if saw_its_end {
            let earliest = self.latest.last_alive.saturating_sub(TOGETHER);
            return loss.last_alive >= earliest.max(self.latest.started);
        }
        // A killed wrapper left no time, so it counts unless it was known to be gone before.
        let Some(found) = record.launch.found_lost else {
            return true;
        };
        let is_same_sweep = |early: Millis| early.abs_diff(found) <= TOGETHER.unsigned_abs();
        found >= self.latest.last_alive || self.found_early.is_some_and(is_same_sweep)
    }
}
