//! Plays the end of a recording. A full-screen agent takes its picture along when it leaves the alternate
//! screen, and may wipe it first, so that picture is caught on the way.

use std::fs::File;
use std::io::{ErrorKind, Read};

use anyhow::{Context, Result, ensure};
use regex::bytes::Regex;
use vord::clock::{Millis, SECOND};
use vord::record::Kind;
use vord::recording::{self, Frame, HEADER, Segment, Snapshot, SnapshotKind};
use vord::screen::{Emulator, Size};

use super::Line;

const WINDOW_BYTES: u64 = 512 * 1024;
/// Only the snapshot of an immense window makes a segment this long.
const MAX_SEGMENT_BYTES: u64 = 32 << 20;
/// The emulator takes 32 bytes for each.
const SCROLLBACK_CELLS: usize = 500_000;
/// More than any scrollback holds. Short lines are the slowest output to play.
const ENOUGH_LINES: usize = 12_000;
const MAX_PICTURES: usize = 16;
/// What an agent prints this soon after leaving its screen is only a farewell.
const FAREWELL: Millis = 5 * SECOND;
const WIPES_AND_LEAVES: &str = r"\x1b\[(?:[02]?J|\?(?:1049|1047|47)l)";

pub struct Replay {
    /// The scrollback, ending in the last screen.
    pub lines: Vec<Line>,
    /// The few frames that give the same last screen.
    pub ending: Vec<u8>,
}

enum Cue {
    Resize(Size),
    Paint(Snapshot),
    /// A wipe that may be part of leaving.
    Wipe,
    Leave,
}

/// One run of the session: its output in one piece, and what happens at which offset of it.
#[derive(Default)]
struct Run {
    output: Vec<u8>,
    times: Vec<(usize, Millis)>,
    cues: Vec<(usize, Cue)>,
}

impl Replay {
    pub fn of(segments: &[Segment], kind: Kind) -> Result<Self> {
        let mut replay = Self {
            lines: Vec::new(),
            ending: Vec::new(),
        };
        for run in read_runs(segments)? {
            run.play(!matches!(kind, Kind::Shell | Kind::Remote), &mut replay)?;
        }
        Ok(replay)
    }
}

fn read_runs(segments: &[Segment]) -> Result<Vec<Run>> {
    let (mut stored, mut total, mut lines): (Vec<Vec<u8>>, u64, usize) = (Vec::new(), 0, 0);
    for segment in segments.iter().rev() {
        if total > 0 && total + segment.bytes > WINDOW_BYTES || lines > ENOUGH_LINES {
            break;
        }
        let mut bytes: Vec<u8> = Vec::new();
        match File::open(&segment.path)
            .and_then(|file| file.take(MAX_SEGMENT_BYTES).read_to_end(&mut bytes))
        {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            read => read.with_context(|| format!("cannot read {}", segment.path.display()))?,
        };
        if bytes.starts_with(HEADER) || HEADER.starts_with(&bytes) {
            total += segment.bytes;
            lines += memchr::memchr_iter(b'\n', &bytes).count();
            stored.push(bytes);
        } else {
            crate::warn(&format!(
                "skipped {}: it is damaged, or needs a newer vord",
                segment.path.display()
            ));
        }
    }
    ensure!(!stored.is_empty(), "no part of the recording can be read");
    let mut runs: Vec<Run> = Vec::new();
    for (at, frame) in stored
        .iter()
        .rev()
        .flat_map(|segment| recording::frames(segment))
    {
        if runs.is_empty() || matches!(frame, Frame::Snapshot(SnapshotKind::Start, _)) {
            runs.push(Run::default());
        }
        let Some(Run {
            output,
            times,
            cues,
        }) = runs.last_mut()
        else {
            continue;
        };
        match frame {
            Frame::Output(bytes) => {
                output.extend_from_slice(bytes);
                times.push((output.len(), at));
            }
            Frame::Resize(size) => cues.push((output.len(), Cue::Resize(size))),
            Frame::Snapshot(_, snapshot) => cues.push((output.len(), Cue::Paint(snapshot))),
        }
    }
    Ok(runs)
}

