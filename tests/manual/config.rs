//! docs/config.toml, as it is printed and with its examples in force.

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};
use serde_json::{Error, Value};
use vord::config::{Config, document};

use super::read;

const FILE: &str = "docs/config.toml";
/// The meanings of a screen rule are too many for a comment, so they stand on this page.
const RULES_PAGE: &str = "docs/rules.md";

fn with_examples() -> String {
    read(FILE).replace("\n#: ", "\n")
}

#[track_caller]
fn load(text: &str) -> Config {
    let (config, faults) = document::parse(text, "config.toml");
    assert!(faults.is_empty(), "{faults:#?}");
    config
}

#[test]
fn the_lines_in_force_are_the_defaults() {
    let defaults = Config::default();
    let printed = load(&read(FILE));
    assert_eq!(format!("{printed:#?}"), format!("{defaults:#?}"));
}

#[test]
fn the_examples_are_valid() {
    assert!(load(&with_examples()).agents.contains_key("muse"));
}

#[test]
fn no_setting_and_no_choice_is_missing() {
    let tree: Value = toml_edit::de::from_str(&with_examples()).unwrap();
    let names = RefCell::new(Names::default());
    let spy = Spy {
        value: &tree,
        names: &names,
    };
    Config::deserialize(spy).unwrap();
    let names = names.into_inner();
    assert!(names.known.contains("History.keep_days"));

    let missing: Vec<&String> = names.known.difference(&names.given).collect();
    assert!(missing.is_empty(), "{FILE} lacks {missing:?}");
    for (kind, choice) in names.choices {
        let is_named = match kind {
            "Meaning" => read(RULES_PAGE).contains(&format!("`{choice}`")),
            _ => read(FILE).contains(&format!("\"{choice}\"")),
        };
        assert!(is_named, "the manual lacks the {kind} {choice}");
    }
}

/// What the config's types have asked for. A setting is `Type.key`.
#[derive(Default)]
struct Names {
    known: BTreeSet<String>,
    given: BTreeSet<String>,
    /// Each enum, with each of its values.
    choices: BTreeSet<(&'static str, &'static str)>,
}

/// Hands a value to serde, and notes the names that serde knows. So a new setting is found without
/// a list of them here.
#[derive(Clone, Copy)]
struct Spy<'a> {
    value: &'a Value,
    names: &'a RefCell<Names>,
}

impl<'a> Deserializer<'a> for Spy<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let inner = |value| Spy { value, ..self };
        match self.value {
            Value::Object(table) => {
                let entries = table.iter().map(|(key, it)| (key.as_str(), inner(it)));
                visitor.visit_map(MapDeserializer::new(entries))
            }
            Value::Array(list) => visitor.visit_seq(SeqDeserializer::new(list.iter().map(inner))),
            plain => plain.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        for key in keys {
            let mut names = self.names.borrow_mut();
            names.known.insert(format!("{name}.{key}"));
            if self.value.get(key).is_some() {
                names.given.insert(format!("{name}.{key}"));
            }
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        name: &'static str,
        values: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let choices = values.iter().map(|&value| (name, value));
        self.names.borrow_mut().choices.extend(choices);
        self.value.deserialize_enum(name, values, visitor)
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map identifier ignored_any
    }
}

impl<'a> IntoDeserializer<'a, Error> for Spy<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
