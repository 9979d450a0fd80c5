//! Writes out a tool call, a plan or a list of questions as the subject of a box.

use std::path::Path;

use serde_json::Value;

use super::protocol;
use crate::status::Ask;
use crate::tracker::{Mark, Question, Subject, Subjects};

/// The tool's name, and then each argument as it is, with the one that is named `lead` first.
/// `None` if a part of the input may have been too large to read.
pub fn call(tool: &str, input: &Value, lead: &str, mark: Option<Mark>) -> Option<Subject> {
    if has_gap(input) {
        return None;
    }
    let mut arguments: Vec<(&String, &Value)> = input.as_object()?.iter().collect();
    arguments.sort_by_key(|(name, _)| *name != lead);
    let mut text = tool.to_owned();
    for (name, value) in arguments {
        let value = match value {
            Value::String(value) => value.clone(),
            other => format!("{other:#}"),
        };
        let gap = if value.contains('\n') { '\n' } else { ' ' };
        text += &format!("\n{name}:{gap}{value}");
    }
    Some(Subject {
        ask: Ask::Permission,
        text,
        mark,
        questions: Vec::new(),
    })
}

pub fn plan(text: String) -> Subject {
    Subject {
        ask: Ask::Plan,
        text,
        mark: None,
        questions: Vec::new(),
    }
}

/// Reads the `questions` of a tool's input.
pub fn questions(input: &Value) -> Option<Subject> {
    let asked = input["questions"].as_array()?;
    let mut questions: Vec<Question> = Vec::new();
    let mut paragraphs: Vec<String> = Vec::new();
    for (number, entry) in (1..).zip(asked) {
        let options = entry["options"].as_array()?;
        let labels = options
            .iter()
            .map(|it| Some(it["label"].as_str()?.to_owned()));
        let question = Question {
            text: entry["question"].as_str()?.to_owned(),
            labels: labels.collect::<Option<_>>()?,
            is_multiple: entry["multiSelect"] == true,
        };
        let mut text = question.text.clone();
        if asked.len() > 1 {
            text = format!("Question {number} of {}: {text}", asked.len());
        }
        if question.is_multiple {
            text += " (choose one or more)";
        }
        paragraphs.push(text + &listing(options));
        questions.push(question);
    }
    Some(Subject {
        ask: Ask::Question,
        text: paragraphs.join("\n\n"),
        mark: Some(Mark::Words(questions.first()?.text.clone())),
        questions,
    })
}

/// Each option on a new line, with its number and what it says of itself.
pub fn listing(options: &[Value]) -> String {
    let mut text = String::new();
    for (number, option) in (1..).zip(options) {
        let parts = ["label", "description", "preview"].map(|key| option[key].as_str());
        let mut parts: Vec<&str> = parts.into_iter().flatten().collect();
        parts.retain(|part| !part.is_empty());
        text += &format!("\n  {number}. {}", parts.join(": "));
    }
    text
}

/// A box may shorten a path, but it shows the file's name.
pub fn file_mark(path: &str) -> Option<Mark> {
    let name = Path::new(path).file_name()?.to_str()?;
    Some(Mark::Words(name.to_owned()))
}

pub fn command_mark(input: &Value) -> Option<Mark> {
    Some(Mark::Command(input["command"].as_str()?.to_owned()))
}

/// Forgets the subjects that a hook of the common protocol shows to be over. Such a request has no
/// id, so the end of its call is known by what `read` makes of it.
pub fn settle(hook: &Value, read: fn(&Value) -> Option<Subject>, subjects: &mut Subjects) {
    let asker = asker(hook);
    match protocol::event(hook) {
        _ if subjects.pending().is_empty() => {}
        Some("PostToolUse" | "PostToolUseFailure") => {
            let Some(ended) = read(hook) else {
                return;
            };
            let mut pending = subjects.pending().iter();
            let found = pending.find(|it| it.asker.as_deref() == asker && it.subject == ended);
            let number = found.map(|it| it.number);
            subjects.settle(|it| Some(it.number) == number);
        }
        Some("Stop" | "StopFailure" | "Interrupt" | "SubagentStop") => {
            // A plan may be offered after its turn has ended.
            subjects.settle(|it| it.asker.as_deref() == asker && it.subject.ask != Ask::Plan);
        }
        _ => {}
    }
}

/// The subagent that a hook comes from.
pub fn asker(hook: &Value) -> Option<&str> {
    hook["agent_id"].as_str().filter(|id| !id.is_empty())
}

/// `json::parse` reads what is too large as null.
fn has_gap(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().any(has_gap),
        other => other.is_null(),
    }
}
