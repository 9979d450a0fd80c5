//! Boxes that wait for an answer: their serial numbers, and whether the user opened them.

use super::event::{Ask, Source};
use super::facts::{Fact, Facts, Witnesses};
use crate::clock::{Millis, Moment};

/// A dialog that shows this soon after a key was opened by that key. In a turn the time is shorter,
/// since the agent may raise one that stops the turn.
const OPENS_WITHIN: Millis = 5000;
const OPENS_IN_TURN_WITHIN: Millis = 1500;

impl Facts {
    /// The open box, unless it is a dialog that the user opened.
    pub fn agents_box(&self) -> Option<&Fact<Ask>> {
        self.boxes()
            .find(|open| !(self.own_dialog && open.what == Ask::Dialog))
    }

    /// Whether a dialog that shows at this moment is the effect of the user's last key. A key that
    /// answered a box or started a turn has had its effect.
    pub fn follows_key(&self, shown: Moment) -> bool {
        let Some(key) = self.transient.free_key else {
            return false;
        };
        // A file can show the command that opens a dialog as a turn. A real turn that only a file
        // tells of comes with a prompt, which has used up the key.
        let turn = self
            .turn
            .as_ref()
            .filter(|turn| turn.source != Source::File);
        let started_turn = turn.is_some_and(|turn| turn.at.since(key) >= 0);
        let window = match self.turn {
            Some(_) => OPENS_IN_TURN_WITHIN,
            None => OPENS_WITHIN,
        };
        !started_turn && (0..=window).contains(&shown.since(key))
    }

    pub(super) fn has_dialog(&self) -> bool {
        self.boxes().any(|open| open.what == Ask::Dialog)
    }

    pub(super) fn open(&mut self, next: Fact<Ask>) {
        self.come_up(next.at);
        if next.what == Ask::Dialog {
            self.retract_menus_turn(next.at);
            if next.source == Source::Report {
                // Agents report only the dialogs that they raise themselves.
                self.own_dialog = false;
            } else if !self.has_dialog() {
                self.own_dialog = self.follows_key(next.at);
            }
        }
        let source = next.source;
        let known = self.slot(source).as_ref();
        if !known.is_some_and(|known| repeats(known, &next)) {
            self.number_box(source);
        }
        match self.slot(source) {
            // The wait is counted from the first box of this kind.
            Some(open) if open.what == next.what => {
                open.detail = next.detail.or(open.detail.take());
            }
            slot => *slot = Some(next),
        }
    }

    pub(super) fn open_own_dialog(&mut self, dialog: Fact<Ask>) {
        self.open(dialog);
        self.own_dialog = true;
    }

    /// A key is noted after it was passed on, so the box that it closed or opened may be known
    /// already. The times decide.
    pub(super) fn note_key_for_dialogs(&mut self, key: Moment) {
        let went_to_box = match self.agents_box() {
            Some(open) => key.since(open.at) > 0,
            None => self.transient.blocked.is_some_and(|at| at.since(key) >= 0),
        };
        self.transient.free_key = if went_to_box { None } else { Some(key) };
        if let Some(open) = self.agents_box()
            && open.what == Ask::Dialog
            && open.source != Source::Report
        {
            self.own_dialog = self.follows_key(open.at);
        }
    }

    fn boxes(&self) -> impl Iterator<Item = &Fact<Ask>> {
        self.stated_box.iter().chain(&self.guessed_box)
    }

    fn slot(&mut self, source: Source) -> &mut Option<Fact<Ask>> {
        match source {
            Source::Screen => &mut self.guessed_box,
            _ => &mut self.stated_box,
        }
    }

    /// A signal and the screen both tell of one box, in either order. So each may tell of it once,
    /// and whichever tells of a box for a second time is telling of the next one.
    fn number_box(&mut self, source: Source) {
        let has_told = *witness(&mut self.transient.box_witnesses, source);
        if has_told || self.open_box().is_none() {
            self.box_count += 1;
            self.transient.box_witnesses = Witnesses::default();
        }
        *witness(&mut self.transient.box_witnesses, source) = true;
    }
}

fn witness(witnesses: &mut Witnesses, source: Source) -> &mut bool {
    match source {
        Source::Screen => &mut witnesses.screen,
        _ => &mut witnesses.signal,
    }
}

/// Whether `next` says nothing that sets it apart from the box that is known.
fn repeats(known: &Fact<Ask>, next: &Fact<Ask>) -> bool {
    let same_subject = match (&known.detail, &next.detail) {
        (Some(known), Some(next)) => known == next,
        _ => true,
    };
    known.what == next.what && same_subject
}
