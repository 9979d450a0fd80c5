//! What the model is told of the tools. Every wrapped agent pays for these words.

use rmcp::model::{self, JsonObject, ToolAnnotations};
use serde_json::{Value, json};
use vord::tools::Tool;

pub const INSTRUCTIONS: &str =
    "For work beside other coding agents. Not needed when you work alone.";

pub fn of(tool: Tool) -> model::Tool {
    let text = json!({"type": "string"});
    let (description, schema) = match tool {
        Tool::Peers => (
            "List the other agents in this project, and who can be sent a message.",
            schema(json!({}), &[]),
        ),
        Tool::SendMessage => (
            "Send text to another agent. `to` is a session's id or name, `parent` or `peers`.",
            schema(json!({"to": text, "text": text}), &["to", "text"]),
        ),
        Tool::SetStatus => (
            "Before you end a turn, say that you are `blocked` on a question for the user, or \
             `waiting` for an agent or a job.",
            schema(
                json!({"state": choice(&["blocked", "waiting"]), "text": text}),
                &["state", "text"],
            ),
        ),
        Tool::ShowToUser => (
            "Flag this session until the user looks. `text` says what there is to see.",
            schema(json!({"text": text}), &["text"]),
        ),
        Tool::Board => (
            "List or change the project's to-dos and questions that can wait. `add` takes `title`; \
             `done` and `assign` take `number`. `who` is a session, `me`, `user` or `nobody`.",
            schema(
                json!({
                    "action": choice(&["list", "add", "done", "assign"]),
                    "title": text,
                    "why": text,
                    "question": {"type": "boolean"},
                    "who": text,
                    "number": {"type": "integer"},
                }),
                &["action"],
            ),
        ),
    };
    let hints = ToolAnnotations::new().read_only(tool == Tool::Peers);
    model::Tool::new(tool.name(), description, schema).with_annotations(hints.destructive(false))
}

fn choice(words: &[&str]) -> Value {
    json!({"type": "string", "enum": words})
}

fn schema(properties: Value, required: &[&str]) -> JsonObject {
    JsonObject::from_iter([
        ("type".to_owned(), json!("object")),
        ("properties".to_owned(), properties),
        ("required".to_owned(), json!(required)),
    ])
}
