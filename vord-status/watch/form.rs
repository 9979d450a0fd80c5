//! The box that is on show, and an answer to it that takes more than one key.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use ratatui::style::Stylize;
use ratatui::text::Line;
use vord::respond::{Answer, BoxQuestion, Choice, OpenBox};
use vord::status::Ask;
use vord::text::{clean, fit};

/// A box takes keys once it has been on show this long, so that a key that was meant for one box
/// never lands on the next.
pub const READING_TIME: Duration = Duration::from_millis(500);

/// One box, from when it was first drawn until it no longer is.
pub struct Form {
    pub session: String,
    open_box: OpenBox,
    /// `None` until its first picture has been written to the terminal, which can take a while.
    shown_since: Option<Instant>,
    /// The options that were chosen for the earlier questions.
    chosen: Vec<Vec<u32>>,
    /// Those that are ticked in the current one.
    ticked: Vec<u32>,
    /// The free answer to one of them.
    text: Option<String>,
}

/// What a key has led to.
pub enum Progress {
    Partial,
    NeedsText,
    Whole(Answer),
}

impl Form {
    pub fn new(session: &str, open_box: &OpenBox) -> Self {
        Self {
            session: session.to_owned(),
            open_box: open_box.clone(),
            shown_since: None,
            chosen: Vec::new(),
            ticked: Vec::new(),
            text: None,
        }
    }

    /// A box of which more has become known must be read anew.
    pub fn is_for(&self, session: &str, other: &OpenBox) -> bool {
        let own = &self.open_box;
        let is_same_box = self.session == session && own.id == other.id;
        let is_as_known = own.complete == other.complete && own.options == other.options;
        is_same_box && is_as_known && own.questions == other.questions
    }

    pub fn box_id(&self) -> u64 {
        self.open_box.id
    }

    pub fn kind(&self) -> Ask {
        self.open_box.kind
    }

    pub fn note_drawn(&mut self) {
        self.shown_since.get_or_insert_with(Instant::now);
    }

    pub fn has_been_read(&self) -> bool {
        self.shown_since
            .is_some_and(|at| at.elapsed() >= READING_TIME)
    }

    /// Whether its answer ends with Enter.
    pub fn has_steps(&self) -> bool {
        let questions = &self.open_box.questions;
        questions.len() > 1 || questions.iter().any(|question| question.multiple)
    }

    pub fn is_begun(&self) -> bool {
        !self.chosen.is_empty() || !self.ticked.is_empty()
    }

    pub fn clear(&mut self) {
        self.chosen.clear();
        self.ticked.clear();
        self.text = None;
    }

    /// `y` or `n`. Among several questions it picks the option of that name.
    pub fn say(&mut self, choice: Choice) -> Result<Progress> {
        let word = if choice == Choice::Yes { "yes" } else { "no" };
        if self.has_steps() {
            let mut options = self.question().into_iter().flat_map(|it| &it.options);
            if let Some(option) = options.find(|it| it.label.eq_ignore_ascii_case(word)) {
                return self.pick(option.number);
            }
            let refuses_all = choice == Choice::No && !self.is_begun();
            ensure!(refuses_all, "choose an option by its number");
        }
        Ok(self.answer(vec![choice], None))
    }

    pub fn pick(&mut self, number: u32) -> Result<Progress> {
        if self.open_box.questions.is_empty() {
            return Ok(self.answer(vec![Choice::Options(vec![number])], None));
        }
        let Some(question) = self.question() else {
            bail!("Enter sends these answers");
        };
        let field = free_answer_number(question);
        ensure!(number <= field, "the question has no option {number}");
        if let Some(index) = self.ticked.iter().position(|it| *it == number) {
            self.ticked.remove(index);
            if number == field {
                self.text = None;
            }
            return Ok(Progress::Partial);
        }
        if number == field {
            return Ok(Progress::NeedsText);
        }
        Ok(self.take(number))
    }

