//! OpenCode's open boxes. Several can wait at once, and it shows permissions before questions.

use serde_json::Value;

use crate::agents::opencode::calls;
use crate::agents::subjects::asker;
use crate::status::{Ask, Event, MAX_DETAIL_CHARS};
use crate::text::excerpt;
use crate::tracker::Context;

const MAX_BOXES: usize = 100;

struct Request {
    id: String,
    /// OpenCode's id for the conversation or the subagent that waits at it.
    session: String,
    ask: Ask,
    detail: Option<String>,
}

/// Oldest first.
#[derive(Default)]
pub struct Boxes(Vec<Request>);

impl Boxes {
    pub fn open(&mut self, event: &str, hook: &Value, context: &mut Context) {
        let request = &hook["request"];
        let (Some(id), Some(session)) = (request["id"].as_str(), request["sessionID"].as_str())
        else {
            return;
        };
        if self.0.len() >= MAX_BOXES {
            return;
        }
        let (ask, subject, detail) = match request["questions"][0]["question"].as_str() {
            Some(text) => (Ask::Question, calls::questions(request), Some(text.into())),
            None => (
                Ask::Permission,
                calls::permission(hook),
                calls::summary(request),
            ),
        };
        if let Some(subject) = subject {
            context.subjects.add(subject, asker(hook), Some(id));
        }
        let request = Request {
            id: id.to_owned(),
            session: session.to_owned(),
            ask,
            detail: detail.and_then(|text| excerpt(&text, MAX_DETAIL_CHARS)),
        };
        self.change(event, context, |open| open.push(request));
    }

    pub fn answer(&mut self, event: &str, hook: &Value, context: &mut Context) {
        let id = &hook["request"]["requestID"];
        self.close(|request| *id == request.id, event, context);
    }

    /// Closes the boxes of a session that has stopped. No event tells of those.
    pub fn withdraw(&mut self, session: &str, rule: &str, context: &mut Context) {
        self.close(|request| request.session == session, rule, context);
    }

    fn close(&mut self, is_over: impl Fn(&Request) -> bool, rule: &str, context: &mut Context) {
        for request in self.0.iter().filter(|request| is_over(request)) {
            let id = Some(request.id.as_str());
            context.subjects.settle(|it| it.id.as_deref() == id);
        }
        self.change(rule, context, |open| open.retain(|it| !is_over(it)));
    }

    /// Tells the machine if another box comes to the front.
    fn change(&mut self, rule: &str, context: &mut Context, edit: impl FnOnce(&mut Vec<Request>)) {
        let before = self.front().map(|request| request.id.clone());
        edit(&mut self.0);
        let front = self.front();
        if front.map(|request| &request.id) == before.as_ref() {
            return;
        }
        if before.is_some() {
            context.emit(rule, Event::BoxClosed);
        }
        if let Some(front) = front {
            context.emit(rule, Event::BoxOpened(front.ask, front.detail.clone()));
        }
    }

    fn front(&self) -> Option<&Request> {
        let permission = self.0.iter().find(|it| it.ask == Ask::Permission);
        permission.or(self.0.first())
    }
}
