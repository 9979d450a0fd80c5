//! The board in notes.

use super::*;

#[test]
fn the_board_comes_with_the_first_prompt_and_later_only_its_changes() {
    let mut talk = Conversation::new("", &[]);
    for number in 0..17 {
        talk.add_item(&format!("Item {number}."));
    }
    let assign = |session: &str| {
        Some(Assignee {
            session: Some(session.into()),
            name: "Ada".into(),
        })
    };
    talk.board()
        .amend(1, |item| item.assignee = assign("other"))
        .unwrap();
    talk.situation.is_prompt = false;
    assert_eq!(talk.hook(), "");
    talk.situation.is_prompt = true;
    check(
        &talk.hook(),
        &[
            "\"Item 0.\" (belongs to \"Ada\")",
            "Item 14.",
            "and 2 more",
            blocks::MANUAL,
        ],
        &["Item 15.", "The why"],
    );
    assert_eq!(talk.hook(), "");
    let brief = talk.add_item("Brief");
    talk.add_item("Fresh");
    for number in [brief, 2] {
        talk.board()
            .amend(number, |item| item.is_done = true)
            .unwrap();
    }
    talk.board()
        .amend(3, |item| item.assignee = assign("own"))
        .unwrap();
    check(
        &talk.hook(),
        &["new: #19 \"Fresh\"", "done: #2", "#3 \"Item 2.\" (yours)"],
        &["Brief", "Item 0."],
    );
}

#[test]
fn an_empty_board_says_once_what_belongs_on_it() {
    let mut talk = Conversation::new("", &[]);
    talk.situation.channel.is_shown = true;
    talk.board();
    let note = talk.hook();
    assert!(
        note.contains("is empty") && note.lines().count() == 1,
        "{note}"
    );
    assert_eq!(talk.hook(), "");
}
