//! Claude's status files: that of the wrapped process, and those of its daemon's jobs.

use serde_json::Value;

use super::reports::Reported;
use super::{ClaudeAdapter, Speaker};
use crate::clock::{Millis, SECOND};
use crate::status::{Ask, Event, Outcome, Source, WorkerKind};
use crate::tracker::Context;

/// A process's own clock may put its start this much before the session's.
const START_SLACK: Millis = SECOND;

impl ClaudeAdapter {
    pub(super) fn follow_own_file(&mut self, file: &Value, context: &mut Context) {
        // A file that a killed Claude left behind can bear the same pid.
        let earliest = context.facts().started.wall - START_SLACK;
        if file["startedAt"].as_i64().is_some_and(|at| at < earliest) {
            self.has_status_file = false;
            return;
        }
        if self.jobs.park(file["parkedJobId"].as_str()) {
            self.follow_current_job(context);
        }
        // Once the conversation has moved, this file no longer changes with it.
        if self.jobs.current().is_some() {
            return;
        }
        self.has_status_file = file["status"].is_string();
        if !self.has_hooks
            && let Some(id) = file["sessionId"].as_str()
        {
            context.about.enter(id);
        }
        if self.is_idle_of_start_up(file) && self.has_early_turn(context) {
            return;
        }
        self.follow_status(file, context);
    }

    /// The file is rewritten for other reasons too, and then keeps the time of its status.
    fn is_idle_of_start_up(&mut self, file: &Value) -> bool {
        let Some(updated) = file["statusUpdatedAt"].as_i64() else {
            return false;
        };
        let first = *self.first_status_at.get_or_insert(updated);
        first == updated && file["status"] == "idle"
    }

    pub(super) fn follow_job_file(&mut self, file: &Value, context: &mut Context) {
        if self.jobs.update(file) {
            self.follow_current_job(context);
        }
        self.follow_shown_job(context);
    }

    /// Follows the user into another job that they have opened from the agents view.
    pub(super) fn follow_shown_job(&mut self, context: &mut Context) {
        if !self.jobs.switch_to_shown() {
            return;
        }
        // The title can be what settles it, but all that follows comes from the job's file.
        context.source = Source::File;
        context.emit("other job", Event::BoxClosed);
        context.end_workers("other job", |_| true);
        context.emit("other job", Event::Cleared);
        // Its first report may have come already, and was put down to the job before. So its file
        // speaks until the next one.
        self.reported = self.reported.and(Some(Reported::Gone));
        self.next_box = None;
        self.has_own_title = false;
        self.follow_current_job(context);
    }

    fn follow_current_job(&mut self, context: &mut Context) {
        let Some(file) = self.jobs.current_file().cloned() else {
            return;
        };
        if let Some(id) = file["sessionId"].as_str() {
            context.about.enter(id);
        }
        self.follow_status(&file, context);
    }

    fn follow_status(&mut self, file: &Value, context: &mut Context) {
        if file["nameSource"] == "user"
            && let Some(name) = file["name"].as_str()
        {
            self.has_own_title = true;
            context.about.titled(name);
        }
        let Some(status) = file["status"].as_str() else {
            return;
        };
        let rule = format!("status {status}");
        let waiting_for = file["waitingFor"].as_str();
        match self.box_speaker() {
            Speaker::StatusFile if status == "waiting" => self.wait(waiting_for, &rule, context),
            Speaker::StatusFile => {
                context.emit(&rule, Event::BoxClosed);
                if self.turn_speaker() == Speaker::StatusFile {
                    self.follow_turn(status, &rule, context);
                }
            }
            _ => self.follow_dialog(status, waiting_for, &rule, context),
        }
    }

    /// Where another signal speaks, the file adds the dialogs that the other leaves out.
    fn follow_dialog(
        &self,
        status: &str,
        waiting_for: Option<&str>,
        rule: &str,
        context: &mut Context,
    ) {
        let opener = context.facts().stated_box.as_ref().map(|open| open.source);
        let event = match (status, waiting_for, opener) {
            // If Claude raised it itself, a report will say so.
            ("waiting", Some("dialog open"), None) if self.reported.is_some() => {
                Event::OwnDialogOpened
            }
            ("waiting", Some("dialog open"), None) => Event::BoxOpened(Ask::Dialog, None),
            ("waiting", ..) => return,
            (.., Some(Source::File)) => Event::BoxClosed,
            _ => return,
        };
        context.emit(rule, event);
    }

    fn wait(&self, waiting_for: Option<&str>, rule: &str, context: &mut Context) {
        let event = match (waiting_for, self.next_box.clone()) {
            (Some("permission prompt"), Some(next)) => Event::BoxOpened(next.ask, next.detail),
            (Some("permission prompt"), None) => Event::BoxOpened(Ask::Permission, None),
            (Some("input needed"), Some(next)) if next.ask == Ask::Question => {
                Event::BoxOpened(next.ask, next.detail)
            }
            (Some("input needed"), _) => Event::BoxOpened(Ask::Question, None),
            _ => {
                // A dialog shows in the file only once the turn is over. Without a Stop, what
                // looked like a turn was the command that opened it.
                if self.has_stopped {
                    context.end_turn(rule, Outcome::Finished);
                } else if self.has_hooks && context.facts().turn.is_some() {
                    context.emit(rule, Event::TurnRetracted);
                }
                Event::BoxOpened(Ask::Dialog, None)
            }
        };
        context.emit(rule, event);
    }

    fn follow_turn(&mut self, status: &str, rule: &str, context: &mut Context) {
        let facts = context.facts();
        match status {
            // `busy` also covers subagents that outlive the turn.
            "busy" if facts.turn.is_none() && !facts.has_workers(WorkerKind::Subagent) => {
                self.has_stopped = false;
                context.start_turn(rule);
            }
            "shell" => {
                context.end_turn(rule, self.outcome_at_rest());
                context.end_workers(rule, |worker| worker.kind == WorkerKind::Subagent);
            }
            "idle" => {
                context.end_turn(rule, self.outcome_at_rest());
                context.end_workers(rule, |_| true);
            }
            _ => {}
        }
    }

    /// Older releases send no hook for Esc or a refusal, so a turn that ends without Stop was
    /// cancelled. A job's hooks may go unheard, but nobody cancels one that is out of sight.
    fn outcome_at_rest(&self) -> Outcome {
        if self.has_stopped || !self.has_hooks || self.jobs.is_out_of_sight() {
            Outcome::Finished
        } else {
            Outcome::Cancelled
        }
    }
}
