//! What is searched for, and the words around a match.

use std::cmp::Reverse;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use regex::bytes::Regex;
use vord::text::clean;

const MAX_PHRASE_BYTES: usize = 1000;
/// How many characters are shown on each side of a match.
const CONTEXT_CHARS: usize = 36;
/// Enough for one character more, which tells whether the text goes on.
const CONTEXT_BYTES: usize = (CONTEXT_CHARS + 1) * 4;

/// Some words, in any case and with any white space between them.
#[derive(Clone)]
pub struct Phrase {
    text: String,
    whole: Regex,
    /// Its longest word that JSON leaves unescaped.
    plain_word: Regex,
}

impl Phrase {
    pub fn new(text: &str) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "say what to search for");
        ensure!(
            text.len() <= MAX_PHRASE_BYTES,
            "the phrase is longer than {MAX_PHRASE_BYTES} bytes; search for a part of it"
        );
        let words: Vec<String> = text.split_whitespace().map(regex::escape).collect();
        let plain_words = text.split(|c: char| !c.is_ascii_alphanumeric());
        let plain_word = plain_words.max_by_key(|word| word.len());
        Ok(Self {
            text: text.to_owned(),
            whole: compile(&format!("(?i){}", words.join(r"\s+")))?,
            plain_word: compile(&format!("(?i-u){}", plain_word.unwrap_or_default()))?,
        })
    }

    /// The longest comes first: it is the likeliest to be missing, which ends a search.
    pub fn all<'a>(texts: impl Iterator<Item = &'a str>) -> Result<Vec<Self>> {
        let mut phrases = texts.map(Self::new).collect::<Result<Vec<Self>>>()?;
        phrases.sort_by_key(|phrase| Reverse(phrase.text.len()));
        Ok(phrases)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.whole.is_match(text.as_bytes())
    }

    /// Where it is in `text`, in bytes.
    pub fn places<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let matches = self.whole.find_iter(text.as_bytes());
        matches.map(|found| found.range())
    }

    /// Whether a line of JSON is worth parsing.
    pub fn may_be_in_json(&self, line: &[u8]) -> bool {
        self.plain_word.is_match(line)
    }

    /// The first match in `text` with the words around it, cleaned.
    pub fn excerpt(&self, text: &[u8]) -> Option<String> {
        let found = self.whole.find(text)?;
        let start = found.start().saturating_sub(CONTEXT_BYTES);
        let end = text.len().min(found.end() + CONTEXT_BYTES);
        let mut before = characters(&text[start..found.start()]);
        if before.len() > CONTEXT_CHARS {
            before.drain(..before.len() - CONTEXT_CHARS);
            before.insert(0, '…');
        }
        let mut after = characters(&text[found.end()..end]);
        if after.len() > CONTEXT_CHARS {
            after.truncate(CONTEXT_CHARS);
            after.push('…');
        }
        let whole = [before, characters(found.as_bytes()), after].concat();
        Some(clean(&String::from_iter(whole)))
    }
}

fn compile(pattern: &str) -> Result<Regex> {
    Regex::new(pattern).context("cannot search for that phrase")
}

fn characters(bytes: &[u8]) -> Vec<char> {
    String::from_utf8_lossy(bytes).chars().collect()
}
