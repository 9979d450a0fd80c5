//! The part of a session's record that teamwork keeps. Every reader parses it, so it holds
//! fingerprints, not texts.

use serde::{Deserialize, Serialize};

use crate::clock::{MINUTE, Millis, Moment};

/// How long an edit is shown and guarded, and a refusal marked.
pub const EDIT_COUNTS: Millis = 10 * MINUTE;

/// What a session has edited, and what its agent has been told.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub told: Option<Told>,
    /// One for each file, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    /// The latest of its own edits that the guard has refused, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refusals: Vec<Refusal>,
}

/// An edit that was refused, because another session had just edited the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    /// Absolute, with symlinks resolved.
    pub path: String,
    /// The id of that other session.
    pub editor: String,
    pub at: Moment,
}

/// A session's latest edit of one file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// Absolute, with symlinks resolved.
    pub path: String,
    /// Tells this edit from the session's others.
    pub serial: u32,
    pub at: Moment,
}

/// What one conversation has been told and still has in its context.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Told {
    pub conversation: String,
    /// Their fingerprint.
    pub working_rules: Option<u32>,
    /// It has had the manual of vord's commands.
    pub manual: bool,
    /// The peers that the model believes to be working.
    pub peers: Vec<String>,
    /// A compaction has dropped the list of peers from its context.
    pub list_is_gone: bool,
    /// When the last peer note went out, on the wall clock, which outlasts a reboot.
    pub noted_at: Option<Millis>,
    pub guidance: Option<Guidance>,
    /// The fingerprint of the board's project, and the board's revision.
    pub board: Option<(u32, u64)>,
}

/// The instruction and the matching rules, as last sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Guidance {
    /// The fingerprint of what was sent.
    pub text: u32,
    /// The fingerprint of all that was configured then, matching or not.
    pub config: u32,
    /// How many of its blocks have arrived.
    pub blocks: usize,
}

impl Ledger {
    pub fn recent_edits(&self, now: Moment) -> impl DoubleEndedIterator<Item = &Edit> {
        self.edits.iter().filter(move |edit| edit.is_recent(now))
    }
}

impl Edit {
    pub fn is_recent(&self, now: Moment) -> bool {
        now.wall.saturating_sub(self.at.wall) < EDIT_COUNTS
    }
}

impl Refusal {
    pub fn is_recent(&self, now: Moment) -> bool {
        now.wall.saturating_sub(self.at.wall) < EDIT_COUNTS
    }
}

/// A checksum that is the same in every release.
pub fn fingerprint(text: &str) -> u32 {
    let mut sum = flate2::Crc::new();
    sum.update(text.as_bytes());
    sum.sum()
}
