//! Copilot's adapter. Its events speak for turns, boxes and subagents. Its hooks miss an approval,
//! an Esc and an error, so they only name the conversation and confirm prompts.

mod events;

use serde_json::Value;

use crate::agents::box_queue::BoxQueue;
use crate::agents::protocol;
use crate::screen::View;
use crate::status::{Outcome, WorkerKind};
use crate::tracker::{Adapter, Context, Line, ScreenRole, TurnRole};

/// How the prompts begin that Copilot gives itself: for a worker's end, and in Autopilot.
const OWN_PROMPTS: [&str; 2] = [
    "<system_notification>",
    "You have not yet marked the task as complete",
];

/// What Copilot's signals have told so far.
#[derive(Default)]
pub struct CopilotAdapter {
    has_events: bool,
    has_hooks: bool,
    /// The model's latest message was the last of its turn.
    has_last_message: bool,
    /// A `/compact` runs, which is a turn of its own.
    is_compacting: bool,
    /// In this turn, the footer has offered to take the prompt back.
    may_take_back: bool,
    /// `plan` or `autopilot`.
    execution_mode: Option<String>,
    permissions: Option<String>,
    boxes: BoxQueue,
}

/// What the user typed, by a prompt's hook.
pub fn typed_prompt(hook: &Value) -> Option<&str> {
    let prompt = hook["prompt"].as_str()?;
    if OWN_PROMPTS.iter().any(|start| prompt.starts_with(start)) {
        return None;
    }
    let planned = prompt.strip_prefix("[[PLAN]]");
    let request = planned.and_then(|it| it.split_once("\nMy request: "));
    Some(request.map_or(prompt, |(_, request)| request))
}

impl CopilotAdapter {
    /// One process can hold several conversations. The session is in the one last prompted.
    fn enter(&mut self, id: &str, rule: &str, context: &mut Context) {
        let current = context.about.conversation.as_deref();
        if current.is_some_and(|current| current != id) {
            self.boxes.withdraw(|_| true, rule, context);
            context.end_workers(rule, |worker| worker.kind == WorkerKind::Subagent);
        }
        context.about.enter(id);
    }

    fn tell_mode(&self, context: &mut Context) {
        let permissions = self.permissions.as_deref().unwrap_or("manual");
        let execution_mode = self.execution_mode.as_deref();
        context.about.in_modes(execution_mode, Some(permissions));
    }

    fn set_execution_mode(&mut self, mode: &str) {
        self.execution_mode = (mode != "interactive").then(|| mode.to_owned());
    }

    /// Events begin with the first prompt, so until then only the footer has the modes:
    /// `Plan · Allow All`. A narrow one cuts words.
    fn read_modes(&mut self, footer: &str, context: &mut Context) {
        let parts: Vec<&str> = footer.split('·').map(str::trim).collect();
        for pair in parts.windows(2) {
            let (mode @ ("Interactive" | "Plan" | "Autopilot"), policy) = (pair[0], pair[1]) else {
                continue;
            };
            let permissions = match policy.split(' ').next() {
                Some("Manual") => "manual",
                Some("Assisted") => "assisted",
                Some("Allow") => "allow-all",
                _ => continue,
            };
            self.set_execution_mode(&mode.to_lowercase());
            self.permissions = Some(permissions.to_owned());
            self.tell_mode(context);
        }
    }
}

impl Adapter for CopilotAdapter {
    fn hook(&mut self, payload: &Value, context: &mut Context) {
        self.has_hooks = true;
        if let Some(event @ "UserPromptSubmit") = protocol::event(payload)
            && !protocol::is_subagent(payload)
            && let Some(id) = protocol::conversation(payload)
            && let Some(prompt) = typed_prompt(payload)
        {
            self.enter(id, event, context);
            context.prompt(event, prompt);
        }
    }

    fn line(&mut self, line: &Line, context: &mut Context) {
        self.follow_event(line, context);
    }

    fn title(&mut self, title: &str, context: &mut Context) {
        if let Some(name) = title.strip_suffix(" - GitHub Copilot")
            && !name.starts_with(crate::record::MESSAGE_MARK)
        {
            context.about.titled(name);
        }
    }

    fn screen(&mut self, view: &View, context: &mut Context) {
        let mut rows = view.text.rsplit('\n');
        let (Some(footer), Some(edge)) = (rows.next(), rows.next()) else {
            return;
        };
        if !edge.ends_with("────") {
            return;
        }
        self.read_modes(footer, context);
        // Until the model answers, Esc takes the prompt back into the composer. That removes the
        // turn from the events, and nothing tells of it. The offer may go before the turn does.
        let was_offered = self.may_take_back && !context.facts().knows_answer();
        let is_at_rest = !footer.contains(['●', '◉', '◎', '○']);
        self.may_take_back = footer.contains("edit prompt") || was_offered && !is_at_rest;
        let has_draft = rows.next().is_some_and(|row| !row.ends_with('❯'));
        if was_offered && is_at_rest && has_draft {
            context.end_turn("prompt taken back", Outcome::Cancelled);
        }
    }

    fn screen_role(&self) -> ScreenRole {
        if !self.has_events {
            return ScreenRole::EVERYTHING;
        }
        // The events do not show each box, nor each end of a background command.
        ScreenRole {
            turns: TurnRole::Gaps,
            boxes: ScreenRole::EVERYTHING.boxes,
            workers: &[WorkerKind::Command],
            ..ScreenRole::NOTHING
        }
    }
}
