//! Sessions as aligned lines of text, id first.

use std::collections::HashMap;

use vord::clock::span;
use vord::status::{Reason, State};
use vord::text::{clean, fit, pad, width};

use crate::entry::Entry;

const GAP: &str = "  ";
const AGE_COLUMNS: usize = 11;
const COLUMN_COUNT: usize = 7;

// The columns, by their index.
const ID: usize = 0;
const TITLE: usize = 1;
const AGENT: usize = 2;
const PROJECT: usize = 3;
const BRANCH: usize = 4;
const AGE: usize = 5;
const REMARKS: usize = 6;

/// The columns that can be cut, each with the width that it keeps.
const CUTTABLE: [(usize, usize); 3] = [(TITLE, 20), (PROJECT, 8), (BRANCH, 8)];
/// Where cutting is not enough, columns are left out in this order.
const DISPENSABLE: [usize; 5] = [BRANCH, PROJECT, ID, AGENT, AGE];

type Cells = [String; COLUMN_COUNT];
/// A column that is left out has the width 0.
type Widths = [usize; COLUMN_COUNT];

/// With every column whole, for a pipe or a terminal that wraps.
pub fn rows(entries: &[Entry]) -> Vec<String> {
    let table = table(entries, &titles_by_id(entries));
    let mut widths = natural_widths(&table);
    widths[AGE] = AGE_COLUMNS;
    table.iter().map(|cells| row(cells, &widths)).collect()
}

/// At most `columns` wide. The last column, which tells how a session ended, stays whole.
pub fn rows_within(entries: &[Entry], columns: usize) -> Vec<String> {
    let mut table = table(entries, &titles_by_id(entries));
    if total(&natural_widths(&table)) > columns {
        // Parents are then named by their ids alone.
        table = self::table(entries, &HashMap::new());
    }
    let widths = narrowed(natural_widths(&table), columns);
    table.iter().map(|cells| row(cells, &widths)).collect()
}

fn table(entries: &[Entry], titles: &HashMap<&str, &str>) -> Vec<Cells> {
    entries.iter().map(|entry| cells(entry, titles)).collect()
}

fn cells(entry: &Entry, titles: &HashMap<&str, &str>) -> Cells {
    let summary = &entry.summary;
    let title = summary.title.as_deref().unwrap_or("-");
    let child_mark = if summary.parent.is_some() { "↳ " } else { "" };
    [
        summary.id.clone(),
        fit(&format!("{child_mark}{title}"), 44),
        fit(&summary.agent, 10),
        fit(summary.project_name(), 20),
        fit(summary.branch.as_deref().unwrap_or("-"), 24),
        format!("{} ago", span(entry.age)),
        remarks(entry, titles).join(", "),
    ]
}

fn natural_widths(table: &[Cells]) -> Widths {
    let mut widths = [0; COLUMN_COUNT];
    for cells in table {
        for (widest, cell) in widths.iter_mut().zip(cells) {
            *widest = width(cell).max(*widest);
        }
    }
    widths
}

fn total(widths: &Widths) -> usize {
    let shown = widths.iter().filter(|&&width| width > 0);
    shown
        .map(|width| width + GAP.len())
        .sum::<usize>()
        .saturating_sub(GAP.len())
}

fn narrowed(mut natural: Widths, columns: usize) -> Widths {
    for dispensable in DISPENSABLE {
        if let Some(widths) = cut(natural, columns) {
            return widths;
        }
        natural[dispensable] = 0;
    }
    let room = columns.saturating_sub(natural[REMARKS] + GAP.len());
    natural[TITLE] = natural[TITLE].min(room);
    natural
}

/// Cuts the column that has most to spare, until the row fits.
fn cut(mut widths: Widths, columns: usize) -> Option<Widths> {
    while total(&widths) > columns {
        let spare = CUTTABLE.map(|(column, least)| (widths[column].saturating_sub(least), column));
        match spare.into_iter().max()? {
            (0, _) => return None,
            (_, column) => widths[column] -= 1,
        }
    }
    Some(widths)
}

fn row(cells: &Cells, widths: &Widths) -> String {
    let mut row = String::new();
    for (cell, &columns) in cells[..REMARKS].iter().zip(widths) {
        if columns == 0 {
            continue;
        }
        match columns.checked_sub(width(cell)) {
            Some(fill) => {
                row += cell;
                row.extend(std::iter::repeat_n(' ', fill));
            }
            None => row += &pad(cell, columns),
        }
        row += GAP;
    }
    row + &cells[REMARKS]
}

fn titles_by_id(entries: &[Entry]) -> HashMap<&str, &str> {
    let summaries = entries.iter().map(|entry| &entry.summary);
    summaries
        .filter_map(|summary| Some((summary.id.as_str(), summary.title.as_deref()?)))
        .collect()
}

/// How it ended, its marks, and its parent.
fn remarks(entry: &Entry, titles: &HashMap<&str, &str>) -> Vec<String> {
    let mut remarks = vec![ending(entry)];
    if entry.marked_done {
        remarks.push("done".to_owned());
    }
    if entry.replay_only {
        remarks.push("replay only".to_owned());
    }
    if entry.unrestorable.is_some() {
        remarks.push("unrestorable".to_owned());
    }
    if let Some(parent) = &entry.summary.parent {
        remarks.push(match titles.get(parent.as_str()) {
            Some(title) => format!("child of {} ({})", clean(parent), fit(title, 30)),
            None => format!("child of {}", clean(parent)),
        });
    }
    remarks
}

fn ending(entry: &Entry) -> String {
    let summary = &entry.summary;
    if entry.record_lost {
        return "record lost".to_owned();
    }
    if summary.is_alive() {
        return "running".to_owned();
    }
    if summary.state == State::Interrupted {
        return "interrupted".to_owned();
    }
    let how = if summary.has_reason(Reason::Crashed) {
        "crashed"
    } else {
        "exited"
    };
    match summary.exit_code {
        None | Some(0) => how.to_owned(),
        Some(code) => format!("{how} ({code})"),
    }
}
