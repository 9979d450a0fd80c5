//! The steps in Kimi's wire file. Prompts are taken from its turns' records, since its messages
//! also hold what Kimi and hooks have added.

use serde_json::Value;

use crate::agents::dialogue::{Step, ToolCall, TurnEnd};
use crate::json;

const MAIN_ARGUMENTS: [&str; 8] = [
    "/command",
    "/pattern",
    "/path",
    "/query",
    "/url",
    "/questions/0/question",
    "/description",
    "/skill",
];
/// What stands before the user's words in the result of a refused call, and of a plan sent back.
const REASON_MARKS: [&str; 2] = [
    " because the user rejected the approval request. Reason: ",
    "User rejected the plan. Feedback:",
];

pub fn steps(record: &Value) -> Vec<Step> {
    match record["type"].as_str() {
        Some("turn.prompt") => [Step::TurnBegan]
            .into_iter()
            .chain(prompt(record))
            .collect(),
        Some("turn.steer") => Vec::from_iter(prompt(record)),
        Some("context.append_loop_event") => loop_event(&record["event"]),
        Some("interaction.resolved") => {
            Vec::from_iter(Step::answers_by_question(&record["response"]["answers"]))
        }
        Some("full_compaction.complete") => vec![Step::Compacted],
        Some("turn.ended") => vec![Step::TurnEnded(turn_end(record))],
        _ => Vec::new(),
    }
}

pub fn edited_file<'a>(tool: &Value, input: &'a Value) -> Option<&'a str> {
    match tool.as_str()? {
        "Edit" | "Write" => input["path"].as_str(),
        _ => None,
    }
}

fn prompt(record: &Value) -> Option<Step> {
    let is_users = record["origin"]["kind"] == "user";
    is_users.then(|| Step::Prompt(json::message(&record["input"])))
}

fn loop_event(event: &Value) -> Vec<Step> {
    if let Some(text) = event["part"]["text"].as_str() {
        return vec![Step::Said(text.to_owned())];
    }
    if event["type"] == "tool.result" {
        return Vec::from_iter(reason_for_refusal(&event["result"]));
    }
    let (Some("tool.call"), Some(name)) = (event["type"].as_str(), event["name"].as_str()) else {
        return Vec::new();
    };
    let arguments = &event["args"];
    let call = ToolCall::with_arguments(name, arguments, &MAIN_ARGUMENTS);
    let call = Step::Tool(call.editing(edited_file(&event["name"], arguments)));
    match event["display"]["plan"].as_str() {
        Some(plan) => vec![Step::Said(plan.to_owned()), call],
        None => vec![call],
    }
}

/// A call is written down only once its box is answered. So the reason is taken from its result,
/// which follows it.
fn reason_for_refusal(result: &Value) -> Option<Step> {
    let output = result["output"].as_str()?;
    let (refusal, reason) = REASON_MARKS
        .iter()
        .find_map(|mark| output.split_once(mark))?;
    let is_refusal =
        !refusal.contains('\n') && (refusal.starts_with("Tool \"") || refusal.is_empty());
    is_refusal.then(|| Step::Input(reason.trim().to_owned()))
}

fn turn_end(record: &Value) -> TurnEnd {
    match record["reason"].as_str() {
        Some("completed") => TurnEnd::Finished,
        Some("failed") => TurnEnd::Failed(json::message(&record["error"]["message"])),
        _ => TurnEnd::Interrupted,
    }
}
