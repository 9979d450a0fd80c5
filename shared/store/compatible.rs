//! Reads and rewrites JSON that a later release may have written. What this release does not know
//! neither hides the file nor is dropped from it.

use anyhow::{Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use serde_path_to_error::Segment;

/// Each unknown value costs another pass over the file.
const MAX_PASSES: usize = 200;

/// A stored format that gains fields and enum values over time.
pub trait Format: Serialize + DeserializeOwned {
    /// What to read in place of an unknown enum value, given its JSON pointer. Without a stand-in,
    /// the smallest part that the format can do without is left out.
    fn stand_in(_pointer: &str) -> Option<&'static str> {
        None
    }
}

/// What was read from a file.
pub struct Parsed<T> {
    pub value: T,
    /// The JSON pointers of the values that this release does not know.
    pub unknown_values: Vec<String>,
}

pub fn parse<T: Format>(text: &str) -> Result<Parsed<T>> {
    match serde_json::from_str(text) {
        Ok(value) => Ok(Parsed {
            value,
            unknown_values: Vec::new(),
        }),
        Err(error) if is_unknown_value(&error) => {
            parse_around_unknown_values(serde_json::from_str(text)?)
        }
        Err(error) => Err(error.into()),
    }
}

/// `changed` as JSON, with all that this release does not know of `old_text`, from which it came.
pub fn rewrite<T: Format>(old_text: &str, changed: &T) -> Result<Vec<u8>> {
    let stored: Value = serde_json::from_str(old_text)?;
    let before = serde_json::to_value(parse::<T>(old_text)?.value)?;
    let after = serde_json::to_value(changed)?;
    Ok(serde_json::to_vec(&merge(&stored, &before, after))?)
}

/// The top-level fields of `text` that were not read into `known`.
pub fn unknown_fields<T: Format>(text: &str, known: &T) -> Result<Map<String, Value>> {
    let mut fields: Map<String, Value> = serde_json::from_str(text)?;
    let known = serde_json::to_value(known)?;
    fields.retain(|name, value| known.get(name).is_none() && !value.is_null());
    Ok(fields)
}

/// serde tells the kind of a data error only in its message.
fn is_unknown_value(error: &serde_json::Error) -> bool {
    error.is_data() && error.to_string().starts_with("unknown variant")
}

fn parse_around_unknown_values<T: Format>(mut tree: Value) -> Result<Parsed<T>> {
    let mut unknown_values: Vec<String> = Vec::new();
    for _ in 0..MAX_PASSES {
        let error = match serde_path_to_error::deserialize(&tree) {
            Ok(value) => {
                return Ok(Parsed {
                    value,
                    unknown_values,
                });
            }
            Err(error) => error,
        };
        let pointer = pointer_of(error.path());
        // Leaving a value out can break what holds it, which then goes too.
        let holds_last = |last: &String| last.starts_with(&pointer);
        if is_unknown_value(error.inner()) {
            unknown_values.push(pointer.clone());
        } else if !unknown_values.last().is_some_and(holds_last) {
            return Err(error.into());
        }
        match (T::stand_in(&pointer), tree.pointer_mut(&pointer)) {
            (Some(stand_in), Some(value)) => *value = Value::from(stand_in),
            _ => {
                if remove(&mut tree, &pointer).is_none() {
                    return Err(error.into());
                }
            }
        }
    }
    bail!("it holds too many values that need a newer vord")
}

fn pointer_of(path: &serde_path_to_error::Path) -> String {
    let mut pointer = String::new();
    for segment in path {
        match segment {
            Segment::Seq { index } => pointer += &format!("/{index}"),
            Segment::Map { key } | Segment::Enum { variant: key } => pointer += &format!("/{key}"),
            Segment::Unknown => break,
        }
    }
    pointer
}

fn remove(tree: &mut Value, pointer: &str) -> Option<Value> {
    let (parent, name) = pointer.rsplit_once('/')?;
    match tree.pointer_mut(parent)? {
        Value::Object(fields) => fields.shift_remove(name),
        Value::Array(items) => {
            let index: usize = name.parse().ok()?;
            (index < items.len()).then(|| items.remove(index))
        }
        _ => None,
    }
}

/// Applies to `stored` the change from `before` to `after`. `before` is `stored` as this release
/// understood it.
fn merge(stored: &Value, before: &Value, after: Value) -> Value {
    if *before == after {
        return stored.clone();
    }
    match (stored, before, after) {
        (Value::Object(stored), Value::Object(before), Value::Object(after)) => {
            Value::Object(merge_fields(stored, before, after))
        }
        (Value::Array(stored), Value::Array(before), Value::Array(after)) => {
            let merged = after
                .into_iter()
                .map(|item| merge_item(stored, before, item));
            merged.collect()
        }
        (_, _, after) => after,
    }
}

fn merge_fields(
    stored: &Map<String, Value>,
    before: &Map<String, Value>,
    after: Map<String, Value>,
) -> Map<String, Value> {
    let mut merged = stored.clone();
    merged.retain(|name, _| after.contains_key(name) || !before.contains_key(name));
    for (name, value) in after {
        let value = match (stored.get(&name), before.get(&name)) {
            (Some(stored), Some(before)) => merge(stored, before, value),
            _ => value,
        };
        merged.insert(name, value);
    }
    merged
}

/// An item of a list is recognised by its first field, such as its id or number.
fn merge_item(stored: &[Value], before: &[Value], item: Value) -> Value {
    let Some((name, identity)) = item.as_object().and_then(|fields| fields.iter().next()) else {
        return item;
    };
    let is_same = |other: &&Value| other.get(name) == Some(identity);
    match (stored.iter().find(is_same), before.iter().find(is_same)) {
        (Some(stored), Some(before)) => merge(stored, before, item),
        _ => item,
    }
}
