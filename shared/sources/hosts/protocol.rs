//! What the two ends of a link say to each other besides listings, as one line of JSON each.
//! docs/formats.md describes it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::clock::{Millis, SECOND};

/// Tells the far vord-status that its stdin is a link. The first release ignores it.
pub const LINK_VARIABLE: &str = "VORD_LINK";
/// Begins the line with the far clock, for a release whose listing has no `now`.
pub const CLOCK_PREFIX: &str = "vord-clock ";
pub const MAX_MESSAGE_BYTES: usize = 2 << 20;

/// The pause between a beat and the next ping.
pub const PING_PERIOD: Duration = Duration::from_secs(5);
/// The near side gives a link up when a ping has had no beat for this long.
pub const BEAT_TIMEOUT: Duration = Duration::from_secs(10);
/// The far side drops a request whose beat is older than this. That is sooner than the near side
/// gives up, so a request that has failed is not carried out when a stalled link comes back.
pub const REQUEST_LIFETIME: Millis = 12 * SECOND;
/// The far side ends when it has had no line for this long.
pub const PING_TIMEOUT: Duration = Duration::from_secs(20);

/// From the near side.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToFar {
    Ping,
    Request {
        serial: u64,
        /// The last one that had arrived.
        beat: Millis,
        body: Value,
    },
}

/// From the far side.
#[derive(Serialize, Deserialize)]
pub enum ToNear {
    /// Its time awake. It is sent at the start, and for each ping.
    #[serde(rename = "vord_beat")]
    Beat(Millis),
    /// An error is the reason why nothing was done.
    #[serde(rename = "vord_reply")]
    Reply {
        serial: u64,
        body: Result<Value, String>,
    },
}

pub fn line(message: &impl Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string(message)? + "\n")
}
