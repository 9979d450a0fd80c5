//! Replay goes through the emulator and comes out as lines of text, so nothing recorded reaches the
//! terminal.

mod player;
mod run;

use anyhow::{Result, bail};
use vord::record::{Kind, Record, Recording};
use vord::recording::{self, Frame, HEADER, Segment, SnapshotKind};
use vord::store::Store;

pub use run::read_segment;
pub use vord::tui::Line;

/// The end of a recording, played.
pub struct Replay {
    /// The scrollback, ending in the last screen.
    pub lines: Vec<Line>,
    /// A segment that holds nothing but the last screen. `None` if nothing was ever shown.
    pub last_screen: Option<Vec<u8>>,
}

impl Replay {
    pub fn of(segments: &[Segment], kind: Kind) -> Result<Self> {
        let mut replay = Self {
            lines: Vec::new(),
            last_screen: None,
        };
        for run in run::read_last(segments)? {
            let played = player::play(&run, kind);
            if played.lines.is_empty() {
                continue;
            }
            replay.lines.extend(played.lines);
            let mut segment = HEADER.to_vec();
            let frame = Frame::Snapshot(SnapshotKind::Start, played.last_screen);
            frame.write(run.ended_at(), &mut segment);
            replay.last_screen = Some(segment);
        }
        Ok(replay)
    }
}

/// The session's segments: at least one, or else an error that says why there is none.
pub fn segments(store: &Store, record: &Record) -> Result<Vec<Segment>> {
    let found = recording::segments(&store.recording_folder(&record.id));
    if !found.is_empty() {
        return Ok(found);
    }
    let reason = match (record.launch.recording, record.kind) {
        (Recording::Refused, _) => "recording was turned off",
        _ if record.launch.piped => "its output did not go through a terminal",
        (Recording::Usual, Kind::Shell | Kind::Remote) => {
            "shells and ssh are recorded only with `vord-wrap --record`"
        }
        _ => "it could not be written, or has been removed",
    };
    bail!("session {} has no recording: {reason}", record.id)
}
