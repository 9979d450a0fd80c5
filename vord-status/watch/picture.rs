//! One frame of the live view, and how it is drawn.

use ratatui::Frame;
use ratatui::style::{Color, Style};
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use crate::style::{Span, Tint};

/// The rows of the screen, from the top.
#[derive(PartialEq)]
pub struct Picture(pub Vec<Line<'static>>);

impl Picture {
    pub fn draw(&self, frame: &mut Frame) {
        frame.render_widget(Paragraph::new(self.0.clone()), frame.area());
    }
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
