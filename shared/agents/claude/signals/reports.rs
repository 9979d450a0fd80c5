//! Claude's OSC 7501 reports.

use super::{ClaudeAdapter, Speaker};
use crate::report::Report;
use crate::status::{Ask, Event, Outcome, WorkerKind};
use crate::tracker::{Context, follow_report};

/// What a report about the whole session has said.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reported {
    /// A turn or a worker runs.
    Working,
    /// Only background shells run.
    ShellsRunning,
    NotWorking,
    /// The conversation has left the screen.
    Gone,
}

impl ClaudeAdapter {
    pub(super) fn follow_report(&mut self, report: &Report, context: &mut Context) {
        if let Some(id) = &report.id {
            return self.follow_child(id, report, context);
        }
        let rule = report.state.as_str();
        let message = report.message.as_deref();
        let is_first = self.reported.is_none();
        self.reported = Some(match rule {
            "working" if message.is_some_and(|text| text.ends_with("still running")) => {
                Reported::ShellsRunning
            }
            "working" => Reported::Working,
            "clear" => Reported::Gone,
            _ => Reported::NotWorking,
        });
        match rule {
            "working" => {
                // It stays blocked for as long as any box waits.
                if context.facts().stated_box.is_some() {
                    context.subjects.settle(|_| true);
                }
                context.emit(rule, Event::BoxClosed);
                self.place_work(rule, context);
            }
            "idle" if is_first && self.has_early_turn(context) => {}
            // The job goes on, with any box that it has open.
            "clear" if self.jobs.current().is_some() => {}
            "done" => {
                follow_report(report, context);
                context.end_workers(rule, |_| true);
            }
            _ => match misnamed_box(report) {
                Some(ask) => context.emit(rule, Event::BoxOpened(ask, report.message.clone())),
                None => follow_report(report, context),
            },
        }
    }

    /// Decides whether a report of `working` is about the turn, or about the workers alone.
    pub(super) fn place_work(&mut self, rule: &str, context: &mut Context) {
        if !self.reports_work() {
            return;
        }
        let facts = context.facts();
        let only_workers = if facts.has_workers(WorkerKind::Subagent) {
            self.has_stopped
        } else {
            self.reported == Some(Reported::ShellsRunning)
        };
        if only_workers && !facts.workers.is_empty() {
            context.end_turn(rule, Outcome::Finished);
        } else if facts.turn.is_none() {
            context.start_turn(rule);
        }
    }

    /// The end of the last worker sets off a turn. That turn begins first, so that no finish shows
    /// in between.
    pub(super) fn end_worker(&mut self, id: &str, rule: &str, context: &mut Context) {
        let is_last = matches!(&context.facts().workers[..], [only] if only.id == id);
        if is_last && self.reports_work() {
            context.start_turn(rule);
        }
        context.emit(rule, Event::WorkerEnded(id.to_owned()));
    }

    fn reports_work(&self) -> bool {
        let is_working = matches!(
            self.reported,
            Some(Reported::Working | Reported::ShellsRunning)
        );
        is_working && self.turn_speaker() == Speaker::Reports
    }

    /// A report does not tell a subagent from a shell. A hook does, later.
    fn follow_child(&mut self, id: &str, report: &Report, context: &mut Context) {
        match report.state.as_str() {
            "working" => {
                context.start_worker("child", id, WorkerKind::Command, report.title.as_deref());
            }
            "blocked" => {}
            _ => self.end_worker(id, "child", context),
        }
    }
}

/// Claude reports its plan box and its trust box as permissions.
fn misnamed_box(report: &Report) -> Option<Ask> {
    if report.state != "blocked" || report.kind.as_deref() != Some("permission") {
        return None;
    }
    match report.message.as_deref()? {
        "approve plan" => Some(Ask::Plan),
        message if message.starts_with("trust ") => Some(Ask::Dialog),
        _ => None,
    }
}
