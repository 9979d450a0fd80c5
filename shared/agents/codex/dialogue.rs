//! The steps in Codex's rollout. Words are taken from its events, which hold what its screen
//! showed; the messages for the model also hold what Codex and hooks have added.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::agents::dialogue::{Step, ToolCall, TurnEnd};
use crate::agents::patch::files_in_patch;
use crate::json;

const MAIN_ARGUMENTS: [&str; 8] = [
    "/cmd",
    "/command",
    "/path",
    "/query",
    "/url",
    "/questions/0/question",
    "/questions/0/title",
    "/message",
];
/// The tag around the answers to questions that did not stop the turn.
const REPLY_TAG: &str = "send_user_message_question_reply";

pub fn steps(record: &Value) -> Vec<Step> {
    let payload = &record["payload"];
    let step = match record["type"].as_str() {
        Some("event_msg") => event(payload),
        Some("response_item") => tool_call(payload).map(Step::Tool),
        Some("retained_context") => answers(&payload["questions"]),
        Some("compacted") => Some(Step::Compacted),
        _ => None,
    };
    Vec::from_iter(step)
}

fn event(payload: &Value) -> Option<Step> {
    let step = match payload["type"].as_str()? {
        "task_started" => Step::TurnBegan,
        "task_complete" => match payload["error"]["message"].as_str() {
            Some(message) => Step::TurnEnded(TurnEnd::Failed(message.to_owned())),
            None => Step::TurnEnded(TurnEnd::Finished),
        },
        "turn_aborted" => Step::TurnEnded(TurnEnd::Interrupted),
        "item_completed" => item(&payload["item"])?,
        // Older releases.
        "user_message" => user_message(json::message(&payload["message"])),
        "agent_message" => Step::Said(json::message(&payload["message"])),
        _ => return None,
    };
    Some(step)
}

fn item(item: &Value) -> Option<Step> {
    match item["type"].as_str()? {
        "UserMessage" => Some(user_message(json::message(&item["content"]))),
        "AgentMessage" => Some(Step::Said(json::message(&item["content"]))),
        "Plan" => Some(Step::Said(json::message(&item["text"]))),
        "CommandExecution" if item["source"] == "user_shell" => {
            let script = item["command"].as_array()?.last()?.as_str()?;
            Some(Step::Input(format!("!{script}")))
        }
        _ => None,
    }
}

fn user_message(text: String) -> Step {
    reply_to_questions(&text).unwrap_or(Step::Prompt(text))
}

fn reply_to_questions(text: &str) -> Option<Step> {
    let rest = text.strip_prefix(&format!("<{REPLY_TAG}>"))?;
    let (list, _) = rest.rsplit_once(&format!("</{REPLY_TAG}>"))?;
    answers(&json::parse(list.as_bytes())?)
}

fn answers(list: &Value) -> Option<Step> {
    let entries = list.as_array()?.iter();
    let pairs = entries.filter_map(|entry| Some((entry["question"].as_str()?, &entry["answer"])));
    Some(Step::answers(pairs))
}

fn tool_call(payload: &Value) -> Option<ToolCall> {
    let name = payload["name"].as_str();
    match payload["type"].as_str()? {
        "function_call" => {
            let text = payload["arguments"].as_str()?;
            let arguments = json::parse(text.as_bytes()).unwrap_or_default();
            let call = ToolCall::with_arguments(name?, &arguments, &MAIN_ARGUMENTS);
            Some(with_patched_files(call, text))
        }
        "custom_tool_call" => {
            let input = payload["input"].as_str()?;
            let call = command_in_script(input).unwrap_or(ToolCall::new(name?, Some(input)));
            Some(with_patched_files(call, input))
        }
        "web_search_call" => {
            let call = ToolCall::with_arguments("web_search", &payload["action"], &MAIN_ARGUMENTS);
            Some(call)
        }
        _ => None,
    }
}

/// The newer models call tools from JavaScript. Mostly that is one command, which then stands for
/// the whole script.
fn command_in_script(script: &str) -> Option<ToolCall> {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"tools\.(\w+)\(\{\s*"?cmd"?\s*:\s*("(?:[^"\\]|\\.)*")\s*[,}]"#;
        Regex::new(pattern).expect("the pattern is fixed")
    });
    if script.matches("tools.").count() != 1 {
        return None;
    }
    let found = COMMAND.captures(script)?;
    let command: String = serde_json::from_str(&found[2]).ok()?;
    Some(ToolCall::new(&found[1], Some(&command)))
}

/// The patch may be the whole input, or a string in a script or among the arguments.
fn with_patched_files(call: ToolCall, input: &str) -> ToolCall {
    if !input.contains("*** Begin Patch") {
        return call;
    }
    let patch = input.replace("\\n", "\n");
    match files_in_patch(&patch) {
        files if files.is_empty() => call,
        files => ToolCall::new("apply_patch", None).editing(files),
    }
}
