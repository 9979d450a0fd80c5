//! The hook protocol that several agents have in common. Only an agent's folder uses it, for as
//! much as that agent follows it.

use std::path::Path;

use serde_json::{Value, json};

use super::notes::{ContextChange, EditCall, Hook, Objection, Stage};
use crate::text::is_identifier;

pub fn event(payload: &Value) -> Option<&str> {
    payload["hook_event_name"].as_str()
}

/// An id ends up in paths, so an odd one counts as missing.
pub fn conversation(payload: &Value) -> Option<&str> {
    let id = payload["session_id"].as_str();
    id.filter(|id| is_identifier(id))
}

/// A change to the context of the hook's conversation.
pub fn context(payload: &Value, change: ContextChange) -> Hook {
    Hook::Context {
        conversation: conversation(payload).map(str::to_owned),
        change,
    }
}

/// A subagent has a context of its own, which takes no notes.
pub fn is_subagent(payload: &Value) -> bool {
    let id = payload["agent_id"].as_str();
    id.is_some_and(|id| !id.is_empty())
}

/// Whether a tool call of this conversation's main agent has just ended.
pub fn follows_tool(payload: &Value, id: &str) -> bool {
    event(payload) == Some("PostToolUse")
        && !is_subagent(payload)
        && conversation(payload) == Some(id)
}

/// Reads the hooks for the start of a conversation and for a prompt.
pub fn read_context(payload: &Value) -> Option<Hook> {
    if is_subagent(payload) {
        return None;
    }
    let change = match (event(payload)?, payload["source"].as_str()) {
        ("UserPromptSubmit", _) => ContextChange::Prompted,
        ("SessionStart", Some("startup" | "clear")) => ContextChange::Created,
        ("SessionStart", Some("compact")) => ContextChange::Compacted,
        ("SessionStart", _) => ContextChange::Reopened,
        _ => return None,
    };
    Some(context(payload, change))
}

/// Reads the hooks around a tool call and at the end of a turn. `files` are those that the call
/// changes, as the model wrote them.
pub fn read_work(payload: &Value, call_id: &Value, files: &[&str]) -> Option<Hook> {
    let stage = match event(payload)? {
        "PreToolUse" => Stage::Proposed,
        "PostToolUse" => Stage::Applied,
        "PostToolUseFailure" => Stage::Failed,
        "Interrupt" => return Some(Hook::TurnCancelled),
        "Stop" => return Some(Hook::TurnFinished),
        _ => return None,
    };
    edit(payload, stage, call_id.as_str(), files)
}

/// The hook of a tool call, unless that changes no file.
pub fn edit(payload: &Value, stage: Stage, call_id: Option<&str>, files: &[&str]) -> Option<Hook> {
    let directory = Path::new(payload["cwd"].as_str().unwrap_or("."));
    let named = files.iter().filter(|file| !file.is_empty());
    let call = EditCall {
        stage,
        id: call_id.map(str::to_owned),
        files: named.map(|file| directory.join(file)).collect(),
    };
    (!call.files.is_empty()).then_some(Hook::Edit(call))
}

pub fn note_reply(payload: &Value, note: &str) -> String {
    let output = json!({"hookEventName": event(payload), "additionalContext": note});
    json!({"hookSpecificOutput": output}).to_string()
}

pub fn objection_reply(objection: Objection, reason: &str) -> String {
    json!({"hookSpecificOutput": decision(objection, reason)}).to_string()
}

/// The inside of that reply.
pub fn decision(objection: Objection, reason: &str) -> Value {
    let decision = match objection {
        Objection::Deny => "deny",
        Objection::Ask => "ask",
    };
    json!({
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    })
}
