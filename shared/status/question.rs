//! Questions that wait for the user while the session stays green: one that the agent asks in
//! mid-turn, and one that ends a turn whose workers or wake-up hide the finish.

use super::event::Outcome;
use super::facts::{Answer, Facts, MAX_DETAIL_CHARS};
use crate::text::excerpt;

impl Facts {
    /// Whether any source has told what the model said in the latest turn.
    pub fn knows_answer(&self) -> bool {
        self.transient.answer != Answer::Unknown
    }

    pub(super) fn ask_in_turn(&mut self, question: Option<&str>) {
        if self.turn.is_some() {
            self.question = question.and_then(|text| excerpt(text, MAX_DETAIL_CHARS));
        }
    }

    pub(super) fn take_answer(&mut self, text: &str) {
        self.confirm_turn();
        self.drop_closing_question();
        let question = closing_question(text).and_then(|line| excerpt(line, MAX_DETAIL_CHARS));
        self.transient.answer = question.map_or(Answer::Statement, Answer::Question);
    }

    pub(super) fn drop_closing_question(&mut self) {
        if self.turn.is_none() {
            self.question = None;
            self.transient.answer = Answer::Statement;
        }
    }

    /// Runs after every event, since the answer, the turn's end and its workers come to light in
    /// any order.
    pub(super) fn place_question(&mut self, is_tick: bool) {
        let is_held_green = self.is_busy() || self.wakeup.is_some();
        let Some(outcome) = &mut self.outcome else {
            return;
        };
        if outcome.what != Outcome::Finished {
            self.question = None;
        } else if is_held_green {
            if self.question.is_none()
                && !self.follow_up
                && let Answer::Question(question) = &self.transient.answer
            {
                self.question = Some(question.clone());
            }
        } else if let Some(question) = self.question.take() {
            outcome.detail = Some(question);
            // A worker that has ended is news. One that vord has merely stopped waiting for is not.
            self.announced = is_tick;
        }
    }
}

/// The answer's last line, if it asks something. A list of choices may stand below it.
fn closing_question(answer: &str) -> Option<&str> {
    for line in answer.lines().rev().map(str::trim) {
        if asks(line) {
            return Some(line);
        }
        if !line.is_empty() && !is_list_item(line) {
            break;
        }
    }
    None
}

/// Whether a sentence in the line ends with a question mark. One in a URL or in code does not.
fn asks(line: &str) -> bool {
    let mut prose = line.split('`').step_by(2);
    let ends_question = |word: &str| {
        let bare = word.trim_end_matches(['*', '_', ')', '"', '\'', '”', '’']);
        bare.ends_with('?') || word.contains(['？', '؟'])
    };
    prose.any(|text| text.split_whitespace().any(ends_question))
}

fn is_list_item(line: &str) -> bool {
    let Some((marker, _)) = line.split_once(' ') else {
        return false;
    };
    match marker.strip_suffix(['.', ')']) {
        Some(label) => label.len() == 1 || label.parse::<u8>().is_ok(),
        None => matches!(marker, "-" | "*" | "+" | "•"),
    }
}
