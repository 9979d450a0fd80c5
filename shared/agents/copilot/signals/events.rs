//! Copilot's `events.jsonl`, which the main agent and its subagents share.

use serde_json::Value;

use super::CopilotAdapter;
use crate::agents::copilot::boxes;
use crate::agents::copilot::conversations::EVENTS_FILE;
use crate::agents::copilot::dialogue::{is_last_message, prompt, subagent};
use crate::agents::files::file_name;
use crate::json;
use crate::status::{Event, Outcome, Work, WorkerKind};
use crate::tracker::{Context, Line};

impl CopilotAdapter {
    pub(super) fn follow_event(&mut self, line: &Line, context: &mut Context) {
        let record = line.record;
        let Some(kind) = record["type"].as_str() else {
            return;
        };
        // The folder bears the conversation's id. One that was left may still get a last line.
        if line.path.ends_with(EVENTS_FILE)
            && let Some(id) = line.path.parent().and_then(file_name)
        {
            if line.backlog {
                self.enter(id, kind, context);
            } else if context.about.conversation.as_deref() != Some(id) {
                return;
            }
        }
        self.has_events = true;
        let data = &record["data"];
        let agent = subagent(record);
        if agent.is_none() {
            self.describe(kind, data, context);
        }
        // After a crash the last turn and its box stay open in the file for good.
        if context.is_history(line, json::time(&record["timestamp"])) {
            return;
        }
        self.follow_boxes(kind, data, agent, context);
        match agent {
            Some(agent) => self.follow_subagent(kind, data, agent, context),
            None => self.follow_turn(kind, data, context),
        }
    }

    /// Takes what holds of the conversation, from its history too.
    fn describe(&mut self, kind: &str, data: &Value, context: &mut Context) {
        match kind {
            "user.message" => context.about.prompted(prompt(data).unwrap_or_default()),
            "assistant.message" => context.about.answered(&json::message(&data["content"])),
            "session.model_change" => context.about.uses_model(&json::message(&data["newModel"])),
            "session.usage_record" if data["usage"]["interactionType"] == "conversation-agent" => {
                let usage = &data["usage"];
                context.about.uses_model(&json::message(&usage["model"]));
                let window = usage["maxPromptTokens"].as_u64();
                context
                    .about
                    .fills_context(usage["inputTokens"].as_u64(), window);
            }
            "session.mode_changed" => {
                self.set_execution_mode(data["newMode"].as_str().unwrap_or("interactive"));
                self.tell_mode(context);
            }
            "session.permissions_changed" => {
                // Its schema has `mode`, and its files have had the flag.
                let allows_all = data["allowAllPermissions"] == true;
                let mode = data["mode"].as_str().or(allows_all.then_some("allow-all"));
                self.permissions = mode.map(str::to_owned);
                self.tell_mode(context);
            }
            _ => {}
        }
    }

    fn follow_boxes(
        &mut self,
        kind: &str,
        data: &Value,
        agent: Option<&str>,
        context: &mut Context,
    ) {
        let closed = match kind {
            "permission.requested" => {
                let is_for_user = data["resolvedByHook"] != true
                    && data["permissionMode"] != "assisted"
                    && data["agentMode"] != "autopilot";
                if is_for_user {
                    self.boxes
                        .open(boxes::permission(data, agent), kind, context);
                } else if let Some(subject) = boxes::approval(&data["permissionRequest"]) {
                    // Only the screen tells whether it comes to a box.
                    context
                        .subjects
                        .add(subject, agent, data["requestId"].as_str());
                }
                return;
            }
            "tool.execution_start" => {
                if let Some(request) = boxes::of_tool(data, agent) {
                    self.boxes.open(request, kind, context);
                }
                return;
            }
            "permission.completed" => &data["requestId"],
            "human_response.recorded" | "tool.execution_complete" => &data["toolCallId"],
            _ => return,
        };
        if let Some(id) = closed.as_str() {
            self.boxes.answer(Some(id), kind, context);
        }
    }

    fn follow_turn(&mut self, kind: &str, data: &Value, context: &mut Context) {
        match kind {
            "user.message" => {
                // A prompt that steers has no hook.
                if let Some(text) = prompt(data)
                    && (!self.has_hooks || data["delivery"] == "steering")
                {
                    context.prompt(kind, text);
                }
                context.start_turn(kind);
            }
            // These two enclose one call of the model, and not the turn.
            "assistant.turn_start" => {
                self.has_last_message = false;
                context.start_turn(kind);
            }
            "assistant.turn_end" if self.has_last_message && !self.has_hooks => {
                context.end_turn(kind, Outcome::Finished);
            }
            "assistant.message" => {
                self.has_last_message = is_last_message(data);
                context.answer(kind, &json::message(&data["content"]));
            }
            "session.task_complete" => {
                self.has_last_message = true;
                context.answer(kind, &json::message(&data["summary"]));
            }
            // The Stop hook is taken from here, where it is in order with the turn's other events.
            "hook.start" if is_main_stop(data, context) => {
                context.end_turn("agentStop", Outcome::Finished);
            }
            "abort" => {
                self.boxes.withdraw(|_| true, kind, context);
                context.end_turn(kind, Outcome::Cancelled);
            }
            "session.error" => fail(kind, data, context),
            "session.compaction_start" if data["trigger"] == "manual" => {
                self.is_compacting = true;
                context.emit(kind, Event::TurnStarted(Work::Compacting));
            }
            "session.compaction_complete" if self.is_compacting => {
                self.is_compacting = false;
                context.end_turn(kind, Outcome::Finished);
            }
            "system.notification" => {
                if let Some(id) = data["kind"]["agentId"].as_str() {
                    context.emit(kind, Event::WorkerEnded(id.to_owned()));
                }
            }
            _ => {}
        }
    }

    fn follow_subagent(&mut self, kind: &str, data: &Value, agent: &str, context: &mut Context) {
        match kind {
            // One that has finished can be written to again.
            "subagent.started" | "user.message" => {
                let title = data["agentDescription"].as_str();
                context.start_worker(kind, agent, WorkerKind::Subagent, title);
            }
            "subagent.completed" | "subagent.failed" | "abort" => {
                self.boxes.withdraw(|it| it.is_from(agent), kind, context);
                context.emit(kind, Event::WorkerEnded(agent.to_owned()));
            }
            _ => context.emit(kind, Event::WorkerActive(agent.to_owned())),
        }
    }
}

/// A subagent's Stop hook has an id of its own.
fn is_main_stop(hook: &Value, context: &Context) -> bool {
    let conversation = context.about.conversation.as_deref();
    hook["hookType"] == "agentStop" && hook["input"]["sessionId"].as_str() == conversation
}

/// Only a GitHub account's errors have the type `quota`. Others are known by their wording.
fn fail(rule: &str, error: &Value, context: &mut Context) {
    let message = json::message(&error["message"]);
    if error["errorType"] == "quota" {
        let limit = Outcome::Failed(context.limit(&message));
        context.emit(rule, Event::TurnEnded(limit, Some(message)));
    } else {
        context.fail(rule, Some(&message));
    }
}
