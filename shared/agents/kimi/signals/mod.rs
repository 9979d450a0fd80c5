//! Kimi's adapter. Its wire files speak for turns, boxes and workers, and its hooks name the
//! conversation.

mod boxes;
mod hooks;
mod schedule;
mod wire;

use std::path::Path;

use serde_json::Value;

use crate::agents::box_queue::BoxQueue;
use crate::screen::View;
use crate::status::{Ask, Outcome};
use crate::tracker::{Adapter, Context, Line, ScreenRole, TurnRole};
use schedule::Schedule;

/// What Kimi's signals have told so far.
#[derive(Default)]
pub struct KimiAdapter {
    has_wire: bool,
    /// A rejected plan ends the turn like any finish.
    plan_rejected: bool,
    permission_mode: Option<String>,
    in_plan_mode: bool,
    /// Compaction is the whole turn, and not a step in one.
    only_compacts: bool,
    /// A conversation that has started but may be a fork, which the user does not enter.
    arriving: Option<String>,
    /// How many of the Stop hooks to come are those of subagents.
    running_subagents: usize,
    boxes: BoxQueue,
    schedule: Schedule,
}

impl KimiAdapter {
    /// Takes the answer to a box. `response` has the same fields in a hook and in the wire file.
    fn decide(&mut self, id: Option<&str>, response: &Value, rule: &str, context: &mut Context) {
        if self.boxes.answer(id, rule, context) == Some(Ask::Plan) {
            self.plan_rejected = response["decision"] == "rejected";
        }
    }

    /// The outcome of a turn that Kimi calls complete.
    fn completion(&self) -> Outcome {
        if self.plan_rejected {
            Outcome::Cancelled
        } else {
            Outcome::Finished
        }
    }
}

impl Adapter for KimiAdapter {
    fn hook(&mut self, payload: &Value, context: &mut Context) {
        self.follow_hook(payload, context);
    }

    fn line(&mut self, line: &Line, context: &mut Context) {
        self.follow_wire(line, context);
    }

    /// The conversation's `state.json`, where `/title` shows at once.
    fn document(&mut self, _: &Path, state: &Value, context: &mut Context) {
        let is_current = state["id"].as_str() == context.about.conversation.as_deref();
        let is_users = state["titleKind"] == "custom" || state["isCustomTitle"] == true;
        if is_current
            && is_users
            && let Some(title) = state["title"].as_str()
        {
            context.about.titled(title);
        }
    }

    /// Only the footer has the size of the context window: `context: 1% (1.2k/256k)`.
    fn screen(&mut self, view: &View, context: &mut Context) {
        let last_row = view.text.rsplit('\n').next().unwrap_or_default();
        if let Some((_, figures)) = last_row.rsplit_once("context: ")
            && let Some((percent, _)) = figures.split_once('%')
            && let Ok(percent @ 0..=100) = percent.parse()
        {
            context.about.context_percent = Some(percent);
        }
    }

    fn screen_role(&self) -> ScreenRole {
        if !self.has_wire {
            return ScreenRole::EVERYTHING;
        }
        // The spinner is all there is for `!` commands and `/init`, and it shows before the prompt
        // is on the wire.
        ScreenRole {
            turns: TurnRole::Gaps,
            ..ScreenRole::DIALOGS
        }
    }
}
