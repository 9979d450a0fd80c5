//! Claude's hooks. They always tell the conversation, the workers and the cause of a failure, and
//! they tell turns and boxes where nothing better does.

use serde_json::Value;

use super::team::Team;
use super::{ClaudeAdapter, Speaker, ToolBox};
use crate::agents::claude::boxes;
use crate::agents::subjects;
use crate::status::{Ask, Event, Failure, MAX_DETAIL_CHARS, Outcome, Work, WorkerKind};
use crate::text::excerpt;
use crate::tracker::Context;

impl ClaudeAdapter {
    pub(super) fn follow_hook(&mut self, hook: &Value, context: &mut Context) {
        let Some(event) = hook["hook_event_name"].as_str() else {
            return;
        };
        self.has_hooks = true;
        let subagent = hook["agent_id"].as_str().filter(|id| !id.is_empty());
        if matches!(event, "PreToolUse" | "PermissionRequest") {
            self.next_box = Some(tool_box(hook));
        }
        subjects::settle(hook, boxes::subject, context.subjects);
        if event == "PermissionRequest"
            && let Some(subject) = boxes::subject(hook)
        {
            context.subjects.add(subject, subagent, None);
        }
        if self.box_speaker() == Speaker::Hooks {
            self.follow_boxes(event, subagent, hook, context);
        }
        match (event, subagent) {
            (_, None) => self.follow_main_agent(event, hook, context),
            ("SubagentStart", Some(id)) => {
                context.start_worker(event, id, WorkerKind::Subagent, hook["agent_type"].as_str());
            }
            ("SubagentStop", Some(id)) => self.end_worker(id, event, context),
            (_, Some(id)) => context.emit(event, Event::WorkerActive(id.to_owned())),
        }
    }

    fn follow_boxes(
        &mut self,
        event: &str,
        subagent: Option<&str>,
        hook: &Value,
        context: &mut Context,
    ) {
        let opened = match event {
            "PermissionRequest" => tool_box(hook),
            "Elicitation" => ToolBox {
                ask: Ask::Question,
                detail: hook["message"].as_str().map(str::to_owned),
            },
            // Whoever asked has moved on.
            "PostToolUse" | "PostToolUseFailure" | "ElicitationResult" | "Stop" | "StopFailure"
            | "SubagentStop" | "Interrupt"
                if self.asker.as_deref() == subagent =>
            {
                return context.emit(event, Event::BoxClosed);
            }
            _ => return,
        };
        self.asker = subagent.map(str::to_owned);
        context.emit(event, Event::BoxOpened(opened.ask, opened.detail));
    }

    fn follow_main_agent(&mut self, event: &str, hook: &Value, context: &mut Context) {
        if matches!(event, "SessionStart" | "UserPromptSubmit")
            && let Some(id) = hook["session_id"].as_str()
        {
            self.has_own_title &= context.about.conversation.as_deref() == Some(id);
            context.about.enter(id);
        }
        if let Some(mode) = hook["permission_mode"].as_str() {
            context.about.in_mode(mode);
        }
        self.gauges.follow_hook(event, hook, context);
        let speaker = self.turn_speaker();
        let has_turn = context.facts().turn.is_some();
        match event {
            "SessionStart" => self.start_session(event, hook, context),
            "UserPromptSubmit" => self.submit_prompt(event, hook, context),
            "PreToolUse" => {
                self.has_stopped = false;
                self.schedule.note_tool(hook["tool_name"].as_str());
                self.place_work(event, context);
            }
            "PreCompact" if has_turn || speaker == Speaker::Hooks => {
                context.emit(event, Event::TurnStarted(Work::Compacting));
            }
            "PostCompact" if has_turn => {
                self.has_stopped = hook["trigger"] == "manual";
                if self.has_stopped && speaker == Speaker::Hooks {
                    context.end_turn(event, Outcome::Finished);
                } else {
                    context.start_turn(event);
                }
            }
            "Stop" => self.stop(event, hook, context),
            "StopFailure" => self.fail(event, hook, context),
            "Interrupt" if speaker == Speaker::Hooks => context.end_turn(event, Outcome::Cancelled),
            "Interrupt" if speaker == Speaker::StatusFile => {
                self.has_stopped = false;
                context.emit(event, Event::Declined);
            }
            _ => {}
        }
    }

