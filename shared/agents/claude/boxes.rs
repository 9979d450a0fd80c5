//! Claude's boxes: what they are about, how they are drawn, and the keys that answer them.

use serde_json::Value;

use crate::agents::subjects;
use crate::tracker::{Mark, Subject};
use crate::typing::boxes::{BoxStyle, Menu, Move, TAB};

pub const STYLE: BoxStyle = BoxStyle {
    is_top: |row| row.starts_with("────"),
    is_writing,
    hides_field: |_| false,
    approvals: &["Yes", "Yes, manually approve edits", "Yes, enter plan mode"],
    refusals: &["No", "No, and tell Claude what to do differently"],
    answer_field: "Type something",
    open_reason_field,
    // In a multiple choice the digit would only tick the field.
    open_answer_field: |number, is_multiple| {
        if is_multiple {
            vec![Move::Select(number)]
        } else {
            vec![Move::Pick(number)]
        }
    },
    after_ticks: &[Move::Press(TAB), Move::PressButton],
    enter_ticks_field: false,
    fields_have_lines: true,
    single_question_mark: Some("Ask · "),
    subagent_mark: Some("· from the"),
    draft_mark: Some("Send or clear your message"),
    pause_mark: Some("You can answer in a moment"),
    deaf_for: 250,
    ..BoxStyle::PLAIN
};

/// What the box for a hook's tool call is about.
pub fn subject(hook: &Value) -> Option<Subject> {
    let input = &hook["tool_input"];
    match hook["tool_name"].as_str()? {
        "AskUserQuestion" => subjects::questions(input),
        "ExitPlanMode" => Some(subjects::plan(input["plan"].as_str()?.to_owned())),
        // Its arguments may have any names, and its box shows them in its own way.
        tool if tool.starts_with("mcp__") => subjects::call(tool, input, "command", None),
        tool => {
            let file = input["file_path"].as_str().and_then(subjects::file_mark);
            let lead = if file.is_some() {
                "file_path"
            } else {
                "command"
            };
            let url = input["url"].as_str().map(|url| Mark::Words(url.to_owned()));
            let mark = subjects::command_mark(input).or(file).or(url);
            subjects::call(tool, input, lead, mark)
        }
    }
}

/// The cursor stands on the selection's arrow, unless that option is a text field.
fn is_writing(menu: &Menu, screen: &vt100::Screen) -> bool {
    let (row, column) = screen.cursor_position();
    let selected = menu.selected();
    selected.is_some_and(|item| item.rows.contains(&row) && column >= item.column)
}

fn open_reason_field(menu: &Menu) -> Option<(u32, Vec<Move>)> {
    let last = menu.items.last()?;
    let number = last.number;
    if last.label.starts_with("Tell Claude what to change") {
        return Some((number, vec![Move::Pick(number)]));
    }
    let takes_reason = last.label.starts_with("No") && menu.footer.contains("to amend");
    takes_reason.then(|| (number, vec![Move::Select(number), Move::Press(TAB)]))
}
