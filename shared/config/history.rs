//! `[history]`: what is recorded, and how much is kept.

use std::num::NonZeroU32;

use serde::Deserialize;

/// The section and its keys. A fault that bears one of these names, wherever it stands, was meant
/// for history.
pub const NAMES: [&str; 7] = [
    "history",
    "record",
    "record_shells",
    "max_recording_mib",
    "max_total_mib",
    "keep_days",
    "keep_sessions",
];

/// The limits on what is stored.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct History {
    /// Off, it is as if every session ran with `--no-record`.
    pub record: bool,
    /// Shells and `ssh` echo secrets.
    pub record_shells: bool,
    pub max_recording_mib: Mebibytes,
    pub max_total_mib: Mebibytes,
    pub keep_days: u32,
    pub keep_sessions: u32,
    /// A setting may have been skipped, whose default could delete or store more than is allowed.
    #[serde(skip)]
    pub is_in_doubt: bool,
}

impl History {
    /// Whether a session is recorded without being asked to.
    pub fn records(&self) -> bool {
        self.record && !self.is_in_doubt
    }

    /// The bytes above which one recording loses its oldest output.
    pub fn recording_cap(&self) -> u64 {
        if self.is_in_doubt {
            return u64::MAX;
        }
        self.max_recording_mib
            .bytes()
            .min(self.max_total_mib.bytes())
    }
}

/// A size in the config, which is never zero.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(from = "NonZeroU32")]
pub struct Mebibytes(u32);

impl Mebibytes {
    pub fn bytes(self) -> u64 {
        u64::from(self.0) << 20
    }
}

impl From<NonZeroU32> for Mebibytes {
    fn from(count: NonZeroU32) -> Self {
        Self(count.get())
    }
}

impl Default for History {
    fn default() -> Self {
        Self {
            record: true,
            record_shells: false,
            max_recording_mib: Mebibytes(64),
            max_total_mib: Mebibytes(2048),
            keep_days: 90,
            keep_sessions: 500,
            is_in_doubt: false,
        }
    }
}
