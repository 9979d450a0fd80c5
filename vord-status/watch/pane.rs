//! The lower pane: the selected session's box, its screen, or what its record tells.

use ratatui::style::Stylize;
use ratatui::text::Line;
use vord::respond::{OpenBox, Peek};
use vord::screen::{Emulator, Size};
use vord::summary::Summary;
use vord::text::{clean, fit, width};
use vord::tui;

use super::form::Form;
use super::peeker::Peeked;
use super::picture::line;
use super::wrap::{wrap, wrap_screen_row};
use crate::labels;
use crate::overview::Overview;
use crate::style::{Symbols, Tint};

const INCOMPLETE: &str = "Only the screen is known, which may have cut this.";

/// What the user has asked of the pane.
#[derive(Default)]
pub struct Pane {
    pub shows_details: bool,
    /// The screen, even while a box is open.
    pub prefers_screen: bool,
    /// How many rows it is scrolled from where its content starts out.
    offset: usize,
    anchor: Anchor,
    /// The rows that it had when it was last drawn.
    height: usize,
    wrapped: Option<Wrapped>,
}

/// The rows of a box or a screen, which are too many to make again each second.
struct Wrapped {
    columns: usize,
    is_box: bool,
    rows: Vec<Line<'static>>,
}

/// The end of the content that is on show until the user scrolls.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Anchor {
    #[default]
    Top,
    Bottom,
}

/// All that the pane could show.
pub struct Content<'a> {
    pub title: String,
    pub rows: Vec<Line<'static>>,
    pub anchor: Anchor,
    /// The box among the rows.
    pub open_box: Option<&'a OpenBox>,
}

/// What a session's content is made from.
pub struct Source<'a, 'b> {
    pub overview: &'b Overview,
    pub session: &'b Summary,
    pub peeked: Option<&'a Peeked>,
    pub form: Option<&'b Form>,
}

impl Pane {
    /// To be called when what was peeked has changed.
    pub fn forget_rows(&mut self) {
        self.wrapped = None;
    }

    pub fn rewind(&mut self) {
        self.offset = 0;
    }

    /// Downwards, if `rows` is positive.
    pub fn scroll(&mut self, rows: isize) {
        self.offset = self.offset.saturating_add_signed(match self.anchor {
            Anchor::Top => rows,
            Anchor::Bottom => -rows,
        });
    }

    pub fn scroll_pages(&mut self, pages: isize) {
        self.scroll(pages * self.height.saturating_sub(1).max(1) as isize);
    }

    pub fn content<'a>(&mut self, source: &Source<'a, '_>, columns: usize) -> Content<'a> {
        let session = source.session;
        let limit = labels::limit(session, source.overview.now);
        let state = limit.unwrap_or_else(|| labels::short_state(session));
        let mut content = Content {
            title: format!(
                "{state}: {}",
                labels::with_host(session, labels::title(session))
            ),
            rows: Vec::new(),
            anchor: Anchor::Top,
            open_box: None,
        };
        let mut has_details = self.shows_details;
        match source.peeked {
            None => content.rows.push("reading…".dim().into()),
            Some(Err(reason)) => {
                let reason = format!("No screen: {}", clean(reason));
                content.rows = wrap([reason.bold().into()], columns);
                has_details = true;
            }
            Some(Ok(peek)) => match &peek.open_box {
                Some(open_box) if !self.prefers_screen => {
                    let form = source
                        .form
                        .filter(|it| it.is_for(&session.address(), open_box));
                    if let Some(form) = form.filter(|form| form.is_begun()) {
                        content.rows = wrap(form.lines(), columns);
                        content.rows.push(Line::default());
                    }
                    let rows = self.cached(columns, true, || box_rows(open_box, columns));
                    content.rows.extend_from_slice(rows);
                    content.open_box = Some(open_box);
                }
                _ if has_details => {}
                _ => {
                    let rows = self.cached(columns, false, || screen_rows(peek, columns));
                    content.rows = rows.to_vec();
                    content.anchor = Anchor::Bottom;
                }
            },
        }
        if has_details {
            if content.open_box.is_some() {
                content.rows.push(Line::default());
            }
            content.rows.extend(wrap(details(source), columns));
        }
        content
    }

