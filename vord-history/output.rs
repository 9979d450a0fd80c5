//! Prints sessions, as rows or as JSON.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use vord::parallel;
use vord::summary::JSON_VERSION;

use crate::entry::{Entry, Match};
use crate::options::Filter;
use crate::rows::rows;

const BUFFER_BYTES: usize = 64 * 1024;

/// What `--json` prints.
#[derive(Serialize)]
struct Document {
    version: u32,
    /// Each an [`Entry`]. There can be thousands, which are serialized in parallel.
    sessions: Vec<Box<RawValue>>,
}

/// Prints the entries as JSON or as rows, as the filter says.
pub fn print(entries: &[Entry], filter: &Filter, if_empty: &str) -> Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, io::stdout());
    if filter.json {
        write_json(&mut out, entries)?;
    } else if entries.is_empty() {
        writeln!(out, "{if_empty}")?;
    } else {
        write_rows(&mut out, entries)?;
    }
    Ok(out.flush()?)
}

fn write_rows(out: &mut impl Write, entries: &[Entry]) -> io::Result<()> {
    // In a pipe, each session stays on one line.
    let is_terminal = vord::cli::columns().is_some();
    let separator = if is_terminal { "\n    " } else { "  " };
    for (entry, row) in entries.iter().zip(rows(entries)) {
        match &entry.found {
            Some(Match::Excerpt(words)) => writeln!(out, "{row}{separator}{words}")?,
            Some(Match::InTitle) | None => writeln!(out, "{row}")?,
        }
    }
    Ok(())
}

fn write_json(out: &mut impl Write, entries: &[Entry]) -> io::Result<()> {
    let sessions = parallel::map(entries.len(), |index| to_raw_value(&entries[index]));
    let document = Document {
        version: JSON_VERSION,
        sessions: sessions.into_iter().collect::<Result<_, _>>()?,
    };
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}