    /// The reason for `no`, or a free answer to the current question.
    pub fn write(&mut self, text: String) -> Result<Progress> {
        if self.kind() != Ask::Question {
            return Ok(self.answer(vec![Choice::No], Some(text)));
        }
        if !self.has_steps() {
            return Ok(self.answer(Vec::new(), Some(text)));
        }
        let Some(field) = self.question().map(free_answer_number) else {
            bail!("each question has its answer");
        };
        let is_free = self.text.is_none() || self.ticked.contains(&field);
        ensure!(is_free, "only one question can have a free answer");
        self.ticked.retain(|number| *number != field);
        self.text = Some(text);
        Ok(self.take(field))
    }

    /// Enter: leaves a multiple choice, and after the last question gives the answer.
    pub fn confirm(&mut self) -> Result<Progress> {
        if self.question().is_some() {
            ensure!(!self.ticked.is_empty(), "choose an option first");
            self.ticked.sort_unstable();
            self.chosen.push(std::mem::take(&mut self.ticked));
        }
        if self.question().is_some() {
            return Ok(Progress::Partial);
        }
        let choices = self.chosen.iter().cloned().map(Choice::Options).collect();
        Ok(self.answer(choices, self.text.clone()))
    }

    /// Takes back the ticks, or else the answer to the question before.
    pub fn back(&mut self) {
        if self.ticked.is_empty() {
            self.chosen.pop();
        }
        self.ticked.clear();
        let mut answered = self.chosen.iter().zip(&self.open_box.questions);
        if !answered.any(|(numbers, question)| numbers.contains(&free_answer_number(question))) {
            self.text = None;
        }
    }

    /// The answers so far, and the current question.
    pub fn lines(&self) -> Vec<Line<'static>> {
        let questions = &self.open_box.questions;
        let mut lines = Vec::new();
        for (numbers, question) in self.chosen.iter().zip(questions) {
            let labels: Vec<String> = numbers.iter().map(|n| self.label(question, *n)).collect();
            let asked = format!("{} ", fit(&question.text, 40));
            lines.push(Line::from(vec![asked.dim(), labels.join(", ").into()]));
        }
        let Some(question) = self.question() else {
            lines.push("Enter sends these answers.".bold().into());
            return lines;
        };
        let place = format!("{}/{}", self.chosen.len() + 1, questions.len());
        lines.push(format!("{place} {}", clean(&question.text)).bold().into());
        for number in 1..=free_answer_number(question) {
            let tick = match question.multiple {
                true if self.ticked.contains(&number) => "[x] ",
                true => "[ ] ",
                false => "",
            };
            lines.push(format!("  {number}. {tick}{}", self.label(question, number)).into());
        }
        lines
    }

    fn question(&self) -> Option<&BoxQuestion> {
        self.open_box.questions.get(self.chosen.len())
    }

    fn take(&mut self, number: u32) -> Progress {
        if !self.has_steps() {
            return self.answer(vec![Choice::Options(vec![number])], None);
        }
        if self.question().is_some_and(|question| question.multiple) {
            self.ticked.push(number);
        } else {
            self.chosen.push(vec![number]);
        }
        Progress::Partial
    }

    fn label(&self, question: &BoxQuestion, number: u32) -> String {
        let option = question.options.iter().find(|it| it.number == number);
        match (option, &self.text) {
            (Some(option), _) => clean(&option.label),
            (None, Some(text)) if self.holds_text(question) => fit(text, 80),
            (None, _) => "In your own words".to_owned(),
        }
    }

    fn holds_text(&self, question: &BoxQuestion) -> bool {
        let numbers = self.chosen.iter().chain([&self.ticked]);
        let mut answers = numbers.zip(&self.open_box.questions);
        answers.any(|(numbers, it)| it == question && numbers.contains(&free_answer_number(it)))
    }

    /// The one place where the view makes an answer, so each has the id of the box on show.
    fn answer(&self, choices: Vec<Choice>, text: Option<String>) -> Progress {
        Progress::Whole(Answer {
            choices,
            text,
            box_id: Some(self.open_box.id),
        })
    }
}

fn free_answer_number(question: &BoxQuestion) -> u32 {
    question.options.len() as u32 + 1
}
