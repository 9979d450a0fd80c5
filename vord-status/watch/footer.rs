//! The bottom of the live view: what came of the last keys, and which keys there are.

use std::time::{Duration, Instant};

use ratatui::style::Stylize;
use ratatui::text::Line;
use vord::status::Ask;
use vord::text::{clean, width};

use super::editor::Purpose;
use super::form::Form;

/// How long a success stays.
const SUCCESS_TIME: Duration = Duration::from_secs(5);
/// A failure stays until a key is pressed, and at least this long.
const FAILURE_TIME: Duration = Duration::from_secs(3);
const MAX_NOTICES: usize = 3;

pub const HELP: &str = "\
y n     yes, this once; no
1-9     choose an option
t       answer in words, or say why not
r       reply; Tab: queue it, or steer
x       stop the turn
c       drop the queued prompts
enter   jump to the session
j k     move; also arrows, g, G
J K     scroll; ctrl-f ctrl-b by pages
space   details and the last answer
v       the screen in place of the box
/       filter; esc clears it
R       rename
s p d   seen; park or unpark; dismiss
q       quit; ctrl-z suspends

Several questions, a multiple choice:
enter goes on and sends, backspace
goes back, esc starts again.

In a text: ctrl-j breaks the line,
ctrl-u clears, esc keeps it for later,
up brings back the last one kept.

Marks: ● flag  ? question  » queued
⇄ shared checkout  ⚑ board question
✉ message from an agent
⊘ an edit was refused  ~ unwrapped";

/// The results of the last keys.
#[derive(Default)]
pub struct Notices(Vec<Notice>);

struct Notice {
    text: String,
    is_failure: bool,
    at: Instant,
}

impl Notices {
    pub fn add(&mut self, result: Result<String, String>) {
        let is_failure = result.is_err();
        let (Ok(text) | Err(text)) = result;
        self.0.retain(|it| it.is_failure && it.text != text);
        if self.0.len() == MAX_NOTICES {
            self.0.remove(0);
        }
        self.0.push(Notice {
            text,
            is_failure,
            at: Instant::now(),
        });
    }

    /// To be called for each key. One that was already on its way takes away nothing unread.
    pub fn acknowledge(&mut self) {
        self.0.retain(|it| it.at.elapsed() < FAILURE_TIME);
    }

    /// The newest first.
    pub fn lines(&self) -> impl Iterator<Item = Line<'static>> {
        let current = self.0.iter().rev();
        let current = current.filter(|it| it.is_failure || it.at.elapsed() < SUCCESS_TIME);
        current.map(|it| Line::from(clean(&it.text)).bold())
    }
}

/// The keys that matter most come first. As many as fit are shown.
pub fn list_hints(form: Option<&Form>, columns: usize) -> Line<'static> {
    let keys: &[&str] = match form {
        Some(form) if form.is_begun() => {
            let keys = [
                "1-9 pick",
                "enter go on",
                "esc undo",
                "t words",
                "backspace back",
            ];
            return hints(&keys, &[], columns);
        }
        Some(form) => match form.kind() {
            Ask::Question => &["1-9 pick", "t words", "n no", "enter jump", "j/k move"],
            Ask::Dialog => &["1-9 pick", "v screen", "enter jump", "j/k move"],
            Ask::Permission | Ask::Plan => &[
                "y yes",
                "n no",
                "1-9 pick",
                "t no, because",
                "enter jump",
                "j/k move",
            ],
        },
        None => &[
            "r reply",
            "enter jump",
            "x stop",
            "s seen",
            "/ filter",
            "space details",
            "j/k move",
            "p park",
            "d dismiss",
        ],
    };
    hints(keys, &["? keys", "q quit"], columns)
}

/// For a session without a wrapper, which takes no orders.
pub fn unwrapped_hints(columns: usize) -> Line<'static> {
    let keys = ["enter jump", "/ filter", "j/k move"];
    hints(&keys, &["? keys", "q quit"], columns)
}

pub fn editor_hints(purpose: &Purpose, columns: usize) -> Line<'static> {
    let keys: &[&str] = match purpose {
        Purpose::Reply(..) => &[
            "enter send",
            "esc close",
            "tab queue/steer",
            "ctrl-j new line",
        ],
        Purpose::Reason(..) | Purpose::Answer(..) => {
            &["enter send", "esc close", "ctrl-j new line"]
        }
        Purpose::Name(_) => &["enter rename", "esc close", "ctrl-u clear"],
        Purpose::Filter => &["enter keep", "esc clear"],
    };
    hints(keys, &[], columns)
}

pub fn help_hints(columns: usize) -> Line<'static> {
    hints(&["j/k scroll", "any other key closes"], &[], columns)
}

fn hints(keys: &[&str], always: &[&str], columns: usize) -> Line<'static> {
    let with_first = |count: usize| [&keys[..count], always].concat().join("  ");
    let mut longest_first = (0..=keys.len()).rev().map(with_first);
    let fitting = longest_first.find(|text| width(text) <= columns);
    Line::from(fitting.unwrap_or_else(|| with_first(0))).dim()
}