    /// The rule, and the rows that fit below it.
    pub fn window(&mut self, content: Content, size: Size, symbols: Symbols) -> Vec<Line<'static>> {
        if self.anchor != content.anchor {
            self.anchor = content.anchor;
            self.offset = 0;
        }
        self.height = usize::from(size.rows);
        let hidden = content.rows.len().saturating_sub(self.height);
        self.offset = self.offset.min(hidden);
        let above = match self.anchor {
            Anchor::Top => self.offset,
            Anchor::Bottom => hidden - self.offset,
        };
        let more = match (above, hidden - above) {
            (0, 0) => String::new(),
            (above, 0) => format!(" {above} above: K "),
            (_, below) => format!(" {below} more: J "),
        };
        let stroke = symbols.or_ascii("─", "-");
        let room = usize::from(size.columns).saturating_sub(width(&more) + 2);
        let title = format!(" {} ", fit(&content.title, room.saturating_sub(2)));
        let fill = stroke.repeat(room.saturating_sub(width(&title)));
        let is_unread = content.open_box.is_some() && above < hidden;
        let rule = line([
            Tint::Dim.on(stroke),
            Tint::Bold.on(title),
            Tint::Dim.on(fill),
            if is_unread { Tint::Bold } else { Tint::Dim }.on(more),
            Tint::Dim.on(stroke),
        ]);
        let shown = content.rows.into_iter().skip(above).take(self.height);
        std::iter::once(rule).chain(shown).collect()
    }

    fn cached(
        &mut self,
        columns: usize,
        is_box: bool,
        make: impl FnOnce() -> Vec<Line<'static>>,
    ) -> &[Line<'static>] {
        self.wrapped
            .take_if(|it| it.columns != columns || it.is_box != is_box);
        let wrapped = self.wrapped.get_or_insert_with(|| Wrapped {
            columns,
            is_box,
            rows: make(),
        });
        &wrapped.rows
    }
}

fn box_rows(open_box: &OpenBox, columns: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    if !open_box.complete {
        lines.push(INCOMPLETE.bold().into());
    }
    lines.extend(open_box.lines().into_iter().map(Line::from));
    wrap(lines, columns)
}

/// Only the emulator's cells are drawn, so no byte of the picture reaches the terminal.
fn screen_rows(peek: &Peek, columns: usize) -> Vec<Line<'static>> {
    let size = Size {
        columns: peek.columns,
        rows: peek.rows,
    };
    let mut emulator = Emulator::new(size, 0);
    emulator.feed(peek.picture.as_bytes());
    let mut lines = tui::Line::all_of(emulator.screen());
    // A full-screen agent leaves a gap between its last words and its composer.
    lines.dedup_by(|line, before| line.is_blank() && before.is_blank());
    let rows = lines.iter();
    rows.flat_map(|line| wrap_screen_row(&line.for_view(), columns))
        .collect()
}

fn details(source: &Source) -> Vec<Line<'static>> {
    let Source {
        overview, session, ..
    } = source;
    let time = labels::time(session, overview.now);
    let state = format!("{}, {time}", labels::state(session));
    let mut lines = vec![line([Tint::of(session).on(state)])];
    let mut add = |label: &str, text: Option<&str>| {
        if let Some(text) = text {
            lines.push(line([Tint::Dim.on(label), Tint::Plain.on(clean(text))]));
        }
    };
    add("", session.detail.as_deref());
    add("Flag: ", session.flag.as_deref());
    add("Last answer: ", session.last_answer.as_deref());
    if session.messages > 0 {
        add("Waiting messages: ", Some(&session.messages.to_string()));
    }
    if session.queued > 0 {
        add("Queued prompts: ", Some(&session.queued.to_string()));
    }
    if overview.marks.shares_checkout(session) {
        add("Another session works in ", session.checkout.as_deref());
    }
    for refusal in overview.marks.refusals(session) {
        let label = format!("{} ago: ", labels::age(refusal.at, overview.now));
        add(&label, Some(&refusal.sentence));
    }
    for item in overview.marks.questions(session) {
        let label = format!("Board question {}: ", item.number);
        add(&label, Some(&item.title));
        add("Why: ", item.why.as_deref());
    }
    let place = format!("{}, {} {}", session.cwd, session.agent, session.address());
    add("In ", Some(&place));
    add("On branch ", session.branch.as_deref());
    lines
}
