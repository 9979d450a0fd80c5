//! The agent's screen: emulating it, and reading it by named rules.

mod emulator;
mod failure;
mod reading;
mod reset_time;
mod rules;

pub use emulator::{Emulator, Size};
pub use reading::{Finding, Reading, View};
pub use rules::{Meaning, Pattern, Rule, RuleFile, Rules};
