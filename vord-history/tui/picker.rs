//! A list that typing filters, with a preview of the chosen row.

use anyhow::Result;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line as Row;
use ratatui::widgets::{Block, Borders, Paragraph};

use super::{Key, Screen, styled};
use crate::replay::Line;

pub enum Choice {
    Take(usize),
    Look(usize),
    Cancel,
}

pub struct Picker {
    hint: String,
    rows: Vec<String>,
    /// What the filter sees of each row, in lower case.
    texts: Vec<String>,
    filter: String,
    /// The rows that pass the filter, and the place of the cursor among them.
    shown: Vec<usize>,
    cursor: usize,
}

impl Picker {
    pub fn new(hint: &str, rows: Vec<String>) -> Self {
        let (texts, shown) = (
            rows.iter().map(|row| row.to_lowercase()).collect(),
            (0..rows.len()).collect(),
        );
        Self {
            hint: hint.to_owned(),
            rows,
            texts,
            filter: String::new(),
            shown,
            cursor: 0,
        }
    }

    /// For what a row shows cut, or not at all.
    pub fn also_filter_by(&mut self, more: impl Iterator<Item = String>) {
        self.texts
            .iter_mut()
            .zip(more)
            .for_each(|(text, more)| text.extend([" ", &more.to_lowercase()]));
    }

    pub fn run(&mut self, preview: Option<&dyn Fn(usize) -> Vec<Line>>) -> Result<Choice> {
        let mut screen = Screen::open()?;
        let (mut previewed, mut lines, mut page): (Option<usize>, Vec<Line>, usize) =
            (None, Vec::new(), 1);
        loop {
            let chosen = self.shown.get(self.cursor).copied();
            // A held key would otherwise replay every session that it passes.
            if !screen.has_key() {
                if previewed != chosen {
                    lines = chosen
                        .zip(preview)
                        .map(|(index, preview)| preview(index))
                        .unwrap_or_default();
                    // A full-screen agent leaves most rows blank between its answer and its composer.
                    lines.dedup_by(|a, b| a.text.trim().is_empty() && b.text.trim().is_empty());
                    previewed = chosen;
                }
                screen.draw(|frame| page = self.draw(frame, preview.map(|_| &lines[..])))?;
            }
            let last = self.shown.len().saturating_sub(1);
            match (screen.key()?, chosen) {
                (Key::Plain(KeyCode::Esc) | Key::Control('c' | 'd' | 'g'), _) => {
                    return Ok(Choice::Cancel);
                }
                (Key::Plain(KeyCode::Enter), Some(index)) => return Ok(Choice::Take(index)),
                (Key::Plain(KeyCode::Tab), Some(index)) if preview.is_some() => {
                    return Ok(Choice::Look(index));
                }
                (Key::Plain(KeyCode::Up) | Key::Control('p'), _) => {
                    self.cursor = self.cursor.saturating_sub(1)
                }
                (Key::Plain(KeyCode::Down) | Key::Control('n'), _) => {
                    self.cursor = last.min(self.cursor + 1)
                }
                (Key::Plain(KeyCode::PageUp), _) => self.cursor = self.cursor.saturating_sub(page),
                (Key::Plain(KeyCode::PageDown), _) => self.cursor = last.min(self.cursor + page),
                (Key::Plain(KeyCode::Home), _) => self.cursor = 0,
                (Key::Plain(KeyCode::End), _) => self.cursor = last,
                (Key::Plain(KeyCode::Char(letter)), _) => {
                    self.refilter(|filter| filter.push(letter))
                }
                (Key::Plain(KeyCode::Backspace) | Key::Control('h'), _) => {
                    self.refilter(|filter| _ = filter.pop())
                }
                (Key::Control('u'), _) => self.refilter(String::clear),
                _ => {}
            }
        }
    }

    fn refilter(&mut self, edit: impl FnOnce(&mut String)) {
        edit(&mut self.filter);
        let filter = self.filter.to_lowercase();
        let passes = |index: &usize| {
            filter
                .split_whitespace()
                .all(|word| self.texts[*index].contains(word))
        };
        (self.shown, self.cursor) = ((0..self.rows.len()).filter(passes).collect(), 0);
    }

    /// Returns how many rows fit.
    fn draw(&self, frame: &mut ratatui::Frame, preview: Option<&[Line]>) -> usize {
        let height = usize::from(frame.area().height);
        let room = if preview.is_some() {
            height * 2 / 5
        } else {
            height.saturating_sub(2)
        };
        let page = room.min(self.rows.len()).max(1);
        let heights = [
            Constraint::Length(1),
            Constraint::Length(page as u16),
            Constraint::Fill(1),
            Constraint::Length(1),
        ];
        let [prompt, list, below, hint] = Layout::vertical(heights).areas(frame.area());
        let typed = Row::from(format!("filter: {}", self.filter));
        frame.set_cursor_position((typed.width().min(prompt.width.into()) as u16, prompt.y));
        frame.render_widget(typed, prompt);
        let row = |(place, index): (usize, &usize)| match place == self.cursor {
            true => Row::styled(format!("> {}", self.rows[*index]), Style::new().reversed()),
            false => Row::from(format!("  {}", self.rows[*index])),
        };
        let rows: Vec<Row> = self
            .shown
            .iter()
            .enumerate()
            .skip(self.cursor / page * page)
            .take(page)
            .map(row)
            .collect();
        frame.render_widget(Paragraph::new(rows), list);
        if let Some(lines) = preview {
            let hidden = lines
                .len()
                .saturating_sub(usize::from(below.height).saturating_sub(1));
            let lines: Vec<Row> = lines[hidden..].iter().map(styled).collect();
            frame.render_widget(
                Paragraph::new(lines).block(Block::new().borders(Borders::TOP)),
                below,
            );
        }
        frame.render_widget(
            format!(
                "{} of {} · {}",
                self.shown.len(),
                self.rows.len(),
                self.hint
            )
            .bold(),
            hint,
        );
        page
    }
}
