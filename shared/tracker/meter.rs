//! Collects a session's quota readings, and works out how old each may be.

use crate::clock::{Millis, Moment};
use crate::quota::{Reading, Usage};
use crate::status::Facts;

/// Readings pile up only while they cannot be stored.
const MAX_PENDING: usize = 8;

/// What the agent has told of its account's quota.
#[derive(Default)]
pub struct Meter {
    /// The readings that have not been stored yet, oldest first.
    pub pending: Vec<Reading>,
    /// The agent's id for the limit that it last hit. Only a window of that limit can show its end.
    pub hit_limit: Option<String>,
    /// When the last reading came, on the wall clock.
    last_read_at: Millis,
}

impl Meter {
    pub(super) fn read(
        &mut self,
        usages: Vec<Usage>,
        is_answered: bool,
        facts: &Facts,
        now: Moment,
    ) {
        if usages.is_empty() {
            return;
        }
        // A request goes out within a turn, and after the response before it.
        let turn_began = facts.turns.last().map(|turn| turn.began);
        let asked_at = turn_began.unwrap_or(facts.started.wall);
        if self.pending.len() == MAX_PENDING {
            self.pending.remove(0);
        }
        self.pending.push(Reading {
            usages,
            is_answered,
            asked_at: asked_at.max(self.last_read_at),
            read_at: now.wall,
        });
        self.last_read_at = now.wall;
    }
}
