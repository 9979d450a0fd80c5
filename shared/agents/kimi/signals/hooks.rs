//! Kimi's hooks. A subagent's Stop looks like the main agent's, so they speak for the turn only
//! until a wire file has been found.

use serde_json::Value;

use super::KimiAdapter;
use super::boxes;
use crate::json;
use crate::status::{Event, Outcome};
use crate::tracker::Context;

/// The title of a conversation that has none yet.
const UNTITLED: &str = "New Session";

impl KimiAdapter {
    pub(super) fn follow_hook(&mut self, hook: &Value, context: &mut Context) {
        let Some(event) = hook["hook_event_name"].as_str() else {
            return;
        };
        let conversation = hook["session_id"].as_str();
        if let Some(id) = conversation {
            self.follow_conversation(event, id, context);
        }
        let current = context.about.conversation.as_deref();
        if current.is_some() && current != conversation {
            return;
        }
        let id = hook["id"].as_str();
        match event {
            "UserPromptSubmit" => context.prompt(event, &json::message(&hook["prompt"])),
            // A prompt that steers the running turn.
            "UserPromptQueued" => context.emit(event, Event::Prompted),
            "PermissionRequest" => {
                let request = boxes::approval(id, hook["agent_id"].as_str(), hook);
                self.boxes.open(request, event, context);
            }
            "PermissionResult" => self.decide(id, hook, event, context),
            _ => {}
        }
        if let Some(title) = hook["session_title"].as_str()
            && title != UNTITLED
        {
            context.about.titled(title);
        }
        if !self.has_wire {
            self.follow_turn(event, hook, context);
        }
    }

    fn follow_conversation(&mut self, event: &str, id: &str, context: &mut Context) {
        let is_current = context.about.conversation.as_deref() == Some(id);
        match event {
            "SessionStart" if context.about.conversation.is_none() => context.about.enter(id),
            "SessionStart" if !is_current => self.arriving = Some(id.to_owned()),
            // A switch ends the old conversation after the new one has started. A fork ends the
            // copy.
            "SessionEnd" => {
                if let Some(next) = self.arriving.take()
                    && is_current
                {
                    self.switch_to(&next, event, context);
                    context.emit(event, Event::Cleared);
                }
            }
            "UserPromptSubmit" if !is_current => self.switch_to(id, event, context),
            _ => {}
        }
    }

    fn switch_to(&mut self, conversation: &str, rule: &str, context: &mut Context) {
        context.about.enter(conversation);
        self.boxes.withdraw(|_| true, rule, context);
        self.schedule = Default::default();
    }

    fn follow_turn(&mut self, event: &str, hook: &Value, context: &mut Context) {
        match event {
            "UserPromptSubmit" => {
                self.running_subagents = 0;
                context.start_turn(event);
            }
            "SubagentStart" => self.running_subagents += 1,
            "Stop" | "StopFailure" if self.running_subagents > 0 => self.running_subagents -= 1,
            "Stop" | "StopFailure" | "Interrupt" => {
                self.boxes.withdraw(|_| true, event, context);
                match event {
                    "Stop" => context.end_turn(event, self.completion()),
                    "StopFailure" => context.fail(event, hook["error_message"].as_str()),
                    _ => context.end_turn(event, Outcome::Cancelled),
                }
                self.plan_rejected = false;
            }
            _ => {}
        }
    }
}
