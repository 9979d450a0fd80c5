//! OpenCode's adapter. vord's plugin speaks for turns, boxes and subagents. The screen tells the
//! mode, and all the rest while there is no plugin.

mod boxes;
mod footer;
mod retry;

use serde_json::Value;

use super::mode::Mode;
use crate::agents::protocol;
use crate::screen::View;
use crate::status::{Event, Outcome, WorkerKind};
use crate::tracker::{Adapter, Context, ScreenRole};
use boxes::Boxes;
use footer::Footer;
use retry::Retry;

/// How the title of a conversation begins until the model has given it one.
const UNTITLED: &str = "New session - ";
/// The error that Esc causes.
const ABORTED: &str = "MessageAbortedError";
/// More conversations than this at work in one process are not followed.
const MAX_RUNNING: usize = 100;

/// What OpenCode's signals have told so far.
#[derive(Default)]
pub struct OpenCodeAdapter {
    has_plugin: bool,
    /// The conversations at work. One that the user has left runs on.
    running: Vec<Run>,
    boxes: Boxes,
    mode: Mode,
    /// The last subagent that was given a title, and that title.
    newest_subagent: Option<(String, String)>,
    /// The screen shows a retry that has been taken for a limit.
    shows_limit: bool,
}

/// One conversation's turn.
struct Run {
    conversation: String,
    /// Every turn ends with the same `idle`, so this is what came last before it.
    ending: Ending,
}

enum Ending {
    Finished,
    Cancelled,
    Failed(Option<String>),
}

impl Adapter for OpenCodeAdapter {
    fn hook(&mut self, hook: &Value, context: &mut Context) {
        let Some(event) = protocol::event(hook) else {
            return;
        };
        self.has_plugin = true;
        match event {
            "config.loaded" => self.mode.read_config(hook, context.about),
            // Under `auto` it asks all the same, and answers itself.
            "permission.asked" if self.mode.is_auto => {}
            "permission.asked" | "question.asked" => self.boxes.open(event, hook, context),
            "permission.replied" | "question.replied" | "question.rejected" => {
                self.boxes.answer(event, hook, context);
            }
            _ => {}
        }
        match (hook["agent_id"].as_str(), protocol::conversation(hook)) {
            (Some(subagent), _) => self.follow_subagent(event, subagent, hook, context),
            (None, Some(id)) => {
                follow_conversation(event, id, hook, context);
                self.follow_turn(event, id, hook, context);
            }
            (None, None) => {}
        }
    }

    fn screen(&mut self, view: &View, context: &mut Context) {
        let Some(footer) = Footer::read(view) else {
            return;
        };
        self.mode.read_label(&footer.label, context.about);
        if self.has_plugin {
            return;
        }
        let retry = Retry::on_screen(&footer.status, context);
        match retry {
            Some(retry) if context.facts().turn.is_some() => {
                self.shows_limit = retry.end_turn_at_limit("retry", context);
            }
            // The spinner never stops between the wait and the next try.
            None if std::mem::take(&mut self.shows_limit) && footer.has_spinner => {
                context.start_turn("retry is over");
            }
            _ => {}
        }
    }

    fn screen_role(&self) -> ScreenRole {
        if self.has_plugin {
            ScreenRole::DIALOGS
        } else {
            ScreenRole::EVERYTHING
        }
    }
}

impl OpenCodeAdapter {
    fn follow_turn(&mut self, event: &str, id: &str, hook: &Value, context: &mut Context) {
        let ending = match event {
            "session.status" => return self.follow_status(id, &hook["status"], context),
            "session.error" if hook["error"] == ABORTED => Ending::Cancelled,
            "session.error" => {
                let message = hook["message"].as_str().or(hook["error"].as_str());
                if self.running.is_empty() {
                    // An unknown model fails before any work, and some errors follow the end.
                    return context.fail(event, message);
                }
                Ending::Failed(message.map(str::to_owned))
            }
            "permission.replied" if hook["request"]["reply"] == "reject" => Ending::Cancelled,
            "question.rejected" => Ending::Cancelled,
            // The config can let it go on after a refusal, and a full context is only compacted.
            "session.said" | "session.compacted" => Ending::Finished,
            _ => return,
        };
        if let Some(run) = self.run(id) {
            run.ending = ending;
        }
    }

    fn follow_status(&mut self, id: &str, status: &Value, context: &mut Context) {
        const RULE: &str = "session.status";
        match status["type"].as_str() {
            Some("busy") => {
                self.expect(id, Ending::Finished);
                context.start_turn(RULE);
            }
            Some("retry") => {
                // Only Esc leads from here straight to `idle`.
                self.expect(id, Ending::Cancelled);
                if let Some(retry) = Retry::of_status(status) {
                    retry.end_turn_at_limit(RULE, context);
                }
            }
            Some("idle") => {
                self.boxes.withdraw(id, RULE, context);
                let position = self.running.iter().position(|run| run.conversation == id);
                let ending = position.map(|position| self.running.remove(position).ending);
                match ending {
                    _ if !self.running.is_empty() => {}
                    Some(Ending::Finished) => context.end_turn(RULE, Outcome::Finished),
                    Some(Ending::Cancelled) => context.end_turn(RULE, Outcome::Cancelled),
                    Some(Ending::Failed(message)) => context.fail(RULE, message.as_deref()),
                    None => {}
                }
            }
            _ => {}
        }
    }

    fn run(&mut self, id: &str) -> Option<&mut Run> {
        self.running.iter_mut().find(|run| run.conversation == id)
    }

    /// The conversation is at work, and ends like this unless more is told.
    fn expect(&mut self, id: &str, ending: Ending) {
        if let Some(run) = self.run(id) {
            run.ending = ending;
        } else if self.running.len() < MAX_RUNNING {
            let conversation = id.to_owned();
            self.running.push(Run {
                conversation,
                ending,
            });
        }
    }

    fn follow_subagent(&mut self, event: &str, id: &str, hook: &Value, context: &mut Context) {
        match (event, hook["status"]["type"].as_str()) {
            ("session.titled", _) => {
                let title = hook["title"].as_str();
                self.newest_subagent = title.map(|title| (id.to_owned(), title.to_owned()));
            }
            (_, Some("idle")) => {
                self.boxes.withdraw(id, event, context);
                context.emit(event, Event::WorkerEnded(id.to_owned()));
            }
            (_, Some(_)) => {
                let titled = self.newest_subagent.as_ref().filter(|(own, _)| own == id);
                let title = titled.map(|(_, title)| title.as_str());
                context.start_worker(event, id, WorkerKind::Subagent, title);
            }
            _ => context.emit(event, Event::WorkerActive(id.to_owned())),
        }
    }
}

/// No event tells that the user has gone to another conversation, until they give it a prompt.
fn follow_conversation(event: &str, id: &str, hook: &Value, context: &mut Context) {
    if event == "UserPromptSubmit" || context.about.conversation.is_none() {
        context.about.enter(id);
    }
    if context.about.conversation.as_deref() != Some(id) {
        return;
    }
    if let Some(title) = hook["title"].as_str()
        && !title.starts_with(UNTITLED)
    {
        context.about.titled(title);
    }
    if let Some(model) = hook["model"].as_str() {
        context.about.uses_model(model);
    }
    if let Some(prompt) = hook["prompt"].as_str() {
        context.prompt(event, prompt);
    }
    if let Some(text) = hook["text"].as_str() {
        context.answer(event, text);
    }
    if let Some(tokens) = hook["tokens"].as_u64() {
        let window = hook["window"].as_u64();
        context.about.fills_context(Some(tokens), window);
    }
}
