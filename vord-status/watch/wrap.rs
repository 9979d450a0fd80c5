//! Breaks lines into rows. ratatui's own wrapping cannot say how many it makes, which scrolling
//! needs.

use ratatui::style::Style;
use ratatui::text::{Line, Span, StyledGrapheme};
use vord::text::width;

/// Breaks after a space where it can, and drops nothing.
pub fn wrap<'a>(lines: impl IntoIterator<Item = Line<'a>>, columns: usize) -> Vec<Line<'static>> {
    let mut rows = Vec::new();
    for line in lines {
        let graphemes: Vec<StyledGrapheme> = line.styled_graphemes(Style::new()).collect();
        push_rows(&mut rows, &graphemes, columns);
    }
    rows
}

/// For a row of an agent's screen, whose rules, frames and padding need not fit.
pub fn wrap_screen_row(line: &Line, columns: usize) -> Vec<Line<'static>> {
    let mut graphemes: Vec<StyledGrapheme> = line.styled_graphemes(Style::new()).collect();
    let mut excess = line.width().saturating_sub(columns);
    // Each run of such characters shrinks, the last one first. Two of it stay.
    for index in (2..graphemes.len()).rev() {
        let symbol = graphemes[index].symbol;
        let repeats = graphemes[index - 2..index]
            .iter()
            .all(|it| it.symbol == symbol);
        if excess > 0 && repeats && symbol.chars().all(is_filler) {
            graphemes.remove(index);
            excess -= 1;
        }
    }
    let mut rows = Vec::new();
    push_rows(&mut rows, &graphemes, columns);
    rows
}

/// A space, a line or a block.
fn is_filler(c: char) -> bool {
    matches!(c, ' ' | '\u{2500}'..='\u{259f}')
}

fn push_rows(rows: &mut Vec<Line<'static>>, mut rest: &[StyledGrapheme], columns: usize) {
    loop {
        let (row, after) = rest.split_at(row_length(rest, columns));
        let pieces = row.chunk_by(|a, b| a.style == b.style);
        rows.push(pieces.map(span).collect());
        if after.is_empty() {
            return;
        }
        rest = after;
    }
}

/// How many graphemes go into the next row: at least one, if there is any.
fn row_length(graphemes: &[StyledGrapheme], columns: usize) -> usize {
    let mut used = 0;
    let mut word_start = None;
    for (index, grapheme) in graphemes.iter().enumerate() {
        used += width(grapheme.symbol);
        if used > columns {
            return word_start.unwrap_or(index).max(1);
        }
        if grapheme.symbol == " " && used > columns / 2 {
            word_start = Some(index + 1);
        }
    }
    graphemes.len()
}

fn span(piece: &[StyledGrapheme]) -> Span<'static> {
    let text: String = piece.iter().map(|grapheme| grapheme.symbol).collect();
    Span::styled(text, piece[0].style)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_dropped_and_no_row_is_too_wide() {
        let text = "rm -r  build/日本語のフォルダ && echo aaaaaaaaaaaaaaaaaaaaaaaaa done";
        for columns in 2..70 {
            let rows = wrap([Line::from(text)], columns);
            assert!(rows.iter().all(|row| row.width() <= columns));
            assert_eq!(rows.iter().map(Line::to_string).collect::<String>(), text);
        }
    }

    #[test]
    fn a_frame_shrinks_to_fit() {
        let rows = wrap_screen_row(&Line::from("│ > hello            │"), 14);
        assert_eq!(rows, [Line::from("│ > hello    │")]);
    }
}
