//! Claude's hooks: always the conversation, the workers and the cause of a failure, and the turn where nothing better tells.

use serde_json::Value;

use super::signals::ClaudeAdapter;
use crate::json::text;
use crate::status::{Ask, Event, Failure, Outcome, Work, WorkerKind};
use crate::tracker::Context;

impl ClaudeAdapter {
    pub(super) fn follow_hook(&mut self, hook: &Value, context: &mut Context) {
        let (event, agent) = (text(hook, "hook_event_name"), text(hook, "agent_id"));
        self.has_hooks |= !event.is_empty();
        self.follow_boxes(event, agent, hook, context);
        match (event, agent) {
            (_, "") => self.follow_main_agent(event, hook, context),
            ("SubagentStart", id) => {
                let title = Some(text(hook, "agent_type").to_owned());
                context.say(
                    event,
                    Event::WorkerStarted {
                        id: id.to_owned(),
                        kind: WorkerKind::Subagent,
                        title,
                    },
                );
            }
            ("SubagentStop", id) => self.end_worker(id.to_owned(), event, context),
            (_, id) => context.say(event, Event::WorkerActive(id.to_owned())),
        }
    }

    fn hooks_speak(&self) -> bool {
        !self.has_reports && !self.has_file
    }

    fn follow_boxes(&mut self, event: &str, agent: &str, hook: &Value, context: &mut Context) {
        if matches!(event, "PreToolUse" | "PermissionRequest") {
            self.next_box = Some(tool_box(hook));
        }
        let asked = match event {
            "PermissionRequest" => self.next_box.clone(),
            "Elicitation" => Some((Ask::Question, Some(text(hook, "message").to_owned()))),
            _ => None,
        };
        if !self.hooks_speak() {
            return;
        }
        let moved_on = matches!(
            event,
            "PostToolUse"
                | "PostToolUseFailure"
                | "ElicitationResult"
                | "Stop"
                | "StopFailure"
                | "SubagentStop"
                | "Interrupt"
        );
        if let Some((ask, detail)) = asked {
            self.asker = agent.to_owned();
            context.say(event, Event::BoxOpened(ask, detail));
        } else if moved_on && self.asker == agent {
            context.say(event, Event::BoxClosed);
        }
    }

    fn follow_main_agent(&mut self, event: &str, hook: &Value, context: &mut Context) {
        if matches!(event, "SessionStart" | "UserPromptSubmit") {
            self.has_own_title &=
                context.about.conversation.as_deref() == hook["session_id"].as_str();
            context.about.enter(text(hook, "session_id"));
        }
        context.about.in_mode(text(hook, "permission_mode"));
        match event {
            "SessionStart" => {
                context.about.titled(text(hook, "session_title"));
                let is_switch =
                    matches!(text(hook, "source"), "clear" | "resume") && context.facts().had_turn;
                context.say(
                    event,
                    if is_switch {
                        Event::Cleared
                    } else {
                        Event::Ready
                    },
                );
            }
            "UserPromptSubmit" | "PreToolUse" => {
                self.stopped = false;
                let prompt = text(hook, "prompt");
                if event == "UserPromptSubmit" && !prompt.starts_with("<task-notification>") {
                    context.about.prompted(prompt);
                    context.say(event, Event::Prompted);
                }
                if self.has_reports {
                    self.place_work(event, context);
                } else if event == "UserPromptSubmit" {
                    context.say(event, Event::TurnStarted(Work::Turn));
                }
            }
            "PreCompact" if self.hooks_speak() || context.facts().turn.is_some() => {
                context.say(event, Event::TurnStarted(Work::Compacting));
            }
            "PostCompact" if context.facts().turn.is_some() => {
                self.stopped = hook["trigger"] == "manual";
                let is_over = self.stopped && self.hooks_speak();
                context.say(
                    event,
                    if is_over {
                        Event::TurnEnded(Outcome::Finished, None)
                    } else {
                        Event::TurnStarted(Work::Turn)
                    },
                );
            }
            "Stop" => self.stop(hook, context),
            "StopFailure" => {
                let message = text(hook, "last_assistant_message");
                let failure = match (text(hook, "error"), context.failure(message)) {
                    ("authentication_failed", _) => Failure::Auth,
                    ("billing_error", Failure::Provider) => Failure::Limit(None),
                    (_, by_wording) => by_wording,
                };
                let detail = Some(message.to_owned());
                let ending = Event::TurnEnded(Outcome::Failed(failure), detail.clone());
                context.say(
                    event,
                    if self.has_reports {
                        Event::Cause(failure, detail)
                    } else {
                        ending
                    },
                );
            }
            "Interrupt" if self.hooks_speak() => {
                context.say(event, Event::TurnEnded(Outcome::Cancelled, None))
            }
            "Interrupt" if !self.has_reports => {
                self.stopped = false;
                context.say(event, Event::Declined);
            }
            _ => {}
        }
    }

    fn stop(&mut self, hook: &Value, context: &mut Context) {
        self.stopped = true;
        context.about.answered(text(hook, "last_assistant_message"));
        let tasks = hook["background_tasks"]
            .as_array()
            .map_or(&[][..], Vec::as_slice);
        let is_listed = |id: &str| {
            tasks
                .iter()
                .any(|task| task["id"] == id && task["status"] == "running")
        };
        if !self.has_reports {
            let gone = context
                .facts()
                .workers
                .iter()
                .filter(|worker| !is_listed(&worker.id));
            for id in gone
                .map(|worker| worker.id.clone())
                .collect::<Vec<String>>()
            {
                context.say("Stop", Event::WorkerEnded(id));
            }
            for task in tasks.iter().filter(|task| task["status"] == "running") {
                let kind = if task["type"] == "subagent" {
                    WorkerKind::Subagent
                } else {
                    WorkerKind::Command
                };
                let (id, title) = (
                    text(task, "id").to_owned(),
                    Some(text(task, "description").to_owned()),
                );
                context.say("Stop", Event::WorkerStarted { id, kind, title });
            }
        }
        // Stop also comes before a queued prompt, which begins with no hook. So it ends the turn only
        // where there is nothing better, or where a subagent keeps the light green anyway.
        if self.has_reports {
            self.place_work("Stop", context);
        } else if self.hooks_speak() || context.facts().has_workers(WorkerKind::Subagent) {
            context.say("Stop", Event::TurnEnded(Outcome::Finished, None));
        }
    }
}

fn tool_box(hook: &Value) -> (Ask, Option<String>) {
    let input = &hook["tool_input"];
    let short = |text: &str| crate::text::excerpt(text, 300);
    match text(hook, "tool_name") {
        "AskUserQuestion" => (
            Ask::Question,
            short(text(&input["questions"][0], "question")),
        ),
        "ExitPlanMode" => (Ask::Plan, None),
        tool => {
            let subject = ["command", "file_path", "url"]
                .iter()
                .find_map(|key| short(input[key].as_str()?));
            (
                Ask::Permission,
                Some(subject.map_or_else(
                    || format!("approve {tool}"),
                    |subject| format!("approve {tool}: {subject}"),
                )),
            )
        }
    }
}
