//! How OpenCode draws its boxes, and the keys that answer them. A box has a bar on its left, and
//! only a colour tells which option is selected.

use std::ops::Range;

use vt100::{Color, Screen};

use super::keyboard::{BAR, INSET};
use crate::typing::boxes::{BoxStyle, Item, Menu, Move, TAB};
use crate::typing::{ENTER, cells};

/// On each side of a box.
const MARGIN: u16 = 2;
const BAR_COLUMN: u16 = MARGIN;
const TEXT_COLUMN: u16 = BAR_COLUMN + INSET;
const ANSWER_FIELD: &str = "Type your own answer";
/// The page that follows `Allow always`.
const ALWAYS_PAGE: &str = "△ Always allow";
/// The page that follows `Reject` at a subagent's box. It has a field for a reason.
const REJECT_PAGE: &str = "△ Reject permission";

pub const STYLE: BoxStyle = BoxStyle {
    read_menu: Some(read_menu),
    is_writing: |_, screen| !screen.hide_cursor(),
    approvals: &["Allow once"],
    refusals: &["Reject"],
    answer_field: ANSWER_FIELD,
    after_ticks: &[Move::Press(TAB)],
    enter_ticks_field: true,
    fields_have_lines: true,
    review_key,
    ..BoxStyle::PLAIN
};

/// The rows of a box, without its bar and without the sidebar that may stand beside it.
struct Sheet<'a> {
    screen: &'a Screen,
    rows: Range<u16>,
    right: u16,
}

impl<'a> Sheet<'a> {
    fn find(screen: &'a Screen) -> Option<Self> {
        let (height, width) = screen.size();
        let has_bar = |&row: &u16| cells(screen, row, BAR_COLUMN..BAR_COLUMN + 1) == BAR;
        // One row is left free below it.
        let last = (height.get().saturating_sub(2)..height.get()).rfind(has_bar)?;
        let first = (0..=last).rev().take_while(has_bar).last()?;
        let panel = background(screen, last, BAR_COLUMN + 1);
        // In a narrow window the buttons reach into the margin.
        let mut columns = BAR_COLUMN + 1..width.get().saturating_sub(MARGIN);
        let right = columns.find(|&column| background(screen, last, column) != panel);
        Some(Self {
            screen,
            rows: first..last + 1,
            right: right.unwrap_or(width.get()),
        })
    }

    fn row(&self, row: u16) -> String {
        let text = cells(self.screen, row, TEXT_COLUMN..self.right);
        text.trim_end().to_owned()
    }

    fn text(&self, rows: Range<u16>) -> String {
        let mut lines: Vec<String> = rows.map(|row| self.row(row)).collect();
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }

    fn last_row_with(&self, starts: &[&str]) -> Option<u16> {
        let begins = |text: String| starts.iter().any(|start| text.starts_with(start));
        self.rows.clone().rfind(|&row| begins(self.row(row)))
    }

    fn menu(&self, items: Vec<Item>, options: Range<u16>) -> Menu {
        Menu {
            body: self.text(self.rows.start..options.start),
            has_top: self.rows.start > 0 && self.row(self.rows.start).is_empty(),
            items,
            footer: self.text(options.end..self.rows.end),
            has_buttons: false,
        }
    }
}

fn read_menu(screen: &Screen) -> Option<Menu> {
    let sheet = Sheet::find(screen)?;
    let title = sheet.row(sheet.rows.start + 1);
    if title.starts_with("△ Permission required") {
        return buttons(&sheet, " Allow once");
    }
    if title != ALWAYS_PAGE && title != REJECT_PAGE {
        return question(&sheet);
    }
    // These pages do not show what the box is about.
    Some(Menu {
        body: String::new(),
        has_top: false,
        footer: title,
        ..buttons(&sheet, " Confirm").unwrap_or_default()
    })
}

/// The selected button has the colour of the bar.
fn buttons(sheet: &Sheet, first: &str) -> Option<Menu> {
    let row = sheet.last_row_with(&[first])?;
    let accent = sheet.screen.cell(row, BAR_COLUMN)?.fgcolor();
    let mut items: Vec<Item> = Vec::new();
    let mut column = TEXT_COLUMN + 1;
    // The hints that follow begin in lower case.
    let text = sheet.row(row);
    let labels = text.trim_start().split("   ");
    for label in labels.take_while(|it| it.starts_with(char::is_uppercase)) {
        let label = label.split("  ").next()?;
        items.push(Item {
            number: items.len() as u32 + 1,
            label: label.to_owned(),
            is_selected: background(sheet.screen, row, column) == Some(accent),
            is_ticked: None,
            column,
            rows: row..row + 1,
        });
        column += label.len() as u16 + 3;
    }
    Some(Menu {
        has_buttons: true,
        ..sheet.menu(items, row..row + 1)
    })
}

/// The options are the last paragraph above the hints, so a list in the question cannot pose as
/// them. The review that follows several questions has none.
fn question(sheet: &Sheet) -> Option<Menu> {
    let hints = sheet.last_row_with(&["⇆ ", "↑↓ "])?;
    let is_review = !sheet.row(hints).contains("↑↓");
    let first = (sheet.rows.start..hints).rfind(|&row| sheet.row(row).starts_with("1. "));
    let start = first.filter(|_| !is_review).unwrap_or(hints);
    let mut items: Vec<Item> = Vec::new();
    for row in start..hints {
        let number = items.len() as u32 + 1;
        match (option(sheet, row, number), items.last_mut()) {
            (Some(item), _) => items.push(item),
            (None, Some(last)) if !sheet.row(row).is_empty() => last.rows.end = row + 1,
            (None, _) => {}
        }
    }
    // What the user has written stands below the field's label.
    if let Some(field) = items.last_mut().filter(|it| it.label == ANSWER_FIELD)
        && field.rows.len() > 1
    {
        field.label = sheet.row(field.rows.start + 1).trim_start().to_owned();
    }
    Some(sheet.menu(items, start..hints))
}

fn option(sheet: &Sheet, row: u16, number: u32) -> Option<Item> {
    let text = sheet.row(row);
    let rest = text.strip_prefix(&format!("{number}. "))?;
    let ticked = rest.strip_prefix("[✓] ");
    let tickable = ticked.or(rest.strip_prefix("[ ] "));
    let panel = background(sheet.screen, row, BAR_COLUMN + 1);
    Some(Item {
        number,
        label: tickable.unwrap_or(rest).to_owned(),
        is_selected: background(sheet.screen, row, TEXT_COLUMN) != panel,
        is_ticked: tickable.map(|_| ticked.is_some()),
        column: TEXT_COLUMN,
        rows: row..row + 1,
    })
}

fn review_key(menu: &Menu) -> Option<&'static [u8]> {
    let is_last_page = match menu.footer.as_str() {
        ALWAYS_PAGE => menu.selected().is_some_and(|it| it.label == "Confirm"),
        REJECT_PAGE => true,
        hints => hints.starts_with('⇆') && !hints.contains("↑↓"),
    };
    is_last_page.then_some(ENTER)
}

fn background(screen: &Screen, row: u16, column: u16) -> Option<Color> {
    Some(screen.cell(row, column)?.bgcolor())
}
