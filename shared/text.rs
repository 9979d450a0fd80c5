//! Titles, branches, prompts and paths are untrusted. Clean them, cut them, and escape them last.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// One line without control characters or marks that reorder text; each run of white space becomes one space.
pub fn clean(text: &str) -> String {
    let is_plain =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_graphic());
    if text.split(' ').all(is_plain) {
        text.to_owned()
    } else {
        clean_characters(text).collect()
    }
}

/// The start of `text`, cleaned: at most `most` characters, however long the text is.
pub fn excerpt(text: &str, most: usize) -> Option<String> {
    let mut characters = clean_characters(text);
    let mut kept: String = characters.by_ref().take(most).collect();
    if characters.next().is_some() {
        kept.pop();
        kept.push('…');
    }
    (!kept.is_empty()).then_some(kept)
}

fn clean_characters(text: &str) -> impl Iterator<Item = char> {
    let unsafe_mark = |c: &char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    let words = text
        .split_whitespace()
        .flat_map(|word| [' '].into_iter().chain(word.chars()));
    words.skip(1).filter(move |c| !unsafe_mark(c))
}

/// The columns that cleaned text takes.
pub fn width(text: &str) -> usize {
    text.width()
}

/// Cleaned and at most `columns` wide, ending in `…` where something was cut.
pub fn fit(text: &str, columns: usize) -> String {
    let mut text = clean(text);
    if text.width() <= columns {
        return text;
    }
    let mut used = 0;
    let end = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(0);
        used >= columns
    });
    text.truncate(end.map_or(text.len(), |(at, _)| at));
    // An emoji sequence can be wider than the sum of its characters.
    while text.width() >= columns && text.pop().is_some() {}
    if columns > 0 {
        text.push('…');
    }
    text
}

/// Like [`fit`], then filled with spaces to exactly `columns`.
pub fn pad(text: &str, columns: usize) -> String {
    let text = fit(text, columns);
    let fill = " ".repeat(columns.saturating_sub(text.width()));
    text + &fill
}

/// Whether `id` is safe as a file name and as a command's argument.
pub fn is_identifier(id: &str) -> bool {
    id.len() <= 128
        && id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

/// Where text is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Terminal,
    Tmux,
    Zsh,
    Pango,
    SwiftBar,
    /// A quoted string in a model's context.
    Model,
}

/// Cleaned, and inert in `target`.
pub fn escape(text: &str, target: Target) -> String {
    let line = clean(text);
    match target {
        Target::Terminal => line,
        Target::Tmux => line.replace('#', "##"),
        Target::Zsh => line.replace('%', "%%"),
        Target::Pango => [
            ("&", "&amp;"),
            ("<", "&lt;"),
            (">", "&gt;"),
            ("\"", "&quot;"),
            ("'", "&apos;"),
        ]
        .iter()
        .fold(line, |line, (mark, entity)| line.replace(mark, entity)),
        // SwiftBar splits a line at its first bar and has no escape for one.
        Target::SwiftBar => line.replace('|', "¦"),
        // Agents wrap a hook's reply in tags, which the text must not be able to close.
        Target::Model => {
            serde_json::Value::from(line.replace('<', "‹").replace('>', "›")).to_string()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_reordering_marks_are_removed() {
        assert_eq!(clean(" a\x1b[31m\r\n b\u{9b}\u{202e}\t"), "a[31m b");
    }

    #[test]
    fn text_is_cut_by_display_width() {
        assert_eq!(fit("日本語のテスト", 6), "日本…");
        assert_eq!(pad("日本語のテスト", 6), "日本… ");
        assert_eq!(fit("abc", 3), "abc");
        assert_eq!(fit("abc", 0), "");
        assert!(width(&fit("❤\u{fe0f}❤\u{fe0f}❤\u{fe0f}", 4)) <= 4);
    }

    #[test]
    fn an_excerpt_is_bounded_and_never_empty() {
        assert_eq!(excerpt("one\ntwo three", 8).unwrap(), "one two…");
        assert_eq!(excerpt(" \n", 8), None);
    }
}
