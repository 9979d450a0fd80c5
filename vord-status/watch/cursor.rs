//! Which session is selected, while the rows move.

use std::time::{Duration, Instant};

/// A session's row.
pub struct Entry {
    /// The session's address.
    pub id: String,
    pub waits: bool,
}

/// The user's place in the table.
#[derive(Default)]
pub struct Cursor {
    entries: Vec<Entry>,
    index: usize,
    hold: Hold,
    /// When it last came to another session without a key for that.
    drifted_at: Option<Instant>,
}

/// What the cursor does when the rows change.
#[derive(Clone, Copy, Default, PartialEq)]
enum Hold {
    /// It goes to the first session that waits, and without one keeps its place.
    #[default]
    Free,
    WhileWaiting,
    /// It follows the session that the user has picked.
    Session,
}

impl Cursor {
    pub fn selected(&self) -> Option<&str> {
        Some(&self.entries.get(self.index)?.id)
    }

    pub fn step(&mut self, rows: isize) {
        let last = self.entries.len().saturating_sub(1);
        self.index = self.index.saturating_add_signed(rows).min(last);
        self.drifted_at = None;
        self.pin();
    }

    /// Makes it follow the session that it is on.
    pub fn pin(&mut self) {
        self.hold = Hold::Session;
    }

    /// Goes back to where it starts.
    pub fn release(&mut self) {
        self.hold = Hold::Free;
        self.index = 0;
    }

    pub fn has_drifted_within(&self, time: Duration) -> bool {
        self.drifted_at.is_some_and(|at| at.elapsed() < time)
    }

    /// The place of the selected session, and the others from there on and round.
    pub fn bookmark(&self) -> Bookmark {
        let (before, from) = self.entries.split_at(self.index);
        let others = from.iter().skip(1).chain(before);
        Bookmark {
            index: self.index,
            others: others.map(|entry| entry.id.clone()).collect(),
        }
    }

    /// Goes to the next session that waits, counted from where the selected one stood.
    pub fn advance(&mut self, from: &Bookmark) {
        let waiting_at = |id: &String| {
            let mut entries = self.entries.iter();
            entries.position(|entry| entry.waits && entry.id == *id)
        };
        (self.index, self.hold) = match from.others.iter().find_map(waiting_at) {
            Some(index) => (index, Hold::WhileWaiting),
            None => (
                from.index.min(self.entries.len().saturating_sub(1)),
                Hold::Free,
            ),
        };
        self.drifted_at = Some(Instant::now());
    }

    pub fn reorder(&mut self, entries: Vec<Entry>) {
        let before = self.selected().map(str::to_owned);
        let is_held = |entry: &Entry| match self.hold {
            _ if Some(&entry.id) != before.as_ref() => false,
            Hold::Free => false,
            Hold::WhileWaiting => entry.waits,
            Hold::Session => true,
        };
        if let Some(index) = entries.iter().position(is_held) {
            self.index = index;
        } else {
            let first_waiting = entries.iter().position(|entry| entry.waits);
            let same_place = self.index.min(entries.len().saturating_sub(1));
            self.index = first_waiting.unwrap_or(same_place);
            self.hold = Hold::Free;
        }
        self.entries = entries;
        if before.is_some() && before.as_deref() != self.selected() {
            self.drifted_at = Some(Instant::now());
        }
    }
}

/// How the rows stood when an action began. Its own row moves before its result is known.
pub struct Bookmark {
    index: usize,
    others: Vec<String>,
}
