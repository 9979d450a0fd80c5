//! The open boxes of an agent in which several can wait at once, and which shows the oldest.

use std::collections::VecDeque;

use serde_json::Value;

use crate::status::{Ask, Event, MAX_DETAIL_CHARS};
use crate::text::excerpt;
use crate::tracker::{Context, Subject};

/// Of open boxes, and of answered ones, this many are remembered.
const MAX_BOXES: usize = 100;

/// One box, and the agent that waits at it.
pub struct Request {
    id: Option<String>,
    agent: Option<String>,
    pub ask: Ask,
    detail: Option<String>,
    subject: Option<Subject>,
}

impl Request {
    pub fn new(id: Option<&str>, agent: Option<&str>, ask: Ask, detail: &Value) -> Self {
        Self {
            id: id.map(str::to_owned),
            agent: agent.map(str::to_owned),
            ask,
            detail: detail.as_str().and_then(|it| excerpt(it, MAX_DETAIL_CHARS)),
            subject: None,
        }
    }

    pub fn about(self, subject: Option<Subject>) -> Self {
        Self { subject, ..self }
    }

    pub fn is_from(&self, agent: &str) -> bool {
        self.agent.as_deref() == Some(agent)
    }
}

/// Several signals may tell of one box, in any order, so the answered ones are remembered.
#[derive(Default)]
pub struct BoxQueue {
    open: Vec<Request>,
    answered: VecDeque<String>,
}

impl BoxQueue {
    pub fn open(&mut self, mut request: Request, rule: &str, context: &mut Context) {
        let is_answered = request
            .id
            .as_ref()
            .is_some_and(|id| self.answered.contains(id));
        let is_open = self.open.iter().any(|open| open.id == request.id);
        if !is_answered && let Some(subject) = request.subject.take() {
            let asker = request.agent.as_deref();
            context.subjects.add(subject, asker, request.id.as_deref());
        }
        if !is_answered && !is_open && self.open.len() < MAX_BOXES {
            self.open.push(request);
            self.show_oldest(rule, context);
        }
    }

    /// Returns the kind of the box, if it was open.
    pub fn answer(&mut self, id: Option<&str>, rule: &str, context: &mut Context) -> Option<Ask> {
        self.answered.extend(id.map(str::to_owned));
        if self.answered.len() > MAX_BOXES {
            self.answered.pop_front();
        }
        context.subjects.settle(|it| it.id.as_deref() == id);
        let position = self.open.iter().position(|it| it.id.as_deref() == id)?;
        let request = self.open.remove(position);
        if position == 0 {
            context.emit(rule, Event::BoxClosed);
            self.show_oldest(rule, context);
        }
        Some(request.ask)
    }

    /// Closes the boxes that nobody waits at any more.
    pub fn withdraw(
        &mut self,
        is_gone: impl Fn(&Request) -> bool,
        rule: &str,
        context: &mut Context,
    ) {
        let gone = self.open.iter().filter(|open| is_gone(open));
        let ids: Vec<Option<String>> = gone.map(|open| open.id.clone()).collect();
        for id in ids {
            self.answer(id.as_deref(), rule, context);
        }
    }

    fn show_oldest(&self, rule: &str, context: &mut Context) {
        if let Some(oldest) = self.open.first() {
            context.emit(rule, Event::BoxOpened(oldest.ask, oldest.detail.clone()));
        }
    }
}
