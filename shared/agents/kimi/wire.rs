//! Kimi's wire files: one for the main agent, and one for each subagent.

use serde_json::Value;

use super::boxes::{Request, approval};
use super::signals::KimiAdapter;
use crate::json::{self, text};
use crate::status::{Ask, Event, Outcome, Source, Work, WorkerKind};
use crate::tracker::{Context, Line};

impl KimiAdapter {
    pub(super) fn follow_wire(&mut self, line: &Line, context: &mut Context) {
        let (record, kind) = (line.record, text(line.record, "type"));
        let agent = line
            .path
            .parent()
            .and_then(|folder| folder.file_name()?.to_str())
            .unwrap_or_default();
        if agent == "main" {
            self.has_wire = true;
            self.learn(kind, record, context);
        }
        // After a crash the last turn and its box stay open in the file for good.
        if context.is_history(line, record["time"].as_i64()) {
            return;
        }
        let id = text(record, "id");
        match kind {
            "interaction.request" if record["kind"] == "question" => {
                let detail =
                    crate::text::excerpt(text(&record["request"]["questions"][0], "question"), 300);
                self.boxes.open(
                    Request {
                        id: id.to_owned(),
                        agent: agent.to_owned(),
                        ask: Ask::Question,
                        detail,
                    },
                    kind,
                    context,
                );
            }
            "interaction.request" => {
                self.boxes
                    .open(approval(id, agent, &record["request"]), kind, context)
            }
            "interaction.resolved" => self.decide(id, &record["response"], kind, context),
            "turn.ended" => {
                // A question that was asked in the background outlives a turn that finishes.
                let stays =
                    |open: &Request| open.ask == Ask::Question && record["reason"] == "completed";
                self.boxes
                    .withdraw(|open| open.agent == agent && !stays(open), kind, context);
            }
            _ => {}
        }
        if agent == "main" {
            self.follow_main(kind, record, context);
        } else {
            context.say(kind, Event::WorkerActive(agent.to_owned()));
        }
    }

    fn learn(&mut self, kind: &str, record: &Value, context: &mut Context) {
        match kind {
            "turn.prompt" if record["origin"]["kind"] == "user" => {
                context.about.prompted(&json::message(&record["input"]))
            }
            "context.append_loop_event" => context
                .about
                .answered(text(&record["event"]["part"], "text")),
            "permission.set_mode" => self.permission_mode = text(record, "mode").to_owned(),
            "plan_mode.enter" | "plan_mode.exit" | "plan_mode.cancel" => {
                self.plans = kind == "plan_mode.enter"
            }
            _ => return,
        }
        context.about.in_mode(if self.plans {
            "plan"
        } else {
            &self.permission_mode
        });
    }

    fn follow_main(&mut self, kind: &str, record: &Value, context: &mut Context) {
        let (task, subagent) = (&record["info"], text(record, "subagentId").to_owned());
        let title = |of: &Value| Some(text(of, "description").to_owned());
        let event = match kind {
            "turn.prompt" => {
                (self.plan_rejected, self.only_compacts) = (false, false);
                Event::TurnStarted(Work::Turn)
            }
            "llm.request" => return self.plan_rejected = false,
            "turn.ended" => match text(record, "reason") {
                "completed" if !self.plan_rejected => Event::TurnEnded(Outcome::Finished, None),
                "failed" => return context.fail(kind, text(&record["error"], "message")),
                _ => Event::TurnEnded(Outcome::Cancelled, None),
            },
            "full_compaction.begin" => {
                self.only_compacts = context
                    .facts()
                    .turn
                    .as_ref()
                    .is_none_or(|turn| turn.source == Source::Screen);
                Event::TurnStarted(Work::Compacting)
            }
            "full_compaction.complete" if self.only_compacts => {
                Event::TurnEnded(Outcome::Finished, None)
            }
            "full_compaction.cancel" if self.only_compacts => {
                Event::TurnEnded(Outcome::Cancelled, None)
            }
            "full_compaction.complete" | "full_compaction.cancel"
                if context.facts().turn.is_some() =>
            {
                Event::TurnStarted(Work::Turn)
            }
            "subagent.spawned" | "subagent.started" => Event::WorkerStarted {
                id: subagent,
                kind: WorkerKind::Subagent,
                title: title(record),
            },
            "subagent.completed" | "subagent.failed" | "subagent.cancelled" => {
                self.boxes
                    .withdraw(|open| open.agent == subagent, kind, context);
                Event::WorkerEnded(subagent)
            }
            "task.started" if task["kind"] == "process" => Event::WorkerStarted {
                id: text(task, "taskId").to_owned(),
                kind: WorkerKind::Command,
                title: title(task),
            },
            "task.terminated" => Event::WorkerEnded(
                text(
                    task,
                    if task["kind"] == "agent" {
                        "agentId"
                    } else {
                        "taskId"
                    },
                )
                .to_owned(),
            ),
            _ => return,
        };
        context.say(kind, event);
    }
}
