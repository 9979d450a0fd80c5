//! The whole recording as asciicast version 2.

use std::io::{self, BufWriter, Write};

use anyhow::{Result, bail};
use serde::Serialize;
use vord::clock::{Millis, SECOND, UnixTime};
use vord::escapes::unfinished_character;
use vord::record::Record;
use vord::recording::{self, Frame, Snapshot, SnapshotKind};
use vord::screen::Size;
use vord::store::Store;
use vord::text::clean;

use crate::replay;

/// A player skips the rest of a longer pause.
const MAX_PAUSE_SECONDS: u32 = 2;
/// Goes to the main screen, resets the pen and the scroll region, and clears.
const RESET: &[u8] = b"\x1b[?1049l\x1b[m\x1b[r\x1b[H\x1b[J";

/// An asciicast's first line.
#[derive(Serialize)]
struct Header {
    version: u32,
    width: u16,
    height: u16,
    timestamp: UnixTime,
    idle_time_limit: u32,
    title: String,
}

/// An asciicast that is being written.
struct Cast {
    out: BufWriter<io::Stdout>,
    began: Millis,
    now: Millis,
    size: Size,
    /// The start of a character whose other bytes are in the next frame.
    unfinished: Vec<u8>,
}

pub fn run(store: &Store, record: &Record) -> Result<()> {
    let mut cast: Option<Cast> = None;
    for segment in replay::segments(store, record)? {
        let Some(bytes) = replay::read_segment(&segment)? else {
            continue;
        };
        for (at, frame) in recording::frames(&bytes) {
            if let Some(cast) = &mut cast {
                cast.add(at, frame)?;
            } else if let Frame::Snapshot(_, snapshot) = frame {
                cast = Some(Cast::start(record, at, &snapshot)?);
            }
        }
    }
    match cast {
        Some(mut cast) => Ok(cast.out.flush()?),
        None => bail!(
            "no part of the recording of session {} can be read",
            record.id
        ),
    }
}

impl Cast {
    fn start(record: &Record, at: Millis, snapshot: &Snapshot) -> io::Result<Self> {
        let mut cast = Self {
            out: BufWriter::new(io::stdout()),
            began: at,
            now: at,
            size: snapshot.size,
            unfinished: Vec::new(),
        };
        let (rows, columns) = snapshot.size.usable();
        cast.write_line(&Header {
            version: 2,
            width: columns.get(),
            height: rows.get(),
            timestamp: UnixTime::from_wall(at),
            idle_time_limit: MAX_PAUSE_SECONDS,
            title: clean(record.title().unwrap_or_default()),
        })?;
        cast.output(&snapshot.paint(false))?;
        Ok(cast)
    }

    fn add(&mut self, at: Millis, frame: Frame) -> io::Result<()> {
        // The wall clock can step back, and a cast's time must not.
        self.now = self.now.max(at);
        match frame {
            Frame::Output(bytes) => self.output(bytes),
            Frame::Resize(size) => self.resize(size),
            Frame::Snapshot(SnapshotKind::Routine, _) => Ok(()),
            Frame::Snapshot(SnapshotKind::Start | SnapshotKind::Gap, snapshot) => {
                self.resize(snapshot.size)?;
                self.unfinished.clear();
                self.output(&[RESET, &snapshot.paint(false)].concat())
            }
        }
    }

    fn output(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut bytes = [&self.unfinished, bytes].concat();
        self.unfinished = bytes.split_off(bytes.len() - unfinished_character(&bytes));
        if bytes.is_empty() {
            return Ok(());
        }
        self.event("o", &String::from_utf8_lossy(&bytes))
    }

    fn resize(&mut self, size: Size) -> io::Result<()> {
        if size == self.size {
            return Ok(());
        }
        self.size = size;
        let (rows, columns) = size.usable();
        self.event("r", &format!("{columns}x{rows}"))
    }

    fn event(&mut self, code: &str, data: &str) -> io::Result<()> {
        let seconds = self.now.saturating_sub(self.began) as f64 / SECOND as f64;
        self.write_line(&(seconds, code, data))
    }

    fn write_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.out, value)?;
        writeln!(self.out)
    }
}
