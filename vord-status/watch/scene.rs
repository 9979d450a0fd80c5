//! What the live view shows: the counts, the table with a cursor, a peek at one session, and the
//! keys.

use ratatui::layout::Size;
use ratatui::style::Stylize;
use ratatui::text::Line;
use vord::summary::{Counts, Summary};
use vord::text::{clean, fit};

use super::picture::{Pane, Picture, line, wrapped_height};
use crate::labels;
use crate::overview::Overview;
use crate::style::{Symbols, Tint};
use crate::table::{self, Row};

/// The longest that fits is shown.
const KEY_HINTS: [&str; 3] = [
    "j/k move  enter jump  space peek  s seen  p park  d dismiss  q quit",
    "enter jump  space peek  p park  d dismiss  q quit",
    "enter jump  space peek  p park  q quit",
];
/// The counts and the table's heading.
const HEADER_HEIGHT: u16 = 2;

/// The sessions, and where the user is among them.
#[derive(Default)]
pub struct Scene {
    pub overview: Overview,
    /// What came of the last key. It stands in place of the key hints.
    pub message: Option<String>,
    pub is_peeking: bool,
    symbols: Symbols,
    /// The sessions' ids, as their rows stand.
    order: Vec<String>,
    /// An index into `order`.
    cursor: usize,
    /// The cursor stays on the first row until the user picks a session, and then follows that one.
    is_pinned: bool,
    /// How many rows are above the window.
    scroll: usize,
}

impl Scene {
    pub fn new(symbols: Symbols) -> Self {
        Self {
            symbols,
            ..Self::default()
        }
    }

    pub fn selected(&self) -> Option<&Summary> {
        let id = self.order.get(self.cursor)?;
        self.overview.sessions().find(|session| session.id == *id)
    }

    pub fn step(&mut self, rows: isize) {
        let last = self.order.len().saturating_sub(1);
        self.cursor = self.cursor.saturating_add_signed(rows).min(last);
        self.pin();
    }

    /// Makes the cursor follow the session that it is on.
    pub fn pin(&mut self) {
        self.is_pinned = true;
    }

    pub fn compose(&mut self, size: Size) -> Picture {
        // The first column is the cursor's.
        let columns = usize::from(size.width).saturating_sub(1);
        let rows = table::rows(&self.overview, self.symbols, Some(columns));
        self.reorder(rows.iter().filter_map(|row| row.session.clone()).collect());
        let peek = self.peek(size);
        let footer = self.footer(size);
        let mut list = vec![self.counts()];
        if let Some((heading, body)) = rows.split_first() {
            let taken = HEADER_HEIGHT + peek.height + footer.height;
            let room = size.height.saturating_sub(taken).max(1);
            list.push(with_gutter(" ", heading));
            list.extend(self.visible_rows(body, usize::from(room)));
        }
        Picture { list, peek, footer }
    }

    fn reorder(&mut self, order: Vec<String>) {
        if self.is_pinned
            && let Some(selected) = self.order.get(self.cursor)
            && let Some(index) = order.iter().position(|id| id == selected)
        {
            self.cursor = index;
        }
        self.cursor = self.cursor.min(order.len().saturating_sub(1));
        self.order = order;
    }

    /// Scrolls as little as it takes to show the cursor's row and the one above it.
    fn visible_rows(&mut self, body: &[Row], room: usize) -> Vec<Line<'static>> {
        let selected = self.order.get(self.cursor);
        let at = body.iter().position(|row| row.session.as_ref() == selected);
        let at = at.unwrap_or(0);
        let max_scroll = at.saturating_sub(1).min(body.len().saturating_sub(room));
        let min_scroll = (at + 1).saturating_sub(room);
        self.scroll = self.scroll.min(max_scroll).max(min_scroll);
        let mut lines = Vec::new();
        for (index, row) in body.iter().enumerate().skip(self.scroll).take(room) {
            lines.push(if index == at {
                with_gutter(self.symbols.or_ascii("▌", ">"), row).bold()
            } else {
                with_gutter(" ", row)
            });
        }
        lines
    }

    fn counts(&self) -> Line<'static> {
        let overview = &self.overview;
        let space = Tint::Plain.on(" ");
        if overview.is_empty() {
            return line([space, Tint::Dim.on(labels::why_empty(overview))]);
        }
        let mut spans = Vec::new();
        for count in labels::counts(&Counts::of(overview.sessions()), self.symbols) {
            spans.extend([space.clone(), count]);
        }
        let caveat = labels::caveat(overview);
        if let Some(caveat) = &caveat {
            spans.extend([space, Tint::Bold.on(caveat)]);
        }
        let owed = overview.sessions().filter(|one| one.is_owed_attention());
        spans.push(match owed.count() {
            0 if caveat.is_some() => Tint::Dim.on("  nobody is known to need you"),
            0 => Tint::Dim.on("  nobody needs you"),
            1 => Tint::Bold.on("  1 needs you"),
            count => Tint::Bold.on(format!("  {count} need you")),
        });
        line(spans)
    }

    fn peek(&self, size: Size) -> Pane {
        let session = match self.selected() {
            Some(session) if self.is_peeking => session,
            _ => return Pane::default(),
        };
        let title = fit(labels::title(session), 120);
        let time = labels::time(session, self.overview.now);
        let mut lines = vec![line([
            Tint::Bold.on(format!("{title}  ")),
            Tint::of(session).on(format!("{}, {time}", labels::state(session))),
        ])];
        let place = format!("{}, {} {}", session.cwd, session.agent, session.id);
        for (label, text) in [
            ("", session.detail.as_ref()),
            ("Flag: ", session.flag.as_ref()),
            ("Last answer: ", session.last_answer.as_ref()),
            ("In ", Some(&place)),
        ] {
            if let Some(text) = text {
                lines.push(line([Tint::Dim.on(label), Tint::Plain.on(clean(text))]));
            }
        }
        // One more row for the rule above it.
        let height = wrapped_height(&lines, size.width).saturating_add(1);
        Pane {
            lines,
            height: height.min(size.height / 2),
        }
    }

    /// The first thing that could not be read, what can be restored, and the keys.
    fn footer(&self, size: Size) -> Pane {
        let mut lines = Vec::new();
        if let Some(warning) = self.overview.warnings.first() {
            lines.push(Line::from(clean(warning)).bold());
        }
        if let Some(hint) = labels::restore_hint(&self.overview) {
            lines.push(Line::from(hint).bold());
        }
        lines.push(match &self.message {
            Some(message) => Line::from(clean(message)).bold(),
            None => Line::from(key_hints(size.width)).dim(),
        });
        let height = wrapped_height(&lines, size.width).min(size.height / 3);
        Pane {
            lines,
            height: height.max(1),
        }
    }
}

fn with_gutter(gutter: &str, row: &Row) -> Line<'static> {
    let mut spans = vec![Tint::Plain.on(gutter)];
    spans.extend_from_slice(&row.spans);
    line(spans)
}

fn key_hints(columns: u16) -> &'static str {
    let fits = |hints: &&str| hints.len() <= usize::from(columns);
    KEY_HINTS.into_iter().find(fits).unwrap_or("q quit")
}
