//! One row of a replay, at a small part of the memory that the emulator's cells take.

use ratatui::style::{Color, Modifier, Style};

#[derive(Clone, Default)]
pub struct Line {
    pub text: String,
    /// Where in the text each style starts.
    pub styles: Vec<(usize, Style)>,
    /// The next line goes on with this one.
    pub wraps: bool,
}

impl Line {
    pub fn plain(text: &str) -> Self {
        Self {
            text: vord::text::clean(text),
            styles: vec![(0, Style::new())],
            wraps: false,
        }
    }

    /// The visible rows, without the blank ones at the bottom.
    pub fn all_of(screen: &vt100::Screen) -> Vec<Self> {
        let mut lines: Vec<Self> = (0..screen.size().0.get())
            .map(|row| Self::of(screen, row))
            .collect();
        lines.truncate(
            lines
                .iter()
                .rposition(|line| !line.text.trim().is_empty())
                .map_or(0, |last| last + 1),
        );
        lines
    }

    pub fn of(screen: &vt100::Screen, row: u16) -> Self {
        let mut line = Self {
            wraps: screen.row_wrapped(row),
            ..Self::default()
        };
        let cells = (0..screen.size().1.get()).filter_map(|column| screen.cell(row, column));
        let shows =
            |cell: &vt100::Cell| cell.has_contents() || cell.bgcolor() != vt100::Color::Default;
        let used = cells.clone().rev().skip_while(|cell| !shows(cell)).count();
        for cell in cells.take(used).filter(|cell| !cell.is_wide_continuation()) {
            let style = style(cell);
            if line.styles.last().is_none_or(|(_, last)| *last != style) {
                line.styles.push((line.text.len(), style));
            }
            let contents = if cell.has_contents() {
                cell.contents()
            } else {
                " "
            };
            line.text
                .extend(contents.chars().filter(|c| !c.is_control()));
        }
        line
    }

    pub fn runs(&self) -> impl Iterator<Item = (&str, Style)> {
        let ends = self
            .styles
            .iter()
            .skip(1)
            .map(|(start, _)| *start)
            .chain([self.text.len()]);
        self.styles
            .iter()
            .zip(ends)
            .map(|(&(start, style), end)| (&self.text[start..end], style))
    }
}

fn style(cell: &vt100::Cell) -> Style {
    let colour = |colour: vt100::Color| match colour {
        vt100::Color::Default => Color::Reset,
        vt100::Color::Idx(index) => Color::Indexed(index),
        vt100::Color::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
    };
    let modifiers = [
        (cell.bold(), Modifier::BOLD),
        (cell.dim(), Modifier::DIM),
        (cell.italic(), Modifier::ITALIC),
        (cell.underline(), Modifier::UNDERLINED),
        (cell.inverse(), Modifier::REVERSED),
    ];
    let modifier: Modifier = modifiers
        .into_iter()
        .filter(|(is_on, _)| *is_on)
        .map(|(_, modifier)| modifier)
        .collect();
    Style::new()
        .fg(colour(cell.fgcolor()))
        .bg(colour(cell.bgcolor()))
        .add_modifier(modifier)
}
