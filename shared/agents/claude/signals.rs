//! Who speaks for Claude's turns and boxes: OSC 7501; without it the status file, with hooks for how a turn
//! ended; without that too, hooks and the screen. The transcript gives a limit's exact reset.

use std::path::Path;

use serde_json::Value;

use crate::clock::UnixTime;
use crate::json::{self, text};
use crate::report::Report;
use crate::status::{Ask, Event, Failure, Outcome, Source, Work, WorkerKind};
use crate::tracker::{Adapter, Context, Line, ScreenRole, follow_report};

#[derive(Default)]
pub struct ClaudeAdapter {
    pub(super) has_reports: bool,
    pub(super) has_file: bool,
    pub(super) has_hooks: bool,
    /// The last report, if it said `working`: whether that was for background shells alone.
    working: Option<bool>,
    /// The main agent has stopped since it last did anything.
    pub(super) stopped: bool,
    /// The box that the last tool would open.
    pub(super) next_box: Option<(Ask, Option<String>)>,
    /// Who asked for the box that a hook opened: a subagent's id, or nothing for the main agent.
    pub(super) asker: String,
    /// The start of the id under which the agents view has moved the conversation to another process.
    parked_job: Option<String>,
    pub(super) has_own_title: bool,
}

impl ClaudeAdapter {
    pub(super) fn file_speaks(&self) -> bool {
        !self.has_reports && self.has_file && self.has_hooks
    }

    /// `working` covers the turn and the workers that outlive it alike.
    pub(super) fn place_work(&mut self, rule: &str, context: &mut Context) {
        let Some(only_shells) = self.working else {
            return;
        };
        let facts = context.facts();
        let only_workers = if facts.has_workers(WorkerKind::Subagent) {
            self.stopped
        } else {
            only_shells
        };
        if only_workers && !facts.workers.is_empty() {
            context.say(rule, Event::TurnEnded(Outcome::Finished, None));
        } else if facts.turn.is_none() {
            context.say(rule, Event::TurnStarted(Work::Turn));
        }
    }

    fn child(&mut self, id: String, report: &Report, context: &mut Context) {
        if report.state == "working" {
            // A hook tells when it is a subagent.
            context.say(
                "child",
                Event::WorkerStarted {
                    id,
                    kind: WorkerKind::Command,
                    title: report.title.clone(),
                },
            );
        } else if report.state != "blocked" {
            self.end_worker(id, "child", context);
        }
    }

    /// The turn that a worker's end sets off begins first, so that there is no finish in between.
    pub(super) fn end_worker(&mut self, id: String, rule: &str, context: &mut Context) {
        if self.working.is_some() && matches!(&context.facts().workers[..], [only] if only.id == id)
        {
            context.say(rule, Event::TurnStarted(Work::Turn));
        }
        context.say(rule, Event::WorkerEnded(id));
    }

    fn follow_status(&mut self, status: &str, waiting_for: &str, context: &mut Context) {
        let rule = format!("status {status}");
        if status == "waiting" {
            let (ask, detail) = match (waiting_for, self.next_box.clone()) {
                ("permission prompt", Some(next))
                | ("input needed", Some(next @ (Ask::Question, _))) => next,
                ("permission prompt", None) => (Ask::Permission, None),
                ("input needed", _) => (Ask::Question, None),
                _ => (Ask::Dialog, None),
            };
            // A picker shows in the file only once the turn is over.
            if ask == Ask::Dialog && self.stopped {
                context.say(&rule, Event::TurnEnded(Outcome::Finished, None));
            }
            return context.say(&rule, Event::BoxOpened(ask, detail));
        }
        context.say(&rule, Event::BoxClosed);
        // Older releases send no hook for Esc or a refusal: a turn that ends without Stop was cancelled.
        let outcome = if self.stopped {
            Outcome::Finished
        } else {
            Outcome::Cancelled
        };
        match status {
            "busy"
                if context.facts().turn.is_none()
                    && !context.facts().has_workers(WorkerKind::Subagent) =>
            {
                self.stopped = false;
                context.say(&rule, Event::TurnStarted(Work::Turn));
            }
            "idle" | "shell" => {
                context.say(&rule, Event::TurnEnded(outcome, None));
                context.end_workers(&rule, WorkerKind::Subagent);
                if status == "idle" {
                    context.end_workers(&rule, WorkerKind::Command);
                }
            }
            _ => {}
        }
    }
}

