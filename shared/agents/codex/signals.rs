//! Who speaks for Codex's turns: OSC 7501, else the rollout, else hooks and the screen. No hook opens a box,
//! since PermissionRequest also fires when a reviewer decides and none is shown.

use serde_json::Value;

use super::rollout::Rollouts;
use crate::json::text;
use crate::report::Report;
use crate::status::{Ask, Event, Outcome, Work, WorkerKind};
use crate::text::excerpt;
use crate::tracker::{Adapter, Context, Line, ScreenRole, TurnRole, follow_report};

#[derive(Default)]
pub struct CodexAdapter {
    has_reports: bool,
    has_hooks: bool,
    /// A turn has finished; by then any trusted hook has run.
    has_finished: bool,
    rollouts: Rollouts,
    /// What the next box would be about. The report does not say.
    subject: Option<String>,
}

impl CodexAdapter {
    fn hooks_speak(&self) -> bool {
        !self.has_reports && !self.rollouts.has_turns
    }

    fn follow_main_agent(&mut self, event: &str, hook: &Value, context: &mut Context) {
        let has_turn = context.facts().turn.is_some();
        match event {
            "SessionStart" => context.about.enter(text(hook, "session_id")),
            "UserPromptSubmit" => {
                context.about.enter(text(hook, "session_id"));
                super::rollout::prompted(text(hook, "prompt"), context);
                if self.hooks_speak() {
                    context.say(event, Event::TurnStarted(Work::Turn));
                }
            }
            "PreCompact" if has_turn || self.hooks_speak() => {
                context.say(event, Event::TurnStarted(Work::Compacting))
            }
            "PostCompact" if self.hooks_speak() && hook["trigger"] == "manual" => {
                context.say(event, Event::TurnEnded(Outcome::Finished, None));
            }
            "PostCompact" if has_turn => context.say(event, Event::TurnStarted(Work::Turn)),
            "Stop" => {
                context.about.answered(text(hook, "last_assistant_message"));
                if self.hooks_speak() {
                    context.say(event, Event::TurnEnded(Outcome::Finished, None));
                }
            }
            "Interrupt" if self.hooks_speak() => {
                context.say(event, Event::TurnEnded(Outcome::Cancelled, None))
            }
            _ => {}
        }
    }
}

impl Adapter for CodexAdapter {
    fn report(&mut self, report: &Report, context: &mut Context) {
        self.has_reports = true;
        self.has_finished |= report.state == "done";
        match (report.id.as_deref(), report.state.as_str()) {
            (None, "blocked") => follow_report(
                &Report {
                    message: self.subject.take(),
                    ..report.clone()
                },
                context,
            ),
            (None, _) => follow_report(report, context),
            (Some(id), "blocked") if id.starts_with("startup/") => {
                context.say(id, Event::BoxOpened(Ask::Dialog, None))
            }
            (Some(id), "clear") if id.starts_with("startup/") => context.say(id, Event::BoxClosed),
            _ => {}
        }
    }

    fn hook(&mut self, hook: &Value, context: &mut Context) {
        let (event, input) = (text(hook, "hook_event_name"), &hook["tool_input"]);
        self.has_hooks = true;
        if matches!(event, "PreToolUse" | "PermissionRequest") {
            let subject = input["command"]
                .as_str()
                .or(input["questions"][0]["question"].as_str());
            self.subject = subject.and_then(|subject| excerpt(subject, 300));
        }
        match (event, text(hook, "agent_id").to_owned()) {
            (_, id) if id.is_empty() => self.follow_main_agent(event, hook, context),
            ("SubagentStart", id) => context.say(
                event,
                Event::WorkerStarted {
                    id,
                    kind: WorkerKind::Subagent,
                    title: None,
                },
            ),
            ("SubagentStop", id) => context.say(event, Event::WorkerEnded(id)),
            (_, id) => context.say(event, Event::WorkerActive(id)),
        }
    }

    fn line(&mut self, line: &Line, context: &mut Context) {
        self.rollouts.follow(line, !self.has_reports, context);
    }

    fn screen_role(&self) -> ScreenRole {
        let workers = &[WorkerKind::Command];
        let causes = !self.rollouts.has_turns;
        if self.has_reports {
            ScreenRole {
                boxes: &[Ask::Plan, Ask::Dialog],
                workers,
                causes,
                ..ScreenRole::NOTHING
            }
        } else {
            let turns = if self.rollouts.has_turns {
                TurnRole::Never
            } else {
                TurnRole::Whole
            };
            ScreenRole {
                turns,
                workers,
                causes,
                ..ScreenRole::EVERYTHING
            }
        }
    }

    fn advice(&self) -> Option<&'static str> {
        ((self.has_finished || self.rollouts.has_finished) && !self.has_hooks).then_some(
            "Codex did not run vord's hooks. The status is exact without them, but notes about peers need you to trust them. \
             To stop the question, set `hooks = false` under [agents.codex] in vord's config.",
        )
    }
}
