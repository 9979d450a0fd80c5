//! `[teamwork]` and `[board]`. The file and `vord-peers rules` pass the same checks.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::text::{clean, fit};

const MAX_INSTRUCTION_CHARS: usize = 280;
const MAX_RULE_CHARS: usize = 100;

/// `[teamwork]`: what agents are told about each other.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Teamwork {
    pub instruction: Instruction,
    pub rules: Vec<Rule>,
    pub manual: Manual,
    pub guard: Guard,
    pub messages: Reach,
    pub wake: Wake,
    /// Any session may write to one that runs without permission checks.
    pub reach_unchecked: bool,
}

/// Which sessions may write to each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// Those of one project, and a parent and its child.
    #[default]
    Project,
    All,
    Off,
}

/// Which messages wake a resting session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wake {
    #[default]
    Expected,
    Always,
    Never,
}

/// `[board]`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Board {
    pub enabled: bool,
}

/// When an agent is told how to use vord's commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Manual {
    /// With the first peer note or board.
    #[default]
    Auto,
    Always,
}

/// What happens to an edit of a file that a peer has just edited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Guard {
    #[default]
    Refuse,
    Ask,
    Off,
}

/// The line that goes with every peer note.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Instruction(Option<String>);

impl Instruction {
    /// `None` if it is unset or blank.
    pub fn text(&self) -> Option<&str> {
        self.0.as_deref()
    }
}

impl TryFrom<String> for Instruction {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let line = limited("the instruction", &text, MAX_INSTRUCTION_CHARS)?;
        Ok(Self((!line.is_empty()).then_some(line)))
    }
}

/// `text` as one clean line. If that is too long, the error calls it `what`.
pub fn limited(what: &str, text: &str, max_chars: usize) -> Result<String> {
    let line = clean(text);
    let length = line.chars().count();
    ensure!(
        length <= max_chars,
        "{what} has {length} characters, and the limit is {max_chars}"
    );
    Ok(line)
}

/// Which peers a rule counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Peers in the same project
    #[default]
    Project,
    /// Peers in every project
    All,
}

/// How a rule compares the number of peers with its count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Operator {
    AtLeast,
    AtMost,
    Exactly,
    MoreThan,
    FewerThan,
}

impl Operator {
    const ALL: [Self; 5] = [
        Self::AtLeast,
        Self::AtMost,
        Self::Exactly,
        Self::MoreThan,
        Self::FewerThan,
    ];

    fn sign(self) -> &'static str {
        match self {
            Self::AtLeast => ">=",
            Self::AtMost => "<=",
            Self::Exactly => "=",
            Self::MoreThan => ">",
            Self::FewerThan => "<",
        }
    }
}

impl From<Operator> for &str {
    fn from(operator: Operator) -> Self {
        operator.sign()
    }
}

impl FromStr for Operator {
    type Err = Error;

    fn from_str(sign: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|known| known.sign() == sign);
        known.with_context(|| {
            let sign = fit(sign, 20);
            format!("unknown operator '{sign}'; use one of >= <= = > <")
        })
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.sign())
    }
}

/// A line that agents are told while the number of their peers fits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedRule")]
pub struct Rule {
    pub scope: Scope,
    pub op: Operator,
    pub count: i64,
    pub text: String,
}

#[derive(Deserialize)]
struct UncheckedRule {
    #[serde(default)]
    scope: Scope,
    op: String,
    count: i64,
    text: String,
}

impl TryFrom<UncheckedRule> for Rule {
    type Error = Error;

    fn try_from(rule: UncheckedRule) -> Result<Self> {
        Self::new(rule.scope, &rule.op, rule.count, &rule.text)
    }
}

impl Rule {
    pub fn new(scope: Scope, op: &str, count: i64, text: &str) -> Result<Self> {
        let op = op.parse()?;
        let text = limited("the rule's text", text, MAX_RULE_CHARS)?;
        ensure!(count >= 1, "the count is {count}, and must be at least 1");
        ensure!(!text.is_empty(), "the rule's text is empty");
        Ok(Self {
            scope,
            op,
            count,
            text,
        })
    }

    /// Whether it fires with this many peers in its scope. With none, no rule does.
    pub fn fires(&self, peers: usize) -> bool {
        if peers == 0 {
            return false;
        }
        let peers = peers as i64;
        match self.op {
            Operator::AtLeast => peers >= self.count,
            Operator::AtMost => peers <= self.count,
            Operator::Exactly => peers == self.count,
            Operator::MoreThan => peers > self.count,
            Operator::FewerThan => peers < self.count,
        }
    }
}
