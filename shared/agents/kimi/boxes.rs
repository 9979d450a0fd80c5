//! Kimi's boxes: what they are about, how they are drawn, and the keys that answer them.

use serde_json::Value;

use crate::agents::subjects;
use crate::tracker::Subject;
use crate::typing::boxes::{BoxStyle, Menu, Move, TAB};

pub const STYLE: BoxStyle = BoxStyle {
    is_top: |row| row.trim_start().starts_with("────") && !row.starts_with("  "),
    is_writing: |menu, _| {
        let hints = ["Type feedback", "type answer"];
        hints.iter().any(|hint| menu.footer.starts_with(hint))
    },
    approvals: &["Approve once", "Approve"],
    refusals: &["Reject"],
    answer_field: "Other",
    open_reason_field,
    after_ticks: &[Move::Press(TAB)],
    enter_ticks_field: true,
    ..BoxStyle::PLAIN
};

/// What an approval is about. A hook has the tool's input, and a wire file only what is displayed.
pub fn approval(request: &Value) -> Option<Subject> {
    let display = &request["display"];
    if display["kind"] == "plan_review" {
        let mut text = display["plan"].as_str()?.to_owned();
        if let Some(options) = display["options"].as_array() {
            text += &subjects::listing(options);
        }
        return Some(subjects::plan(text));
    }
    let tool = request["tool_name"]
        .as_str()
        .or(request["toolName"].as_str())?;
    let file = display["path"].as_str().and_then(subjects::file_mark);
    let lead = if file.is_some() { "path" } else { "command" };
    let mark = subjects::command_mark(display).or(file);
    let mut input = display.clone();
    let holds_all = ["command", "content", "after"].map(|name| display[name].is_string());
    if holds_all.contains(&true) {
        let is_layout = |name: &str| matches!(name, "kind" | "language" | "operation");
        input.as_object_mut()?.retain(|name, _| !is_layout(name));
    } else {
        input = request["tool_input"].clone();
    }
    subjects::call(tool, &input, lead, mark)
}

fn open_reason_field(menu: &Menu) -> Option<(u32, Vec<Move>)> {
    let mut items = menu.items.iter();
    let field = items.rfind(|item| matches!(&*item.label, "Reject with feedback" | "Revise"))?;
    Some((field.number, vec![Move::Pick(field.number)]))
}