impl Adapter for ClaudeAdapter {
    fn report(&mut self, report: &Report, context: &mut Context) {
        if let Some(id) = report.id.clone() {
            return self.child(id, report, context);
        }
        let message = report.message.as_deref().unwrap_or_default();
        self.has_reports = true;
        self.working = (report.state == "working").then(|| message.ends_with("still running"));
        let opened = |ask: Ask| Event::BoxOpened(ask, report.message.clone());
        match (report.state.as_str(), report.kind.as_str()) {
            ("working", _) => {
                context.say("working", Event::BoxClosed);
                self.place_work("working", context);
            }
            ("blocked", "permission") if message == "approve plan" => {
                context.say("blocked", opened(Ask::Plan))
            }
            ("blocked", "permission") if message.starts_with("trust ") => {
                context.say("blocked", opened(Ask::Dialog))
            }
            ("done", _) => {
                follow_report(report, context);
                context.end_workers("done", WorkerKind::Subagent);
                context.end_workers("done", WorkerKind::Command);
            }
            _ => follow_report(report, context),
        }
    }

    fn hook(&mut self, payload: &Value, context: &mut Context) {
        self.follow_hook(payload, context);
    }

    fn line(&mut self, line: &Line, context: &mut Context) {
        let record = line.record;
        let id = record["sessionId"].as_str();
        if id.is_some() && id != context.about.conversation.as_deref()
            || record["isSidechain"] == true
        {
            return;
        }
        let is_history = context.is_history(line, json::time(&record["timestamp"]));
        let said = || json::message(&record["message"]["content"]);
        match text(record, "type") {
            "custom-title" => {
                self.has_own_title = true;
                context.about.titled(text(record, "customTitle"));
            }
            "ai-title" if !self.has_own_title => context.about.titled(text(record, "aiTitle")),
            "user" if record["origin"]["kind"] == "human" => context.about.prompted(&said()),
            "assistant" if record["isApiErrorMessage"] != true => context.about.answered(&said()),
            "assistant" if !is_history => {
                let failure = match (
                    record["quotaLimits"]["resetsAt"].as_i64().map(UnixTime),
                    text(record, "apiError"),
                ) {
                    (Some(reset), "usage_limit_reached") => Failure::Limit(Some(reset)),
                    (None, "usage_limit_reached") => {
                        Failure::Limit(context.rules.reset_time(&said(), &context.local_time()))
                    }
                    _ => context.failure(&said()),
                };
                context.say("API error", Event::Cause(failure, Some(said())));
            }
            _ => {}
        }
    }

    fn document(&mut self, _: &Path, file: &Value, context: &mut Context) {
        self.parked_job = file["parkedJobId"]
            .as_str()
            .filter(|id| !id.is_empty())
            .map(str::to_owned);
        // A file that a killed Claude left behind can bear the same pid.
        let is_left_over = file["startedAt"]
            .as_i64()
            .is_some_and(|at| at < context.facts().started.wall - 1000);
        self.has_file = self.parked_job.is_none() && !is_left_over && file["status"].is_string();
        if !self.has_file {
            return;
        }
        if !self.has_hooks {
            context.about.enter(text(file, "sessionId"));
        }
        let (status, waiting_for) = (text(file, "status"), text(file, "waitingFor"));
        let open = context.facts().stated_box.as_ref().map(|open| open.source);
        if self.file_speaks() {
            self.follow_status(status, waiting_for, context);
        } else if status == "waiting" && waiting_for == "dialog open" && open.is_none() {
            context.say("status waiting", Event::BoxOpened(Ask::Dialog, None));
        } else if status != "waiting" && open == Some(Source::File) {
            context.say("status", Event::BoxClosed);
        }
    }

    fn screen_role(&self) -> ScreenRole {
        if self.has_reports || self.file_speaks() {
            ScreenRole {
                boxes: &[Ask::Dialog],
                ..ScreenRole::NOTHING
            }
        } else if self.has_hooks {
            ScreenRole {
                workers: &[],
                ..ScreenRole::EVERYTHING
            }
        } else {
            ScreenRole::EVERYTHING
        }
    }

    fn claims(&self, payload: &Value) -> bool {
        self.parked_job
            .as_ref()
            .is_some_and(|job| text(payload, "session_id").starts_with(job))
    }
}
