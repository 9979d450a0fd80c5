//! Reads keys, and tells pasted text from them. Nearly every terminal marks a paste. Where one does
//! not, or the text itself ends the mark, the text shows by arriving all at once.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use crossterm::event::KeyCode;
use vord::tui::{Key, Screen};

/// No hand presses the next key this soon.
const BURST_GAP: Duration = Duration::from_millis(5);
/// Keys that a slow link has held back seldom hold more different letters than this.
const MAX_BURST_LETTERS: usize = 2;
const ENTER: Key = Key::Plain(KeyCode::Enter);

/// The keys that come together, if any come within `timeout`.
pub fn read_burst(screen: &mut Screen, timeout: Duration) -> Result<Vec<Key>> {
    let mut keys = Vec::new();
    let mut timeout = timeout;
    while let Some(key) = screen.key_within(timeout)? {
        keys.push(key);
        timeout = BURST_GAP;
    }
    Ok(keys)
}

/// Makes one paste of a burst that must be one. `takes_text` is whether a field has the keys, or
/// gets them from the first.
pub fn join_paste(mut keys: Vec<Key>, takes_text: bool) -> Vec<Key> {
    keys.retain(|key| *key != Key::Redraw);
    let is_text = match &keys[..] {
        [] | [_] => false,
        [Key::Paste(_), ENTER] => !takes_text,
        [before @ .., _] if before.iter().any(is_paste) => true,
        _ => has_second_line(&keys) || !takes_text && has_words(&keys),
    };
    if !is_text {
        return keys;
    }
    let mut text = String::new();
    for key in keys {
        match key {
            Key::Paste(pasted) => text += &pasted,
            Key::Plain(KeyCode::Char(c)) => text.push(c),
            Key::Plain(KeyCode::Tab) => text.push('\t'),
            ENTER => text.push('\r'),
            Key::Control('j') => text.push('\n'),
            _ => {}
        }
    }
    vec![Key::Paste(text)]
}

fn is_paste(key: &Key) -> bool {
    matches!(key, Key::Paste(_))
}

fn has_second_line(keys: &[Key]) -> bool {
    let mut rest = keys.iter().skip_while(|key| **key != ENTER).skip(1);
    rest.any(|key| matches!(key, Key::Plain(KeyCode::Char(_))))
}

fn has_words(keys: &[Key]) -> bool {
    let mut letters = HashSet::new();
    for key in keys {
        if let Key::Plain(KeyCode::Char(letter)) = key
            && !letter.is_ascii_digit()
        {
            letters.insert(letter);
        }
    }
    letters.len() > MAX_BURST_LETTERS
}
