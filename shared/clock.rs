//! Two clocks read as one: the wall for countdowns, and time awake for watchdogs.

use std::ops::Add;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// A length of time, or a reading of one clock, in milliseconds.
pub type Millis = i64;

/// A point in time in whole Unix seconds, as agents and vord's JSON give it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct UnixTime(pub i64);

impl UnixTime {
    /// The second in which a time on the wall clock falls.
    pub fn from_wall(wall: Millis) -> Self {
        Self(wall / SECOND)
    }

    /// Its start on the wall clock.
    pub fn wall(self) -> Millis {
        self.0.saturating_mul(SECOND)
    }
}

impl Add<Millis> for UnixTime {
    type Output = Self;

    fn add(self, span: Millis) -> Self {
        Self::from_wall(self.wall().saturating_add(span))
    }
}

pub const SECOND: Millis = 1000;
pub const MINUTE: Millis = 60 * SECOND;
pub const HOUR: Millis = 60 * MINUTE;
pub const DAY: Millis = 24 * HOUR;

/// A point in time on both clocks. It is stored as a pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "(Millis, Millis)", into = "(Millis, Millis)")]
pub struct Moment {
    /// Since the Unix epoch.
    pub wall: Millis,
    /// Since boot, without sleep. The same in every process.
    pub awake: Millis,
}

/// The time awake since boot, as [`Moment::awake`] holds it.
pub fn awake() -> Millis {
    crate::os::time_awake().as_millis() as Millis
}

impl Moment {
    pub fn now() -> Self {
        let wall = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        Self {
            wall: wall.as_millis() as Millis,
            awake: awake(),
        }
    }

    /// Time awake since `earlier`.
    pub fn since(self, earlier: Self) -> Millis {
        self.awake.saturating_sub(earlier.awake)
    }

    pub fn unix_time(self) -> UnixTime {
        UnixTime::from_wall(self.wall)
    }
}

impl Add<Millis> for Moment {
    type Output = Self;

    fn add(self, span: Millis) -> Self {
        Self {
            wall: self.wall.saturating_add(span),
            awake: self.awake.saturating_add(span),
        }
    }
}

impl From<(Millis, Millis)> for Moment {
    fn from((wall, awake): (Millis, Millis)) -> Self {
        Self { wall, awake }
    }
}

impl From<Moment> for (Millis, Millis) {
    fn from(moment: Moment) -> Self {
        (moment.wall, moment.awake)
    }
}

/// A length of time, briefly: `42s`, `3m`, `1h 45m`, `3d 2h`.
pub fn span(length: Millis) -> String {
    match length {
        ..MINUTE => format!("{}s", length.max(0) / SECOND),
        MINUTE..HOUR => format!("{}m", length / MINUTE),
        HOUR..DAY => format!("{}h {}m", length / HOUR, length % HOUR / MINUTE),
        DAY.. => format!("{}d {}h", length / DAY, length % DAY / HOUR),
    }
}

/// `in 1h 45m (20:50)`, with the date when that is a day or more away.
pub fn countdown(at: UnixTime, now: Moment) -> String {
    let left = at.wall().saturating_sub(now.wall);
    let form = if left < DAY { "%H:%M" } else { "%b %-d %H:%M" };
    match local_time(at, form) {
        Some(local) => format!("in {} ({local})", span(left)),
        None => format!("in {}", span(left)),
    }
}

/// In the user's time zone, in a form of strftime. `None` beyond the calendar.
pub fn local_time(at: UnixTime, form: &str) -> Option<String> {
    let timestamp = jiff::Timestamp::from_second(at.0).ok()?;
    let local = timestamp.to_zoned_datetime(jiff::tz::TimeZone::system());
    Some(local.strftime(form).to_string())
}
