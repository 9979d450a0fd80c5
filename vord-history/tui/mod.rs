//! The two full-screen views.

mod filter;
mod hits;
mod picker;
mod viewer;

use ratatui::style::{Color, Style};
use ratatui::text::{self, Span};

pub use hits::holds;
pub use picker::{Choice, Picker, Rows};
pub use viewer::browse;
pub use vord::tui::is_possible;

use crate::replay::Line;

fn styled(line: &Line) -> text::Line<'_> {
    let has_colour = vord::cli::colour();
    let shown = |style: Style| {
        if has_colour {
            style
        } else {
            style.fg(Color::Reset).bg(Color::Reset)
        }
    };
    line.spans()
        .map(|(text, style)| Span::styled(text, shown(style)))
        .collect()
}
