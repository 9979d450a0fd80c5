//! Boxes that wait for an answer, and their serial numbers.

use super::{Ask, Fact, Facts, Source};

/// Who has told of the box that bears the latest serial number.
///
/// A signal and the screen both tell of one box, in either order. So each may tell of it once, and
/// whoever tells of a box for a second time is telling of the next one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Witnesses {
    signal: bool,
    screen: bool,
}

impl Facts {
    pub(super) fn open(&mut self, next: Fact<Ask>) {
        self.ready.get_or_insert(next.at);
        let is_guess = next.source == Source::Screen;
        let known = if is_guess {
            &self.guessed_box
        } else {
            &self.stated_box
        };
        if !known.as_ref().is_some_and(|known| repeats(known, &next)) {
            self.number_box(is_guess);
        }
        let slot = if is_guess {
            &mut self.guessed_box
        } else {
            &mut self.stated_box
        };
        match slot {
            // The user has been waited for since the first box of this kind.
            Some(open) if open.what == next.what => {
                open.detail = next.detail.or(open.detail.take());
            }
            _ => *slot = Some(next),
        }
    }

    fn number_box(&mut self, is_guess: bool) {
        let witnesses = self.memory.box_witnesses;
        let has_told = if is_guess {
            witnesses.screen
        } else {
            witnesses.signal
        };
        if has_told || self.open_box().is_none() {
            self.box_count += 1;
            self.memory.box_witnesses = Witnesses::default();
        }
        self.memory.box_witnesses.screen |= is_guess;
        self.memory.box_witnesses.signal |= !is_guess;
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
