//! The conversation's file: prompts, answers, errors, subagents, and what its boxes are about.

use serde_json::Value;

use super::{GeminiAdapter, end_subagents};
use crate::agents::gemini::{boxes, chats, dialogue};
use crate::clock::Millis;
use crate::json;
use crate::record::About;
use crate::status::{Event, Outcome, WorkerKind};
use crate::tracker::{Context, Line, Subject};

const SUBAGENT_TOOL: &str = "invoke_agent";
/// What Gemini itself takes for the context window of each of its models.
const WINDOW_TOKENS: u64 = 1024 * 1024;

/// One conversation's file.
pub struct Chat {
    /// Only its start, if the file has lost its heading.
    pub id: String,
    pub created: Option<Millis>,
    /// The last record, if it was a prompt. The next one tells whether it was only a copy.
    held: Option<Prompt>,
}

impl Chat {
    pub fn is_that_of(&self, about: &About) -> bool {
        let conversation = about.conversation.as_ref();
        conversation.is_some_and(|id| id.starts_with(&self.id))
    }
}

/// A prompt in a file.
pub struct Prompt {
    pub text: String,
    pub written: Millis,
    is_history: bool,
}

impl GeminiAdapter {
    pub(super) fn follow_chat(&mut self, line: &Line, context: &mut Context) {
        let record = line.record;
        if !self.chats.contains_key(line.path)
            && record["kind"] != "subagent"
            && let Some(id) = record["sessionId"].as_str().or(chats::short_id(line.path))
        {
            let chat = Chat {
                id: id.to_owned(),
                created: json::time(&record["startTime"]),
                held: None,
            };
            self.chats.insert(line.path.to_owned(), chat);
        }
        let Some(chat) = self.chats.get_mut(line.path) else {
            return note_subagents_alive(context);
        };
        let written = json::time(&record["timestamp"]);
        let is_history = context.is_history(line, written);
        let next = dialogue::prompt(record).map(|text| Prompt {
            text: text.to_owned(),
            written: written.unwrap_or(context.now.wall),
            is_history,
        });
        let mut prompt = std::mem::replace(&mut chat.held, next);
        prompt.take_if(|_| dialogue::follows_copy(record));
        let tells_of_prompt = |prompt: &&Prompt| !prompt.is_history && !self.has_hooks;
        let new_prompt = prompt.as_ref().filter(tells_of_prompt);
        if let Some(prompt) = new_prompt {
            self.recognition.consider(chat, prompt, context);
        }
        if !chat.is_that_of(context.about) {
            return;
        }
        match (new_prompt, &prompt) {
            (Some(prompt), _) => self.take_prompt("user", &prompt.text, context),
            (None, Some(prompt)) => context.about.prompted(&prompt.text),
            (None, None) => {}
        }
        describe(record, context);
        if !is_history {
            self.follow_turn(record, context);
        }
    }

    fn follow_turn(&self, record: &Value, context: &mut Context) {
        if let Some(message) = dialogue::api_error(record) {
            end_subagents("error", context);
            context.fail("error", Some(message));
        }
        let Some(text) = dialogue::reply(record) else {
            return;
        };
        let calls = dialogue::calls(record);
        context.answer("gemini", text);
        // A reply is written without its calls at first, and at once again with them.
        match (self.recognition.has_screen(), calls.is_empty()) {
            (true, _) => {}
            (false, true) => context.end_turn("gemini", Outcome::Finished),
            (false, false) => context.start_turn("gemini"),
        }
        context.subjects.settle(|_| true);
        end_subagents("gemini", context);
        if context.facts().turn.is_some() && calls.iter().all(|it| it["status"] == "scheduled") {
            follow_calls(calls, context);
        }
    }
}

/// Takes what holds of the conversation, from its history too.
fn describe(record: &Value, context: &mut Context) {
    if let Some(summary) = record["$set"]["summary"].as_str() {
        context.about.titled(summary);
    }
    if let Some(text) = dialogue::reply(record) {
        context.about.answered(text);
    }
    if let Some(model) = record["model"].as_str() {
        context.about.uses_model(model);
        let window = model.starts_with("gemini").then_some(WINDOW_TOKENS);
        let tokens = record["tokens"]["input"].as_u64();
        context.about.fills_context(tokens, window);
    }
}

/// Any of these calls may open a box. The file does not say which, nor when one of them is over.
fn follow_calls(calls: &[Value], context: &mut Context) {
    let mut has_subagent = false;
    for call in calls.iter().filter(|call| call["name"] == SUBAGENT_TOOL) {
        has_subagent = true;
        if let Some(id) = call["id"].as_str() {
            let title = call["args"]["prompt"].as_str();
            context.start_worker(SUBAGENT_TOOL, id, WorkerKind::Subagent, title);
        }
    }
    // A subagent's box could pass for that of another call.
    if has_subagent {
        return;
    }
    let subjects: Vec<Subject> = calls.iter().filter_map(boxes::subject).collect();
    for subject in &subjects {
        // Two edits of one file look alike.
        if subjects.iter().filter(|it| it.mark == subject.mark).count() == 1 {
            context.subjects.add(subject.clone(), None, None);
        }
    }
}

/// A subagent's file does not name the call that started it.
fn note_subagents_alive(context: &mut Context) {
    let workers = context.facts().workers.iter();
    let subagents = workers.filter(|worker| worker.kind == WorkerKind::Subagent);
    let ids: Vec<String> = subagents.map(|worker| worker.id.clone()).collect();
    for id in ids {
        context.emit("subagent", Event::WorkerActive(id));
    }
}
