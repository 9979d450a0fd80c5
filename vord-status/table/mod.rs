//! The table, as tinted rows that fit a width. The plain output and the live view both draw these.

mod cells;
mod layout;

use vord::text::{fit, pad, width};

use crate::overview::{Group, Overview};
use crate::style::{Span, Symbols, Tint};
use cells::Cells;
pub use cells::MIN_ID_LENGTH;
use layout::{GAP, SEPARATOR_WIDTH, Widths};

/// With less room than this, a detail is left out.
const MIN_DETAIL_WIDTH: usize = 8;
/// A title is cut no further than this for the sake of its detail.
const MIN_TITLE_WIDTH: usize = 14;

/// One line of the table.
#[derive(Clone, Default, PartialEq)]
pub struct Row {
    /// The address of the session whose own row this is.
    pub session: Option<String>,
    pub spans: Vec<Span>,
}

/// The heading, then the groups; nothing without sessions. `columns` is `None` in a pipe.
pub fn rows(overview: &Overview, symbols: Symbols, columns: Option<usize>) -> Vec<Row> {
    if overview.is_empty() {
        return Vec::new();
    }
    let room = columns
        .unwrap_or(usize::MAX)
        .saturating_sub(symbol_width(symbols) + 1);
    let table = layout::choose(overview, symbols, room);
    let mut rows = vec![cut(&Cells::heading(), &table.widths, symbols)];
    for (index, (group, body)) in overview.groups.iter().zip(&table.groups).enumerate() {
        if index > 0 {
            rows.push(Row::default());
        }
        rows.extend(group_heading(group, symbols, room));
        rows.extend(body.iter().map(|cells| cut(cells, &table.widths, symbols)));
    }
    rows
}

fn symbol_width(symbols: Symbols) -> usize {
    width(symbols.of(Tint::Plain))
}

fn group_heading(group: &Group, symbols: Symbols, room: usize) -> Option<Row> {
    let name = group.name.as_ref()?;
    let tint = Tint::overall(&group.sessions);
    Some(Row {
        session: None,
        spans: vec![
            tint.on(format!("{} ", symbols.of(tint))),
            Tint::Bold.on(fit(name, room)),
        ],
    })
}

fn cut(cells: &Cells, widths: &Widths, symbols: Symbols) -> Row {
    let (symbol, light) = match cells.session.map(Tint::in_table) {
        Some(tint) => (symbols.of(tint).to_owned(), tint),
        None => (" ".repeat(symbol_width(symbols)), Tint::Dim),
    };
    let ink = match light {
        Tint::Dim | Tint::Stale => Tint::Dim,
        _ => Tint::Plain,
    };
    let (title, detail) = title_and_detail(cells, widths.title, symbols);
    let title_gap = " ".repeat(if widths.title > 0 { GAP } else { 0 });
    let agent = column(cells.names.agent, widths.names.agent);
    let project = column(cells.names.project, widths.names.project);
    let branch = column(cells.names.branch, widths.names.branch);
    Row {
        session: cells.session.map(|session| session.address().into()),
        spans: vec![
            light.on(format!("{symbol} {}", status(cells, widths.status))),
            ink.on(format!("{agent}{title_gap}{title}")),
            Tint::Dim.on(detail),
            ink.on(project + &branch),
            Tint::Dim.on(column(cells.names.id, widths.names.id)),
        ],
    }
}

/// The state on the left and the time on the right, or the state alone if both do not fit.
fn status(cells: &Cells, columns: usize) -> String {
    match columns.checked_sub(width(&cells.state) + width(&cells.time)) {
        Some(fill @ 1..) => format!("{}{:fill$}{}", cells.state, "", cells.time),
        _ => pad(&cells.state, columns),
    }
}

/// Together they fill `columns`. A long title gives up to three quarters of them to its detail.
fn title_and_detail(cells: &Cells, columns: usize, symbols: Symbols) -> (String, String) {
    let wanted = width(cells.detail);
    if wanted > 0 {
        let least = MIN_TITLE_WIDTH.max(columns / 4);
        let spare = columns.saturating_sub(wanted + SEPARATOR_WIDTH);
        let title = title(cells, spare.max(least));
        let left = columns.saturating_sub(width(&title) + SEPARATOR_WIDTH);
        if left >= MIN_DETAIL_WIDTH.min(wanted) {
            let separator = symbols.or_ascii(" › ", " > ");
            return (title, separator.to_owned() + &pad(cells.detail, left));
        }
    }
    let title = title(cells, columns);
    let fill = " ".repeat(columns.saturating_sub(width(&title)));
    (title, fill)
}

fn title(cells: &Cells, columns: usize) -> String {
    match columns.checked_sub(width(&cells.prefix)) {
        Some(left) => format!("{}{}", cells.prefix, fit(cells.title, left)),
        None => fit(cells.title, columns),
    }
}

/// A cell with the gap before it. A column without width is left out.
fn column(text: &str, columns: usize) -> String {
    if columns == 0 {
        return String::new();
    }
    " ".repeat(GAP) + &pad(text, columns)
}
