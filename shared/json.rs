//! Reads the JSON that agents write: forgiving of what JavaScript emits, and frugal with huge values.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;
use serde_json::value::RawValue;

/// A tree takes many times the memory of its text, so larger arrays, and larger objects deep down, read as null.
const BULKY: usize = 256 * 1024;

pub fn parse(bytes: &[u8]) -> Option<Value> {
    value(
        String::from_utf8_lossy(bytes)
            .trim_start_matches('\u{feff}')
            .trim(),
        3,
    )
}

fn value(text: &str, depth: u8) -> Option<Value> {
    if text.len() <= BULKY || text.starts_with('"') {
        return serde_json::from_str(text)
            .or_else(|_| serde_json::from_str(&repair_surrogates(text)))
            .ok();
    }
    let deeper = depth.checked_sub(1)?;
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
    let kept = fields.into_iter().take(256);
    Some(
        kept.map(|(key, raw)| (key, value(raw.get(), deeper).unwrap_or_default()))
            .collect(),
    )
}

/// JavaScript writes half a surrogate pair for a string cut inside an emoji, and serde_json rejects that.
fn repair_surrogates(text: &str) -> String {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})";
        Regex::new(pattern).expect("the pattern is fixed")
    });
    let repair = |found: &Captures| {
        if found.get(1).is_some() {
            "\u{fffd}"
        } else {
            &found[0]
        }
        .to_owned()
    };
    ESCAPES.replace_all(text, repair).into_owned()
}

/// A string field, or `""` where it is missing or of another type.
pub fn text<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap_or_default()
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
pub fn time(stamp: &Value) -> Option<i64> {
    Some(
        stamp
            .as_str()?
            .parse::<jiff::Timestamp>()
            .ok()?
            .as_millisecond(),
    )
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
        let (list, file) = ("0,".repeat(BULKY), "x".repeat(2 * BULKY));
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
