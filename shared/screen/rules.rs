//! Screen rules and limit wordings as named data. docs/rules.md describes the format.

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RuleFile {
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Rule<P = Pattern> {
    pub name: String,
    pub means: Meaning,
    pub pattern: P,
    /// The rule is off while this matches in the same region.
    pub unless: Option<P>,
    #[serde(default)]
    pub region: Region,
    /// Stands in for the text that the pattern captures.
    pub value: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    Identity,
    Composer,
    Message,
    Working,
    Compacting,
    Subagents,
    Background,
    Permission,
    Question,
    Plan,
    Dialog,
    Queued,
    Finished,
    Cancelled,
    Failed,
    Notice,
    Fresh,
    Mode,
    Conversation,
    Limit,
    NotLimit,
    Auth,
    /// Takes the place of a bundled rule of the same name, and does nothing.
    Off,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Region {
    #[default]
    Screen,
    /// Above the composer.
    Above,
    /// From the last message down to the composer.
    Tail,
    /// Below the composer.
    Below,
    Title,
}

/// A regular expression in which `^` and `$` match at each line. A user's is checked as it is read;
/// a bundled one is compiled when it is first needed, which for many is never.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    source: String,
    compiled: OnceLock<Option<Regex>>,
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let cause = |error: regex::Error| {
            error
                .to_string()
                .lines()
                .last()
                .unwrap_or_default()
                .replace("error: ", "")
        };
        compile(&source).map_err(|error| format!("bad pattern: {}", cause(error)))?;
        Ok(Self::lazy(source))
    }
}

impl Pattern {
    fn lazy(source: String) -> Self {
        Self {
            source,
            compiled: OnceLock::new(),
        }
    }

    pub fn regex(&self) -> Option<&Regex> {
        self.compiled
            .get_or_init(|| compile(&self.source).ok())
            .as_ref()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }
}

fn compile(source: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(source)
        .multi_line(true)
        .dfa_size_limit(128 * 1024)
        .build()
}

/// Limit wordings that hold for every agent. They are tried after an agent's own.
const WORDINGS: &str = include_str!("wordings.toml");

/// One agent's rules, in the order in which they are tried.
#[derive(Debug, Default)]
pub struct Rules(Vec<Rule>);

impl Rules {
    /// The user's rules come first, and replace bundled ones of the same name.
    pub fn new(bundled: Option<&str>, own: &[Rule]) -> Self {
        #[derive(Deserialize)]
        struct Bundle {
            rules: Vec<Rule<String>>,
        }
        let parse = |text: &str| {
            toml_edit::de::from_str::<Bundle>(text)
                .expect("bundled rules are tested")
                .rules
        };
        let kept = bundled
            .into_iter()
            .chain([WORDINGS])
            .flat_map(parse)
            .filter(|rule| own.iter().all(|own| own.name != rule.name));
        let lazy = kept.map(
            |Rule {
                 name,
                 means,
                 pattern,
                 unless,
                 region,
                 value,
             }| Rule {
                name,
                means,
                pattern: Pattern::lazy(pattern),
                unless: unless.map(Pattern::lazy),
                region,
                value,
            },
        );
        Self(own.iter().cloned().chain(lazy).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.0.iter()
    }

    pub(super) fn meaning(&self, meaning: Meaning) -> impl Iterator<Item = &Rule> {
        self.iter().filter(move |rule| rule.means == meaning)
    }
}
