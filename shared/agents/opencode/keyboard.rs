//! OpenCode's composer, and how it takes text.
//!
//! ```text
//! ┃
//! ┃  the text, with no sign before it
//! ┃
//! ┃  Build · large scripted
//! ╹▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀
//! ```

use vt100::Screen;

use crate::typing::{Field, Keyboard, cells};

pub const BAR: &str = "┃";
/// From the bar to the text.
pub const INSET: u16 = 3;

pub const KEYBOARD: Keyboard = Keyboard {
    read_field: Some(read_field),
    bare_commands: &["exit", "quit", ":q"],
    // A paste that is the path of such a file attaches the file in its place.
    attached_endings: &[
        ".avif", ".gif", ".jpeg", ".jpg", ".pdf", ".png", ".svg", ".webp",
    ],
    // Any other is one of the project's, which it runs from the text. Or it goes to the model.
    menu_commands: &[
        "/clear",
        "/compact",
        "/exit",
        "/new",
        "/quit",
        "/redo",
        "/summarize",
        "/undo",
    ],
    // A box replaces the composer at once, and Enter allows. A paste does nothing to it.
    steer_key: None,
    new_box_takes_enter: true,
    // The notice of a retry hides `esc again to interrupt`.
    second_escape_marks: &["again", "retrying"],
    // Only with the plugin. Without it, the spinner shows that the turn has begun.
    confirms_prompts: true,
    ..Keyboard::PLAIN
};

/// In a wide window a sidebar shares the rows, so only the columns above the edge are read.
fn read_field(screen: &Screen) -> Option<Field> {
    let (cursor_row, cursor_column) = screen.cursor_position();
    let (edge, left) = lower_edge(screen)?;
    let is = |row: u16, column: u16, sign: &str| cells(screen, row, column..column + 1) == sign;
    let right = (left + 1..).find(|&column| !is(edge, column, "▀"))?;
    let start = left + INSET;
    let text = |row: u16| cells(screen, row, start..right).trim_end().to_owned();
    // The menu that `/` and `@` open lies right above, and has a bar on both sides.
    let is_menu = |row: u16| is(row, right - 1, BAR);
    let is_own = |&row: &u16| is(row, left, BAR) && !is_menu(row);
    let top = (0..edge).rev().take_while(is_own).last()?;
    let gap = (top..edge).rfind(|&row| text(row).is_empty())?;
    let rows = top + 1..gap;
    // A dialog, or the view of a subagent, has taken the keys.
    if screen.hide_cursor() || !rows.contains(&cursor_row) || cursor_column < start {
        return None;
    }
    let mut lines: Vec<String> = (rows.start..cursor_row).map(text).collect();
    lines.push(cells(screen, cursor_row, start..cursor_column));
    let first = text(rows.start);
    let is_blank = first.is_empty() && rows.len() == 1 || first.starts_with("Ask anything… \"");
    let is_shell = text(gap + 1) == "Shell";
    let has_menu = top.checked_sub(1).is_some_and(is_menu);
    Some(Field {
        // Esc leaves shell mode, and closes the menu along with the command that was begun.
        takes_escape: has_menu || is_shell,
        is_shell,
        is_empty: is_blank && (cursor_row, cursor_column) == (rows.start, start),
        before_cursor: lines.join("\n"),
    })
}

/// The row and the column of the `╹`.
fn lower_edge(screen: &Screen) -> Option<(u16, u16)> {
    let (height, width) = screen.size();
    (0..height.get()).rev().find_map(|row| {
        let text = cells(screen, row, 0..width.get());
        let indent = text.len() - text.trim_start().len();
        let is_edge = text.trim_start().starts_with("╹▀▀▀");
        is_edge.then_some((row, indent as u16))
    })
}
