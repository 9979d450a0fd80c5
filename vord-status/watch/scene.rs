//! What the live view shows: the counts, the table with a cursor, the pane and the footer.

use ratatui::layout::Size;
use ratatui::style::Stylize;
use ratatui::text::Line;
use vord::screen;
use vord::summary::{Counts, Summary};
use vord::text::{clean, fit};

use super::cursor::{Cursor, Entry};
use super::editor::Editor;
use super::footer::{self, HELP, Notices};
use super::form::Form;
use super::pane::{Anchor, Content, Pane, Source};
use super::peeker::Peeked;
use super::picture::{Picture, line};
use super::wrap::wrap;
use crate::labels;
use crate::overview::Overview;
use crate::quota;
use crate::style::{Symbols, Tint};
use crate::table::{self, MIN_ID_LENGTH, Row};

const MAX_EDITOR_ROWS: usize = 6;
const MAX_HOST_LINES: usize = 3;

/// The sessions, and where the user is among them.
#[derive(Default)]
pub struct Scene {
    pub overview: Overview,
    pub filter: String,
    pub cursor: Cursor,
    pub pane: Pane,
    pub notices: Notices,
    pub mode: Mode,
    /// The box in the last picture. Nothing else can be answered.
    pub form: Option<Form>,
    symbols: Symbols,
    /// The table's heading and body, after the filter.
    rows: Vec<Row>,
    /// How many rows of the body are above the window.
    scroll: usize,
    /// The session in the last picture's pane.
    shown: Option<String>,
}

/// What has the keys.
#[derive(Default)]
pub enum Mode {
    #[default]
    List,
    Help,
    Editing(Editor),
}

impl Scene {
    pub fn new(symbols: Symbols) -> Self {
        Self {
            symbols,
            ..Self::default()
        }
    }

    pub fn selected(&self) -> Option<&Summary> {
        find(&self.overview, self.cursor.selected()?)
    }

    /// Makes the table's rows, and finds the cursor's place among them.
    pub fn arrange(&mut self, size: Size) {
        // The first column is the cursor's.
        let columns = Some(usize::from(size.width).saturating_sub(1));
        self.rows = if self.filter.is_empty() {
            table::rows(&self.overview, self.symbols, columns)
        } else {
            let kept = filtered(&self.overview, &self.filter);
            table::rows(&kept, self.symbols, columns)
        };
        let ids = self.rows.iter().filter_map(|row| row.session.clone());
        let entries = ids.map(|id| Entry {
            waits: find(&self.overview, &id).is_some_and(Summary::is_owed_attention),
            id,
        });
        self.cursor.reorder(entries.collect());
    }

    /// `busy` names the sessions that have an order under way.
    pub fn compose(&mut self, size: Size, peeked: Option<&Peeked>, busy: &[&str]) -> Picture {
        let columns = usize::from(size.width);
        let height = usize::from(size.height);
        if self.shown.as_deref() != self.cursor.selected() {
            self.shown = self.cursor.selected().map(str::to_owned);
            self.pane.prefers_screen = false;
            self.pane.rewind();
        }
        let footer = self.footer(columns, height, busy);
        // Less the counts and the hints.
        let room = height.saturating_sub(footer.len() + 2);
        let mut rows = vec![self.counts()];
        let content = self.content(peeked, columns);
        if !matches!(self.mode, Mode::Help) {
            rows.extend(self.table(self.table_height(content.as_ref(), room)));
        }
        let pane_size = screen::Size {
            columns: size.width,
            // Less the rule.
            rows: room.saturating_sub(rows.len()) as u16,
        };
        match content {
            Some(content) if pane_size.rows > 0 => {
                self.note_box(&content);
                rows.extend(self.pane.window(content, pane_size, self.symbols));
            }
            _ => self.form = None,
        }
        rows.resize(room + 1, Line::default());
        rows.extend(footer);
        rows.push(self.hints(columns));
        Picture(rows)
    }

