//! Shares the session's quota readings with the other sessions of its account, and ends its limit
//! when one of theirs shows room.

use std::path::Path;

use anyhow::Result;
use vord::clock::{Millis, Moment, SECOND};
use vord::logging::OrLog;
use vord::status::{Event, Source};
use vord::store::Session;
use vord::summary::Summary;

use super::{Parts, Supervisor};

/// How often a limited session looks at the readings, and how long a failed write is left alone.
const INTERVAL: Millis = 2 * SECOND;

impl Supervisor {
    /// Returns how soon it wants to be called again.
    pub(super) fn follow_quota(&mut self, now: Moment) -> Option<Millis> {
        if !self.parts.settings.quota {
            return None;
        }
        let tracker = &self.parts.tracker;
        let limited_since = tracker.record.facts.limited_since(now);
        let limit = limited_since.and_then(|at| Some((tracker.meter.hit_limit.clone()?, at)));
        if tracker.meter.pending.is_empty() && limit.is_none() {
            return None;
        }
        let agent = self.parts.settings.agent?;
        let account = agent.account.directory_of(&tracker.record);
        self.share_readings(agent.name, &account, now);

        let Some((limit, hit)) = limit else {
            let is_stored = self.parts.tracker.meter.pending.is_empty();
            return (!is_stored).then_some(INTERVAL);
        };
        let quota = self.parts.settings.store.quota(agent.name, &account, now);
        let quota = quota.or_log("read the account's quota").flatten();
        if quota.is_some_and(|quota| quota.has_room_since(&limit, hit.wall)) {
            let tracker = &mut self.parts.tracker;
            tracker.apply(Event::LimitLifted, Source::File, now);
        }
        Some(INTERVAL)
    }

    /// Readings that cannot be stored wait for a later pass.
    fn share_readings(&mut self, agent: &str, account: &Path, now: Moment) {
        let has_just_failed = self.quota_failed.is_some_and(|at| now.since(at) < INTERVAL);
        if self.parts.tracker.meter.pending.is_empty() || has_just_failed {
            return;
        }
        let stored = self.store_readings(agent, account, now);
        if stored.or_log("store a quota reading").is_none() {
            self.quota_failed = Some(now);
        }
    }

    fn store_readings(&mut self, agent: &str, account: &Path, now: Moment) -> Result<()> {
        let Parts {
            settings,
            tracker,
            alerts,
            terminal,
            ..
        } = &mut self.parts;
        // Alerts are claimed under the lock, so only one session raises each.
        let nearly_full = settings.store.change_quota(agent, account, |quota| {
            for reading in &tracker.meter.pending {
                quota.add(reading);
            }
            if alerts.wants_quota() {
                quota.claim_alerts()
            } else {
                Vec::new()
            }
        })?;
        tracker.meter.pending.clear();
        for usage in nearly_full {
            let session = Summary::of(&Session::new(tracker.record.clone(), true, now));
            if let Some(sequence) = alerts.of_quota(&usage, account, session, now)
                && let Some(terminal) = terminal
            {
                terminal.inject(sequence.as_bytes());
            }
        }
        Ok(())
    }
}
