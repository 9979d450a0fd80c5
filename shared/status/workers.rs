//! Subagents and background commands: the work that can outlive a turn.

use super::event::{Outcome, WorkerKind};
use super::facts::{Background, Facts, Worker};
use super::timers::SILENCE;
use crate::clock::{Moment, SECOND};
use crate::text::excerpt;

/// These keep the record small, whatever an agent claims.
const MAX_WORKERS: usize = 200;
const MAX_ID_BYTES: usize = 128;
const MAX_TITLE_CHARS: usize = 80;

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
        let title = title.and_then(|title| excerpt(&title, MAX_TITLE_CHARS));
        if let Some(known) = self.workers.iter_mut().find(|worker| worker.id == id) {
            known.title = known.title.take().or(title);
            // One source may take a subagent for a command before another tells what it is.
            if kind == WorkerKind::Subagent {
                known.kind = kind;
                known.counts = true;
            }
        } else if self.workers.len() < MAX_WORKERS && (1..=MAX_ID_BYTES).contains(&id.len()) {
            let counts = kind == WorkerKind::Subagent || self.new_command_counts();
            self.workers.push(Worker {
                id,
                kind,
                title,
                started: now,
                active: now,
                counts,
            });
            self.confirm_turn();
        }
    }

    /// A command may come to light only after the turn that it survived was cancelled.
    fn new_command_counts(&self) -> bool {
        self.transient.background == Background::Working
            && self.last_outcome() != Some(Outcome::Cancelled)
    }

    pub(super) fn touch_worker(&mut self, id: &str, now: Moment) {
        // At most once a second, so that a chatty worker does not rewrite the record for each line.
        if let Some(worker) = self.workers.iter_mut().find(|worker| worker.id == id)
            && now.since(worker.active) >= SECOND
        {
            worker.active = now;
        }
    }

    /// The commands that run now no longer keep the session green.
    pub(super) fn disown_commands(&mut self) {
        for worker in &mut self.workers {
            if worker.kind == WorkerKind::Command {
                worker.counts = false;
            }
        }
    }
}
