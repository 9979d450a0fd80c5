//! Copilot's boxes: what they are about, how they are drawn, and the keys that answer them.

use serde_json::{Value, json};

use crate::agents::box_queue::Request;
use crate::agents::subjects;
use crate::json;
use crate::status::Ask;
use crate::tracker::{Mark, Question, Subject};
use crate::typing::boxes::{BoxStyle, Menu, Move};

/// No option refuses without words, so `no` is Esc, which also ends the turn.
pub const STYLE: BoxStyle = BoxStyle {
    is_top: |row| row.starts_with(['╭', '─']),
    side: Some('│'),
    is_writing: |_, screen| !screen.hide_cursor(),
    // A plan's first option would start Autopilot.
    approvals: &[
        "Yes",
        "Accept plan and continue in Interactive execution mode (Manual Approval for this \
         session; future defaults unchanged)",
        "Accept plan and continue in Interactive execution mode (Allow All for this session; \
         future defaults unchanged)",
    ],
    open_reason_field,
    // A question's options have no digits.
    open_answer_field: |number, _| vec![Move::Select(number)],
    choose_answer: |number| vec![Move::Select(number), Move::Enter(number)],
    labels_wrap_under_number: true,
    // Its events tell of the next box before that is drawn.
    deaf_for: 300,
    ..BoxStyle::PLAIN
};

fn open_reason_field(menu: &Menu) -> Option<(u32, Vec<Move>)> {
    let starts = ["No, and tell Copilot", "Suggest changes"];
    let field = menu.items.last()?;
    let is_field = starts.iter().any(|start| field.label.starts_with(start));
    is_field.then(|| (field.number, vec![Move::Pick(field.number)]))
}

/// The box for a `permission.requested`.
pub fn permission(data: &Value, agent: Option<&str>) -> Request {
    let request = &data["permissionRequest"];
    let details = ["fullCommandText", "fileName", "path", "url", "toolName"];
    let detail = details.iter().find_map(|name| request.get(name));
    let detail = detail.unwrap_or(&request["kind"]);
    Request::new(data["requestId"].as_str(), agent, Ask::Permission, detail)
        .about(approval(request))
}

pub fn approval(request: &Value) -> Option<Subject> {
    let words = |text: &Value| Some(Mark::Words(text.as_str()?.to_owned()));
    let tool = &request["toolName"];
    match request["kind"].as_str()? {
        "shell" => {
            let input = json!({"command": request["fullCommandText"]});
            subjects::call("bash", &input, "command", subjects::command_mark(&input))
        }
        "write" => {
            let input =
                json!({"path": request["fileName"], "diff": request["diff"].as_str()?.trim()});
            let mark = subjects::file_mark(request["fileName"].as_str()?);
            subjects::call("edit", &input, "path", mark)
        }
        "url" => {
            let input = json!({"url": request["url"]});
            subjects::call("fetch", &input, "url", words(&request["url"]))
        }
        "mcp" | "custom-tool" => subjects::call(tool.as_str()?, &request["args"], "", words(tool)),
        _ => None,
    }
}

/// The box that a `tool.execution_start` opens, if its tool asks the user.
pub fn of_tool(data: &Value, agent: Option<&str>) -> Option<Request> {
    let arguments = &data["arguments"];
    let (ask, detail, subject) = match data["toolName"].as_str()? {
        "ask_user" => (Ask::Question, &arguments["message"], form(arguments)),
        // The plan is in a file, of which the call has only a summary.
        "exit_plan_mode" => (Ask::Plan, &arguments["summary"], None),
        _ => return None,
    };
    Some(Request::new(data["toolCallId"].as_str(), agent, ask, detail).about(subject))
}

/// A form has a page for each field. vord fills one in only if each is a choice of one option.
fn form(arguments: &Value) -> Option<Subject> {
    let fields = arguments["requestedSchema"]["properties"].as_object()?;
    let mut text = json::message(&arguments["message"]);
    let mut questions: Vec<Question> = Vec::new();
    for (name, field) in fields {
        let title = format!("{}:", field["title"].as_str().unwrap_or(name));
        let labels = labels(field)?;
        let options: Vec<Value> = labels.iter().map(|it| json!({"label": it})).collect();
        text += &format!("\n\n{title}");
        if let Some(description) = field["description"].as_str() {
            text += &format!(" {description}");
        }
        text += &subjects::listing(&options);
        questions.push(Question {
            text: title,
            labels,
            is_multiple: false,
        });
    }
    Some(Subject {
        ask: Ask::Question,
        text,
        mark: Some(Mark::Words(questions.first()?.text.clone())),
        questions,
    })
}

fn labels(field: &Value) -> Option<Vec<String>> {
    if field["type"] == "boolean" {
        return Some(vec!["Yes".to_owned(), "No".to_owned()]);
    }
    let lists = ["oneOf", "enumNames", "enum"];
    let options = lists.iter().find_map(|name| field[name].as_array())?;
    let label = |option: &Value| Some(option.as_str().or(option["title"].as_str())?.to_owned());
    options.iter().map(label).collect()
}