    fn content<'a>(&mut self, peeked: Option<&'a Peeked>, columns: usize) -> Option<Content<'a>> {
        if matches!(self.mode, Mode::Help) {
            return Some(Content {
                title: "keys".to_owned(),
                rows: wrap(HELP.lines().map(Line::from), columns),
                anchor: Anchor::Top,
                open_box: None,
            });
        }
        let source = Source {
            overview: &self.overview,
            session: find(&self.overview, self.cursor.selected()?)?,
            peeked,
            form: self.form.as_ref(),
        };
        Some(self.pane.content(&source, columns))
    }

    fn note_box(&mut self, content: &Content) {
        let Some((session, open_box)) = self.shown.as_ref().zip(content.open_box) else {
            self.form = None;
            return;
        };
        if !self
            .form
            .as_ref()
            .is_some_and(|it| it.is_for(session, open_box))
        {
            self.form = Some(Form::new(session, open_box));
            self.pane.rewind();
        }
    }

    /// The table gives up to half of the room to a screen, and two thirds to a box.
    fn table_height(&self, content: Option<&Content>, room: usize) -> usize {
        let pane = content.map_or(0, |content| {
            let share = match content.open_box {
                Some(_) => room * 2 / 3,
                None => room / 2,
            };
            share.min(content.rows.len() + 1)
        });
        self.rows.len().min(room - pane)
    }

    /// Scrolls as little as it takes to show the cursor's row and the one above it.
    fn table(&mut self, height: usize) -> Vec<Line<'static>> {
        let Some((heading, body)) = self.rows.split_first() else {
            return Vec::new();
        };
        let room = height.saturating_sub(1).max(1);
        let selected = self.cursor.selected();
        let at = body
            .iter()
            .position(|row| row.session.as_deref() == selected);
        let at = at.unwrap_or(0);
        let max_scroll = at.saturating_sub(1).min(body.len().saturating_sub(room));
        let min_scroll = (at + 1).saturating_sub(room);
        self.scroll = self.scroll.min(max_scroll).max(min_scroll);
        let mut lines = Vec::new();
        if height > 1 {
            lines.push(with_gutter(" ", heading));
        }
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

    /// The results, what could not be read, what can be restored, the quota, and the editor.
    fn footer(&self, columns: usize, height: usize, busy: &[&str]) -> Vec<Line<'static>> {
        let mut lines: Vec<Line> = Vec::new();
        if !busy.is_empty() {
            lines.push(format!("{}: under way…", busy.join(", ")).into());
        }
        lines.extend(self.notices.lines());
        if let Some(warning) = self.overview.warnings.first() {
            lines.push(Line::from(clean(warning)).bold());
        }
        for problem in labels::unreachable_hosts(&self.overview)
            .iter()
            .take(MAX_HOST_LINES)
        {
            lines.push(Line::from(clean(problem)).bold());
        }
        if let Some(hint) = labels::restore_hint(&self.overview) {
            lines.push(Line::from(hint).bold());
        }
        if !self.filter.is_empty() {
            let shown = self.rows.iter().filter(|row| row.session.is_some()).count();
            let total = self.overview.sessions().count();
            lines.push(format!("/{}: {shown} of {total}", fit(&self.filter, 20)).into());
        }
        let notices = quota::notices(&self.overview).into_iter();
        lines.extend(notices.map(|notice| Line::from(notice).bold()));
        let damaged = self.overview.readings.quotas.warnings.first();
        lines.extend(damaged.map(|warning| Line::from(clean(warning))));
        let mut rows = wrap(lines, columns);
        rows.truncate(height / 3);
        if let Mode::Editing(editor) = &self.mode {
            rows.extend(editor.rows(columns, (height / 4).clamp(1, MAX_EDITOR_ROWS)));
        }
        rows
    }

    fn hints(&self, columns: usize) -> Line<'static> {
        match &self.mode {
            Mode::List if self.selected().is_some_and(|it| !it.wrapped) => {
                footer::unwrapped_hints(columns)
            }
            Mode::List => footer::list_hints(self.form.as_ref(), columns),
            Mode::Help => footer::help_hints(columns),
            Mode::Editing(editor) => footer::editor_hints(&editor.purpose, columns),
        }
    }
}

fn find<'a>(overview: &'a Overview, address: &str) -> Option<&'a Summary> {
    let is_it = |it: &&Summary| address.ends_with(&it.id) && it.address() == address;
    overview.sessions().find(is_it)
}

/// The sessions that have each word of the filter somewhere in their row, in any case.
fn filtered(overview: &Overview, filter: &str) -> Overview {
    let filter = filter.to_lowercase();
    let fits = |session: &Summary| {
        let row = [
            &labels::state(session),
            &labels::short_state(session),
            labels::title(session),
            session.detail.as_deref().unwrap_or_default(),
            &session.agent,
            session.host.as_deref().unwrap_or_default(),
            session.project_name(),
            session.branch.as_deref().unwrap_or_default(),
        ];
        let row = row.join(" ").to_lowercase();
        let is_id = |word: &str| word.len() >= MIN_ID_LENGTH && session.id.starts_with(word);
        let mut words = filter.split_whitespace();
        words.all(|word| row.contains(word) || is_id(word))
    };
    let mut kept = overview.clone();
    for group in &mut kept.groups {
        group.sessions.retain(fits);
    }
    kept.groups.retain(|group| !group.sessions.is_empty());
    kept
}

fn with_gutter(gutter: &str, row: &Row) -> Line<'static> {
    let mut spans = vec![Tint::Plain.on(gutter)];
    spans.extend_from_slice(&row.spans);
    line(spans)
}
