//! `[control]`: whether vord may type into sessions.

use serde::Deserialize;

/// The names that a fault in the config may have hidden these settings under.
pub const NAMES: [&str; 2] = ["control", "enabled"];

/// The settings for `send`, `answer` and `stop`.
#[derive(Debug, Deserialize)]
#[serde(default)]
pub struct Control {
    pub enabled: bool,
    /// A fault in the config may have hidden `enabled = false`.
    #[serde(skip)]
    pub is_in_doubt: bool,
}

impl Default for Control {
    fn default() -> Self {
        Self {
            enabled: true,
            is_in_doubt: false,
        }
    }
}

impl Control {
    /// Why vord must not type, if it must not.
    pub fn objection(&self) -> Option<&'static str> {
        if !self.enabled {
            Some("typing is turned off by `enabled = false` under [control]")
        } else if self.is_in_doubt {
            Some(
                "a fault in the config leaves [control] in doubt, so nothing is typed; run vord-status doctor",
            )
        } else {
            None
        }
    }
}
