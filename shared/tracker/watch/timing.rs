//! When the screen is judged.

use crate::clock::{Millis, Moment, SECOND};
use crate::status::Facts;

/// A frame arrives in several reads, so the screen is judged once output has paused for this long.
const PAUSE: Millis = 8;
/// Output that does not pause is judged this often.
const STREAM: Millis = 60;
/// A synchronized frame is waited for this long at most.
const OPEN_FRAME: Millis = 500;
/// Signs of work flicker between steps, and a resize blanks the screen. So their absence counts
/// only after this long.
const ABSENCE: Millis = 250;
/// A turn without any activity is judged once more after this long.
const STILLNESS: Millis = 30 * SECOND;

/// What is left to judge.
#[derive(Default)]
pub struct Timing {
    changes: Option<Changes>,
    absence: Absence,
    /// The present stillness has been judged.
    stillness_judged: bool,
}

/// The changes since the screen was last judged.
#[derive(Clone, Copy)]
struct Changes {
    first: Moment,
    last: Moment,
}

/// For how long neither work nor a box has been on the screen.
#[derive(Clone, Copy, Default)]
enum Absence {
    #[default]
    None,
    Since(Moment),
    Lasting,
}

impl Timing {
    pub fn note_change(&mut self, now: Moment) {
        let first = self.changes.map_or(now, |changes| changes.first);
        self.changes = Some(Changes { first, last: now });
        self.stillness_judged = false;
    }

    pub fn due(&self, facts: &Facts, in_frame: bool, now: Moment) -> Option<Millis> {
        let deadlines = match self.changes {
            Some(changes) if in_frame => [Some(changes.first + OPEN_FRAME), None],
            Some(changes) => [Some(changes.last + PAUSE), Some(changes.first + STREAM)],
            None => [self.absence_counts(), self.stillness_counts(facts)],
        };
        let waits = deadlines.into_iter().flatten().map(|at| at.since(now));
        Some(waits.min()?.max(0))
    }

    /// Takes the changes as judged, and tells whether the agent has long been still.
    pub fn begin_judgement(&mut self, facts: &Facts, now: Moment) -> bool {
        let has_changed = self.changes.take().is_some();
        let is_still = !has_changed && now.since(facts.last_activity()) >= STILLNESS;
        self.stillness_judged |= is_still;
        is_still
    }

    pub fn note_presence(&mut self) {
        self.absence = Absence::None;
    }

    /// Tells whether the absence has lasted long enough to count.
    pub fn note_absence(&mut self, now: Moment) -> bool {
        self.absence = match self.absence {
            Absence::None => Absence::Since(now),
            Absence::Since(since) if now.since(since) >= ABSENCE => Absence::Lasting,
            unchanged => unchanged,
        };
        matches!(self.absence, Absence::Lasting)
    }

    fn absence_counts(&self) -> Option<Moment> {
        match self.absence {
            Absence::Since(since) => Some(since + ABSENCE),
            Absence::None | Absence::Lasting => None,
        }
    }

    fn stillness_counts(&self, facts: &Facts) -> Option<Moment> {
        let is_pending = facts.turn.is_some() && !self.stillness_judged;
        is_pending.then(|| facts.last_activity() + STILLNESS)
    }
}
