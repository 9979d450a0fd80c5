//! A picture of the screen from which a replay can go on.

use std::num::NonZeroU16;

use crate::screen::Size;

/// All that a terminal shows at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub size: Size,
    /// It shows the alternate screen.
    pub alternate: bool,
    /// Escape sequences that draw the cells, and set the scroll region, the cursors and the pen.
    pub picture: Vec<u8>,
}

impl Snapshot {
    /// `is_plain` promises that no escape sequence has come yet, which saves a copy of the screen.
    pub fn of(screen: &vt100::Screen, is_plain: bool) -> Self {
        let mut picture = format!("\x1b[r{}", screen.contents_formatted());
        if !is_plain {
            picture += &hidden_state_formatted(screen);
            picture += &screen.cursor_state_formatted();
            picture += &screen.attributes_formatted();
        }
        let (rows, columns) = screen.size();
        Self {
            size: Size {
                columns: columns.get(),
                rows: rows.get(),
            },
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

/// The sequences that set the scroll region and the saved cursor. vt100 tells neither, so the
/// cursor of a copy is sent to them.
fn hidden_state_formatted(screen: &vt100::Screen) -> String {
    let mut copy = vt100::Parser::new(NonZeroU16::MIN, NonZeroU16::MIN, 0);
    *copy.screen_mut() = screen.clone();
    let mut cursor_after = |sequence: &[u8]| {
        copy.process(sequence);
        let (row, column) = copy.screen().cursor_position();
        (row + 1, column + 1)
    };
    let (saved_row, saved_column) = cursor_after(b"\x1b8");
    // In origin mode the cursor cannot leave the region.
    let (top, _) = cursor_after(b"\x1b[?6h\x1b[H");
    let (bottom, _) = cursor_after(b"\x1b[9999B");
    format!("\x1b[m\x1b[{top};{bottom}r\x1b[{saved_row};{saved_column}H\x1b7")
}
