//! Kimi's wire files speak for turns, boxes and workers. Its hooks name the conversation, but cannot tell a subagent's
//! Stop from the main agent's, so they speak for the turn only while no wire file has been found.

use serde_json::Value;

use super::boxes::{Boxes, approval};
use crate::json::{self, text};
use crate::status::{Ask, Event, Outcome, Work};
use crate::tracker::{Adapter, Context, Line, ScreenRole, TurnRole};

#[derive(Default)]
pub struct KimiAdapter {
    pub(super) has_wire: bool,
    /// Plan rejection ends the turn like any finish.
    pub(super) plan_rejected: bool,
    pub(super) permission_mode: String,
    pub(super) plans: bool,
    /// Compaction is the whole turn, and not a step in one.
    pub(super) only_compacts: bool,
    pub(super) boxes: Boxes,
    /// A conversation that has started but may be a fork, which the user does not enter.
    arriving: Option<String>,
    subagents: usize,
}

impl KimiAdapter {
    pub(super) fn decide(&mut self, id: &str, response: &Value, rule: &str, context: &mut Context) {
        if self.boxes.answer(id, rule, context) == Some(Ask::Plan) {
            self.plan_rejected = response["decision"] == "rejected";
        }
    }

    fn follow_conversation(&mut self, event: &str, id: &str, context: &mut Context) {
        let is_current = context.about.conversation.as_deref() == Some(id);
        let entered = match event {
            "SessionStart" if context.about.conversation.is_none() => {
                return context.about.enter(id);
            }
            "SessionStart" if !is_current => return self.arriving = Some(id.to_owned()),
            // A switch ends the old conversation after the new one has started; a fork ends the copy.
            "SessionEnd" => self.arriving.take().filter(|_| is_current),
            "UserPromptSubmit" if !is_current && !id.is_empty() => Some(id.to_owned()),
            _ => None,
        };
        if let Some(id) = entered {
            context.about.enter(&id);
            self.boxes.withdraw(|_| true, event, context);
            if event == "SessionEnd" {
                context.say(event, Event::Cleared);
            }
        }
    }

    fn follow_turn(&mut self, event: &str, hook: &Value, context: &mut Context) {
        match event {
            "UserPromptSubmit" => {
                self.subagents = 0;
                context.say(event, Event::TurnStarted(Work::Turn));
            }
            "SubagentStart" => self.subagents += 1,
            "Stop" | "StopFailure" if self.subagents > 0 => self.subagents -= 1,
            "Stop" | "StopFailure" | "Interrupt" => {
                self.boxes.withdraw(|_| true, event, context);
                match event {
                    "Stop" if !self.plan_rejected => {
                        context.say(event, Event::TurnEnded(Outcome::Finished, None))
                    }
                    "StopFailure" => context.fail(event, text(hook, "error_message")),
                    _ => context.say(event, Event::TurnEnded(Outcome::Cancelled, None)),
                }
                self.plan_rejected = false;
            }
            _ => {}
        }
    }
}

impl Adapter for KimiAdapter {
    fn hook(&mut self, hook: &Value, context: &mut Context) {
        let (event, id) = (text(hook, "hook_event_name"), text(hook, "session_id"));
        self.follow_conversation(event, id, context);
        if context
            .about
            .conversation
            .as_deref()
            .is_some_and(|current| current != id)
        {
            return;
        }
        match event {
            "UserPromptSubmit" => {
                context.about.prompted(&json::message(&hook["prompt"]));
                context.say(event, Event::Prompted);
            }
            "PermissionRequest" => self.boxes.open(
                approval(text(hook, "id"), text(hook, "agent_id"), hook),
                event,
                context,
            ),
            "PermissionResult" => self.decide(text(hook, "id"), hook, event, context),
            _ => {}
        }
        if !matches!(text(hook, "session_title"), "New Session") {
            context.about.titled(text(hook, "session_title"));
        }
        if !self.has_wire {
            self.follow_turn(event, hook, context);
        }
    }

    fn line(&mut self, line: &Line, context: &mut Context) {
        self.follow_wire(line, context);
    }

    fn screen_role(&self) -> ScreenRole {
        // The spinner is all there is for `!` commands and `/init`, and it shows before the prompt is on the wire.
        let gaps = ScreenRole {
            turns: TurnRole::Gaps,
            boxes: &[Ask::Dialog],
            ..ScreenRole::NOTHING
        };
        if self.has_wire {
            gaps
        } else {
            ScreenRole::EVERYTHING
        }
    }
}
