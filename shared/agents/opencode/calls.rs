//! OpenCode's tool calls: the files that they change, and what their boxes are about.

use serde_json::{Value, json};

use crate::agents::patch::files_in_patch;
use crate::agents::subjects;
use crate::tracker::{Mark, Subject};

pub fn edited_files<'a>(tool: &str, input: &'a Value) -> Vec<&'a str> {
    match tool {
        "edit" | "write" => Vec::from_iter(input["filePath"].as_str()),
        "apply_patch" => files_in_patch(input["patchText"].as_str().unwrap_or_default()),
        _ => Vec::new(),
    }
}

/// What a `permission.asked` is about. One call may ask twice, first for a folder outside the
/// project and then for itself, so what is asked for leads.
pub fn permission(hook: &Value) -> Option<Subject> {
    let request = &hook["request"];
    let asked = request["permission"].as_str()?;
    let (tool, input) = (hook["tool_name"].as_str()?, &hook["tool_input"]);
    let mut title = tool.to_owned();
    let mark = match asked {
        "bash" => subjects::command_mark(input),
        "edit" | "read" => {
            let path = request["metadata"]["filepath"].as_str();
            subjects::file_mark(path.or(input["filePath"].as_str())?)
        }
        "external_directory" => {
            title = format!("{}, for this call:\n{tool}", summary(request)?);
            Some(Mark::Words("Access external directory".to_owned()))
        }
        "doom_loop" => {
            title = format!("Continue after repeated failures of this call:\n{tool}");
            Some(Mark::Words("Continue after repeated failures".to_owned()))
        }
        "task" => words(&input["description"]),
        "glob" | "grep" => words(&input["pattern"]),
        "webfetch" => words(&input["url"]),
        "websearch" => words(&input["query"]),
        "list" => Some(Mark::Words("List".to_owned())),
        _ => Some(Mark::Words(format!("Call tool {asked}"))),
    };
    let lead = if asked == "bash" {
        "command"
    } else {
        "filePath"
    };
    subjects::call(&title, input, lead, mark)
}

/// A request for permission in one line.
pub fn summary(request: &Value) -> Option<String> {
    let asked = request["permission"].as_str()?;
    if let ("bash", Some(command)) = (asked, request["metadata"]["command"].as_str()) {
        return Some(command.to_owned());
    }
    let patterns = request["patterns"].as_array().into_iter().flatten();
    let patterns: Vec<&str> = patterns.filter_map(Value::as_str).collect();
    Some(format!("{asked}: {}", patterns.join(", ")))
}

/// What a `question.asked` is about.
pub fn questions(request: &Value) -> Option<Subject> {
    let mut questions = request["questions"].as_array()?.clone();
    for question in &mut questions {
        let is_multiple = question["multiple"].clone();
        let fields = question.as_object_mut()?;
        fields.insert("multiSelect".to_owned(), is_multiple);
    }
    subjects::questions(&json!({"questions": questions}))
}

fn words(text: &Value) -> Option<Mark> {
    Some(Mark::Words(text.as_str()?.to_owned()))
}
