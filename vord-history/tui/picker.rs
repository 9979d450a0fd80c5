//! A list that typing filters, with a preview of the selected row.

use anyhow::Result;
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line as Row;
use ratatui::widgets::{Block, Borders, Paragraph};
use vord::tui::{Key, Screen};

use super::styled;
use crate::replay::Line;

/// How the user left the picker, with the index of the row.
pub enum Choice {
    Take(usize),
    /// Only offered where there is a preview.
    Look(usize),
    Cancel,
}

/// Keeps its filter and cursor from one [`Picker::run`] to the next.
pub struct Picker {
    hint: String,
    rows: Vec<String>,
    /// What the filter sees of each row, in lower case.
    searchable: Vec<String>,
    filter: String,
    /// The indices of the rows that pass the filter.
    shown: Vec<usize>,
    /// An index into `shown`.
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

impl Picker {
    pub fn new(hint: &str, rows: Vec<String>) -> Self {
        Self {
            hint: hint.to_owned(),
            searchable: rows.iter().map(|row| row.to_lowercase()).collect(),
            filter: String::new(),
            shown: (0..rows.len()).collect(),
            cursor: 0,
            page: 1,
            rows,
        }
    }

    /// Gives each row more text for the filter, such as what it shows cut.
    pub fn also_filter_by(&mut self, texts: impl Iterator<Item = String>) {
        for (searchable, text) in self.searchable.iter_mut().zip(texts) {
            searchable.push(' ');
            searchable.push_str(&text.to_lowercase());
        }
    }

    pub fn run(&mut self, load_preview: Option<&dyn Fn(usize) -> Vec<Line>>) -> Result<Choice> {
        let mut screen = Screen::open()?;
        let mut preview = Preview::default();
        loop {
            let selected = self.shown.get(self.cursor).copied();
            // A held key would otherwise replay every session that it passes.
            if !screen.has_key() {
                let lines = load_preview.map(|load| preview.lines_of(selected, load));
                screen.draw(|frame| self.draw(frame, lines))?;
            }
            match (screen.key()?, selected) {
                (Key::Plain(KeyCode::Esc) | Key::Control('c' | 'd' | 'g'), _) => {
                    return Ok(Choice::Cancel);
                }
                (Key::Plain(KeyCode::Enter), Some(row)) => return Ok(Choice::Take(row)),
                (Key::Plain(KeyCode::Tab), Some(row)) if load_preview.is_some() => {
                    return Ok(Choice::Look(row));
                }
                (key, _) => {
                    self.move_cursor(&key);
                    self.edit_filter(&key);
                }
            }
        }
    }

    fn move_cursor(&mut self, key: &Key) {
        let last = self.shown.len().saturating_sub(1);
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
        match key {
            Key::Plain(KeyCode::Char(letter)) => self.filter.push(*letter),
            Key::Plain(KeyCode::Backspace) | Key::Control('h') => {
                self.filter.pop();
            }
            Key::Control('u') => self.filter.clear(),
            _ => return,
        }
        let filter = self.filter.to_lowercase();
        let passes = |&row: &usize| {
            let mut words = filter.split_whitespace();
            words.all(|word| self.searchable[row].contains(word))
        };
        self.shown = (0..self.rows.len()).filter(passes).collect();
        self.cursor = 0;
    }

    fn draw(&mut self, frame: &mut Frame, preview: Option<&[Line]>) {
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

        let filter = Row::from(format!("filter: {}", self.filter));
        let cursor_column = filter.width().min(filter_area.width.into()) as u16;
        frame.set_cursor_position((cursor_column, filter_area.y));
        frame.render_widget(filter, filter_area);
        frame.render_widget(Paragraph::new(self.visible_rows()), list_area);
        if let Some(lines) = preview {
            draw_preview(frame, preview_area, lines);
        }
        let count = format!("{} of {}", self.shown.len(), self.rows.len());
        frame.render_widget(format!("{count} · {}", self.hint).bold(), footer_area);
    }

    /// The page that holds the cursor.
    fn visible_rows(&self) -> Vec<Row<'static>> {
        let first = self.cursor - self.cursor % self.page;
        let end = self.shown.len().min(first + self.page);
        let row = |place: usize| {
            let text = &self.rows[self.shown[place]];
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

/// The last lines, under a rule.
fn draw_preview(frame: &mut Frame, area: Rect, lines: &[Line]) {
    let room = usize::from(area.height).saturating_sub(1);
    let hidden = lines.len().saturating_sub(room);
    let rows: Vec<Row> = lines[hidden..].iter().map(styled).collect();
    let rule = Block::new().borders(Borders::TOP);
    frame.render_widget(Paragraph::new(rows).block(rule), area);
}
