//! Reads the composer, the field in which an agent takes prompts, from the cells around the cursor.

use unicode_width::UnicodeWidthChar;
use vt100::Screen;

use super::Keyboard;
use crate::screen::Reading;

/// What the composer holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Composer {
    /// With what stands before the cursor: the frame and the prompt sign.
    Empty(String),
    Draft,
    /// What is entered would be run as a shell command.
    ShellMode,
    /// There is none, or the cursor is not in it.
    NotRecognised,
}

impl Composer {
    pub fn read(screen: &Screen, reading: &Reading, keyboard: &Keyboard) -> Self {
        if let Some(read) = keyboard.read_field {
            return match read(screen) {
                None => Self::NotRecognised,
                Some(field) if field.is_shell => Self::ShellMode,
                Some(field) if field.is_empty => Self::Empty(String::new()),
                Some(_) => Self::Draft,
            };
        }
        let Some(rows) = composer_rows(screen, reading) else {
            return Self::NotRecognised;
        };
        let (row, column) = screen.cursor_position();
        let first = rows.iter().find(|&&row| !is_edge(&row_text(screen, row)));
        if !rows.contains(&row) {
            // The cursor can be on a blank row of a draft, which the rules do not see.
            let is_inside = rows.first() < Some(&row) && Some(&row) < rows.last();
            return if is_inside {
                Self::Draft
            } else {
                Self::NotRecognised
            };
        }
        let before = cells(screen, row, 0..column);
        let sign = before.trim_matches(is_blank);
        if sign == "!" {
            return Self::ShellMode;
        }
        let is_sign = match keyboard.prompt_sign {
            Some(own) => sign == own,
            None => !sign.contains(' ') && sign.ends_with(|c: char| !c.is_alphanumeric()),
        };
        let below = row_text(screen, row + 1);
        let goes_on = rows.contains(&(row + 1)) && !is_edge(&below);
        let is_empty = match after_cursor(screen, keyboard) {
            AfterCursor::Text => false,
            AfterCursor::Placeholder => true,
            AfterCursor::Nothing => !keyboard.has_placeholder && !goes_on,
        };
        if is_sign && is_empty && first == Some(&row) {
            Self::Empty(before)
        } else {
            Self::Draft
        }
    }
}

enum AfterCursor {
    Nothing,
    /// A hint, or a suggested prompt.
    Placeholder,
    Text,
}

fn after_cursor(screen: &Screen, keyboard: &Keyboard) -> AfterCursor {
    let (row, cursor) = screen.cursor_position();
    let rest = cells(screen, row, cursor..screen.size().1.get());
    if keyboard.hints.iter().any(|hint| rest.starts_with(hint)) {
        return AfterCursor::Placeholder;
    }
    let is_dim = |column: u16| screen.cell(row, column).is_some_and(vt100::Cell::dim);
    let mut found = AfterCursor::Nothing;
    for column in cursor..screen.size().1.get() {
        if cells(screen, row, column..column + 1).chars().all(is_blank) {
            continue;
        }
        // An agent that draws its own cursor draws that one cell in full colour.
        let is_drawn_cursor = column == cursor && (is_dim(column + 1) || is_dim(column + 2));
        if !is_dim(column) && !is_drawn_cursor {
            return AfterCursor::Text;
        }
        found = AfterCursor::Placeholder;
    }
    found
}

/// The screen's rows that the composer's rule matches. The rules see no blank row.
fn composer_rows(screen: &Screen, reading: &Reading) -> Option<Vec<u16>> {
    let lines = reading.composer_lines()?;
    let rows = 0..screen.size().0.get();
    let written = rows.filter(|&row| !row_text(screen, row).trim().is_empty());
    Some(written.skip(lines.start).take(lines.len()).collect())
}

/// What is shown of a text field, up to the cursor. `sign` is what [`Composer::Empty`] held. The
/// start of a long text may have scrolled away.
pub fn text_before_cursor(screen: &Screen, sign: &str) -> String {
    let (cursor_row, column) = screen.cursor_position();
    let mut lines: Vec<String> = Vec::new();
    for row in (0..=cursor_row).rev() {
        let line = if row == cursor_row {
            cells(screen, row, 0..column)
        } else {
            row_text(screen, row)
        };
        if let Some(first) = line.strip_prefix(sign) {
            lines.push(first.to_owned());
            break;
        }
        if is_edge(&line) && !line.starts_with("  ") {
            break;
        }
        lines.push(line);
    }
    lines.reverse();
    lines.join("\n")
}

/// The cursor's row, up to the cursor. It changes as a text field fills.
pub fn cursor_line(screen: &Screen) -> String {
    let (row, column) = screen.cursor_position();
    cells(screen, row, 0..column)
}

/// Whether `shown` is `typed`, or its end, or the one label that stands for a large paste.
pub fn shows(shown: &str, typed: &str) -> bool {
    let shown = shown.trim_matches(is_blank);
    let is_label = shown.starts_with('[') && shown.find(']') == Some(shown.len() - 1);
    if shown.is_empty() {
        return false;
    }
    let shown = skeleton(shown);
    let typed = skeleton(typed);
    is_label || typed.ends_with(&shown) || is_abridged(&shown, &typed)
}

/// Whether `shown` is `typed` with a label such as `[...900 lines...]` in place of its middle.
fn is_abridged(shown: &str, typed: &str) -> bool {
    let Some((before, tail)) = shown.split_once("...]") else {
        return false;
    };
    // In a small window the label's start may have scrolled away.
    let head = before.split_once("[...").map_or("", |(head, _)| head);
    !tail.is_empty() && typed.ends_with(tail) && typed.contains(head)
}

/// The characters that every composer shows as they are. It wraps lines, draws a frame, joins
/// accents to their letters, and may drop what it cannot show.
fn skeleton(text: &str) -> String {
    let mut kept = String::new();
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        let has_accent = characters
            .peek()
            .is_some_and(|next| next.width() == Some(0));
        let is_letter_with_accent = c.is_alphabetic() && has_accent;
        let is_ideograph = ('\u{4e00}'..='\u{9fff}').contains(&c);
        if (c.is_ascii_graphic() || is_ideograph) && !is_letter_with_accent {
            kept.push(c);
        }
    }
    kept
}

pub(super) fn row_text(screen: &Screen, row: u16) -> String {
    cells(screen, row, 0..screen.size().1.get())
}

/// The text in some columns of a row.
pub fn cells(screen: &Screen, row: u16, columns: std::ops::Range<u16>) -> String {
    let mut text = String::new();
    for cell in columns.filter_map(|column| screen.cell(row, column)) {
        match cell.contents() {
            _ if cell.is_wide_continuation() => {}
            "" | "\u{a0}" => text.push(' '),
            contents => text.push_str(contents),
        }
    }
    text
}

/// Space, or a line of a frame.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || ('\u{2500}'..='\u{257f}').contains(&c)
}

/// The top or the bottom of a frame, which may bear a label.
fn is_edge(row: &str) -> bool {
    row.trim_start().starts_with(['─', '━', '╭', '╰', '┌', '└'])
}
