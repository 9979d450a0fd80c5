//! A limit does not end OpenCode's turn: it sleeps until the reset and tries again, just as it
//! does for a few seconds at a busy provider. Only the wording and the length tell them apart.

use serde_json::Value;

use crate::clock::{DAY, HOUR, MINUTE, Millis, SECOND, UnixTime};
use crate::status::{Event, Failure, Outcome};
use crate::tracker::Context;

/// A shorter wait is still work, whatever the message says. If all tries fail, the turn does.
const SHORTEST_LIMIT: Millis = MINUTE;
/// A wait this long is a limit, whatever the message says.
const SURE_LIMIT: Millis = 10 * MINUTE;

/// A wait before the next try.
pub struct Retry<'a> {
    message: &'a str,
    /// On the wall clock.
    next: Millis,
}

impl<'a> Retry<'a> {
    pub fn of_status(status: &'a Value) -> Option<Self> {
        Some(Self {
            message: status["message"].as_str()?,
            next: status["next"].as_f64()? as Millis,
        })
    }

    /// Reads `MESSAGE [retrying in 1h 59m attempt #1]`, of which a narrow window may lose the `[`.
    pub fn on_screen(status: &'a str, context: &Context) -> Option<Self> {
        let (message, rest) = status.rsplit_once("retrying")?;
        let (span, _) = rest.split_once("att").unwrap_or((rest, ""));
        let message = message.trim_end_matches([' ', '[']);
        // The countdown shows only after a second.
        let next = match length(span) {
            0 => match context.failure(message) {
                Failure::Limit(Some(reset)) => reset.wall(),
                _ => context.now.wall,
            },
            wait => context.now.wall.saturating_add(wait),
        };
        Some(Self { message, next })
    }

    /// Tells whether it is a limit.
    pub fn end_turn_at_limit(&self, rule: &str, context: &mut Context) -> bool {
        let wait = self.next.saturating_sub(context.now.wall);
        let is_limit = wait >= SURE_LIMIT
            || wait >= SHORTEST_LIMIT && matches!(context.failure(self.message), Failure::Limit(_));
        if is_limit {
            let limit = Failure::Limit(Some(UnixTime::from_wall(self.next)));
            let detail = Some(self.message.to_owned());
            context.emit(rule, Event::TurnEnded(Outcome::Failed(limit), detail));
        }
        is_limit
    }
}

/// Adds up a span such as `in 1h 59m` or `in ~2 days`.
fn length(span: &str) -> Millis {
    let mut total: Millis = 0;
    let mut number: Millis = 0;
    for c in span.chars() {
        let unit = match c {
            's' => SECOND,
            'm' => MINUTE,
            'h' => HOUR,
            'd' => DAY,
            'w' => 7 * DAY,
            _ => {
                if let Some(digit) = c.to_digit(10) {
                    number = number.saturating_mul(10).saturating_add(digit.into());
                }
                continue;
            }
        };
        total = total.saturating_add(std::mem::take(&mut number).saturating_mul(unit));
    }
    total
}
