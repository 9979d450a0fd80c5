//! The conversation's file: prompts, answers, errors, subagents, and what its boxes are about.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::Value;

use super::{GeminiAdapter, end_subagents};
use crate::agents::gemini::{boxes, chats, dialogue};
use crate::clock::Millis;
use crate::json;
use crate::record::About;
use crate::status::{Event, Outcome, Source, WorkerKind};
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
    /// A new prompt that may prove to be this session's, with the records since. It can be read
    /// before the screen shows its turn.
    unclaimed: Option<(Prompt, Vec<Value>)>,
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
        let Some(chat) = chat_of(line, &mut self.chats) else {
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
        let new_prompt = prompt.take_if(|prompt| !prompt.is_history && !self.has_hooks);
        if !chat.is_that_of(context.about) {
            match (new_prompt, &mut chat.unclaimed) {
                (Some(prompt), unclaimed) => *unclaimed = Some((prompt, vec![record.clone()])),
                (None, Some((_, records))) => records.push(record.clone()),
                (None, None) => {}
            }
            return self.claim_prompts(context);
        }
        if let Some(prompt) = prompt {
            context.about.prompted(&prompt.text);
        }
        if let Some(prompt) = new_prompt {
            self.recognition.confirm(&prompt);
            self.take_prompt("user", &prompt.text, context);
        }
        describe(record, context);
        if !is_history {
            self.follow_turn(record, context);
        }
    }

    /// Goes over to a conversation whose prompt has proved to be this session's.
    pub(super) fn claim_prompts(&mut self, context: &mut Context) {
        let mut claimed: Option<(Prompt, Vec<Value>)> = None;
        for chat in self.chats.values_mut() {
            let Some((prompt, records)) = chat.unclaimed.take() else {
                continue;
            };
            if self
                .recognition
                .could_be_own(chat, &prompt, context.facts())
            {
                let is_entered = self.recognition.decide(chat, &prompt, context);
                claimed = is_entered.then_some((prompt, records));
            } else if context.now.wall < prompt.written + chats::SHOWN_WITHIN {
                chat.unclaimed = Some((prompt, records));
            }
        }
        let Some((prompt, records)) = claimed else {
            return;
        };
        let source = std::mem::replace(&mut context.source, Source::File);
        self.take_prompt("user", &prompt.text, context);
        for record in &records {
            describe(record, context);
            self.follow_turn(record, context);
        }
        context.source = source;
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

/// `None` for a subagent's file.
fn chat_of<'a>(line: &Line, known: &'a mut HashMap<PathBuf, Chat>) -> Option<&'a mut Chat> {
    let record = line.record;
    if !known.contains_key(line.path) && record["kind"] != "subagent" {
        let id = record["sessionId"]
            .as_str()
            .or(chats::short_id(line.path))?;
        let chat = Chat {
            id: id.to_owned(),
            created: json::time(&record["startTime"]),
            held: None,
            unclaimed: None,
        };
        known.insert(line.path.to_owned(), chat);
    }
    known.get_mut(line.path)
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
