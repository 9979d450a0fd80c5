//! Tells a usage limit from its look-alikes, by the words of an error.

use jiff::ZonedDateTime;

use super::{Meaning, Rules, reset_time};
use crate::clock::UnixTime;
use crate::status::Failure;

/// Errors can quote a whole request. What they are about stands at the start.
const MAX_READ_BYTES: usize = 4096;

impl Rules {
    pub fn failure(&self, message: &str, now: &ZonedDateTime) -> Failure {
        let forms = forms(message);
        match self.deciding_rule(message).map(|(meaning, _)| meaning) {
            Some(Meaning::Limit) => {
                Failure::Limit(forms.iter().find_map(|form| reset_time::read(form, now)))
            }
            Some(Meaning::Auth) => Failure::Auth,
            _ => Failure::Provider,
        }
    }

    /// The reset time in a message that is known to be about a limit.
    pub fn reset_time(&self, message: &str, now: &ZonedDateTime) -> Option<UnixTime> {
        forms(message)
            .iter()
            .find_map(|form| reset_time::read(form, now))
    }

    /// The first wording that matches, by its meaning and name.
    pub fn deciding_rule(&self, message: &str) -> Option<(Meaning, &str)> {
        let forms = forms(message);
        let mut wordings = self.iter().filter(|rule| {
            matches!(
                rule.means,
                Meaning::Limit | Meaning::NotLimit | Meaning::Auth
            )
        });
        let found = wordings.find(|rule| {
            // Both forms, so that a user's pattern may have capitals and the bundled ones need no case folding.
            let matches = |pattern: &super::Pattern| {
                forms.iter().any(|form| pattern.is_match(form)) || pattern.is_match(message)
            };
            matches(&rule.pattern) && !rule.unless.as_ref().is_some_and(matches)
        });
        found.map(|rule| (rule.means, rule.name.as_str()))
    }
}

/// The message on one line, in lower case. A terminal breaks lines between words or inside them, so there are two readings.
fn forms(message: &str) -> [String; 2] {
    let text = message[..message.floor_char_boundary(MAX_READ_BYTES)]
        .to_lowercase()
        .replace(['’', '‘'], "'");
    let lines: Vec<String> = text.lines().map(crate::text::clean).collect();
    [lines.join(" ").trim().to_owned(), lines.concat()]
}
