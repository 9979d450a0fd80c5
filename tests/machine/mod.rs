//! The tracker and the status machine, on a virtual clock.

mod after_limit;
mod agents_view;
mod asides;
mod background;
pub mod clocked;
mod gemini;
mod invariants;
pub mod judge;
mod limits;
mod opencode;
mod quota;
pub mod recording;
mod replay;
mod signals;
mod slow_agent;
mod timers;

use vord::clock::Moment;
use vord::status::Status;

/// 2026-12-25 12:00 UTC.
const NOON: Moment = Moment {
    wall: 1_798_200_000_000,
    awake: 1_000_000,
};

/// `state` or `state/reason`, of the raw state.
fn brief(status: &Status) -> String {
    match status.reason {
        Some(reason) if status.state == status.raw_state => format!("{}/{reason}", status.state),
        _ => status.raw_state.to_string(),
    }
}
