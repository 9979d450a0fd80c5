//! Reads a box in full, and answers it.

mod matching;
mod menu;
mod moves;
mod plan;
mod shown;
mod task;

pub use menu::{Item, Menu};
pub use moves::Move;
pub use shown::{Identity, ShownBox};
pub use task::{ANOTHER_BOX, AnswerTask};

use crate::clock::Millis;
use crate::tracker::Question;

pub const TAB: &[u8] = b"\t";

/// How one agent draws its boxes, and the keys that they take.
#[derive(Debug)]
pub struct BoxStyle {
    /// Reads a box that is no list with a pointer. `None` if the screen shows none.
    pub read_menu: Option<fn(&vt100::Screen) -> Option<Menu>>,
    /// Whether a box begins with this row.
    pub is_top: fn(&str) -> bool,
    /// The line on the left and the right of each row, if a box has a frame.
    pub side: Option<char>,
    /// The sign before the selected option, if it is none of the usual arrows.
    pub pointer: Option<char>,
    /// The further rows of a label begin under its number.
    pub labels_wrap_under_number: bool,
    /// Whether a text field of the box has the keys.
    pub is_writing: fn(&Menu, &vt100::Screen) -> bool,
    /// Whether that field is not drawn.
    pub hides_field: fn(&vt100::Screen) -> bool,
    /// The whole labels that approve this once, and no more.
    pub approvals: &'static [&'static str],
    /// The whole labels that refuse this once, and no more.
    pub refusals: &'static [&'static str],
    /// The start of the label that follows a question's own options, and takes a free answer.
    pub answer_field: &'static str,
    /// Finds the option that refuses with a reason. Without one, the reason follows as a prompt.
    pub open_reason_field: FindField,
    /// Given the field's number, and whether the question is a multiple choice.
    pub open_answer_field: fn(u32, bool) -> Vec<Move>,
    /// Chooses one option of a question, and leaves its page.
    pub choose_answer: fn(u32) -> Vec<Move>,
    /// Answers a multiple choice and leaves it, where digits do not reach all of its options.
    pub answer_multiple: Option<AnswerPage>,
    /// The key that submits the answers, if this is the page that follows the last question
    /// or a button.
    pub review_key: fn(&Menu) -> Option<&'static [u8]>,
    /// Leaves a multiple choice.
    pub after_ticks: &'static [Move],
    /// In a multiple choice, a free answer counts only after Enter.
    pub enter_ticks_field: bool,
    /// Its text fields keep line breaks.
    pub fields_have_lines: bool,
    /// In a box that holds just one question.
    pub single_question_mark: Option<&'static str>,
    /// In a subagent's box.
    pub subagent_mark: Option<&'static str>,
    /// Below a box that takes no keys while the composer holds a draft.
    pub draft_mark: Option<&'static str>,
    /// Below a box that will take keys in a moment.
    pub pause_mark: Option<&'static str>,
    /// A new box ignores keys for this long.
    pub deaf_for: Millis,
}

/// Gives the number of an option that has a text field, and the moves that open the field.
pub type FindField = fn(&Menu) -> Option<(u32, Vec<Move>)>;

/// Given a question, the numbers of the chosen options, and a free answer.
pub type AnswerPage = fn(&Question, &[u32], Option<&str>) -> Vec<Move>;

impl BoxStyle {
    /// For an agent of which only the screen rules are known.
    pub const PLAIN: Self = Self {
        read_menu: None,
        is_top: |_| false,
        side: None,
        pointer: None,
        labels_wrap_under_number: false,
        is_writing: |_, _| false,
        hides_field: |_| false,
        approvals: &[],
        refusals: &[],
        answer_field: "Other",
        open_reason_field: |_| None,
        open_answer_field: |number, _| vec![Move::Pick(number)],
        choose_answer: |number| vec![Move::Pick(number)],
        answer_multiple: None,
        review_key: Menu::submit_option,
        after_ticks: &[],
        enter_ticks_field: false,
        fields_have_lines: false,
        single_question_mark: None,
        subagent_mark: None,
        draft_mark: None,
        pause_mark: None,
        deaf_for: 0,
    };

    fn is_empty_field(&self, item: &Item) -> bool {
        item.label.starts_with(self.answer_field)
    }
}

/// What stays the same of a text however a box wraps and frames it.
fn essence(text: &str) -> String {
    let is_kept = |c: &char| c.is_ascii_graphic() || c.is_alphanumeric();
    text.chars().filter(is_kept).collect()
}
