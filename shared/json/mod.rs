//! Reads the JSON that agents write. It accepts what JavaScript emits, and bounds the memory that a
//! huge value takes.

mod lines;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

pub use lines::{LineFilter, Lines, MAX_LINE_BYTES, Position, holding, records};

use crate::clock::Millis;

/// A tree takes many times the memory of its text. Above this size an array reads as null, and an
/// object is read field by field.
const MAX_TREE_BYTES: usize = 256 * 1024;
/// How many levels of large objects are read. Deeper ones read as null.
const MAX_LARGE_DEPTH: u8 = 3;
const MAX_LARGE_FIELDS: usize = 256;
/// A file of this size takes one read.
const USUAL_FILE_BYTES: usize = 2048;

pub fn parse(bytes: &[u8]) -> Option<Value> {
    parse_bounded(trim(&String::from_utf8_lossy(bytes)), MAX_LARGE_DEPTH)
}

/// Like [`parse`], but leaves out nothing: a long answer, or a prompt with an image, lies in a
/// large array.
fn parse_whole(bytes: &[u8]) -> Option<Value> {
    parse_text(trim(&String::from_utf8_lossy(bytes)))
}

fn trim(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim()
}

fn parse_text(text: &str) -> Option<Value> {
    decode(text).ok()
}

/// Reads JSON that JavaScript has written, which may hold half an emoji.
pub fn decode<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&repair_surrogates(text)))
}

/// The one value in a file. `None` if it is missing, damaged or huge.
pub fn read(path: &Path) -> Option<Value> {
    let mut content: Vec<u8> = Vec::with_capacity(USUAL_FILE_BYTES);
    // Opening a named pipe would otherwise wait for its writer.
    let mut options = File::options();
    options.read(true).custom_flags(libc::O_NONBLOCK);
    let file = options.open(path).ok()?;
    file.take(MAX_LINE_BYTES).read_to_end(&mut content).ok()?;
    parse(&content)
}

fn parse_bounded(text: &str, depth: u8) -> Option<Value> {
    if text.len() <= MAX_TREE_BYTES || text.starts_with('"') {
        return parse_text(text);
    }
    let deeper = depth.checked_sub(1)?;
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
    let mut object = serde_json::Map::new();
    for (key, raw) in fields.into_iter().take(MAX_LARGE_FIELDS) {
        object.insert(key, parse_bounded(raw.get(), deeper).unwrap_or_default());
    }
    Some(Value::Object(object))
}

/// JavaScript writes half a surrogate pair for a string cut inside an emoji, and serde_json rejects
/// that.
fn repair_surrogates(text: &str) -> String {
    // An escaped backslash, a whole pair, or half of one.
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})";
        Regex::new(pattern).expect("the pattern is fixed")
    });
    let repair = |found: &Captures| match found.get(1) {
        Some(_half) => char::REPLACEMENT_CHARACTER.to_string(),
        None => found[0].to_owned(),
    };
    ESCAPES.replace_all(text, repair).into_owned()
}

/// The text of a message whose content is a string or a list of parts.
pub fn message(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts
            .iter()
            .filter_map(|part| part["text"].as_str())
            .collect::<Vec<_>>()
            .join("\n"),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

/// An RFC 3339 time, in milliseconds since the Unix epoch.
pub fn time(stamp: &Value) -> Option<Millis> {
    let time: jiff::Timestamp = stamp.as_str()?.parse().ok()?;
    Some(time.as_millisecond())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_an_emoji_does_not_lose_the_event() {
        let event = parse(br#"{"a": "cut \ud83d", "b": "\ud83d\ude00 \\ud83d"}"#).unwrap();
        assert_eq!(event["a"], "cut \u{fffd}");
        assert_eq!(event["b"], "😀 \\ud83d");
    }

    #[test]
    fn a_huge_payload_keeps_its_small_fields_and_its_strings() {
        let list = "0,".repeat(MAX_TREE_BYTES);
        let file = "x".repeat(2 * MAX_TREE_BYTES);
        let event = parse(
            format!(r#"{{"list": [{list}0], "input": {{"path": "a", "text": "{file}"}}}}"#)
                .as_bytes(),
        );
        assert_eq!(
            event.unwrap(),
            serde_json::json!({"list": null, "input": {"path": "a", "text": file}})
        );
    }
}
