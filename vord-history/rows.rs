//! Sessions as aligned lines of text, id first.

use std::collections::HashMap;

use vord::clock::span;
use vord::status::{Reason, State};
use vord::summary::Summary;
use vord::text::{clean, fit, pad, width};

use crate::entry::Entry;

/// The title, the agent, the project and the branch.
type Cells = [String; 4];

const AGE_COLUMNS: usize = 11;

pub fn rows(entries: &[Entry]) -> Vec<String> {
    let table: Vec<Cells> = entries.iter().map(|entry| cells(&entry.summary)).collect();
    let mut widths = [0; 4];
    for cells in &table {
        for (widest, cell) in widths.iter_mut().zip(cells) {
            *widest = width(cell).max(*widest);
        }
    }
    let titles = titles_by_id(entries);
    let mut rows: Vec<String> = Vec::with_capacity(entries.len());
    for (entry, cells) in entries.iter().zip(&table) {
        let mut row = entry.summary.id.clone();
        for (cell, columns) in cells.iter().zip(widths) {
            row += "  ";
            row += cell;
            row.extend(std::iter::repeat_n(' ', columns - width(cell)));
        }
        let age = pad(&format!("{} ago", span(entry.age)), AGE_COLUMNS);
        row += &format!("  {age}  {}", remarks(entry, &titles).join(", "));
        rows.push(row);
    }
    rows
}

fn cells(summary: &Summary) -> Cells {
    let title = summary.title.as_deref().unwrap_or("-");
    let child_mark = if summary.parent.is_some() { "↳ " } else { "" };
    [
        fit(&format!("{child_mark}{title}"), 44),
        fit(&summary.agent, 10),
        fit(summary.project_name(), 20),
        fit(summary.branch.as_deref().unwrap_or("-"), 24),
    ]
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
