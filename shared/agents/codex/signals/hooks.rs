//! Codex's hooks: the conversation, subagents, what a box is about, and turns where nothing better
//! tells.

use serde_json::Value;

use super::{CodexAdapter, Speaker, follow_prompt};
use crate::agents::codex::boxes;
use crate::status::{Ask, Event, MAX_DETAIL_CHARS, Outcome, Work, WorkerKind};
use crate::text::excerpt;
use crate::tracker::Context;

impl CodexAdapter {
    pub(super) fn follow_hook(&mut self, hook: &Value, context: &mut Context) {
        self.has_hooks = true;
        let Some(event) = hook["hook_event_name"].as_str() else {
            return;
        };
        if matches!(event, "PreToolUse" | "PermissionRequest") {
            self.subject = subject(&hook["tool_input"]);
        }
        boxes::follow_hook(hook, context.subjects);
        if event == "SessionStart" && hook["source"] == "fork" {
            self.note_fork(hook, context);
        }
        if hook["session_id"]
            .as_str()
            .is_some_and(|id| self.is_aside(id))
        {
            return self
                .side_chats
                .note_side_hook(box_of(event, hook).is_some());
        }
        let subagent = hook["agent_id"].as_str().filter(|id| !id.is_empty());
        match (event, subagent) {
            (_, None) => {
                self.follow_hidden_box(event, hook, context);
                self.follow_main_agent(event, hook, context);
            }
            ("SubagentStart", Some(id)) => {
                context.start_worker(event, id, WorkerKind::Subagent, None);
            }
            ("SubagentStop", Some(id)) => context.emit(event, Event::WorkerEnded(id.to_owned())),
            (_, Some(id)) => context.emit(event, Event::WorkerActive(id.to_owned())),
        }
    }

    /// `/fork` and `/side` send the same hook. Only the new thread's rollout tells them apart.
    fn note_fork(&mut self, hook: &Value, context: &Context) {
        let (Some(id), Some(current)) = (hook["session_id"].as_str(), &context.about.conversation)
        else {
            return;
        };
        if id == current {
            return;
        }
        if hook["transcript_path"].is_string() {
            self.rollouts.expect_fork(id);
        } else {
            // A thread that is not stored could not be resumed.
            self.side_chats.add(id);
        }
    }

    fn is_aside(&self, id: &str) -> bool {
        self.side_chats.contains(id) || self.rollouts.is_expected_fork(id)
    }

    /// Otherwise no hook opens a box: the report is exact, and PermissionRequest also fires when a
    /// reviewer decides.
    fn follow_hidden_box(&mut self, event: &str, hook: &Value, context: &mut Context) {
        if !self.side_chats.exist() {
            return;
        }
        match box_of(event, hook) {
            Some(Ask::Permission) if self.rollouts.has_reviewer => {}
            Some(ask) => {
                let subject = self.subject.clone();
                self.side_chats.open_main_box(ask, subject, event, context);
            }
            None if matches!(event, "PostToolUse" | "Stop" | "Interrupt") => {
                self.side_chats.close_main_box(event, context);
            }
            None => {}
        }
    }

    fn follow_main_agent(&mut self, event: &str, hook: &Value, context: &mut Context) {
        if matches!(event, "SessionStart" | "UserPromptSubmit")
            && let Some(id) = hook["session_id"].as_str()
        {
            context.about.enter(id);
        }
        let hooks_speak = self.turn_speaker() == Speaker::Hooks;
        let has_turn = context.facts().turn.is_some();
        match event {
            "UserPromptSubmit" => {
                // The report stays `working` from one turn to the queued one that follows it.
                let stopped_turn = self.stopped_turn.take();
                if has_turn && stopped_turn == context.facts().turn_serial() {
                    context.end_turn(event, Outcome::Finished);
                    context.start_turn(event);
                } else if hooks_speak {
                    context.start_turn(event);
                }
                match hook["prompt"].as_str() {
                    Some(prompt) => follow_prompt(prompt, context),
                    None => context.emit(event, Event::Prompted),
                }
            }
            "PreCompact" if has_turn || hooks_speak => {
                context.emit(event, Event::TurnStarted(Work::Compacting));
            }
            "PostCompact" if hooks_speak && hook["trigger"] == "manual" => {
                context.end_turn(event, Outcome::Finished);
            }
            "PostCompact" if has_turn => context.start_turn(event),
            "Stop" => {
                self.stopped_turn = context.facts().turn_serial();
                if let Some(answer) = hook["last_assistant_message"].as_str() {
                    context.answer(event, answer);
                }
                if hooks_speak {
                    context.end_turn(event, Outcome::Finished);
                }
            }
            "Interrupt" if hooks_speak => context.end_turn(event, Outcome::Cancelled),
            _ => {}
        }
    }
}

/// The box that follows this hook, unless a reviewer decides.
fn box_of(event: &str, hook: &Value) -> Option<Ask> {
    match event {
        "PermissionRequest" => Some(Ask::Permission),
        "PreToolUse" if hook["tool_name"] == "request_user_input" => Some(Ask::Question),
        _ => None,
    }
}

fn subject(input: &Value) -> Option<String> {
    let question = input["questions"][0]["question"].as_str();
    excerpt(input["command"].as_str().or(question)?, MAX_DETAIL_CHARS)
}
