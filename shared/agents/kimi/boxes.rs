//! Kimi's open boxes. Several can wait at once, and it shows the oldest.

use std::collections::VecDeque;

use serde_json::Value;

use crate::json::text;
use crate::status::{Ask, Event};
use crate::tracker::Context;

pub struct Request {
    pub id: String,
    pub agent: String,
    pub ask: Ask,
    pub detail: Option<String>,
}

/// Hooks and wire files both tell of a box, in any order, so the answered ones are remembered.
#[derive(Default)]
pub struct Boxes {
    open: Vec<Request>,
    answered: VecDeque<String>,
}

impl Boxes {
    pub fn open(&mut self, request: Request, rule: &str, context: &mut Context) {
        let is_known = self.answered.contains(&request.id)
            || self.open.iter().any(|open| open.id == request.id);
        if !is_known && self.open.len() < 100 {
            self.open.push(request);
            self.show(rule, context);
        }
    }

    /// Returns what kind of box it was.
    pub fn answer(&mut self, id: &str, rule: &str, context: &mut Context) -> Option<Ask> {
        self.answered
            .extend((!id.is_empty()).then(|| id.to_owned()));
        self.answered
            .drain(..self.answered.len().saturating_sub(100));
        let at = self.open.iter().position(|open| open.id == id)?;
        let ask = self.open.remove(at).ask;
        context.say(rule, Event::BoxClosed);
        self.show(rule, context);
        Some(ask)
    }

    pub fn withdraw(&mut self, gone: impl Fn(&Request) -> bool, rule: &str, context: &mut Context) {
        for id in self
            .open
            .iter()
            .filter(|open| gone(open))
            .map(|open| open.id.clone())
            .collect::<Vec<String>>()
        {
            self.answer(&id, rule, context);
        }
    }

    fn show(&self, rule: &str, context: &mut Context) {
        if let Some(first) = self.open.first() {
            context.say(rule, Event::BoxOpened(first.ask, first.detail.clone()));
        }
    }
}

/// `request` has the same fields in a hook and in the wire file.
pub fn approval(id: &str, agent: &str, request: &Value) -> Request {
    let ask =
        if request["display"]["kind"] == "plan_review" || request["tool_name"] == "ExitPlanMode" {
            Ask::Plan
        } else {
            Ask::Permission
        };
    Request {
        id: id.to_owned(),
        agent: agent.to_owned(),
        ask,
        detail: crate::text::excerpt(text(request, "action"), 300),
    }
}
