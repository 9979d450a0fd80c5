//! The steps in Claude's transcript. Much of what it stores as the user's is its own.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::agents::dialogue::{Step, ToolCall, TurnEnd};
use crate::json;

const MAIN_ARGUMENTS: [&str; 10] = [
    "/command",
    "/file_path",
    "/notebook_path",
    "/pattern",
    "/query",
    "/url",
    "/questions/0/question",
    "/description",
    "/skill",
    "/planFilePath",
];
/// How the parts begin that Claude, or an editor, adds to a prompt.
const ADDED_PARTS: [&str; 2] = ["<system-reminder>", "<ide_"];
/// In the result of a call that the user refused, this stands before the user's reason.
const BEFORE_REASON: &str = "the user said:\n";

pub fn steps(record: &Value) -> Vec<Step> {
    if record["isSidechain"] == true {
        return Vec::new();
    }
    match record["type"].as_str() {
        Some("assistant") => assistant(record),
        Some("user") => user(record),
        Some("attachment") => Vec::from_iter(steering(&record["attachment"])),
        Some("system") => Vec::from_iter(system(record)),
        _ => Vec::new(),
    }
}

pub fn is_prompt(record: &Value) -> bool {
    if record["type"] != "user" || record["isSidechain"] == true {
        return false;
    }
    if let Some(origin) = record["origin"]["kind"].as_str() {
        return origin == "human";
    }
    // A print run names no origin. Claude's own messages there are marked, tagged or hold no text.
    let is_marked = record["isMeta"] == true || record["isCompactSummary"] == true;
    let said = json::message(&record["message"]["content"]);
    !is_marked && !is_from_teammate(&said) && !said.is_empty() && !said.starts_with(['<', '['])
}

pub fn edited_file<'a>(tool: &Value, input: &'a Value) -> Option<&'a str> {
    let key = match tool.as_str()? {
        "Edit" | "Write" | "MultiEdit" => "file_path",
        "NotebookEdit" => "notebook_path",
        _ => return None,
    };
    input[key].as_str()
}

fn assistant(record: &Value) -> Vec<Step> {
    let content = &record["message"]["content"];
    if record["isApiErrorMessage"] == true {
        return vec![Step::TurnEnded(TurnEnd::Failed(json::message(content)))];
    }
    // Claude fills in an answer of its own where the model gave none.
    if record["message"]["model"] == "<synthetic>" {
        return Vec::new();
    }
    let Some(parts) = content.as_array() else {
        return vec![Step::Said(json::message(content))];
    };
    let mut steps: Vec<Step> = Vec::new();
    for part in parts {
        if let Some(text) = part["text"].as_str() {
            steps.push(Step::Said(text.to_owned()));
        } else if let Some(name) = part["name"].as_str() {
            let input = &part["input"];
            if name == "ExitPlanMode" {
                steps.push(Step::Said(json::message(&input["plan"])));
            }
            let call = ToolCall::with_arguments(name, input, &MAIN_ARGUMENTS);
            steps.push(Step::Tool(call.editing(edited_file(&part["name"], input))));
        }
    }
    steps
}

fn user(record: &Value) -> Vec<Step> {
    let content = &record["message"]["content"];
    let text = typed_text(content);
    if is_prompt(record) {
        let prompt = command(&text).unwrap_or(text);
        return vec![Step::TurnBegan, Step::Prompt(prompt)];
    }
    if record["origin"].is_object() || is_from_teammate(&text) {
        return vec![Step::TurnBegan];
    }
    if text.starts_with("[Request interrupted") {
        return vec![Step::TurnEnded(TurnEnd::Interrupted)];
    }
    if let Some(command) = command(&text) {
        return vec![Step::Input(command)];
    }
    let answers = Step::answers_by_question(&record["toolUseResult"]["answers"]);
    Vec::from_iter(answers.or_else(|| reason_for_refusal(&content[0])))
}

/// Such a message names no origin either.
fn is_from_teammate(text: &str) -> bool {
    text.contains("<teammate-message")
}

/// A prompt that has joined a running turn.
fn steering(attachment: &Value) -> Option<Step> {
    let is_queued = attachment["type"] == "queued_command" && attachment["commandMode"] == "prompt";
    let origin = attachment["origin"]["kind"].as_str();
    let is_users = matches!(origin, Some("human") | None) && attachment["isMeta"] != true;
    (is_queued && is_users).then(|| Step::Prompt(typed_text(&attachment["prompt"])))
}

fn system(record: &Value) -> Option<Step> {
    match record["subtype"].as_str()? {
        "turn_duration" => Some(Step::TurnEnded(TurnEnd::Finished)),
        "compact_boundary" => Some(Step::Compacted),
        "local_command" => command(record["content"].as_str()?).map(Step::Input),
        _ => None,
    }
}

/// A message without the parts that were added to it, and without the tags around its pastes.
fn typed_text(content: &Value) -> String {
    static PASTE_TAGS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("</?pasted_content[^>]*>").expect("the pattern is fixed"));
    let is_typed = |text: &&str| !ADDED_PARTS.iter().any(|start| text.starts_with(start));
    let text = match content.as_array() {
        Some(parts) => {
            let texts = parts.iter().filter_map(|part| part["text"].as_str());
            texts.filter(is_typed).collect::<Vec<&str>>().join("\n")
        }
        None => json::message(content),
    };
    if text.contains("<pasted_content") {
        PASTE_TAGS.replace_all(&text, "").into_owned()
    } else {
        text
    }
}

/// One of Claude's own commands, or one for the shell, as the user typed it.
fn command(text: &str) -> Option<String> {
    if text.starts_with("<bash-input>") {
        return Some(format!("!{}", tagged(text, "bash-input")?));
    }
    if !text.starts_with("<command-") {
        return None;
    }
    let name = tagged(text, "command-name")?;
    match tagged(text, "command-args") {
        None | Some("") => Some(name.to_owned()),
        Some(arguments) => Some(format!("{name} {arguments}")),
    }
}

fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    let (inside, _) = rest.rsplit_once(&format!("</{tag}>"))?;
    Some(inside)
}

fn reason_for_refusal(result: &Value) -> Option<Step> {
    let text = result["content"].as_str()?;
    if result["is_error"] != true || !text.starts_with("The user doesn't want to proceed") {
        return None;
    }
    let (_, reason) = text.split_once(BEFORE_REASON)?;
    // Claude's advice to the model may follow.
    let reason = reason.split("\n\nNote: ").next()?;
    Some(Step::Input(reason.to_owned()))
}
