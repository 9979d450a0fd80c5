//! How much of an account's quota is used, as its agent has told it. Plain data.

use serde::{Deserialize, Serialize};

use crate::clock::{DAY, MINUTE, Millis, UnixTime};
use crate::text::excerpt;

/// From this use on, a window is worth an alert.
const ALERT_PERCENT: f64 = 90.0;
/// Two resets that lie this close together are one.
const SAME_RESET: Millis = 2 * MINUTE;
/// How long a reading without a reset is kept.
const KEPT_WITHOUT_RESET: Millis = DAY;
const MAX_WINDOWS: usize = 32;
const MAX_NAME_CHARS: usize = 60;

/// The use of one window: a span of time, such as five hours, for which a plan has an allowance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// Untrusted text.
    pub name: String,
    /// The agent's id for the limit that is hit when this window is full.
    pub limit: String,
    pub used_percent: f64,
    pub resets_at: Option<UnixTime>,
}

/// What one response of the model has told. Its times are on the wall clock.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub usages: Vec<Usage>,
    /// The model has answered. A refusal proves no room, whatever its figures say.
    pub is_answered: bool,
    /// The request went out no earlier than this. The figures are those of that time, and the agent
    /// may tell them minutes later.
    pub asked_at: Millis,
    pub read_at: Millis,
}

/// The latest that is known of one window. Its times are on the wall clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    #[serde(flatten)]
    pub usage: Usage,
    pub read_at: Millis,
    /// The account had room at this time or later.
    pub room_at: Option<Millis>,
    /// The user has been alerted of it since its last reset.
    #[serde(default)]
    pub alerted: bool,
}

/// The windows of one account of one agent. It is a file of the state directory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quota {
    pub version: u32,
    pub agent: String,
    /// The account's directory.
    pub account: String,
    pub windows: Vec<Window>,
}

impl Usage {
    /// `None` unless it has a name and a percentage.
    pub fn new(
        name: &str,
        limit: &str,
        used_percent: f64,
        resets_at: Option<UnixTime>,
    ) -> Option<Self> {
        if used_percent < 0.0 {
            return None;
        }
        Some(Self {
            name: excerpt(name, MAX_NAME_CHARS)?,
            limit: excerpt(limit, MAX_NAME_CHARS)?,
            used_percent,
            resets_at,
        })
    }

    pub fn is_full(&self) -> bool {
        self.used_percent >= 100.0
    }

    /// `85%`. It is rounded down, so that only a full window shows 100.
    pub fn percent(&self) -> String {
        format!("{:.0}%", self.used_percent.clamp(0.0, 999.0).floor())
    }

    /// Whether both are of the time between the same two resets.
    fn has_period_of(&self, other: &Self) -> bool {
        match (self.resets_at, other.resets_at) {
            (Some(ours), Some(theirs)) => {
                ours.wall().abs_diff(theirs.wall()) <= SAME_RESET.unsigned_abs()
            }
            (ours, theirs) => ours == theirs,
        }
    }

    /// Use only grows until the reset.
    fn is_behind(&self, other: &Self) -> bool {
        if self.has_period_of(other) {
            self.used_percent < other.used_percent
        } else {
            self.resets_at < other.resets_at
        }
    }
}

impl Window {
    fn has_lapsed(&self, now: Millis) -> bool {
        match self.usage.resets_at {
            Some(reset) => reset.wall() <= now,
            None => now.saturating_sub(self.read_at) >= KEPT_WITHOUT_RESET,
        }
    }

    fn update(&mut self, next: Self, asked_at: Millis) {
        // A slow response is told after a quicker one that was asked for later. A time that lies
        // ahead is from before the clock was set back.
        let may_be_older = (asked_at..=next.read_at).contains(&self.read_at);
        if may_be_older && next.usage.is_behind(&self.usage) {
            return;
        }
        // Without a reset, only a fall shows that a new period has begun.
        let has_fallen = next.usage.resets_at.is_none() && next.usage.used_percent < ALERT_PERCENT;
        let alerted = self.alerted && next.usage.has_period_of(&self.usage) && !has_fallen;
        // The later proof stands, whichever of two sessions tells its own first.
        let room_at = next.room_at.map(|at| self.room_at.unwrap_or(at).max(at));
        *self = Self {
            alerted,
            room_at: room_at.map(|at| at.min(next.read_at)),
            ..next
        };
    }
}

impl Quota {
    /// A window that the reading leaves out keeps its last figure.
    pub fn add(&mut self, reading: &Reading) {
        let has_room = reading.is_answered && !reading.usages.iter().any(Usage::is_full);
        self.drop_lapsed(reading.read_at);
        for usage in &reading.usages {
            let next = Window {
                usage: usage.clone(),
                read_at: reading.read_at,
                room_at: has_room.then_some(reading.asked_at),
                alerted: false,
            };
            let mut known = self.windows.iter_mut();
            if let Some(window) = known.find(|window| window.usage.name == usage.name) {
                window.update(next, reading.asked_at);
            } else if self.windows.len() < MAX_WINDOWS {
                self.windows.push(next);
            }
        }
        self.drop_lapsed(reading.read_at);
    }

    pub fn drop_lapsed(&mut self, now: Millis) {
        self.windows.retain(|window| !window.has_lapsed(now));
    }

    /// The windows that call for an alert. They do not again before their reset.
    pub fn claim_alerts(&mut self) -> Vec<Usage> {
        let mut claimed = Vec::new();
        for window in &mut self.windows {
            if window.usage.used_percent >= ALERT_PERCENT && !window.alerted {
                window.alerted = true;
                claimed.push(window.usage.clone());
            }
        }
        claimed
    }

    /// Whether a reading that covers this limit, taken after it was hit, has shown room.
    pub fn has_room_since(&self, limit: &str, hit_at: Millis) -> bool {
        let covering = self.windows.iter().filter(|it| it.usage.limit == limit);
        let is_full = covering.clone().any(|window| window.usage.is_full());
        let room_at = covering.filter_map(|window| window.room_at).max();
        !is_full && room_at.is_some_and(|at| at > hit_at)
    }
}
