//! One row of a screen or a transcript, in far less memory than the emulator's cells take.

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{self, Span};
use unicode_width::UnicodeWidthChar;

use crate::text::{clean, is_unsafe};

/// A row of text with its colours.
#[derive(Clone, Default)]
pub struct Line {
    pub text: String,
    styles: Vec<StyleChange>,
    /// The next line goes on with this one.
    pub wraps: bool,
    /// It has one style, and is wrapped to the window, not to a recorded width.
    is_prose: bool,
}

#[derive(Clone)]
struct StyleChange {
    /// Where in the text it starts, in bytes.
    offset: usize,
    style: Style,
}

impl Line {
    pub fn plain(text: &str) -> Self {
        Self::prose(&clean(text), Style::new())
    }

    pub fn styled(text: &str, style: Style) -> Self {
        let mut line = Self::default();
        line.push(text, style);
        line
    }

    pub fn prose(text: &str, style: Style) -> Self {
        Self {
            is_prose: true,
            ..Self::styled(text, style)
        }
    }

    /// Wraps the prose among the lines anew. No byte is added or lost.
    pub fn reflow(lines: Vec<Self>, columns: usize) -> Vec<Self> {
        let mut flowed: Vec<Self> = Vec::with_capacity(lines.len());
        let mut paragraph = String::new();
        for line in lines {
            if !line.is_prose {
                flowed.push(line);
                continue;
            }
            paragraph.push_str(&line.text);
            if line.wraps {
                continue;
            }
            let style = line.styles.first().map_or(Style::new(), |it| it.style);
            let mut rest = paragraph.as_str();
            loop {
                let (row, after) = rest.split_at(row_length(rest, columns));
                flowed.push(Self {
                    wraps: !after.is_empty(),
                    ..Self::prose(row, style)
                });
                rest = after;
                if rest.is_empty() {
                    break;
                }
            }
            paragraph.clear();
        }
        flowed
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

    /// For a full-screen view, in colour unless the user wants none.
    pub fn for_view(&self) -> text::Line<'_> {
        let has_colour = crate::cli::colour();
        let shown = |style: Style| {
            if has_colour {
                style
            } else {
                style.fg(Color::Reset).bg(Color::Reset)
            }
        };
        self.spans()
            .map(|(text, style)| Span::styled(text, shown(style)))
            .collect()
    }

    fn push(&mut self, text: &str, style: Style) {
        if self.styles.last().is_none_or(|last| last.style != style) {
            let offset = self.text.len();
            self.styles.push(StyleChange { offset, style });
        }
        self.text.extend(text.chars().filter(|&c| !is_unsafe(c)));
    }
}

/// How many bytes go into one row: up to the last space that fits, and at least one character.
fn row_length(text: &str, columns: usize) -> usize {
    let mut used = 0;
    let mut after_space: Option<usize> = None;
    for (offset, c) in text.char_indices() {
        used += c.width().unwrap_or(0);
        if used > columns && offset > 0 {
            return after_space.unwrap_or(offset);
        }
        if c == ' ' {
            after_space = Some(offset + 1);
        }
    }
    text.len()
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
