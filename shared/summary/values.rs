//! The kinds of value that the public JSON is made of.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::clock::{Millis, Moment, UnixTime};

/// The fields that a later release has added. They are printed again as they came.
pub type UnknownFields = serde_json::Map<String, serde_json::Value>;

/// A name from a list that a later release may extend.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Open<T> {
    Known(T),
    /// Untrusted text.
    Unknown(String),
}

impl<T: Copy> Open<T> {
    pub fn known(&self) -> Option<T> {
        match self {
            Self::Known(value) => Some(*value),
            Self::Unknown(_) => None,
        }
    }
}

impl<T: PartialEq> PartialEq<T> for Open<T> {
    fn eq(&self, other: &T) -> bool {
        matches!(self, Self::Known(value) if value == other)
    }
}

/// The name that the JSON has, cleaned.
impl<T: fmt::Display> fmt::Display for Open<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Known(value) => value.fmt(formatter),
            Self::Unknown(name) => formatter.write_str(&crate::text::fit(name, 32)),
        }
    }
}

/// A time on the wall clock. The JSON has whole Unix seconds; the milliseconds order the local
/// changes within one second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "UnixTime", into = "UnixTime")]
pub struct WallTime(pub Millis);

impl WallTime {
    pub fn since(self, earlier: Self) -> Millis {
        self.0.saturating_sub(earlier.0)
    }
}

impl From<UnixTime> for WallTime {
    fn from(time: UnixTime) -> Self {
        Self(time.wall())
    }
}

impl From<WallTime> for UnixTime {
    fn from(time: WallTime) -> Self {
        Self::from_wall(time.0)
    }
}

impl From<Moment> for WallTime {
    fn from(moment: Moment) -> Self {
        Self(moment.wall)
    }
}
