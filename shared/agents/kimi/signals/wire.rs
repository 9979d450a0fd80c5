//! Kimi's wire files: one for the main agent, and one for each subagent.

use serde_json::Value;

use super::KimiAdapter;
use super::boxes;
use super::schedule::Schedule;
use crate::agents::box_queue::Request;
use crate::json;
use crate::status::{Ask, Event, Outcome, Source, Work, WorkerKind};
use crate::tracker::{Context, Line};

const MAIN_AGENT: &str = "main";

impl KimiAdapter {
    pub(super) fn follow_wire(&mut self, line: &Line, context: &mut Context) {
        let record = line.record;
        // A file's folder bears the name of its agent.
        let agent = line.path.parent().and_then(|it| it.file_name()?.to_str());
        let (Some(agent), Some(kind)) = (agent, record["type"].as_str()) else {
            return;
        };
        if agent == MAIN_AGENT {
            self.has_wire = true;
            self.describe(kind, record, context);
            self.schedule.follow(kind, record);
        }
        // After a crash the last turn and its box stay open in the file for good.
        if context.is_history(line, record["time"].as_i64()) {
            return;
        }
        self.follow_boxes(agent, kind, record, context);
        if agent == MAIN_AGENT {
            self.follow_main_turn(kind, record, context);
            if Schedule::starts_round(kind, record) {
                context.emit(kind, Event::Scheduled);
            }
            self.follow_workers(kind, record, context);
        } else {
            context.emit(kind, Event::WorkerActive(agent.to_owned()));
        }
    }

    /// Takes what holds of the conversation, from its history too.
    fn describe(&mut self, kind: &str, record: &Value, context: &mut Context) {
        if kind == "turn.prompt" && record["origin"]["kind"] == "user" {
            context.about.prompted(&json::message(&record["input"]));
        }
        if let Some(answer) = answer(kind, record) {
            context.about.answered(answer);
        }
        if kind == "llm.request"
            && record["kind"] == "loop"
            && let Some(model) = record["model"].as_str()
        {
            context.about.uses_model(model);
        }
        match kind {
            "permission.set_mode" => {
                self.permission_mode = record["mode"].as_str().map(str::to_owned);
            }
            "plan_mode.enter" => self.in_plan_mode = true,
            "plan_mode.exit" | "plan_mode.cancel" => self.in_plan_mode = false,
            _ => return,
        }
        let plan_mode = self.in_plan_mode.then_some("plan");
        context
            .about
            .in_modes(plan_mode, self.permission_mode.as_deref());
    }

    fn follow_boxes(&mut self, agent: &str, kind: &str, record: &Value, context: &mut Context) {
        let id = record["id"].as_str();
        match kind {
            "interaction.request" => {
                let request = if record["kind"] == "question" {
                    boxes::question(id, Some(agent), &record["request"])
                } else {
                    boxes::approval(id, Some(agent), &record["request"])
                };
                self.boxes.open(request, kind, context);
            }
            "interaction.resolved" => self.decide(id, &record["response"], kind, context),
            "turn.ended" => {
                // A question that was asked in the background outlives a turn that finishes.
                let has_finished = record["reason"] == "completed";
                let stays = |open: &Request| has_finished && open.ask == Ask::Question;
                let is_gone = |open: &Request| open.is_from(agent) && !stays(open);
                self.boxes.withdraw(is_gone, kind, context);
            }
            _ => {}
        }
    }

    fn follow_main_turn(&mut self, kind: &str, record: &Value, context: &mut Context) {
        if let Some(answer) = answer(kind, record) {
            context.answer(kind, answer);
        }
        match kind {
            "turn.prompt" => {
                self.plan_rejected = false;
                self.only_compacts = false;
                context.start_turn(kind);
            }
            // The model goes on after a plan that was sent back with words.
            "llm.request" => self.plan_rejected = false,
            "turn.ended" => match record["reason"].as_str() {
                Some("completed") => {
                    self.schedule.end_turn(kind, context);
                    context.end_turn(kind, self.completion());
                }
                Some("failed") => context.fail(kind, record["error"]["message"].as_str()),
                _ => context.end_turn(kind, Outcome::Cancelled),
            },
            "full_compaction.begin" => {
                let source = context.facts().turn_source();
                self.only_compacts = matches!(source, None | Some(Source::Screen));
                context.emit(kind, Event::TurnStarted(Work::Compacting));
            }
            "full_compaction.complete" => self.end_compaction(Outcome::Finished, kind, context),
            "full_compaction.cancel" => self.end_compaction(Outcome::Cancelled, kind, context),
            _ => {}
        }
    }

    fn end_compaction(&self, outcome: Outcome, rule: &str, context: &mut Context) {
        if self.only_compacts {
            context.end_turn(rule, outcome);
        } else if context.facts().turn.is_some() {
            context.start_turn(rule);
        }
    }

    fn follow_workers(&mut self, kind: &str, record: &Value, context: &mut Context) {
        let task = &record["info"];
        let id = match kind {
            "task.started" | "task.terminated" if task["kind"] == "agent" => &task["agentId"],
            "task.started" | "task.terminated" => &task["taskId"],
            _ => &record["subagentId"],
        };
        let Some(id) = id.as_str() else {
            return;
        };
        match kind {
            "subagent.spawned" | "subagent.started" => {
                let title = record["description"].as_str();
                context.start_worker(kind, id, WorkerKind::Subagent, title);
            }
            "subagent.completed" | "subagent.failed" | "subagent.cancelled" => {
                self.boxes.withdraw(|open| open.is_from(id), kind, context);
                context.emit(kind, Event::WorkerEnded(id.to_owned()));
            }
            "task.started" if task["kind"] == "process" => {
                context.start_worker(kind, id, WorkerKind::Command, task["description"].as_str());
            }
            "task.terminated" => context.emit(kind, Event::WorkerEnded(id.to_owned())),
            _ => {}
        }
    }
}

/// What the model says to the user in this record.
fn answer<'a>(kind: &str, record: &'a Value) -> Option<&'a str> {
    if kind != "context.append_loop_event" {
        return None;
    }
    record["event"]["part"]["text"].as_str()
}
