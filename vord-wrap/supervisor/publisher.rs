//! Writes the record when it has changed.

use anyhow::Result;
use vord::clock::Moment;
use vord::record::{Record, Transition};
use vord::store::Lease;

use super::HEARTBEAT;

const TRANSITIONS_KEPT: usize = 10;

pub struct Publisher {
    lease: Lease,
    written: Option<Record>,
    transitions: Vec<Transition>,
    has_warned: bool,
}

impl Publisher {
    pub fn new(lease: Lease) -> Self {
        Self {
            lease,
            written: None,
            transitions: Vec::new(),
            has_warned: false,
        }
    }

    pub fn publish(&mut self, mut record: Record, now: Moment) {
        self.note_transition(&mut record, now);
        if let Some(written) = &self.written {
            record.refreshed = written.refreshed;
            let needs_heartbeat =
                record.facts.is_busy() && now.since(written.refreshed) >= HEARTBEAT;
            if record == *written && !needs_heartbeat {
                return;
            }
        }
        record.refreshed = now;
        let result = self.lease.publish(&record);
        if result.is_ok() && self.written.is_none() {
            self.lease.leave_archive();
        }
        self.written = result.is_ok().then_some(record);
        self.report(result);
    }

    /// Whether the record has been deleted. It is then written again by the next `publish`.
    pub fn was_lost(&mut self) -> bool {
        let lost = !self.lease.is_intact();
        self.written.take_if(|_| lost);
        lost
    }

    pub fn close(mut self, mut record: Record, now: Moment) {
        self.note_transition(&mut record, now);
        let result = self.lease.close(&Record {
            refreshed: now,
            ..record
        });
        self.report(result);
    }

    fn note_transition(&mut self, record: &mut Record, now: Moment) {
        let status = record.facts.status(now);
        if self
            .transitions
            .last()
            .is_none_or(|last| (last.state, last.reason) != (status.state, status.reason))
        {
            self.transitions.push(Transition {
                at: now.wall,
                state: status.state,
                reason: status.reason,
            });
            self.transitions
                .drain(..self.transitions.len().saturating_sub(TRANSITIONS_KEPT));
        }
        record.transitions = self.transitions.clone();
    }

    fn report(&mut self, result: Result<()>) {
        if let Err(error) = result
            && !std::mem::replace(&mut self.has_warned, true)
        {
            crate::warnings::warn(format!("{error:#}; vord-status may not show this session"));
        }
    }
}
