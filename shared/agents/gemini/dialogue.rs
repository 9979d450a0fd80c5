//! The steps in Gemini's file. It is a log of changes: a reply is written again as its tool calls
//! come and end, and a compaction copies the messages that it keeps.

use serde_json::Value;

use crate::agents::dialogue::{Step, ToolCall, TurnEnd};

pub const EDIT_TOOLS: [&str; 2] = ["write_file", "replace"];
/// The field of a stamp: the record that follows each message, and no copy of one.
pub const STAMP: &str = "lastUpdated";
pub const NOTE_START: &str = "<hook_context>";
const MAIN_ARGUMENTS: [&str; 8] = [
    "/command",
    "/pattern",
    "/file_path",
    "/dir_path",
    "/query",
    "/questions/0/question",
    "/plan_filename",
    "/prompt",
];
/// What Gemini puts into the model's mouth after a summary.
const AFTER_SUMMARY: &str = "Got it. Thanks for the additional context!";

/// Leaves out the copies of prompts, and all but the first whole form of each reply.
pub fn without_repeats(records: impl Iterator<Item = Value>) -> impl Iterator<Item = Value> {
    let mut records = records.peekable();
    let mut last_reply = Value::Null;
    std::iter::from_fn(move || {
        loop {
            let record = records.next()?;
            if prompt(&record).is_some() && records.peek().is_some_and(follows_copy) {
                continue;
            }
            if reply(&record).is_none() {
                return Some(record);
            }
            if std::mem::replace(&mut last_reply, record["id"].clone()) == record["id"] {
                continue;
            }
            let mut latest = record;
            while let Some(next) = records.next_if(|it| is_stamp(it) || it["id"] == last_reply) {
                if !is_stamp(&next) {
                    latest = next;
                }
            }
            return Some(latest);
        }
    })
}

/// Whether the prompt before this record was only a copy. An imported file has no stamps.
pub fn follows_copy(next: &Value) -> bool {
    !is_stamp(next) && reply(next).is_none()
}

fn is_stamp(record: &Value) -> bool {
    record["$set"][STAMP].is_string()
}

pub fn steps(record: &Value) -> Vec<Step> {
    if let Some(text) = prompt(record) {
        return vec![Step::TurnBegan, Step::Prompt(text.to_owned())];
    }
    if let Some(text) = reply(record) {
        let mut steps = vec![Step::Said(text.to_owned())];
        steps.extend(calls(record).iter().filter_map(tool_step));
        if calls(record).is_empty() {
            steps.push(Step::TurnEnded(TurnEnd::Finished));
        }
        return steps;
    }
    if let Some(message) = api_error(record) {
        return vec![Step::TurnEnded(TurnEnd::Failed(message.to_owned()))];
    }
    let content = &record["content"];
    match record["type"].as_str() {
        Some("user") => parts(content).iter().filter_map(answer_to_box).collect(),
        Some("gemini") if content[0]["text"] == AFTER_SUMMARY => vec![Step::Compacted],
        Some("info") if content == "Request cancelled." => {
            vec![Step::TurnEnded(TurnEnd::Interrupted)]
        }
        _ => Vec::new(),
    }
}

/// The user's words as they were typed, without attached files and notes.
pub fn prompt(record: &Value) -> Option<&str> {
    if record["type"] != "user" {
        return None;
    }
    let typed = record["displayContent"][0]["text"].as_str();
    let text = typed.or(record["content"][0]["text"].as_str())?;
    let is_added = text.starts_with("<session_context>") || text.starts_with(NOTE_START);
    (!is_added).then_some(text)
}

/// What the model said. A copy, and what Gemini makes up for it, hold a list of parts.
pub fn reply(record: &Value) -> Option<&str> {
    if record["type"] != "gemini" {
        return None;
    }
    record["content"].as_str()
}

/// Other errors, such as those of its own commands, end no turn.
pub fn api_error(record: &Value) -> Option<&str> {
    if record["type"] != "error" {
        return None;
    }
    let message = record["content"].as_str()?.strip_prefix("[API Error: ")?;
    Some(message.strip_suffix(']').unwrap_or(message))
}

pub fn calls(record: &Value) -> &[Value] {
    parts(&record["toolCalls"])
}

pub fn parts(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn edited_file<'a>(tool: &Value, input: &'a Value) -> Option<&'a str> {
    if !EDIT_TOOLS.contains(&tool.as_str()?) {
        return None;
    }
    input["file_path"].as_str()
}

fn tool_step(call: &Value) -> Option<Step> {
    let arguments = &call["args"];
    let step = ToolCall::with_arguments(call["name"].as_str()?, arguments, &MAIN_ARGUMENTS);
    let file = edited_file(&call["name"], arguments);
    Some(Step::Tool(step.editing(file)))
}

/// The user's words in the result of a question, or of a plan that was sent back.
fn answer_to_box(part: &Value) -> Option<Step> {
    let result = &part["functionResponse"];
    let output = result["response"]["output"].as_str()?;
    let words = match result["name"].as_str()? {
        "ask_user" => {
            let output: Value = serde_json::from_str(output).ok()?;
            let answers = output["answers"].as_object()?.values();
            Vec::from_iter(answers.filter_map(Value::as_str)).join("\n")
        }
        "exit_plan_mode" => {
            let rest = output.strip_prefix("Plan rejected. User feedback: ")?;
            rest.rsplit_once("\n\nThe plan is stored at")?.0.to_owned()
        }
        _ => return None,
    };
    Some(Step::Input(words))
}
