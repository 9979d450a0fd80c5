//! The latest turns, so that a command that waits for one still learns its outcome once the next
//! has begun.

use super::facts::{Facts, LoggedTurn};
use crate::clock::Moment;

/// Every listing parses them, so they are few.
const MAX_LOGGED_TURNS: usize = 6;

impl Facts {
    /// Runs after every event, since a turn can be retracted and its outcome corrected.
    pub(super) fn log_turn(&mut self, now: Moment) {
        let serial = self.turn_count;
        let is_running = self.turn.is_some();
        let outcome = self.last_outcome();
        self.turns.retain(|turn| turn.serial <= serial);
        match self.turns.last_mut() {
            Some(turn) if turn.serial == serial && !is_running => {
                turn.ended.get_or_insert(now.wall);
                turn.outcome = outcome.or(turn.outcome);
            }
            Some(turn) if turn.serial == serial => {}
            _ if is_running => {
                if self.turns.len() >= MAX_LOGGED_TURNS {
                    self.turns.remove(0);
                }
                self.turns.push(LoggedTurn {
                    serial,
                    began: now.wall,
                    ended: None,
                    outcome: None,
                });
            }
            _ => {}
        }
    }
}
