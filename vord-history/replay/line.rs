//! One row of a replay, at a small part of the memory that the emulator's cells take.

use ratatui::style::{Color, Modifier, Style};
use vord::text::{clean, is_unsafe};

/// A row of text with its colours.
#[derive(Clone, Default)]
pub struct Line {
    pub text: String,
    styles: Vec<StyleChange>,
    /// The next line goes on with this one.
    pub wraps: bool,
}

#[derive(Clone)]
struct StyleChange {
    /// Where in the text it starts, in bytes.
    offset: usize,
    style: Style,
}

impl Line {
    pub fn plain(text: &str) -> Self {
        let mut line = Self::default();
        line.push(&clean(text), Style::new());
        line
    }

    /// The visible rows, without the blank ones at the bottom.
    pub fn all_of(screen: &vt100::Screen) -> Vec<Self> {
        let (rows, _columns) = screen.size();
        let mut lines: Vec<Self> = (0..rows.get()).map(|row| Self::of(screen, row)).collect();
        while lines.last().is_some_and(Self::is_blank) {
            lines.pop();
        }
        lines
    }

    pub fn of(screen: &vt100::Screen, row: u16) -> Self {
        let (_rows, columns) = screen.size();
        let cells = (0..columns.get()).filter_map(|column| screen.cell(row, column));
        let used = cells.clone().rev().skip_while(|cell| is_unused(cell));
        let mut line = Self {
            wraps: screen.row_wrapped(row),
            ..Self::default()
        };
        for cell in cells.take(used.count()) {
            if cell.is_wide_continuation() {
                continue;
            }
            let contents = if cell.has_contents() {
                cell.contents()
            } else {
                " "
            };
            line.push(contents, style(cell));
        }
        line
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// The text, in pieces of one style each.
    pub fn spans(&self) -> impl Iterator<Item = (&str, Style)> {
        self.styles.iter().enumerate().map(|(index, change)| {
            let next = self.styles.get(index + 1);
            let end = next.map_or(self.text.len(), |next| next.offset);
            (&self.text[change.offset..end], change.style)
        })
    }

    fn push(&mut self, text: &str, style: Style) {
        if self.styles.last().is_none_or(|last| last.style != style) {
            let offset = self.text.len();
            self.styles.push(StyleChange { offset, style });
        }
        self.text.extend(text.chars().filter(|&c| !is_unsafe(c)));
    }
}

fn is_unused(cell: &vt100::Cell) -> bool {
    !cell.has_contents() && cell.bgcolor() == vt100::Color::Default
}

fn style(cell: &vt100::Cell) -> Style {
    let mut modifier = Modifier::empty();
    modifier.set(Modifier::BOLD, cell.bold());
    modifier.set(Modifier::DIM, cell.dim());
    modifier.set(Modifier::ITALIC, cell.italic());
    modifier.set(Modifier::UNDERLINED, cell.underline());
    modifier.set(Modifier::REVERSED, cell.inverse());
    Style::new()
        .fg(colour(cell.fgcolor()))
        .bg(colour(cell.bgcolor()))
        .add_modifier(modifier)
}

fn colour(colour: vt100::Color) -> Color {
    match colour {
        vt100::Color::Default => Color::Reset,
        vt100::Color::Idx(index) => Color::Indexed(index),
        vt100::Color::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
    }
}
