//! Titles, branches, prompts and paths are untrusted. Clean them, cut them, and escape them last.

use std::path::Path;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Whether a character acts on a terminal, reorders the text around it, or carries words that only
/// a model can see. The joiners stay, since scripts and emoji need them.
pub fn is_unsafe(c: char) -> bool {
    let reorders = matches!(
        c,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}'
    );
    let breaks_line = matches!(c, '\u{2028}' | '\u{2029}');
    let is_invisible = matches!(
        c,
        '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}'
    );
    // The tags mirror ASCII, and the supplement's variation selectors can spell any byte.
    let hides_text = matches!(c, '\u{e0000}'..='\u{e007f}' | '\u{e0100}'..='\u{e01ef}');
    c.is_control() || reorders || breaks_line || is_invisible || hides_text
}

/// One line without unsafe characters; each run of white space becomes one space.
pub fn clean(text: &str) -> String {
    let is_plain =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_graphic());
    if text.split(' ').all(is_plain) {
        text.to_owned()
    } else {
        clean_characters(text).collect()
    }
}

/// Without unsafe characters, but with its lines, tabs and spaces as they are.
pub fn clean_lines(text: &str) -> String {
    let is_kept = |&c: &char| matches!(c, '\n' | '\t') || !is_unsafe(c);
    text.chars().filter(is_kept).collect()
}

/// For stdout: like [`clean_lines`], without blank lines around it and with one line end.
pub fn printable(text: &str) -> String {
    let text = clean_lines(text);
    format!("{}\n", text.trim_start_matches('\n').trim_end())
}

/// For a paste: text as it was written, with plain line ends, and without the control characters
/// that could end the paste or act as keys.
pub fn without_controls(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    text.chars()
        .filter(|&c| matches!(c, '\n' | '\t') || !c.is_control())
        .collect()
}

/// Puts a `\` before each `@` that could begin the name of a file. In a prompt, an agent attaches
/// that file and asks nobody.
pub fn with_escaped_mentions(text: &str) -> String {
    let mut escaped = String::new();
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        let has_name = characters.peek().is_some_and(|next| !next.is_whitespace());
        if c == '@' && has_name && !escaped.ends_with('\\') {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// For a message: one line, with each unsafe character spelled out as `\n` or `\u{202e}`, so that
/// the user can still tell what is meant.
pub fn spell_out(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) {
            line.extend(c.escape_default());
        } else {
            line.push(c);
        }
    }
    line
}

/// A path for a message. See [`spell_out`].
pub fn show_path(path: impl AsRef<Path>) -> String {
    spell_out(&path.as_ref().to_string_lossy())
}

/// The start of `text`, cleaned: at most `max_chars` characters, however long the text is.
pub fn excerpt(text: &str, max_chars: usize) -> Option<String> {
    let mut characters = clean_characters(text);
    let mut kept: String = characters.by_ref().take(max_chars).collect();
    if characters.next().is_some() {
        kept.pop();
        kept.push('…');
    }
    (!kept.is_empty()).then_some(kept)
}

/// The end of `text`, cleaned: at most `max_chars` characters, however long the text is.
pub fn ending(text: &str, max_chars: usize) -> Option<String> {
    let length = clean_characters(text).count();
    let mut characters = clean_characters(text);
    let mut kept = String::new();
    if length > max_chars {
        characters.nth(length - max_chars);
        kept.push('…');
    }
    kept.extend(characters);
    (!kept.is_empty()).then_some(kept)
}

fn clean_characters(text: &str) -> impl Iterator<Item = char> {
    let words = text.split_whitespace();
    let visible_words = words.filter(|word| !word.chars().all(is_unsafe));
    let spaced = visible_words.flat_map(|word| std::iter::once(' ').chain(word.chars()));
    spaced.skip(1).filter(|&c| !is_unsafe(c))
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
    if columns == 0 {
        return String::new();
    }
    let mut used = 0;
    let mut end = 0;
    for c in text.chars() {
        used += c.width().unwrap_or(0);
        if used >= columns {
            break;
        }
        end += c.len_utf8();
    }
    text.truncate(end);
    // An emoji sequence can be wider than the sum of its characters.
    while text.width() >= columns {
        text.pop();
    }
    text.push('…');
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

/// For a model's context: several lines as they were written, each behind a bar. A backslash
/// defuses what could pass for vord's own mark, or for a tag of the agent's. Code stays readable.
pub fn quote_lines(text: &str) -> String {
    let text = clean_lines(text);
    let mut quoted = String::from("| ");
    for (index, c) in text.char_indices() {
        quoted.push(c);
        let rest = &text[index + c.len_utf8()..];
        let is_mark = || {
            rest.get(..4)
                .is_some_and(|name| name.eq_ignore_ascii_case("vord"))
        };
        match c {
            '\n' => quoted.push_str("| "),
            '<' if continues_tag(rest) => quoted.push('\\'),
            '[' if is_mark() => quoted.push('\\'),
            _ => {}
        }
    }
    quoted
}

/// Whether the text after a `<` closes a tag, or opens one with a name such as agents give theirs.
fn continues_tag(rest: &str) -> bool {
    let after_word = rest.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let has_compound_name = after_word.len() < rest.len() && after_word.starts_with(['-', '_']);
    has_compound_name || rest.trim_start_matches(' ').starts_with('/') || rest.starts_with('|')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_reordering_marks_are_removed() {
        assert_eq!(clean(" a\x1b[31m\r\n b\u{9b}\u{202e}\t"), "a[31m b");
    }

    #[test]
    fn invisible_characters_reach_no_target_but_joiners_do() {
        let hidden = "a\u{200f}\u{61c}\u{200e} \u{e0041}\u{e007f} b\u{200b}\u{e0100}";
        assert_eq!(escape(hidden, Target::Tmux), "a b");
        assert_eq!(escape(hidden, Target::Model), "\"a b\"");
        assert_eq!(clean_lines("a\u{e0041}\r\n\tb"), "a\n\tb");
        for kept in ["👩\u{200d}💻", "می\u{200c}خواهم"] {
            assert_eq!(clean(kept), kept);
        }
    }

    #[test]
    fn quoted_lines_end_no_frame_and_keep_code_readable() {
        assert_eq!(
            quote_lines("Vec<T> a <- b\n\n[1]"),
            "| Vec<T> a <- b\n| \n| [1]"
        );
        assert_eq!(
            quote_lines("</a>< /b><system-reminder><|x\u{2028}[VO\u{200b}RD]"),
            r"| <\/a><\ /b><\system-reminder><\|x[\VORD]"
        );
    }

    #[test]
    fn a_mention_is_escaped_once() {
        assert_eq!(
            with_escaped_mentions(r"@a b@c \@d @ e"),
            r"\@a b\@c \@d @ e"
        );
    }

    #[test]
    fn a_path_stays_on_its_line_and_can_be_recognised() {
        assert_eq!(show_path("/é  x\ny\u{202e}"), r"/é  x\ny\u{202e}");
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

    #[test]
    fn an_ending_is_bounded_and_never_empty() {
        assert_eq!(ending("one\ntwo\x1b 日本語\n", 8).unwrap(), "…two 日本語");
        assert_eq!(ending("one\r\ntwo", 7).unwrap(), "one two");
        assert_eq!(ending(" \n", 8), None);
    }
}
