//! Replay goes through the emulator and comes out as lines of text, so nothing recorded reaches the terminal.

mod line;
mod player;

use std::io::{self, BufWriter, Write};

use anyhow::{Result, bail};
use vord::record::{Kind, Record, Recording};
use vord::recording::{self, Segment};
use vord::store::{Session, Store};

pub use line::Line;
pub use player::Replay;

use crate::tui;

pub fn view(store: &Store, session: &Session, as_text: bool) -> Result<()> {
    let lines = Replay::of(&segments(store, &session.record)?, session.record.kind)?.lines;
    if !as_text && tui::is_possible() {
        return tui::browse(&lines, &session.record);
    }
    let mut out = BufWriter::new(io::stdout());
    for (index, line) in lines.iter().enumerate() {
        let goes_on = line.wraps && index + 1 < lines.len();
        if goes_on {
            write!(out, "{}", line.text)?
        } else {
            writeln!(out, "{}", line.text.trim_end())?
        }
    }
    Ok(out.flush()?)
}

/// The replay, or else what there is to say of the session.
pub fn preview(store: &Store, record: &Record) -> Vec<Line> {
    let replay = segments(store, record).and_then(|segments| Replay::of(&segments, record.kind));
    replay.map(|replay| replay.lines).unwrap_or_else(|error| {
        let said = [&record.about.first_prompt, &record.about.last_answer]
            .into_iter()
            .flatten()
            .cloned();
        [format!("{error:#}")]
            .into_iter()
            .chain(said)
            .map(|text| Line::plain(&text))
            .collect()
    })
}

/// At least one, or the reason why there is none.
pub fn segments(store: &Store, record: &Record) -> Result<Vec<Segment>> {
    let found = recording::segments(&store.recordings_directory().join(&record.id));
    let reason = match (record.launch.recording, record.kind) {
        _ if !found.is_empty() => return Ok(found),
        (Recording::Refused, _) => "recording was turned off",
        _ if record.launch.piped => "its output did not go through a terminal",
        (Recording::Usual, Kind::Shell | Kind::Remote) => {
            "shells and ssh are recorded only with `vord-wrap --record`"
        }
        _ => "it could not be written, or has been removed",
    };
    bail!("session {} has no recording: {reason}", record.id)
}