    fn start_session(&mut self, event: &str, hook: &Value, context: &mut Context) {
        if let Some(title) = hook["session_title"].as_str() {
            context.about.titled(title);
        }
        let source = hook["source"].as_str();
        if matches!(source, Some("resume" | "fork")) {
            self.schedule.note_resumption();
        }
        let is_switch = matches!(source, Some("clear" | "resume")) && context.facts().had_turn;
        let change = if is_switch {
            Event::Cleared
        } else {
            Event::Ready
        };
        context.emit(event, change);
    }

    /// The hook also runs for the prompts that Claude sends itself.
    fn submit_prompt(&mut self, event: &str, hook: &Value, context: &mut Context) {
        self.has_stopped = false;
        if self.turn_speaker() == Speaker::Reports {
            self.place_work(event, context);
        } else {
            context.start_turn(event);
        }
        let prompt = hook["prompt"].as_str();
        let is_notice = prompt.is_some_and(|text| text.starts_with("<task-notification>"));
        if is_notice {
            return;
        }
        if self.schedule.note_prompt(prompt) {
            context.emit(event, Event::Scheduled);
        } else {
            context.prompt(event, prompt.unwrap_or_default());
        }
    }

    fn stop(&mut self, event: &str, hook: &Value, context: &mut Context) {
        self.has_stopped = true;
        if let Some(answer) = hook["last_assistant_message"].as_str() {
            context.answer(event, answer);
        }
        self.schedule.follow_stop(hook, context);
        let speaker = self.turn_speaker();
        if speaker == Speaker::Reports {
            return self.place_work(event, context);
        }
        follow_tasks(event, hook, context);
        // Stop also comes before a queued prompt, which begins with no hook. So it ends the turn
        // only where there is nothing better, or where a subagent keeps the light green anyway.
        if speaker == Speaker::Hooks || context.facts().has_workers(WorkerKind::Subagent) {
            context.end_turn(event, Outcome::Finished);
        }
    }

    fn fail(&self, event: &str, hook: &Value, context: &mut Context) {
        let message = hook["last_assistant_message"].as_str();
        let by_wording = message.map_or(Failure::Provider, |text| context.failure(text));
        let failure = match (hook["error"].as_str(), by_wording) {
            (Some("authentication_failed"), _) => Failure::Auth,
            (Some("billing_error"), Failure::Provider) => Failure::Limit(None),
            _ => by_wording,
        };
        let detail = message.map(str::to_owned);
        if self.turn_speaker() == Speaker::Reports {
            context.emit(event, Event::Cause(failure, detail));
        } else {
            context.emit(event, Event::TurnEnded(Outcome::Failed(failure), detail));
        }
    }
}

/// Makes the workers those that a Stop hook lists.
fn follow_tasks(event: &str, hook: &Value, context: &mut Context) {
    let tasks = hook["background_tasks"].as_array().into_iter().flatten();
    let running = tasks.filter(|task| task["status"] == "running");
    // A teammate is listed as running while it rests, and under another id than in its hooks.
    let (teammates, tasks): (Vec<&Value>, Vec<&Value>) =
        running.partition(|task| task["type"] == "teammate");
    context.end_workers(event, |worker| {
        let is_listed = tasks.iter().any(|task| task["id"] == *worker.id);
        let may_be_teammate = !teammates.is_empty() && worker.kind == WorkerKind::Subagent;
        !is_listed && !may_be_teammate && !Team::is_teammate(worker)
    });
    for task in tasks {
        let kind = if task["type"] == "subagent" {
            WorkerKind::Subagent
        } else {
            WorkerKind::Command
        };
        if let Some(id) = task["id"].as_str() {
            context.start_worker(event, id, kind, task["description"].as_str());
        }
    }
}

fn tool_box(hook: &Value) -> ToolBox {
    let input = &hook["tool_input"];
    let shorten = |text: &Value| excerpt(text.as_str()?, MAX_DETAIL_CHARS);
    let (ask, detail) = match hook["tool_name"].as_str() {
        Some("AskUserQuestion") => (Ask::Question, shorten(&input["questions"][0]["question"])),
        Some("ExitPlanMode") => (Ask::Plan, None),
        Some(tool) => {
            let mut keys = ["command", "file_path", "url"].into_iter();
            let detail = match keys.find_map(|key| shorten(&input[key])) {
                Some(subject) => format!("approve {tool}: {subject}"),
                None => format!("approve {tool}"),
            };
            (Ask::Permission, Some(detail))
        }
        None => (Ask::Permission, None),
    };
    ToolBox { ask, detail }
}
