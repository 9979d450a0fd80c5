//! A list that typing filters, with a preview of the selected row.

use std::time::Duration;

use anyhow::Result;
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line as Row;
use ratatui::widgets::{Block, Borders, Paragraph};
use vord::tui::{Key, Screen};

use super::filter::{Filter, Search};
use crate::phrase::Phrase;
use crate::replay::Line;

/// The columns before each row, where the cursor's mark goes.
const MARGIN: u16 = 2;
/// Given no time at all, crossterm does not look for a key.
const GLANCE: Duration = Duration::from_millis(1);

/// How the user left the picker, with the index of the row.
pub enum Choice {
    Take(usize),
    /// With the phrase that was found behind the row. Only offered where there is a preview.
    Look(usize, Option<Phrase>),
    /// Likewise.
    Read(usize),
    Cancel,
}

/// What a picker offers.
pub struct Rows<'a> {
    /// All rows, for so many columns.
    pub layout: &'a dyn Fn(usize) -> Vec<String>,
    /// What the filter sees of each.
    pub searchable: Vec<String>,
    /// Looks behind a row for the words that it lacks.
    pub search: Option<&'a Search<'a>>,
}

/// Keeps its filter and cursor from one [`Picker::run`] to the next.
pub struct Picker<'a> {
    hint: String,
    layout: &'a dyn Fn(usize) -> Vec<String>,
    rows: Vec<String>,
    /// The width for which the rows were laid out.
    columns: Option<u16>,
    filter: Filter<'a>,
    /// An index into the rows that pass the filter.
    cursor: usize,
    /// How many rows fitted when it was last drawn.
    page: usize,
}

/// The preview of one row.
#[derive(Default)]
struct Preview {
    row: Option<usize>,
    lines: Vec<Line>,
}

impl<'a> Picker<'a> {
    pub fn new(hint: &str, rows: Rows<'a>) -> Self {
        Self {
            hint: hint.to_owned(),
            layout: rows.layout,
            rows: Vec::new(),
            columns: None,
            filter: Filter::new(rows.searchable, rows.search),
            cursor: 0,
            page: 1,
        }
    }

    pub fn run(&mut self, load_preview: Option<&dyn Fn(usize) -> Vec<Line>>) -> Result<Choice> {
        let mut screen = Screen::open()?;
        let mut preview = Preview::default();
        loop {
            // A held key would otherwise replay every session that it passes.
            if !screen.has_key() {
                let lines = load_preview.map(|load| preview.lines_of(self.selected(), load));
                screen.draw(|frame| self.draw(frame, lines))?;
            }
            let key = if self.filter.is_searching() {
                screen.key_within(GLANCE)?
            } else {
                Some(screen.key()?)
            };
            let Some(key) = key else {
                self.filter.search_on();
                continue;
            };
            match (key, self.selected()) {
                (Key::Plain(KeyCode::Esc) | Key::Control('c' | 'd' | 'g'), _) => {
                    return Ok(Choice::Cancel);
                }
                (Key::Plain(KeyCode::Enter), Some(row)) => return Ok(Choice::Take(row)),
                (Key::Plain(KeyCode::Tab), Some(row)) if load_preview.is_some() => {
                    let phrase = self.filter.found(row).map(|found| found.phrase.clone());
                    return Ok(Choice::Look(row, phrase));
                }
                (Key::Control('t'), Some(row)) if load_preview.is_some() => {
                    return Ok(Choice::Read(row));
                }
                (key, _) => {
                    self.move_cursor(&key);
                    self.edit_filter(&key);
                }
            }
        }
    }

    fn selected(&self) -> Option<usize> {
        self.filter.passed().get(self.cursor).copied()
    }

