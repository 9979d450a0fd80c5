//! The box that is on the screen, joined with what the signals have told of it.

use vt100::Screen;

use super::matching::find_subject;
use super::{BoxStyle, Menu, essence};
use crate::respond::{BoxOption, BoxQuestion, OpenBox};
use crate::screen::Reading;
use crate::status::{Ask, Fact};
use crate::tracker::{Pending, Question, Subjects};
use crate::typing::composer::row_text;

/// Whether keys would reach the box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Focus {
    Held,
    /// They would go to the user's draft.
    OnDraft,
    Coming,
}

/// The open box, as the screen of one moment shows it.
pub struct ShownBox<'a> {
    pub(super) ask: Ask,
    pub(super) menu: Menu,
    pub(super) focus: Focus,
    /// What it is about, if that is known beyond doubt.
    pub(super) pending: Option<&'a Pending>,
}

/// What tells one box from the next, whatever the serial numbers say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    ask: Ask,
    body: String,
    has_top: bool,
    pub(super) subject: Option<u64>,
}

impl Identity {
    pub fn fits(&self, other: &Self) -> bool {
        let same_subject = self.subject.zip(other.subject).map(|(a, b)| a == b);
        if self.ask != other.ask || same_subject == Some(false) {
            return false;
        }
        // Questions have pages, and the top of a box that grows may leave the screen.
        let is_paged = self.ask == Ask::Question && same_subject == Some(true);
        is_paged || self.is_end_of(other) || other.is_end_of(self)
    }

    fn is_end_of(&self, whole: &Self) -> bool {
        self.body == whole.body || !self.has_top && whole.body.ends_with(&self.body)
    }
}

impl<'a> ShownBox<'a> {
    /// `ask` is the kind of the box that is open by the facts. `None` if the screen shows no box.
    pub fn read(
        screen: &Screen,
        reading: &Reading,
        ask: Ask,
        subjects: &'a Subjects,
        style: Option<&BoxStyle>,
    ) -> Option<Self> {
        let all = 0..screen.size().0.get();
        let (menu, focus) = match style {
            Some(style) => read_styled(screen, reading, style)?,
            None => {
                let mut written = all
                    .clone()
                    .filter(|&row| !row_text(screen, row).trim().is_empty());
                let first = written.nth(reading.box_line()?)?;
                let menu = Menu::read(screen, first..all.end, &BoxStyle::PLAIN);
                (menu, Focus::Held)
            }
        };
        Some(Self {
            ask,
            pending: find_subject(subjects, ask, &menu),
            menu,
            focus,
        })
    }

    pub fn identity(&self) -> Identity {
        Identity {
            ask: self.ask,
            body: essence(&self.menu.body),
            has_top: self.menu.has_top,
            subject: self.pending.map(|pending| pending.number),
        }
    }

    /// The box as `peek` gives it. Without `shown`, only the facts tell of it.
    pub fn describe(shown: Option<&Self>, id: u64, open: &Fact<Ask>) -> OpenBox {
        let mut described = OpenBox {
            id,
            kind: open.what,
            text: open.detail.clone().unwrap_or_default(),
            complete: false,
            options: Vec::new(),
            questions: Vec::new(),
        };
        let Some(shown) = shown else {
            return described;
        };
        let items = shown.menu.items.iter();
        described.options = items.map(|item| option(item.number, &item.label)).collect();
        if let Some(Pending { subject, .. }) = shown.pending {
            described.text = subject.text.clone();
            described.complete = true;
            described.questions = subject.questions.iter().map(describe_question).collect();
        } else if !shown.menu.body.is_empty() {
            described.text = shown.menu.body.clone();
        }
        // The model's own labels are whole, even where the screen has cut or lost them.
        if let Some(page) = page_on_show(&shown.menu, shown.questions()) {
            let own = describe_question(&shown.questions()[page]).options;
            described
                .options
                .retain(|it| it.number as usize > own.len());
            described.options.splice(0..0, own);
        }
        described
    }

    pub(super) fn questions(&self) -> &'a [Question] {
        self.pending.map_or(&[], |it| &it.subject.questions)
    }
}

/// The index of the question that the screen shows, unless it could as well be another.
pub(super) fn page_on_show(menu: &Menu, questions: &[Question]) -> Option<usize> {
    let mut fitting: Vec<usize> = (0..questions.len()).collect();
    fitting.retain(|&page| shows_page(menu, &questions[page]));
    // One question may be a part of another.
    let is_part = |page: usize, of: usize| {
        let (part, whole) = (&questions[page].text, &questions[of].text);
        menu.has_top && part != whole && whole.contains(part)
    };
    let explains_all = |&one: &usize| fitting.iter().all(|&it| it == one || is_part(it, one));
    fitting.iter().copied().find(explains_all)
}

/// Whether the screen holds this question and its options, as far as it holds any.
pub(super) fn shows_page(menu: &Menu, question: &Question) -> bool {
    let has_labels = (1..).zip(&question.labels).all(|(number, label)| {
        let Some(item) = menu.item(number) else {
            return true;
        };
        let (shown, label) = (essence(&item.label), essence(label));
        label.starts_with(&shown) || shown.starts_with(&label)
    });
    let has_text = !menu.has_top || essence(&menu.body).contains(&essence(&question.text));
    has_labels && has_text && !menu.items.is_empty()
}

fn read_styled(screen: &Screen, reading: &Reading, style: &BoxStyle) -> Option<(Menu, Focus)> {
    let all = 0..screen.size().0.get();
    // One page of a box may fit no rule, but it has taken the composer's place all the same.
    if reading.live_box().is_some() || !reading.shows_composer() {
        let menu = Menu::read(screen, all, style);
        let is_box = reading.live_box().is_some() || menu.selected().is_some();
        return is_box.then_some((menu, Focus::Held));
    }
    let marks = [
        (style.draft_mark, Focus::OnDraft),
        (style.pause_mark, Focus::Coming),
    ];
    all.rev().find_map(|row| {
        let text = row_text(screen, row);
        let begins = |mark: &str| text.trim_start().starts_with(mark);
        let (_, focus) = marks.iter().find(|(mark, _)| mark.is_some_and(begins))?;
        Some((Menu::read(screen, 0..row, style), *focus))
    })
}

fn describe_question(question: &Question) -> BoxQuestion {
    let labels = (1..).zip(&question.labels);
    BoxQuestion {
        text: question.text.clone(),
        multiple: question.is_multiple,
        options: labels.map(|(number, it)| option(number, it)).collect(),
    }
}

fn option(number: u32, label: &str) -> BoxOption {
    BoxOption {
        number,
        label: label.to_owned(),
    }
}
