//! Plays one run. A full-screen program takes its picture along when it leaves the alternate
//! screen, and may wipe it first, so that picture is caught on the way.

use vord::clock::{Millis, SECOND};
use vord::escapes::CANCEL;
use vord::record::Kind;
use vord::recording::Snapshot;
use vord::screen::{Emulator, Size};

use super::Line;
use super::run::{Action, Run};

/// The emulator takes 32 bytes for each.
const SCROLLBACK_CELLS: usize = 500_000;
/// A narrower window gets no more rows of scrollback than one of this width.
const MIN_COLUMNS: usize = 50;
/// What an agent prints this soon after leaving its screen is only a farewell.
const FAREWELL: Millis = 5 * SECOND;
/// Switches screens, and unlike mode 1049 leaves the cursor alone.
const SHOW_MAIN_SCREEN: &[u8] = b"\x1b[?47l";

/// What a run showed.
pub struct Played {
    /// The scrollback, with each picture in its place.
    pub lines: Vec<Line>,
    pub last_screen: Snapshot,
}

/// An alternate screen, as it was when the program left it.
struct Picture {
    snapshot: Snapshot,
    /// The line of the main screen, counted from the top of the scrollback, above which it stood.
    line: usize,
    left_at: Millis,
}

pub fn play(run: &Run, kind: Kind) -> Played {
    let mut emulator = emulator_for(run);
    let mut pictures = play_output(run, &mut emulator);

    // An agent's last picture comes last. A shell's stays where it was shown, unless it is open.
    let is_shell = matches!(kind, Kind::Shell | Kind::Remote);
    let is_final = |picture: &mut Picture| {
        !is_shell && run.ended_at().saturating_sub(picture.left_at) < FAREWELL
    };
    let last_picture = match alternate_screen(&emulator) {
        Some(still_open) => Some(still_open),
        None => pictures.pop_if(is_final).map(|picture| picture.snapshot),
    };

    emulator.feed(&[CANCEL]);
    emulator.feed(SHOW_MAIN_SCREEN);
    let main_screen = Snapshot::of(emulator.screen(), true);
    let mut lines = all_lines(emulator.screen_mut());
    for picture in pictures.iter().rev() {
        let line = picture.line.min(lines.len());
        lines.splice(line..line, lines_of(&picture.snapshot));
    }
    if let Some(snapshot) = &last_picture {
        lines.extend(lines_of(snapshot));
    }
    Played {
        lines,
        last_screen: last_picture.unwrap_or(main_screen),
    }
}

fn emulator_for(run: &Run) -> Emulator {
    let widths = run.sizes().map(|size| usize::from(size.usable().1.get()));
    let widest = widths.fold(MIN_COLUMNS, usize::max);
    let unknown = Size {
        columns: 0,
        rows: 0,
    };
    let size = run.sizes().next().unwrap_or(unknown);
    Emulator::new(size, SCROLLBACK_CELLS / widest)
}

/// Returns the pictures that were left on the way.
fn play_output(run: &Run, emulator: &mut Emulator) -> Vec<Picture> {
    let mut pictures: Vec<Picture> = Vec::new();
    let mut before_wipe: Option<Snapshot> = None;
    let mut played = 0;
    for cue in &run.cues {
        feed(emulator, &run.output[played..cue.offset]);
        played = cue.offset;
        match &cue.action {
            Action::Resize(size) => emulator.resize(*size),
            Action::Paint(snapshot) => paint(emulator, snapshot),
            Action::Wipe => before_wipe = alternate_screen(emulator).or(before_wipe),
            Action::Leave => {
                if let Some(snapshot) = alternate_screen(emulator).or(before_wipe.take()) {
                    pictures.push(Picture {
                        snapshot,
                        line: main_cursor_line(emulator),
                        left_at: run.written_at(cue.offset),
                    });
                }
            }
        }
    }
    feed(emulator, &run.output[played..]);
    pictures
}

fn feed(emulator: &mut Emulator, bytes: &[u8]) {
    emulator.feed(bytes);
    emulator.take_reports();
}

fn paint(emulator: &mut Emulator, snapshot: &Snapshot) {
    emulator.resize(snapshot.size);
    let on_alternate = emulator.screen().alternate_screen();
    feed(emulator, &snapshot.paint(on_alternate));
}

/// The alternate screen, if it is on and shows anything.
fn alternate_screen(emulator: &Emulator) -> Option<Snapshot> {
    let screen = emulator.screen();
    let shows_anything = screen.alternate_screen() && !screen.contents().trim().is_empty();
    shows_anything.then(|| Snapshot::of(screen, true))
}

fn lines_of(snapshot: &Snapshot) -> Vec<Line> {
    let mut emulator = Emulator::new(snapshot.size, 0);
    paint(&mut emulator, snapshot);
    Line::all_of(emulator.screen())
}

/// Counted from the top of the scrollback. It leaves the alternate screen to see that.
fn main_cursor_line(emulator: &mut Emulator) -> usize {
    emulator.feed(SHOW_MAIN_SCREEN);
    let (row, _column) = emulator.screen().cursor_position();
    emulator.screen().scrollback_len() + usize::from(row)
}

fn all_lines(screen: &mut vt100::Screen) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for rows_back in (1..=screen.scrollback_len()).rev() {
        screen.set_scrollback(rows_back);
        lines.push(Line::of(screen, 0));
    }
    screen.set_scrollback(0);
    lines.extend(Line::all_of(screen));
    lines
}
