//! Gemini's boxes: what they are about, how they are drawn, and the keys that answer them.

use serde_json::{Value, json};

use super::dialogue::{edited_file, parts};
use crate::agents::subjects;
use crate::tracker::{Mark, Question, Subject};
use crate::typing::ENTER;
use crate::typing::boxes::{BoxStyle, Menu, Move};

pub const STYLE: BoxStyle = BoxStyle {
    is_top: |row| row.trim_start().starts_with('╭'),
    side: Some('│'),
    pointer: Some('●'),
    // The hints below lag behind. Outside a field, the cursor is below the box.
    is_writing: |menu, screen| {
        let (row, _) = screen.cursor_position();
        menu.selected().is_some_and(|it| it.rows.contains(&row))
    },
    approvals: &["Allow once", "Yes, manually accept edits"],
    // It ends the turn, and opens no field.
    refusals: &["No, suggest changes"],
    answer_field: "Enter ",
    open_reason_field,
    // A list shows three options at a time.
    open_answer_field: |number, _| vec![Move::Select(number), Move::ExpectEmpty(number)],
    answer_multiple: Some(answer_multiple),
    review_key: |menu| menu.body.contains("Review your answers:").then_some(ENTER),
    ..BoxStyle::PLAIN
};

/// What a tool call would ask about. A plan lies in a file, so only its box tells of it.
pub fn subject(call: &Value) -> Option<Subject> {
    let tool = call["name"].as_str()?;
    let input = &call["args"];
    let (lead, mark) = match (tool, edited_file(&call["name"], input)) {
        ("ask_user", _) => return questions(input),
        ("exit_plan_mode", _) => return None,
        ("run_shell_command", _) => ("command", subjects::command_mark(input)?),
        (_, Some(file)) => ("file_path", subjects::file_mark(file)?),
        _ => (
            "prompt",
            Mark::Words(call["displayName"].as_str()?.to_owned()),
        ),
    };
    subjects::call(tool, input, lead, Some(mark))
}

fn questions(input: &Value) -> Option<Subject> {
    let mut asked: Vec<Value> = Vec::new();
    for question in parts(&input["questions"]) {
        let options = match question["type"].as_str() {
            Some("yesno") => json!([{"label": "Yes"}, {"label": "No"}]),
            Some("text") => json!([]),
            _ => question["options"].clone(),
        };
        // The box draws Markdown.
        let text = question["question"].as_str()?.replace('`', "");
        asked.push(json!({
            "question": text.replace("**", ""),
            "options": options,
            "multiSelect": question["multiSelect"],
        }));
    }
    subjects::questions(&json!({"questions": asked}))
}

fn open_reason_field(menu: &Menu) -> Option<(u32, Vec<Move>)> {
    let field = menu.items.last()?;
    let is_empty_field = field.label.starts_with("Type your feedback");
    is_empty_field.then(|| (field.number, vec![Move::Pick(field.number)]))
}

/// After the model's options come `All of the above` and the text field, whose Enter submits the
/// page even while it is empty. An arrow that leaves the field again can get lost.
fn answer_multiple(question: &Question, chosen: &[u32], text: Option<&str>) -> Vec<Move> {
    let own = question.labels.len() as u32;
    let field = if own > 1 { own + 2 } else { own + 1 };
    let mut moves: Vec<Move> = Vec::new();
    for number in 1..=own {
        moves.push(Move::Select(number));
        moves.push(Move::Tick(number, chosen.contains(&number)));
    }
    moves.extend([Move::Select(field), Move::ExpectEmpty(field)]);
    moves.extend(text.map(|text| Move::Write(field, text.to_owned())));
    moves.push(Move::Enter(field));
    moves
}