impl Run {
    fn play(mut self, ends_on_picture: bool, replay: &mut Replay) -> Result<()> {
        self.cue_leaves()?;
        let mut sizes = self.cues.iter().filter_map(|(_, cue)| match cue {
            Cue::Resize(size) | Cue::Paint(Snapshot { size, .. }) => Some(*size),
            _ => None,
        });
        let widest = sizes
            .clone()
            .map(|size| usize::from(size.usable().1.get()))
            .max()
            .unwrap_or(80);
        let size = sizes.next().unwrap_or(Size {
            columns: 0,
            rows: 0,
        });
        let mut emulator = Emulator::new(size, SCROLLBACK_CELLS / widest.max(50));
        // Each picture, with the line above which it stood.
        let mut pictures: Vec<(usize, Vec<Line>)> = Vec::new();
        let (mut caught, mut last): (Option<Snapshot>, Option<(usize, Snapshot)>) = (None, None);
        let mut played = 0;
        for (offset, cue) in &self.cues {
            feed(&mut emulator, &self.output[played..*offset]);
            played = *offset;
            match cue {
                Cue::Resize(size) => emulator.resize(*size),
                Cue::Paint(snapshot) => paint(&mut emulator, snapshot),
                Cue::Wipe | Cue::Leave => caught = catch(&emulator).or(caught),
            }
            if let Some(snapshot) = caught.take_if(|_| matches!(cue, Cue::Leave)) {
                pictures.push((line_under_picture(&mut emulator), lines_of(&snapshot)));
                last = Some((played, snapshot));
            }
        }
        feed(&mut emulator, &self.output[played..]);

        let ended = self.times.last().map_or(0, |(_, at)| *at);
        let left = |offset: usize| {
            self.times
                .iter()
                .find(|(end, _)| *end > offset)
                .map_or(ended, |(_, at)| *at)
        };
        let mut last = last.filter(|(offset, _)| {
            ends_on_picture && ended.saturating_sub(left(*offset)) < FAREWELL
        });
        if let Some(snapshot) = catch(&emulator) {
            pictures.push((usize::MAX, lines_of(&snapshot)));
            last = Some((played, snapshot));
        } else if let Some((place, _)) = pictures.last_mut().filter(|_| last.is_some()) {
            *place = usize::MAX;
        }
        emulator.feed(b"\x18\x1b[?47l");
        let main = Snapshot {
            alternate: false,
            ..Snapshot::of(emulator.screen(), true)
        };
        let mut lines = all_lines(emulator.screen_mut());
        for (place, picture) in pictures.into_iter().rev() {
            let place = place.min(lines.len());
            lines.splice(place..place, picture);
        }
        if !lines.is_empty() {
            replay.lines.append(&mut lines);
            replay.ending = HEADER.to_vec();
            Frame::Snapshot(
                SnapshotKind::Start,
                last.map_or(main, |(_, picture)| picture),
            )
            .write(ended, &mut replay.ending);
        }
        Ok(())
    }

    /// Cues the last leaves, and the few wipes just before each.
    fn cue_leaves(&mut self) -> Result<()> {
        let (mut leaves, mut wipes_wanted) = (0, 0);
        let marks: Vec<regex::bytes::Match> = Regex::new(WIPES_AND_LEAVES)?
            .find_iter(&self.output)
            .collect();
        for mark in marks.iter().rev() {
            if mark.as_bytes().ends_with(b"l") && leaves < MAX_PICTURES {
                (leaves, wipes_wanted) = (leaves + 1, 3);
                self.cues.push((mark.start(), Cue::Leave));
            } else if wipes_wanted > 0 {
                wipes_wanted -= 1;
                self.cues.push((mark.start(), Cue::Wipe));
            }
        }
        self.cues.sort_by_key(|(offset, _)| *offset);
        Ok(())
    }
}

fn feed(emulator: &mut Emulator, bytes: &[u8]) {
    emulator.feed(bytes);
    emulator.take_reports();
}

fn paint(emulator: &mut Emulator, snapshot: &Snapshot) {
    emulator.resize(snapshot.size);
    feed(
        emulator,
        &snapshot.paint(emulator.screen().alternate_screen()),
    );
}

/// The alternate screen, if it is on and shows anything.
fn catch(emulator: &Emulator) -> Option<Snapshot> {
    let screen = emulator.screen();
    (screen.alternate_screen() && !screen.contents().trim().is_empty())
        .then(|| Snapshot::of(screen, true))
}

fn lines_of(snapshot: &Snapshot) -> Vec<Line> {
    let mut emulator = Emulator::new(snapshot.size, 0);
    paint(&mut emulator, snapshot);
    Line::all_of(emulator.screen())
}

/// The main screen's cursor, counted from the top of the scrollback. It leaves the alternate screen to see that.
fn line_under_picture(emulator: &mut Emulator) -> usize {
    emulator.feed(b"\x1b[?47l");
    emulator.screen().scrollback_len() + usize::from(emulator.screen().cursor_position().0)
}

fn all_lines(screen: &mut vt100::Screen) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for back in (1..=screen.scrollback_len()).rev() {
        screen.set_scrollback(back);
        lines.push(Line::of(screen, 0));
    }
    screen.set_scrollback(0);
    lines.extend(Line::all_of(screen));
    lines
}
