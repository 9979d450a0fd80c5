//! How one agent takes text from a terminal.

use super::ENTER;
use crate::clock::Millis;
use crate::text::{with_escaped_mentions, without_controls};

/// An Enter that comes sooner after a paste can be taken for a part of it.
pub(super) const BEFORE_ENTER: Millis = 60;
const PASTE_START: &str = "\x1b[200~";
const PASTE_END: &str = "\x1b[201~";
/// Goes before a prompt that the agent would take for a command. A space is not enough for all.
const HARMLESS_START: &str = "Prompt: ";

/// What vord must know to type for an agent.
#[derive(Debug)]
pub struct Keyboard {
    /// Reads a composer that a sign and a hint do not describe. `None` while it takes no keys.
    pub read_field: Option<fn(&vt100::Screen) -> Option<Field>>,
    /// What stands before the text in its composer. Without one, any sign but `!` will do.
    pub prompt_sign: Option<&'static str>,
    /// Its empty composer always shows a hint.
    pub has_placeholder: bool,
    /// How the hints in its empty composer begin, if they are not dim.
    pub hints: &'static [&'static str],
    /// Any `@`, even in the middle of a word, makes it search for a file and attach that.
    pub attaches_inside_words: bool,
    /// It draws its composer too early: before it asks for bracketed paste, and before it has loaded
    /// a resumed conversation. Until then it takes text for keys, or drops it.
    pub has_early_composer: bool,
    /// How long after a paste has shown an Enter may still be taken for a part of it.
    pub before_enter: Millis,
    /// A larger paste would not reach its model as the user's own words.
    pub paste_limit: Option<PasteLimit>,
    /// A longer prompt would not reach its model, however it were pasted.
    pub max_prompt_bytes: usize,
    /// A prompt that begins with one of these is no prompt.
    pub command_signs: &'static [char],
    /// Whole prompts that it takes for commands, though they have no `/`.
    pub bare_commands: &'static [&'static str],
    /// A paste that ends like this may be taken for a file to attach.
    pub attached_endings: &'static [&'static str],
    /// The commands that it runs only from their menu, which a space behind them would close.
    pub menu_commands: &'static [&'static str],
    /// The key that puts the composer's text into the running turn, if one does that safely.
    pub steer_key: Option<&'static [u8]>,
    /// That key also takes along the prompts that the user has queued.
    pub steering_takes_queue: bool,
    /// Its boxes take an Enter from their first moment, even while the composer holds text.
    pub new_box_takes_enter: bool,
    /// On the screen while Esc would only leave vim's insert mode.
    pub insert_mode_mark: Option<&'static str>,
    /// One of them shows while a first Esc waits for a second, without which the turn goes on.
    pub second_escape_marks: &'static [&'static str],
    /// It tells of each prompt that it takes. For others, only the screen does.
    pub confirms_prompts: bool,
}

/// The composer as an agent's own reader finds it.
pub struct Field {
    pub is_empty: bool,
    /// What is entered would be run as a shell command.
    pub is_shell: bool,
    /// What is shown of its text, up to the cursor.
    pub before_cursor: String,
    /// An Esc would change it, and not reach the turn.
    pub takes_escape: bool,
}

/// The most that one paste may hold.
#[derive(Clone, Copy, Debug)]
pub struct PasteLimit {
    /// In UTF-16 units, as JavaScript counts.
    pub length: usize,
    pub line_breaks: usize,
}

impl Keyboard {
    /// For an agent of which only the screen rules are known.
    pub const PLAIN: Self = Self {
        read_field: None,
        prompt_sign: None,
        has_placeholder: false,
        hints: &[],
        attaches_inside_words: false,
        has_early_composer: false,
        before_enter: BEFORE_ENTER,
        paste_limit: None,
        max_prompt_bytes: usize::MAX,
        command_signs: &['!', '/'],
        bare_commands: &[],
        attached_endings: &[],
        menu_commands: &[],
        steer_key: Some(ENTER),
        steering_takes_queue: false,
        new_box_takes_enter: false,
        insert_mode_mark: None,
        second_escape_marks: &[],
        confirms_prompts: false,
    };

    /// The error says why the agent cannot take a prompt of this length.
    pub fn check_length(&self, text: &str) -> Result<(), String> {
        // A tab becomes four spaces.
        let length = text.len() + 3 * text.matches('\t').count();
        if length <= self.max_prompt_bytes {
            return Ok(());
        }
        Err(format!(
            "this agent takes a prompt of {} bytes at most; put the text in a file, and name that",
            self.max_prompt_bytes
        ))
    }

    /// The user's words in a form that does nothing special in the composer. The space at the end
    /// keeps a last `\` or `@x` from taking the Enter.
    pub fn harmless(&self, text: &str) -> String {
        let text = without_controls(text);
        let text = text.trim_end().trim_start_matches('\n');
        let bare =
            text.trim_start_matches(|c: char| c.is_whitespace() || crate::text::is_unsafe(c));
        let is_special = bare.starts_with(self.command_signs)
            || self.bare_commands.contains(&bare)
            || self.may_be_attached(bare);
        let start = if is_special { HARMLESS_START } else { "" };
        if self.attaches_inside_words {
            return format!("{start}{} ", with_escaped_mentions(text));
        }
        format!("{start}{text} ")
    }

    /// One of its own commands, as it is pasted.
    pub fn command(&self, text: &str) -> String {
        let text = without_controls(text);
        let text = text.trim();
        let end = if self.menu_commands.contains(&text) {
            ""
        } else {
            " "
        };
        format!("{text}{end}")
    }

    fn may_be_attached(&self, text: &str) -> bool {
        let path = text.trim_end_matches(['"', '\'']).to_lowercase();
        let mut endings = self.attached_endings.iter();
        !path.contains('\n') && endings.any(|ending| path.ends_with(ending))
    }

    /// The bytes that put `text`, which holds no control character but line breaks and tabs, into a
    /// text field without submitting it.
    pub fn paste(&self, text: &str, screen: &vt100::Screen) -> Vec<u8> {
        if !screen.bracketed_paste() {
            // The program would take these for Enter and Tab.
            return text.replace(['\n', '\t'], " ").into_bytes();
        }
        let pieces = match self.paste_limit {
            Some(limit) => limit.split(text),
            None => vec![text],
        };
        let mut bytes: Vec<u8> = Vec::new();
        for piece in pieces {
            bytes.extend([PASTE_START, piece, PASTE_END].concat().bytes());
        }
        bytes
    }
}

impl PasteLimit {
    fn split(self, text: &str) -> Vec<&str> {
        let mut pieces: Vec<&str> = Vec::new();
        let mut start = 0;
        let mut length = 0;
        let mut line_breaks = 0;
        for (index, c) in text.char_indices() {
            // A tab becomes four spaces.
            let size = if c == '\t' { 4 } else { c.len_utf16() };
            let is_full = c == '\n' && line_breaks == self.line_breaks;
            if is_full || length + size > self.length {
                pieces.push(&text[start..index]);
                start = index;
                length = 0;
                line_breaks = 0;
            }
            length += size;
            line_breaks += usize::from(c == '\n');
        }
        pieces.push(&text[start..]);
        pieces
    }
}
