//! `[history]`: what is recorded, and how much is kept.

use std::num::NonZeroU32;

use serde::Deserialize;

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
}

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
        }
    }
}
