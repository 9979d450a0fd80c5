//! The steps of an answer. Each looks at the box before it names a key, and none repeats a key
//! that has had no effect.

use super::shown::shows_page;
use super::{BoxStyle, Menu, essence};
use crate::tracker::Question;
use crate::typing::composer::cells;
use crate::typing::keyboard::BEFORE_ENTER;
use crate::typing::{ENTER, Sight};

const UP: &[u8] = b"\x1b[A";
const LEFT: &[u8] = b"\x1b[D";
const RIGHT: &[u8] = b"\x1b[C";
const DOWN: &[u8] = b"\x1b[B";
/// A field has taken a paste when this many of its last characters stand before the cursor.
const ECHO_CHARS: usize = 3;

/// One step of an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Move {
    Press(&'static [u8]),
    /// Presses an option's digit.
    Pick(u32),
    /// Goes to an option with the arrow keys.
    Select(u32),
    /// Ticks an option of a multiple choice, or takes its tick away.
    Tick(u32, bool),
    /// Presses Enter if the last key went to a button, and not to the next page.
    PressButton,
    /// Goes on once this option's text field is open, if it is empty. A list that scrolls shows that late.
    ExpectEmpty(u32),
    /// Pastes into an option's text field once that is open, and waits until it shows there.
    Write(u32, String),
    /// Presses Enter, unless another option is selected than this one.
    Enter(u32),
    /// Waits for the page of this question.
    Await(Question),
    /// Submits the answers, if the agent asks for that.
    Review,
}

/// How far a move has come.
pub(super) enum Progress {
    Done,
    /// It needs this key, and must then be asked again.
    Needs(Vec<u8>),
    /// It is done with this key.
    EndsWith(Vec<u8>),
    /// With what is in the way.
    Waits(&'static str),
}

/// What a move looks at.
pub(super) struct Look<'a> {
    pub sight: &'a Sight<'a>,
    pub style: &'a BoxStyle,
    pub menu: &'a Menu,
    /// The last key has had its effect, or there was none.
    pub has_reacted: bool,
    /// The box as it was at the last key.
    pub before: &'a Menu,
    /// The last key was this move's.
    pub has_typed: bool,
}

impl Move {
    pub(super) fn progress(&self, look: &Look) -> Progress {
        let menu = look.menu;
        if !look.has_reacted {
            return Progress::Waits("the box did not take the key");
        }
        match self {
            Self::Press(key) => Progress::EndsWith(key.to_vec()),
            Self::Pick(number) => Progress::EndsWith(digit(*number)),
            Self::Select(number) => select(*number, look),
            Self::Write(number, _) | Self::Enter(number)
                if menu.selected().is_some_and(|it| it.number != *number) =>
            {
                Progress::Waits("the box has selected another option, so vord did not press Enter")
            }
            Self::Enter(_) => Progress::EndsWith(ENTER.to_vec()),
            Self::Tick(number, wanted) => match menu.item(*number).and_then(|it| it.is_ticked) {
                Some(is_ticked) if is_ticked == *wanted => Progress::Done,
                None if !wanted => Progress::Done,
                Some(_) if !look.has_typed => Progress::Needs(digit(*number)),
                _ => Progress::Waits("the box does not show the choice"),
            },
            Self::PressButton if menu.selected().is_none() && menu.body == look.before.body => {
                Progress::EndsWith(ENTER.to_vec())
            }
            Self::PressButton => Progress::Done,
            Self::ExpectEmpty(_) if !(look.style.is_writing)(menu, look.sight.screen) => {
                Progress::Waits("the box did not open its text field")
            }
            Self::ExpectEmpty(number) => match menu.item(*number) {
                Some(field) if look.style.is_empty_field(field) => Progress::Done,
                _ => Progress::Waits("the user has written in this box"),
            },
            Self::Write(_, text) => write(text, look),
            Self::Await(question) => {
                let has_turned = !menu.has_top || menu.body != look.before.body;
                if has_turned && shows_page(menu, question) {
                    Progress::Done
                } else {
                    Progress::Waits("the next question did not show")
                }
            }
            Self::Review => match (look.style.review_key)(menu) {
                Some(key) => Progress::EndsWith(key.to_vec()),
                None => Progress::Waits("the box did not take the answers"),
            },
        }
    }
}

fn digit(number: u32) -> Vec<u8> {
    number.to_string().into_bytes()
}

/// An arrow must have moved the selection before the next is pressed. One that was still on its way
/// would take the Enter to another option.
fn select(number: u32, look: &Look) -> Progress {
    let selection = |menu: &Menu| menu.selected().map(|item| item.number);
    let (back, forth) = if look.menu.has_buttons {
        (LEFT, RIGHT)
    } else {
        (UP, DOWN)
    };
    match selection(look.menu) {
        selected if look.has_typed && selected == selection(look.before) => {
            Progress::Waits("the box did not take the key")
        }
        Some(selected) if selected == number => Progress::Done,
        Some(selected) if selected < number => Progress::Needs(forth.to_vec()),
        Some(_) => Progress::Needs(back.to_vec()),
        None => Progress::Waits("the box shows no selection"),
    }
}

fn write(text: &str, look: &Look) -> Progress {
    let sight = look.sight;
    if look.has_typed {
        let quiet = sight.since_edit.min(sight.since_write);
        let is_taken = shows_end(text, sight.screen) || (look.style.hides_field)(sight.screen);
        if quiet >= BEFORE_ENTER && is_taken {
            return Progress::Done;
        }
        return Progress::Waits("the box did not show the text, so vord did not press Enter");
    }
    if !(look.style.is_writing)(look.menu, sight.screen) {
        return Progress::Waits("the box did not open its text field");
    }
    // The space keeps a last `\` or `@x` from taking the Enter.
    let line = if look.style.fields_have_lines {
        format!("{text} ")
    } else {
        text.replace(['\n', '\t'], " ")
    };
    Progress::Needs(sight.keyboard.paste(&line, sight.screen))
}

/// Whether the text, or the label that stands for a large paste, ends at the cursor.
fn shows_end(text: &str, screen: &vt100::Screen) -> bool {
    let (row, column) = screen.cursor_position();
    let above = cells(screen, row.saturating_sub(1), 0..screen.size().1.get());
    let shown = essence(&(above + &cells(screen, row, 0..column)));
    let typed: Vec<char> = essence(text).chars().collect();
    let end = String::from_iter(&typed[typed.len().saturating_sub(ECHO_CHARS)..]);
    shown.ends_with(&end) || shown.ends_with(']')
}
