//! Subagents and background commands: the work that can outlive a turn.

use serde::{Deserialize, Serialize};

use super::timers::SILENCE;
use super::{Facts, Outcome};
use crate::clock::{Moment, SECOND};
use crate::text::excerpt;

/// Keeps the record small whatever an agent claims.
const MAX_WORKERS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Worker {
    pub id: String,
    pub kind: WorkerKind,
    pub title: Option<String>,
    pub started: Moment,
    /// Its last sign of life.
    pub active: Moment,
    /// Whether it keeps the session green.
    pub counts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkerKind {
    Subagent,
    Command,
}

impl Worker {
    pub fn is_responding(&self, now: Moment) -> bool {
        now.since(self.active) < SILENCE
    }
}

impl Facts {
    pub fn has_workers(&self, kind: WorkerKind) -> bool {
        self.workers.iter().any(|worker| worker.kind == kind)
    }

    pub(super) fn start_worker(
        &mut self,
        id: String,
        kind: WorkerKind,
        title: Option<String>,
        now: Moment,
    ) {
        let title = title.and_then(|title| excerpt(&title, 80));
        if let Some(known) = self.workers.iter_mut().find(|worker| worker.id == id) {
            known.title = known.title.take().or(title);
            if kind == WorkerKind::Subagent {
                (known.kind, known.counts) = (kind, true);
            }
        } else if self.workers.len() < MAX_WORKERS && (1..=128).contains(&id.len()) {
            // A command may come to light only after the turn that it survived was cancelled.
            let counts =
                kind == WorkerKind::Subagent || self.last_outcome() != Some(Outcome::Cancelled);
            self.workers.push(Worker {
                id,
                kind,
                title,
                started: now,
                active: now,
                counts,
            });
        }
    }

    pub(super) fn touch_worker(&mut self, id: &str, now: Moment) {
        // To the second, so that a chatty worker does not rewrite the record with every line.
        let due = |worker: &&mut Worker| worker.id == id && now.since(worker.active) >= SECOND;
        if let Some(worker) = self.workers.iter_mut().find(due) {
            worker.active = now;
        }
    }

    pub(super) fn disown_commands(&mut self) {
        for worker in self
            .workers
            .iter_mut()
            .filter(|worker| worker.kind == WorkerKind::Command)
        {
            worker.counts = false;
        }
    }
}
