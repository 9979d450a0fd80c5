//! The whole recording as asciicast version 2.

use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use vord::clock::{Millis, SECOND};
use vord::recording::{self, Frame, SnapshotKind};
use vord::screen::Size;
use vord::store::{Session, Store};

/// A player skips the rest of a longer pause, in seconds.
const MAX_PAUSE: u32 = 2;

struct Cast<W: Write> {
    out: W,
    began: Millis,
    now: Millis,
    size: Size,
    /// The start of a character whose other bytes are in the next frame.
    unfinished: Vec<u8>,
}

pub fn run(store: &Store, session: &Session) -> Result<()> {
    let mut cast: Option<Cast<BufWriter<io::Stdout>>> = None;
    for segment in crate::replay::segments(store, &session.record)? {
        let stored = std::fs::read(&segment.path)
            .with_context(|| format!("cannot read {}", segment.path.display()))?;
        for (at, frame) in recording::frames(&stored) {
            match (&mut cast, frame) {
                (None, Frame::Snapshot(_, snapshot)) => {
                    let (mut out, (height, width)) =
                        (BufWriter::new(io::stdout()), snapshot.size.usable());
                    let header = json!({
                        "version": 2, "width": width, "height": height, "timestamp": at / SECOND,
                        "idle_time_limit": MAX_PAUSE, "title": vord::text::clean(session.record.title().unwrap_or_default()),
                    });
                    writeln!(out, "{header}")?;
                    let first = Cast {
                        out,
                        began: at,
                        now: at,
                        size: snapshot.size,
                        unfinished: Vec::new(),
                    };
                    cast.insert(first).output(at, &snapshot.paint(false))?;
                }
                (None, _) | (_, Frame::Snapshot(SnapshotKind::Routine, _)) => {}
                (Some(cast), Frame::Output(bytes)) => cast.output(at, bytes)?,
                (Some(cast), Frame::Resize(size)) => cast.resize(at, size)?,
                (Some(cast), Frame::Snapshot(_, snapshot)) => {
                    cast.resize(at, snapshot.size)?;
                    cast.unfinished.clear();
                    cast.output(
                        at,
                        &[
                            b"\x1b[?1049l\x1b[m\x1b[r\x1b[H\x1b[J",
                            &snapshot.paint(false)[..],
                        ]
                        .concat(),
                    )?;
                }
            }
        }
    }
    ensure!(
        cast.is_some(),
        "no part of the recording of session {} can be read",
        session.record.id
    );
    Ok(cast.map_or(Ok(()), |mut cast| cast.out.flush())?)
}

impl<W: Write> Cast<W> {
    fn output(&mut self, at: Millis, bytes: &[u8]) -> Result<()> {
        let mut bytes = [&self.unfinished, bytes].concat();
        let cut = bytes
            .utf8_chunks()
            .last()
            .map_or(0, |chunk| chunk.invalid().len());
        self.unfinished = bytes.split_off(bytes.len() - cut);
        if bytes.is_empty() {
            Ok(())
        } else {
            self.event(at, "o", &String::from_utf8_lossy(&bytes))
        }
    }

    fn resize(&mut self, at: Millis, size: Size) -> Result<()> {
        let (rows, columns) = size.usable();
        if std::mem::replace(&mut self.size, size) == size {
            Ok(())
        } else {
            self.event(at, "r", &format!("{columns}x{rows}"))
        }
    }

    /// The wall clock can step back, and a cast's time must not.
    fn event(&mut self, at: Millis, code: &str, data: &str) -> Result<()> {
        self.now = self.now.max(at);
        let seconds = self.now.saturating_sub(self.began) as f64 / SECOND as f64;
        Ok(writeln!(
            self.out,
            "{}",
            serde_json::to_string(&(seconds, code, data))?
        )?)
    }
}
