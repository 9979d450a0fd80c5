//! One frame of the live view, and how it is drawn.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Color, Style};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Paragraph, Wrap};

use crate::style::{Span, Tint};

/// The three parts of the screen, from the top.
#[derive(PartialEq)]
pub struct Picture {
    pub list: Vec<Line<'static>>,
    pub peek: Pane,
    pub footer: Pane,
}

/// Lines that wrap, and the rows that they are given.
#[derive(Default, PartialEq)]
pub struct Pane {
    pub lines: Vec<Line<'static>>,
    pub height: u16,
}

impl Picture {
    pub fn draw(&self, frame: &mut Frame) {
        let heights = [
            Constraint::Fill(1),
            Constraint::Length(self.peek.height),
            Constraint::Length(self.footer.height),
        ];
        let [list, peek, footer] = Layout::vertical(heights).areas(frame.area());
        let rule = Block::new()
            .borders(Borders::TOP)
            .border_style(Style::new().dim());
        frame.render_widget(Paragraph::new(self.list.clone()), list);
        frame.render_widget(self.peek.paragraph().block(rule), peek);
        frame.render_widget(self.footer.paragraph(), footer);
    }
}

impl Pane {
    fn paragraph(&self) -> Paragraph<'static> {
        Paragraph::new(self.lines.clone()).wrap(Wrap { trim: true })
    }
}

/// The rows that lines take once they are wrapped.
pub fn wrapped_height(lines: &[Line], columns: u16) -> u16 {
    let columns = usize::from(columns.max(1));
    let mut rows = 0;
    for line in lines {
        rows += match line.width() {
            width if width <= columns => 1,
            // A row to spare, since a line breaks between words.
            width => width.div_ceil(columns) + 1,
        };
    }
    u16::try_from(rows).unwrap_or(u16::MAX)
}

pub fn line(spans: impl IntoIterator<Item = Span>) -> Line<'static> {
    let styled = |span: Span| ratatui::text::Span::styled(span.text, style(span.tint));
    spans.into_iter().map(styled).collect()
}

fn style(tint: Tint) -> Style {
    match (tint, tint.wanted_colour()) {
        (Tint::Dim | Tint::Stale, _) => Style::new().dim(),
        (Tint::Bold, _) => Style::new().bold(),
        (_, Some(colour)) => Style::new().fg(Color::Indexed(colour.index)),
        (_, None) => Style::new(),
    }
}