    fn move_cursor(&mut self, key: &Key) {
        let last = self.filter.passed().len().saturating_sub(1);
        let wanted = match key {
            Key::Plain(KeyCode::Up) | Key::Control('p') => self.cursor.saturating_sub(1),
            Key::Plain(KeyCode::Down) | Key::Control('n') => self.cursor + 1,
            Key::Plain(KeyCode::PageUp) => self.cursor.saturating_sub(self.page),
            Key::Plain(KeyCode::PageDown) => self.cursor + self.page,
            Key::Plain(KeyCode::Home) => 0,
            Key::Plain(KeyCode::End) => last,
            _ => return,
        };
        self.cursor = wanted.min(last);
    }

    fn edit_filter(&mut self, key: &Key) {
        let mut text = self.filter.text().to_owned();
        match key {
            Key::Plain(KeyCode::Char(letter)) => text.push(*letter),
            Key::Plain(KeyCode::Backspace) | Key::Control('h') => {
                text.pop();
            }
            Key::Control('u') => text.clear(),
            _ => return,
        }
        self.filter.set(text);
        self.cursor = 0;
    }

    fn draw(&mut self, frame: &mut Frame, preview: Option<&[Line]>) {
        let columns = frame.area().width;
        if self.columns.replace(columns) != Some(columns) {
            self.rows = (self.layout)(columns.saturating_sub(MARGIN).into());
        }
        let height = usize::from(frame.area().height);
        let room = match preview {
            Some(_) => height * 2 / 5,
            None => height.saturating_sub(2),
        };
        self.page = room.min(self.rows.len()).max(1);
        let layout = Layout::vertical([
            Constraint::Length(1),
            Constraint::Length(self.page as u16),
            Constraint::Fill(1),
            Constraint::Length(1),
        ]);
        let [filter_area, list_area, preview_area, footer_area] = layout.areas(frame.area());

        let filter = Row::from(format!("filter: {}", self.filter.text()));
        let cursor_column = filter.width().min(filter_area.width.into()) as u16;
        frame.set_cursor_position((cursor_column, filter_area.y));
        frame.render_widget(filter, filter_area);
        frame.render_widget(Paragraph::new(self.visible_rows()), list_area);
        if let Some(lines) = preview {
            let found = self.selected().and_then(|row| self.filter.found(row));
            draw_preview(
                frame,
                preview_area,
                lines,
                found.map(|found| found.excerpt.as_str()),
            );
        }
        let mut count = format!("{} of {}", self.filter.passed().len(), self.rows.len());
        if self.filter.is_searching() {
            count.push_str(", searching…");
        }
        frame.render_widget(format!("{count} · {}", self.hint).bold(), footer_area);
    }

    /// The page that holds the cursor.
    fn visible_rows(&self) -> Vec<Row<'static>> {
        let first = self.cursor - self.cursor % self.page;
        let end = self.filter.passed().len().min(first + self.page);
        let row = |place: usize| {
            let text = &self.rows[self.filter.passed()[place]];
            if place == self.cursor {
                Row::styled(format!("> {text}"), Style::new().reversed())
            } else {
                Row::from(format!("  {text}"))
            }
        };
        (first..end).map(row).collect()
    }
}

impl Preview {
    /// Loads them only when the row has changed.
    fn lines_of(&mut self, row: Option<usize>, load: &dyn Fn(usize) -> Vec<Line>) -> &[Line] {
        if row != self.row {
            self.row = row;
            self.lines = row.map(load).unwrap_or_default();
            // A full-screen agent leaves most rows blank between its answer and its composer.
            self.lines.dedup_by(|a, b| a.is_blank() && b.is_blank());
        }
        &self.lines
    }
}

/// The last lines, under a rule that bears the words that the filter has found.
fn draw_preview(frame: &mut Frame, area: Rect, lines: &[Line], excerpt: Option<&str>) {
    let room = usize::from(area.height).saturating_sub(1);
    let hidden = lines.len().saturating_sub(room);
    let rows: Vec<Row> = lines[hidden..].iter().map(Line::for_view).collect();
    let mut rule = Block::new().borders(Borders::TOP);
    if let Some(excerpt) = excerpt {
        rule = rule.title(format!("{excerpt} ").bold());
    }
    frame.render_widget(Paragraph::new(rows).block(rule), area);
}
