//! The terminal modes that the agent has turned on and not yet off.

use std::collections::BTreeSet;

/// Private modes that are off in a shell: cursor keys, mouse, focus, paste, synchronized output, theme and size reports.
const USUALLY_OFF: [u16; 15] = [
    1, 9, 1000, 1001, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2004, 2026, 2031, 2048,
];
/// Line wrap, and the cursor.
const USUALLY_ON: [u16; 2] = [7, 25];
const ALTERNATE_SCREEN: [u16; 3] = [47, 1047, 1049];

#[derive(Default)]
pub struct Modes {
    changed: BTreeSet<u16>,
    alternate: Option<u16>,
    /// The kitty keyboard protocol keeps a stack for the main screen and one for the alternate.
    kitty_pushes: [u16; 2],
    kitty_set: bool,
    other_keys: bool,
    keypad: bool,
    cursor_shape: bool,
    scroll_region: bool,
    styled: bool,
    progress: bool,
}

impl Modes {
    pub fn escape(&mut self, last: u8) {
        match last {
            b'=' | b'>' => self.keypad = last == b'=',
            b'c' => *self = Self::default(),
            _ => {}
        }
    }

    pub fn control(&mut self, body: &[u8], last: u8) {
        let number = |digits: &[u8]| std::str::from_utf8(digits).ok()?.parse::<u16>().ok();
        let pushes = &mut self.kitty_pushes[usize::from(self.alternate.is_some())];
        match (body, last) {
            ([b'?', list @ ..], b'h' | b'l') => {
                list.split(|&byte| byte == b';')
                    .filter_map(number)
                    .for_each(|mode| self.private(mode, last == b'h'));
            }
            ([b'>', ..], b'u') => *pushes = pushes.saturating_add(1),
            ([b'<', count @ ..], b'u') => {
                *pushes = pushes.saturating_sub(number(count).unwrap_or(1))
            }
            ([b'=', flags, ..], b'u') if *pushes == 0 => self.kitty_set = *flags != b'0',
            ([b'>', b'4', level @ ..], b'm') => {
                self.other_keys = !matches!(level, b"" | b";" | b";0")
            }
            ([] | [b'0'..=b';', ..], b'm') => self.styled = !matches!(body, b"" | b"0"),
            ([shape @ .., b' '], b'q') => self.cursor_shape = !matches!(shape, b"" | b"0"),
            ([] | [b'0'..=b';', ..], b'r') => self.scroll_region = !matches!(body, b"" | b";"),
            _ => {}
        }
    }

    /// The whole body of an OSC.
    pub fn command(&mut self, body: &[u8]) {
        if let Some(state) = body.strip_prefix(b"9;4;") {
            self.progress = !state.starts_with(b"0");
        }
    }

    /// A program that ends well may mean to leave its colours, its cursor's shape or its margins.
    pub fn undo(&self, died: bool) -> Vec<u8> {
        let pops = |count: u16| {
            if count > 0 {
                format!("\x1b[<{count}u")
            } else {
                String::new()
            }
        };
        let mut undo = String::new();
        if let Some(mode) = self.alternate {
            undo += &format!("{}\x1b[?{mode}l", pops(self.kitty_pushes[1]));
        }
        undo += &pops(self.kitty_pushes[0]);
        undo.extend(self.changed.iter().map(|mode| {
            format!(
                "\x1b[?{mode}{}",
                if USUALLY_ON.contains(mode) { 'h' } else { 'l' }
            )
        }));
        let others = [
            (self.kitty_set, "\x1b[=0u"),
            (self.other_keys, "\x1b[>4m"),
            (self.keypad, "\x1b>"),
            (self.progress, "\x1b]9;4;0\x07"),
            (died && self.cursor_shape, "\x1b[0 q"),
            // Resetting the margins moves the cursor.
            (died && self.scroll_region, "\x1b7\x1b[r\x1b8"),
            (died && self.styled, "\x1b[0m"),
        ];
        undo.extend(
            others
                .into_iter()
                .filter_map(|(is_on, sequence)| is_on.then_some(sequence)),
        );
        undo.into_bytes()
    }

    fn private(&mut self, mode: u16, on: bool) {
        if ALTERNATE_SCREEN.contains(&mode) {
            self.alternate = on.then_some(mode);
        } else if if on {
            &USUALLY_OFF[..]
        } else {
            &USUALLY_ON[..]
        }
        .contains(&mode)
        {
            self.changed.insert(mode);
        } else {
            self.changed.remove(&mode);
        }
    }
}
