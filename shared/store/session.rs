//! A session as a reader sees it at one moment.

use std::path::PathBuf;

use crate::clock::{DAY, MINUTE, Millis, Moment};
use crate::record::{Kind, Record};
use crate::status::{Ending, Event, Source, State, Status};

const STALE_AFTER: Millis = 10 * MINUTE;
const SHELL_LINGERS: Millis = 5 * MINUTE;

#[derive(Clone, Debug)]
pub struct Session {
    /// Boxed, since a listing moves each session several times, and fresh memory is its main cost.
    pub record: Box<Record>,
    /// Its wrapper holds the lock, and the agent has not ended.
    pub alive: bool,
    pub status: Status,
    pub read_at: Moment,
    /// Its wrapper cannot write the record, its state rests on a value of a later release, or it
    /// has no wrapper and its files leave the state in doubt.
    pub is_unreliable: bool,
    /// Set if it has no wrapper. Its record is then made from the agent's files, and is not stored.
    pub unwrapped: Option<Box<Unwrapped>>,
}

/// The ways to a session that has no wrapper.
#[derive(Clone, Debug)]
pub struct Unwrapped {
    /// The process in whose terminal the user sees it.
    pub shown_by: Option<u32>,
    /// The command line that shows it in another terminal.
    pub attach: Option<String>,
    /// The agent's file that tells its state.
    pub file: Option<PathBuf>,
}

impl Session {
    pub fn new(mut record: Record, locked: bool, now: Moment) -> Self {
        if !locked {
            let lost = Event::Exited(Ending::Interrupted, None);
            record
                .facts
                .apply(lost, Source::Process, "wrapper gone", record.refreshed);
        }
        Self {
            alive: record.facts.end.is_none(),
            status: record.facts.status(now),
            record: Box::new(record),
            read_at: now,
            is_unreliable: false,
            unwrapped: None,
        }
    }

    pub fn is_wrapped(&self) -> bool {
        self.unwrapped.is_none()
    }

    /// Why a command that only a wrapper can carry out is refused, if it is.
    pub fn lack_of_wrapper(&self) -> Option<String> {
        let (id, agent) = (&self.record.id, self.record.agent());
        let refusal = || {
            format!(
                "this needs a wrapper, and session {id} was not started with `vord-wrap {agent}`"
            )
        };
        self.unwrapped.is_some().then(refusal)
    }

    pub fn ended_at(&self) -> Option<Moment> {
        self.record.facts.end.as_ref().map(|end| end.at)
    }

    /// When it ended, or else when its record was last written, on the wall clock.
    pub fn last_active(&self) -> Millis {
        self.ended_at().unwrap_or(self.record.refreshed).wall
    }

    /// The time since [`Self::last_active`].
    pub fn inactive_for(&self) -> Millis {
        self.read_at.wall.saturating_sub(self.last_active())
    }

    /// Whether `vord-status` shows it without `--all`.
    pub fn is_listed(&self) -> bool {
        let Some(ended) = self.ended_at() else {
            return true;
        };
        let stays = match (self.status.state, self.record.kind) {
            _ if self.record.dismissed => return false,
            (State::Error, _) => DAY,
            _ if self.record.launch.piped => return false,
            (_, Kind::Shell) if self.record.launch.restart.is_some() => SHELL_LINGERS,
            (_, Kind::Remote) => SHELL_LINGERS,
            _ => return false,
        };
        self.read_at.wall.saturating_sub(ended.wall) < stays
    }

    /// Whether the state may be out of date: the record is unreliable, or says "working" and is
    /// no longer refreshed.
    pub fn is_stale(&self) -> bool {
        let is_overdue = self.status.state == State::Working
            && self.read_at.since(self.record.refreshed) >= STALE_AFTER;
        self.alive && (self.is_unreliable || self.record.output_stalled || is_overdue)
    }
}
