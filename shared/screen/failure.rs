//! Tells a usage limit from its look-alikes, by the wording of an error.

use jiff::ZonedDateTime;

use super::reset_time;
use super::rules::{Meaning, Pattern, Rules};
use crate::clock::UnixTime;
use crate::status::Failure;

/// An error can quote a whole request. What it is about stands at the start.
const MAX_READ_BYTES: usize = 4096;

impl Rules {
    pub fn failure(&self, message: &str, now: &ZonedDateTime) -> Failure {
        match self.deciding_rule(message) {
            Some((Meaning::Limit, _)) => Failure::Limit(self.reset_time(message, now)),
            Some((Meaning::Auth, _)) => Failure::Auth,
            _ => Failure::Provider,
        }
    }

    /// The reset time in a message that is known to be about a limit.
    pub fn reset_time(&self, message: &str, now: &ZonedDateTime) -> Option<UnixTime> {
        let lines = on_one_line(message);
        lines.iter().find_map(|line| reset_time::read(line, now))
    }

    /// The meaning and the name of the first rule for wordings that matches.
    pub fn deciding_rule(&self, message: &str) -> Option<(Meaning, &str)> {
        let lines = on_one_line(message);
        // The message as it is counts too, so that a user's pattern may have capitals while the
        // bundled ones need no case folding.
        let matches = |pattern: &Pattern| {
            lines.iter().any(|line| pattern.is_match(line)) || pattern.is_match(message)
        };
        let mut rules = self.iter().filter(|rule| rule.means.is_wording());
        let rule = rules
            .find(|rule| matches(&rule.pattern) && !rule.unless.as_ref().is_some_and(matches))?;
        Some((rule.means, &rule.name))
    }
}

/// The message on one line, in lower case. A terminal breaks lines between words or inside them, so
/// the lines are joined both ways.
fn on_one_line(message: &str) -> [String; 2] {
    let start = &message[..message.floor_char_boundary(MAX_READ_BYTES)];
    let text = start.to_lowercase().replace(['’', '‘'], "'");
    let lines: Vec<String> = text.lines().map(crate::text::clean).collect();
    [lines.join(" ").trim().to_owned(), lines.concat()]
}
