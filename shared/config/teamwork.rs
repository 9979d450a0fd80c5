//! `[teamwork]` and `[board]`. The file and `vord-peers rules` pass the same checks.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::text::{clean, fit};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Teamwork {
    pub instruction: Instruction,
    pub rules: Vec<Rule>,
    pub manual: Manual,
    pub guard: Guard,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Board {
    pub enabled: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Manual {
    /// With the first peer note or board.
    #[default]
    Auto,
    Always,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Guard {
    #[default]
    Refuse,
    Ask,
    Off,
}

/// One line; empty when there is none.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Instruction(pub String);

impl TryFrom<String> for Instruction {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        limited("the instruction", &text, 280).map(Self)
    }
}

/// `text` as one clean line, refused if it has more than `most` characters.
pub fn limited(what: &str, text: &str, most: usize) -> Result<String> {
    let line = clean(text);
    let length = line.chars().count();
    ensure!(
        length <= most,
        "{what} has {length} characters, and the limit is {most}"
    );
    Ok(line)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Peers in the same project
    #[default]
    Project,
    /// Peers in every project
    All,
}

/// Which of less, equal and greater it accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator(&'static str, [bool; 3]);

const OPERATORS: [Operator; 5] = [
    Operator(">=", [false, true, true]),
    Operator("<=", [true, true, false]),
    Operator("=", [false, true, false]),
    Operator(">", [false, false, true]),
    Operator("<", [true, false, false]),
];

impl FromStr for Operator {
    type Err = Error;

    fn from_str(sign: &str) -> Result<Self> {
        let known = OPERATORS.into_iter().find(|operator| operator.0 == sign);
        known.with_context(|| {
            format!(
                "unknown operator '{}'; use one of >= <= = > <",
                fit(sign, 20)
            )
        })
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "WrittenRule")]
pub struct Rule {
    pub scope: Scope,
    pub op: Operator,
    pub count: i64,
    pub text: String,
}

#[derive(Deserialize)]
struct WrittenRule {
    #[serde(default)]
    scope: Scope,
    op: String,
    count: i64,
    text: String,
}

impl TryFrom<WrittenRule> for Rule {
    type Error = Error;

    fn try_from(written: WrittenRule) -> Result<Self> {
        Self::new(written.scope, &written.op, written.count, &written.text)
    }
}

impl Rule {
    pub fn new(scope: Scope, op: &str, count: i64, text: &str) -> Result<Self> {
        let (op, text) = (op.parse()?, limited("the rule's text", text, 100)?);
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
        peers > 0 && self.op.1[((peers as i64).cmp(&self.count) as i8 + 1) as usize]
    }
}
