//! Codex's adapter. OSC 7501 speaks for its turns, else the rollout, else hooks and the screen.

mod hooks;
mod quota;
mod rollout;
mod side;

pub use rollout::{Thread as Owner, thread as owner};

use serde_json::Value;

use crate::report::Report;
use crate::status::{Ask, Event, WorkerKind};
use crate::tracker::{Adapter, Context, Line, ScreenRole, TurnRole, follow_report};
use rollout::Rollouts;
use side::SideChats;

/// What Codex's signals have told so far.
#[derive(Default)]
pub struct CodexAdapter {
    has_reports: bool,
    has_hooks: bool,
    /// A turn has finished. By then any trusted hook has run.
    has_finished: bool,
    /// A report has said `idle` while the rollout had a turn open. Either the turn is being
    /// cancelled or the user has gone to another thread, and the rollout will tell which.
    doubts_reports: bool,
    /// The serial number of the turn in which the last Stop hook ran.
    stopped_turn: Option<u64>,
    /// What the next box would be about. Its report does not say.
    subject: Option<String>,
    rollouts: Rollouts,
    side_chats: SideChats,
}

/// The signal that is believed about turns.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Speaker {
    Reports,
    Rollout,
    Hooks,
}

impl CodexAdapter {
    /// Reports are about the thread that has the focus, which may be a side chat.
    fn turn_speaker(&self) -> Speaker {
        if self.has_reports && !self.side_chats.exist() && !self.doubts_reports {
            Speaker::Reports
        } else if self.rollouts.has_turns {
            Speaker::Rollout
        } else {
            Speaker::Hooks
        }
    }

    fn follow_session_report(&mut self, report: &Report, context: &mut Context) {
        let state = report.state.as_str();
        if state == "blocked" {
            self.side_chats.note_box_shown();
            let mut report = report.clone();
            report.message = self.subject.take();
            follow_report(&report, context);
        } else if self.side_chats.exist() {
            self.side_chats.follow_report(state, context);
        } else if state == "idle" && self.rollouts.has_open_turn {
            self.doubts_reports = true;
            context.emit(state, Event::BoxClosed);
        } else {
            self.doubts_reports &= !matches!(state, "done" | "error");
            follow_report(report, context);
        }
    }
}

impl Adapter for CodexAdapter {
    fn report(&mut self, report: &Report, context: &mut Context) {
        self.has_reports = true;
        self.has_finished |= report.state == "done";
        match (report.id.as_deref(), report.state.as_str()) {
            (None, _) => self.follow_session_report(report, context),
            (Some(id), "blocked") if id.starts_with("startup/") => {
                context.emit(id, Event::BoxOpened(Ask::Dialog, None));
            }
            (Some(id), "clear") if id.starts_with("startup/") => context.emit(id, Event::BoxClosed),
            _ => {}
        }
    }

    fn hook(&mut self, payload: &Value, context: &mut Context) {
        self.follow_hook(payload, context);
    }

    fn line(&mut self, line: &Line, context: &mut Context) {
        self.follow_line(line, context);
    }

    fn screen_role(&self) -> ScreenRole {
        let has_rollout = self.rollouts.has_turns;
        let role = if self.has_reports {
            ScreenRole {
                boxes: &[Ask::Plan, Ask::Dialog],
                ..ScreenRole::NOTHING
            }
        } else if has_rollout {
            ScreenRole {
                turns: TurnRole::Never,
                ..ScreenRole::EVERYTHING
            }
        } else {
            ScreenRole::EVERYTHING
        };
        ScreenRole {
            workers: &[WorkerKind::Command],
            causes: !has_rollout,
            ..role
        }
    }

    fn advice(&self) -> Option<&'static str> {
        (self.has_finished && !self.has_hooks).then_some(
            "Codex did not run vord's hooks. The status is exact without them, but notes about \
             peers need you to trust them. To stop the question, set `hooks = false` under \
             [agents.codex] in vord's config.",
        )
    }
}

/// Takes a prompt from a hook or a rollout. The answer to a question arrives as one too.
fn follow_prompt(prompt: &str, context: &mut Context) {
    if prompt.starts_with("<send_user_message_question_reply>") {
        context.emit("answer", Event::Question(None));
    } else {
        context.prompt("prompt", prompt);
    }
}
