//! The steps in Copilot's events.

use serde_json::Value;

use crate::agents::dialogue::{Step, ToolCall, TurnEnd};
use crate::agents::patch::files_in_patch;
use crate::json;

const MAIN_ARGUMENTS: [&str; 8] = [
    "/command",
    "/pattern",
    "/path",
    "/query",
    "/url",
    "/message",
    "/description",
    "/skill",
];

pub fn steps(record: &Value) -> Vec<Step> {
    if subagent(record).is_some() {
        return Vec::new();
    }
    let data = &record["data"];
    let input = |text: &Value| Some(Step::Input(text.as_str()?.to_owned()));
    match record["type"].as_str().unwrap_or_default() {
        "user.message" => {
            let begins = (data["delivery"] != "steering").then_some(Step::TurnBegan);
            let prompt = prompt(data).map(|text| Step::Prompt(text.to_owned()));
            begins.into_iter().chain(prompt).collect()
        }
        "assistant.message" => {
            let mut steps = vec![Step::Said(json::message(&data["content"]))];
            steps.extend(is_last_message(data).then_some(Step::TurnEnded(TurnEnd::Finished)));
            steps
        }
        "session.task_complete" => vec![
            Step::Said(json::message(&data["summary"])),
            Step::TurnEnded(TurnEnd::Finished),
        ],
        "tool.execution_start" => call(data),
        "tool.user_requested" => {
            let command = json::message(&data["arguments"]["command"]);
            vec![Step::Input(format!("!{command}"))]
        }
        "permission.completed" => Vec::from_iter(input(&data["result"]["feedback"])),
        "human_response.recorded" => {
            let response = &data["response"];
            let answers = Step::answers_by_question(&response["content"]);
            Vec::from_iter(answers.or_else(|| input(&response["feedback"])))
        }
        "session.compaction_complete" if data["success"] == true => vec![Step::Compacted],
        "abort" => vec![Step::TurnEnded(TurnEnd::Interrupted)],
        "session.error" => {
            let message = json::message(&data["message"]);
            vec![Step::TurnEnded(TurnEnd::Failed(message))]
        }
        _ => Vec::new(),
    }
}

/// The subagent whose event this is. They all share the conversation's file.
pub fn subagent(record: &Value) -> Option<&str> {
    record["agentId"].as_str()
}

/// The words of a `user.message`, unless Copilot itself wrote it.
pub fn prompt(data: &Value) -> Option<&str> {
    let is_typed = data["source"].is_null() || data["source"] == "user";
    data["content"].as_str().filter(|_| is_typed)
}

/// Whether the model is not called again after this `assistant.message`.
pub fn is_last_message(data: &Value) -> bool {
    let has_calls = data["toolRequests"].get(0).is_some();
    let chunks = data["chunkIndex"].as_u64().zip(data["chunkCount"].as_u64());
    let has_more = chunks.is_some_and(|(index, count)| index.saturating_add(1) < count);
    !has_calls && !has_more && data["phase"] != "commentary"
}

/// Hooks have Claude's names for these tools. Some models get the one that takes a patch.
pub fn edited_files<'a>(tool: &Value, input: &'a Value) -> Vec<&'a str> {
    match tool.as_str() {
        Some("edit" | "create" | "apply_patch" | "Edit" | "Write") => {
            match input.as_str().or(input["input"].as_str()) {
                Some(patch) => files_in_patch(patch),
                None => Vec::from_iter(input["path"].as_str()),
            }
        }
        _ => Vec::new(),
    }
}

fn call(data: &Value) -> Vec<Step> {
    let Some(name) = data["toolName"].as_str() else {
        return Vec::new();
    };
    let arguments = &data["arguments"];
    match name {
        "task_complete" => Vec::new(),
        "exit_plan_mode" => vec![
            Step::Said(json::message(&arguments["summary"])),
            Step::Tool(ToolCall::new(name, None)),
        ],
        _ => {
            let call = ToolCall::with_arguments(name, arguments, &MAIN_ARGUMENTS);
            let files = edited_files(&data["toolName"], arguments);
            vec![Step::Tool(call.editing(files))]
        }
    }
}
