//! `vord-history view`: a replay in the pager, or as plain text.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use vord::record::Record;
use vord::store::Store;
use vord::text::fit;

use crate::replay::{self, Line, Replay};
use crate::tui;

pub fn run(store: &Store, record: &Record, as_text: bool) -> Result<()> {
    let lines = play(store, record)?;
    if !as_text && tui::is_possible() {
        return browse(&lines, record);
    }
    let mut out = BufWriter::new(io::stdout());
    for (index, line) in lines.iter().enumerate() {
        let is_continued = line.wraps && index + 1 < lines.len();
        if is_continued {
            write!(out, "{}", line.text)?;
        } else {
            writeln!(out, "{}", line.text.trim_end())?;
        }
    }
    Ok(out.flush()?)
}

/// Opens the pager on the lines of this session.
pub fn browse(lines: &[Line], record: &Record) -> Result<()> {
    let title = fit(record.title().unwrap_or(record.agent()), 30);
    tui::browse(lines, &format!("{} {title}", record.id))
}

/// The replay. If there is none: the reason, the first prompt and the last answer.
pub fn preview(store: &Store, record: &Record) -> Vec<Line> {
    play(store, record).unwrap_or_else(|error| {
        let mut lines = vec![Line::plain(&format!("{error:#}"))];
        lines.extend(record.about.first_prompt.as_deref().map(Line::plain));
        lines.extend(record.about.last_answer.as_deref().map(Line::plain));
        lines
    })
}

fn play(store: &Store, record: &Record) -> Result<Vec<Line>> {
    let segments = replay::segments(store, record)?;
    Ok(Replay::of(&segments, record.kind)?.lines)
}
