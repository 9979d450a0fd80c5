//! Codex's boxes: what they are about, how they are drawn, and the keys that answer them.

use serde_json::Value;

use crate::agents::subjects;
use crate::status::Ask;
use crate::tracker::{Mark, Subject, Subjects};
use crate::typing::boxes::{BoxStyle, Move, TAB};

const TITLES: [&str; 5] = [
    "  Would you like to ",
    "  Do you want to ",
    "  Implement this plan?",
    "  Question ",
    "  Field ",
];

pub const STYLE: BoxStyle = BoxStyle {
    is_top: |row| TITLES.iter().any(|title| row.starts_with(title)),
    is_writing: |menu, screen| !screen.hide_cursor() || menu.footer.contains("to clear notes"),
    // In a small window the options leave no room for it.
    hides_field: vt100::Screen::hide_cursor,
    approvals: &[
        "Yes, proceed",
        "Yes, just this once",
        "Yes, grant these permissions for this turn",
        "Yes, implement this plan",
        "Allow",
    ],
    refusals: &[
        "No, and tell Codex what to do differently",
        "No, continue without running it",
        "No, continue without permissions",
        "No, stay in Plan mode",
        "Cancel",
    ],
    answer_field: "None of the above",
    open_answer_field: |number, _| vec![Move::Select(number), Move::Press(TAB)],
    fields_have_lines: true,
    single_question_mark: Some("Question 1/1"),
    subagent_mark: Some("Thread: "),
    ..BoxStyle::PLAIN
};

pub fn follow_hook(hook: &Value, subjects: &mut Subjects) {
    subjects::settle(hook, subject, subjects);
    if hook["hook_event_name"] == "PermissionRequest"
        && let Some(subject) = subject(hook)
    {
        subjects.add(subject, subjects::asker(hook), None);
    }
}

/// Questions and plans are in the rollout, which is there even if the hooks are not trusted.
pub fn follow_rollout(kind: &str, payload: &Value, subjects: &mut Subjects) {
    let id = payload["call_id"].as_str();
    match (kind, payload["type"].as_str()) {
        ("response_item", Some("function_call")) if payload["name"] == "request_user_input" => {
            let arguments = payload["arguments"].as_str();
            let input = arguments.and_then(|text| crate::json::parse(text.as_bytes()));
            if let Some(subject) = input.as_ref().and_then(subjects::questions) {
                subjects.add(subject, None, id);
            }
        }
        ("response_item", Some("function_call_output")) if id.is_some() => {
            subjects.settle(|it| it.id.as_deref() == id);
        }
        ("task_started", _) => subjects.settle(|it| it.subject.ask == Ask::Plan),
        ("item_completed", _) if payload["item"]["type"] == "Plan" => {
            subjects.settle(|it| it.subject.ask == Ask::Plan);
            if let Some(text) = payload["item"]["text"].as_str() {
                subjects.add(subjects::plan(text.to_owned()), None, None);
            }
        }
        _ => {}
    }
}

fn subject(hook: &Value) -> Option<Subject> {
    let tool = hook["tool_name"].as_str()?;
    let mut input = hook["tool_input"].clone();
    // A command without a reason has null for it.
    input
        .as_object_mut()?
        .retain(|name, value| name != "description" || !value.is_null());
    let mark = match tool {
        "apply_patch" => input["command"].as_str().and_then(first_file),
        "Bash" => subjects::command_mark(&input),
        _ => None,
    };
    subjects::call(tool, &input, "command", mark)
}

fn first_file(patch: &str) -> Option<Mark> {
    let mut heads = patch.lines().filter(|line| line.starts_with("*** "));
    let (_, path) = heads.find_map(|head| head.split_once(" File: "))?;
    subjects::file_mark(path)
}
