//! A picture of the screen from which a replay can go on.

use std::fmt::Write;

use crate::screen::Size;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub size: Size,
    pub alternate: bool,
    /// Escape sequences that draw the cells, and set the scroll region, the cursors and the pen.
    pub picture: Vec<u8>,
}

impl Snapshot {
    /// `is_plain` promises that no escape sequence has come yet, which saves a copy of the screen.
    pub fn of(screen: &vt100::Screen, is_plain: bool) -> Self {
        let mut picture = format!("\x1b[r{}", screen.contents_formatted());
        if !is_plain {
            let ((row, column), top, bottom) = hidden_state(screen);
            let _ = write!(
                picture,
                "\x1b[m\x1b[{top};{bottom}r\x1b[{row};{column}H\x1b7"
            );
            picture.extend([
                screen.cursor_state_formatted(),
                screen.attributes_formatted(),
            ]);
        }
        let (rows, columns) = screen.size();
        let size = Size {
            columns: columns.get(),
            rows: rows.get(),
        };
        Self {
            size,
            alternate: screen.alternate_screen(),
            picture: picture.into_bytes(),
        }
    }

    /// What paints it on a terminal of its size that is, or is not, on the alternate screen.
    pub fn paint(&self, on_alternate: bool) -> Vec<u8> {
        let switch: &[u8] = match (on_alternate, self.alternate) {
            (false, true) => b"\x1b[?1049h",
            (true, false) => b"\x1b[?1049l",
            _ => b"",
        };
        [switch, &self.picture].concat()
    }
}

/// The saved cursor, and the scroll region's first and last row, from 1. vt100 tells neither, so a copy is made to show them.
fn hidden_state(screen: &vt100::Screen) -> ((u16, u16), u16, u16) {
    let mut copy = vt100::Parser::new(std::num::NonZeroU16::MIN, std::num::NonZeroU16::MIN, 0);
    *copy.screen_mut() = screen.clone();
    let mut cursor_after = |sequence: &[u8]| {
        copy.process(sequence);
        let (row, column) = copy.screen().cursor_position();
        (row + 1, column + 1)
    };
    (
        cursor_after(b"\x1b8"),
        cursor_after(b"\x1b[?6h\x1b[H").0,
        cursor_after(b"\x1b[9999B").0,
    )
}
