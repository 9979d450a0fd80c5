//! A box as it is drawn: the text on top, the options, and the hints below them.

use std::ops::Range;

use vt100::Screen;

use super::BoxStyle;
use crate::text::width;
use crate::typing::composer::{cells, row_text};

/// The signs that point at the selected option.
const POINTERS: [char; 5] = ['❯', '›', '▶', '→', '>'];
const TICKS: [char; 3] = ['✔', '✓', 'x'];

/// One option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// Counted from the top, where the screen shows none.
    pub number: u32,
    /// Joined from its rows, and without its description.
    pub label: String,
    pub is_selected: bool,
    /// `Some` in a multiple choice.
    pub is_ticked: Option<bool>,
    /// Where its label begins.
    pub column: u16,
    /// With its description.
    pub rows: Range<u16>,
}

/// The box at the bottom of a screen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Menu {
    /// What stands above the options, as far as the screen holds it.
    pub body: String,
    /// False if the box begins above the screen.
    pub has_top: bool,
    /// Those that are on the screen. A dialog may have none.
    pub items: Vec<Item>,
    /// What stands below the options, without blank rows or indentation.
    pub footer: String,
    /// Its options stand in a row and have no digits. A second page may ask to confirm one.
    pub has_buttons: bool,
}

/// A screen, read without the sides of a box's frame.
#[derive(Clone, Copy)]
struct Sheet<'a> {
    screen: &'a Screen,
    style: &'a BoxStyle,
}

impl Sheet<'_> {
    fn row(self, row: u16) -> String {
        self.row_from(row, 0)
    }

    /// A space takes the place of each side, so that columns stay as they are.
    fn row_from(self, row: u16, column: u16) -> String {
        let line = cells(self.screen, row, column..self.screen.size().1.get());
        let line = line.trim_end();
        let inner = match self.style.side {
            Some(side) => line
                .strip_suffix(side)
                .map(|inner| (side, inner.trim_end())),
            None => None,
        };
        match inner {
            Some((side, inner)) if column == 0 => {
                inner.replacen(side, " ", 1).trim_end().to_owned()
            }
            Some((_, inner)) => inner.to_owned(),
            None => line.to_owned(),
        }
    }

    /// What follows the sign that points at the selected option.
    fn after_pointer(self, row: &str) -> Option<&str> {
        let is_pointer = |c: char| POINTERS.contains(&c) || self.style.pointer == Some(c);
        row.trim_start().strip_prefix(is_pointer)
    }
}

impl Menu {
    /// Reads the box that lies within these rows.
    pub(super) fn read(screen: &Screen, rows: Range<u16>, style: &BoxStyle) -> Self {
        if let Some(read) = style.read_menu {
            return read(screen).unwrap_or_default();
        }
        let sheet = Sheet { screen, style };
        let mut items = numbered_items(sheet, rows.clone());
        let last_top = rows.clone().rfind(|&row| {
            let is_last_edge = (row + 1..rows.end)
                .filter(|&it| is_written(sheet, it))
                .count()
                < 4;
            (style.is_top)(&row_text(screen, row)) && !is_last_edge
        });
        // A list above the box is a part of the conversation.
        let is_above = |item: &Item| last_top.is_some_and(|top| item.rows.start < top);
        if items.iter().all(|item| is_above(item) && !item.is_selected) {
            items = bare_items(sheet, last_top.unwrap_or(rows.start)..rows.end);
        }
        let start = items.first().map_or(rows.end, |item| item.rows.start);
        let end = items.last().map_or(rows.end, |item| item.rows.end);
        let top = if items.is_empty() {
            last_top
        } else {
            (rows.start..start).rfind(|&row| (style.is_top)(&row_text(screen, row)))
        };
        let footer = text(sheet, end..rows.end);
        let hints: Vec<&str> = footer.lines().map(str::trim).collect();
        Self {
            body: text(sheet, top.unwrap_or(rows.start)..start),
            has_top: top.is_some(),
            items,
            footer: hints.join("\n"),
            has_buttons: false,
        }
    }

    pub fn item(&self, number: u32) -> Option<&Item> {
        self.items.iter().find(|item| item.number == number)
    }

    pub fn selected(&self) -> Option<&Item> {
        self.items.iter().find(|item| item.is_selected)
    }

    /// The option that bears one of these labels, with at most its shortcut behind it.
    pub(super) fn labelled(&self, labels: &[&str]) -> Option<&Item> {
        self.items.iter().find(|item| {
            let bare = match item.label.rsplit_once(" (") {
                Some((label, key)) if key.len() <= "esc)".len() => label,
                _ => &item.label,
            };
            labels.contains(&bare)
        })
    }

    /// The usual [`BoxStyle::review_key`]. A question has more options than that page.
    pub(super) fn submit_option(&self) -> Option<&'static [u8]> {
        let is_review = matches!(&self.items[..], [submit, cancel]
            if submit.label.starts_with("Submit") && cancel.label == "Cancel");
        is_review.then_some(b"1")
    }
}

/// The start of an option's first row, such as `❯ 2. [✔] `.
struct Head {
    number: Option<u32>,
    is_selected: bool,
    is_ticked: Option<bool>,
    /// In characters, each of which takes one column.
    length: u16,
}

