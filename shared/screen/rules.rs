//! Screen rules and limit wordings as named data. docs/rules.md describes the format.

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

/// One of the user's rule files.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RuleFile {
    pub rules: Vec<Rule>,
}

/// A pattern, and what it means when it matches.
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

/// What a rule can mean. docs/rules.md describes each.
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
    Continuing,
    LimitMenu,
    Finished,
    Cancelled,
    Failed,
    Notice,
    Answer,
    Command,
    Fresh,
    Mode,
    Conversation,
    Limit,
    NotLimit,
    Auth,
    /// Takes the place of a bundled rule of the same name, and does nothing.
    Off,
}

impl Meaning {
    /// Whether it is a meaning of an error's wording, and not of the screen.
    pub(super) fn is_wording(self) -> bool {
        matches!(self, Self::Limit | Self::NotLimit | Self::Auth)
    }
}

/// The part of the screen in which a rule looks.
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

/// A regular expression in which `^` and `$` match at each line. A user's is checked as it is
/// read. A bundled one is compiled when it is first needed, which for many is never.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    source: String,
    compiled: OnceLock<Option<Regex>>,
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let Err(error) = compile(&source) else {
            return Ok(Self::lazy(source));
        };
        // The lines before the last one quote the pattern.
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or(&error);
        Err(format!("bad pattern: {}", cause.replace("error: ", "")))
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

/// A file of bundled rules. Its patterns are read as text, so that none is compiled yet.
#[derive(Deserialize)]
struct Bundle {
    rules: Vec<Rule<String>>,
}

impl Rule<String> {
    fn lazy(self) -> Rule {
        Rule {
            name: self.name,
            means: self.means,
            pattern: Pattern::lazy(self.pattern),
            unless: self.unless.map(Pattern::lazy),
            region: self.region,
            value: self.value,
        }
    }
}

/// One agent's rules, in the order in which they are tried.
#[derive(Debug, Default)]
pub struct Rules {
    all: Vec<Rule>,
    /// The user's own tell of work and name no composer.
    stand_alone: bool,
}

impl Rules {
    /// The user's rules come first, and replace bundled ones of the same name.
    pub fn new(bundled: Option<&str>, own: &[Rule]) -> Self {
        let mut rules = own.to_vec();
        for text in bundled.into_iter().chain([WORDINGS]) {
            let bundle: Bundle = toml_edit::de::from_str(text).expect("bundled rules are tested");
            for rule in bundle.rules {
                if own.iter().all(|own| own.name != rule.name) {
                    rules.push(rule.lazy());
                }
            }
        }
        let has_own = |meaning: Meaning| own.iter().any(|rule| rule.means == meaning);
        Self {
            all: rules,
            stand_alone: has_own(Meaning::Working) && !has_own(Meaning::Composer),
        }
    }

    /// Whether the user's rules would give a light by themselves. They may date from before the
    /// agent was bundled, and be for a release whose composer no bundled rule knows.
    pub fn stand_alone(&self) -> bool {
        self.stand_alone
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.all.iter()
    }

    pub(super) fn with_meaning(&self, meaning: Meaning) -> impl Iterator<Item = &Rule> {
        self.iter().filter(move |rule| rule.means == meaning)
    }
}
