//! Whether a message wakes a resting session. No I/O.

use crate::clock::{Millis, Moment, SECOND};
use crate::config::teamwork::Wake;
use crate::status::{Facts, Outcome, Reason};
use crate::store::inbox::Message;

/// After so many with no prompt of the user's between, a session is no longer woken.
pub const MAX_WAKE_UPS: u32 = 10;
/// An agent may tell of a prompt this long before it tells of the turn.
const TURN_FOLLOWS_WITHIN: Millis = 2 * SECOND;

/// Why no message can wake the session just now.
pub fn obstacle(facts: &Facts, now: Moment) -> Option<&'static str> {
    let turn_is_due = facts.prompted.is_some_and(|prompted| {
        prompted.since(facts.settled) > 0 && now.since(prompted) < TURN_FOLLOWS_WITHIN
    });
    // A turn that the limit left undone is the user's to continue.
    let is_limited = facts.limit_holds_prompts(now)
        || facts.is_limited() && facts.status(now).reason == Some(Reason::LimitEnded);
    if facts.parked.is_some() {
        Some("it is parked")
    } else if facts.suspended.is_some() || facts.terminating.is_some() {
        Some("it is suspended or ending")
    } else if is_limited {
        Some("it has hit a usage limit")
    } else if facts.open_box().is_some() {
        Some("a box is open there")
    } else if facts.turn.is_some() || facts.turn_follows(now) || turn_is_due {
        Some("it works, and gets the message during its turn or right after")
    } else if facts.ready.is_none() {
        Some("it is still starting")
    } else {
        None
    }
}

/// Whether this message is a reason to wake the session. `written` is when the session last wrote
/// to the sender, on the wall clock.
pub fn calls_for(message: &Message, facts: &Facts, written: Option<Millis>, wake: Wake) -> bool {
    let last_end = facts.turns.last().and_then(|turn| turn.ended);
    let came_before_end = last_end.is_some_and(|ended| message.sent <= ended);
    // The user has stopped the session, and it must not start again under their hands.
    if came_before_end && facts.last_outcome() == Some(Outcome::Cancelled) {
        return false;
    }
    let last_prompt = facts.prompted.map(|prompted| prompted.wall);
    let is_reply = written.is_some() && written >= last_prompt;
    match wake {
        Wake::Never => false,
        Wake::Always => true,
        // One that a turn could not take is due at that turn's end.
        Wake::Expected => {
            came_before_end || is_reply || message.from.kinship.is_some() || facts.is_handed_off()
        }
    }
}
