//! The terminal modes that the agent has turned on and not yet off.

use std::collections::BTreeSet;

/// Private modes that are off in a shell: cursor keys, mouse, focus, paste, synchronized output,
/// theme and size reports.
const USUALLY_OFF: [u16; 15] = [
    1, 9, 1000, 1001, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2004, 2026, 2031, 2048,
];
/// Line wrap, and the cursor.
const USUALLY_ON: [u16; 2] = [7, 25];
const ALTERNATE_SCREEN: [u16; 3] = [47, 1047, 1049];

/// How the terminal differs from the one that a shell expects.
#[derive(Default)]
pub struct Modes {
    changed: BTreeSet<u16>,
    /// The mode by which the alternate screen was entered.
    alternate: Option<u16>,
    /// The kitty keyboard protocol keeps a stack for each screen.
    kitty_pushes_on_main: u16,
    kitty_pushes_on_alternate: u16,
    kitty_set: bool,
    other_keys: bool,
    keypad: bool,
    cursor_shape: bool,
    scroll_region: bool,
    styled: bool,
    progress: bool,
}

impl Modes {
    /// A sequence of two bytes.
    pub fn escape(&mut self, last: u8) {
        match last {
            b'=' => self.keypad = true,
            b'>' => self.keypad = false,
            b'c' => *self = Self::default(),
            _ => {}
        }
    }

    pub fn csi(&mut self, parameters: &[u8], last: u8) {
        let pushes = match self.alternate {
            Some(_) => &mut self.kitty_pushes_on_alternate,
            None => &mut self.kitty_pushes_on_main,
        };
        match (parameters, last) {
            ([b'?', list @ ..], b'h' | b'l') => {
                for mode in list.split(|&byte| byte == b';').filter_map(number) {
                    self.set_private(mode, last == b'h');
                }
            }
            ([b'>', ..], b'u') => *pushes = pushes.saturating_add(1),
            ([b'<', count @ ..], b'u') => {
                *pushes = pushes.saturating_sub(number(count).unwrap_or(1));
            }
            ([b'=', flags, ..], b'u') if *pushes == 0 => self.kitty_set = *flags != b'0',
            ([b'>', b'4', level @ ..], b'm') => {
                self.other_keys = !matches!(level, b"" | b";" | b";0");
            }
            ([] | [b'0'..=b';', ..], b'm') => self.styled = !matches!(parameters, b"" | b"0"),
            ([shape @ .., b' '], b'q') => self.cursor_shape = !matches!(shape, b"" | b"0"),
            ([] | [b'0'..=b';', ..], b'r') => {
                self.scroll_region = !matches!(parameters, b"" | b";");
            }
            _ => {}
        }
    }

    /// The body of an OSC 9.
    pub fn taskbar(&mut self, body: &[u8]) {
        if let Some(state) = body.strip_prefix(b"4;") {
            self.progress = !state.starts_with(b"0");
        }
    }

    /// A program that ends well may mean to leave its colours, its cursor's shape or its margins.
    pub fn undo(&self, died: bool) -> String {
        let mut undo = String::new();
        if let Some(mode) = self.alternate {
            undo += &kitty_pops(self.kitty_pushes_on_alternate);
            undo += &format!("\x1b[?{mode}l");
        }
        undo += &kitty_pops(self.kitty_pushes_on_main);
        for mode in &self.changed {
            let usual = if USUALLY_ON.contains(mode) { 'h' } else { 'l' };
            undo += &format!("\x1b[?{mode}{usual}");
        }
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
        for (is_on, sequence) in others {
            if is_on {
                undo += sequence;
            }
        }
        undo
    }

    fn set_private(&mut self, mode: u16, on: bool) {
        let is_unusual = if on {
            USUALLY_OFF.contains(&mode)
        } else {
            USUALLY_ON.contains(&mode)
        };
        if ALTERNATE_SCREEN.contains(&mode) {
            self.alternate = on.then_some(mode);
        } else if is_unusual {
            self.changed.insert(mode);
        } else {
            self.changed.remove(&mode);
        }
    }
}

fn number(digits: &[u8]) -> Option<u16> {
    std::str::from_utf8(digits).ok()?.parse().ok()
}

fn kitty_pops(count: u16) -> String {
    match count {
        0 => String::new(),
        _ => format!("\x1b[<{count}u"),
    }
}