impl Head {
    fn read(sheet: Sheet, row: u16) -> Option<Self> {
        let row = &sheet.row(row);
        let unpointed = sheet.after_pointer(row);
        let mut rest = unpointed.unwrap_or(row).trim_start();
        let mut number = None;
        if let Some((word, after)) = rest.split_once(' ') {
            let bracketed = word.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
            let digits = word.strip_suffix('.').or(bracketed);
            number = digits.and_then(|it| it.parse::<u8>().ok()).map(u32::from);
            if number.is_some() {
                rest = after.trim_start();
            }
        }
        let ticked = rest.strip_prefix('[').and_then(|it| it.strip_prefix(TICKS));
        let ticked = ticked.and_then(|it| it.strip_prefix("] "));
        let tickable = ticked.or(rest.strip_prefix("[ ] "));
        let label = tickable.unwrap_or(rest);
        (number.is_some() || tickable.is_some()).then(|| Self {
            number,
            is_selected: unpointed.is_some(),
            is_ticked: tickable.map(|_| ticked.is_some()),
            length: row[..row.len() - label.len()].chars().count() as u16,
        })
    }
}

/// The last list in these rows. A row that is indented as far as a label belongs to that label, so
/// that a command which a label quotes cannot pose as an option.
fn numbered_items(sheet: Sheet, rows: Range<u16>) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    for row in rows {
        if let Some(last) = items.last_mut()
            && continues(sheet, last, row)
        {
            last.rows.end += 1;
            continue;
        }
        let Some(head) = Head::read(sheet, row) else {
            continue;
        };
        let adjoins = items.last().is_some_and(|last| last.rows.end == row);
        let next = items.last().map_or(1, |last| last.number + 1);
        let number = head.number.unwrap_or(if adjoins { next } else { 1 });
        if number != next || number == 1 {
            items.clear();
        }
        items.push(Item {
            number,
            label: String::new(),
            is_selected: head.is_selected,
            is_ticked: head.is_ticked,
            column: head.length,
            rows: row..row + 1,
        });
    }
    for item in &mut items {
        item.label = label(sheet, item);
    }
    items
}

/// A list without numbers: the rows that line up with the one that is pointed at. Where blank rows
/// part its options, the rows in between describe them.
fn bare_items(sheet: Sheet, rows: Range<u16>) -> Vec<Item> {
    // Right below a rule, such a sign begins a text field.
    let is_field = |row: u16| row > rows.start + 1 && sheet.row(row - 1).starts_with('─');
    let is_pointed = |row: u16| sheet.after_pointer(&sheet.row(row)).is_some() && !is_field(row);
    let Some(pointed) = rows.clone().rfind(|&row| is_pointed(row)) else {
        return Vec::new();
    };
    let column = indent(sheet, pointed).unwrap_or(0) + 2;
    let belongs = |&row: &u16| indent(sheet, row).is_none_or(|indent| indent == column);
    let above = (rows.start..pointed).rev().take_while(belongs);
    let below = (pointed + 1..rows.end).take_while(belongs);
    let mut listed: Vec<u16> = above.chain([pointed]).chain(below).collect();
    listed.retain(|&row| is_written(sheet, row));
    listed.sort_unstable();
    let is_spaced = listed.windows(2).any(|pair| pair[1] - pair[0] > 1);
    let mut items: Vec<Item> = Vec::new();
    for row in listed {
        match items.last_mut() {
            Some(last) if is_spaced && last.rows.end == row => last.rows.end += 1,
            _ => items.push(Item {
                number: items.len() as u32 + 1,
                label: sheet.row_from(row, column),
                is_selected: row == pointed,
                is_ticked: None,
                column,
                rows: row..row + 1,
            }),
        }
    }
    items
}

fn continues(sheet: Sheet, item: &Item, row: u16) -> bool {
    let is_label = |indent: u16| {
        indent >= item.column
            || indent == wrap_column(sheet, item) && Head::read(sheet, row).is_none()
    };
    item.rows.end == row && indent(sheet, row).is_some_and(is_label)
}

/// Where the further rows of a label begin.
fn wrap_column(sheet: Sheet, item: &Item) -> u16 {
    if sheet.style.labels_wrap_under_number {
        item.column.saturating_sub("1. ".len() as u16)
    } else {
        item.column
    }
}

/// A description stands in a column of its own, or on further rows in another colour.
fn label(sheet: Sheet, item: &Item) -> String {
    let look = |row: u16, column: u16| {
        sheet
            .screen
            .cell(row, column)
            .map(|it| (it.fgcolor(), it.dim()))
    };
    let first = item.rows.start;
    let mut label = String::new();
    let mut was_broken = false;
    // Those of its first character, and of its last so far.
    let mut looks = [look(first, item.column); 2];
    for row in item.rows.clone() {
        let column = if row == first {
            item.column
        } else {
            wrap_column(sheet, item)
        };
        let line = sheet.row_from(row, column);
        let is_shortcut = line.starts_with('(');
        if line.starts_with(' ') || !looks.contains(&look(row, column)) && !is_shortcut {
            break;
        }
        let part = line.split("  ").next().unwrap_or(&line);
        looks[1] = look(row, column + (width(part) as u16).saturating_sub(1));
        if row != first && !was_broken {
            label.push(' ');
        }
        label += part;
        let room = usize::from(sheet.screen.size().1.get() - item.column);
        let is_long_word = !part.contains(' ') && width(part) + 2 >= room;
        was_broken = is_long_word || part.ends_with('-') && !part.ends_with(" -");
    }
    label
}

/// `None` for a blank row.
fn indent(sheet: Sheet, row: u16) -> Option<u16> {
    let text = sheet.row(row);
    Some(text.find(|c: char| c != ' ')? as u16)
}

fn is_written(sheet: Sheet, row: u16) -> bool {
    indent(sheet, row).is_some()
}

/// The rows that hold more than a line of the frame.
fn text(sheet: Sheet, rows: Range<u16>) -> String {
    let mut lines: Vec<String> = rows.map(|row| sheet.row(row)).collect();
    lines.retain(|line| {
        !line
            .trim_matches([' ', '─', '╌', '╭', '╮', '╰', '╯'])
            .is_empty()
    });
    lines.join("\n")
}
