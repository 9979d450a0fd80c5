//! Interrupts a turn with Esc. A second one follows only where the screen calls for it, since at
//! rest it would open the list of past prompts.

use super::{ESCAPE_KEY, Sight, Step, Task};
use crate::clock::Millis;

/// A key that follows an Esc sooner is read as Alt with that key.
const AFTER_ESCAPE: Millis = 150;
/// Time for an Esc to have stopped the turn, if it was going to. Two within half a second may also
/// clear a draft.
const BEFORE_SECOND_ESCAPE: Millis = 700;

/// One order to stop.
#[derive(Default)]
pub struct StopTask {
    turn: u64,
    /// The first Esc only leaves vim's insert mode.
    began_in_insert_mode: bool,
}

impl Task for StopTask {
    fn next(&mut self, sight: &Sight) -> Step {
        if sight.writes == 0 {
            return self.begin(sight);
        }
        if sight.since_write < AFTER_ESCAPE {
            return Step::Wait("the turn has not stopped");
        }
        // A prompt that the user had queued begins its own turn at once.
        if sight.facts.turn.is_none() || sight.facts.turn_count != self.turn {
            return Step::Done;
        }
        let again = sight.keyboard.second_escape_marks;
        if sight.writes > 1 || !self.began_in_insert_mode && again.is_empty() {
            return Step::Confirm("the turn has not stopped");
        }
        if sight.has_box() {
            return Step::Fail("a box opened before the turn had stopped".to_owned());
        }
        let is_due = if again.is_empty() {
            // Leaving insert mode moves the cursor in a draft, which tells when the key was read.
            let quiet = sight.since_write.min(sight.since_edit);
            !is_in_insert_mode(sight) && quiet >= BEFORE_SECOND_ESCAPE
        } else {
            again.iter().any(|mark| shows(mark, sight))
        };
        if !is_due {
            return Step::Wait("the turn has not stopped");
        }
        Step::Type(ESCAPE_KEY.to_vec())
    }
}

impl StopTask {
    fn begin(&mut self, sight: &Sight) -> Step {
        if sight.has_box() {
            return Step::Fail("a box is open; answer it instead".to_owned());
        }
        if sight.facts.turn.is_none() {
            return Step::Fail("no turn runs".to_owned());
        }
        if sight.reading.composer_lines().is_none() {
            return Step::Wait("the composer is not recognised");
        }
        match sight.keyboard.read_field.map(|read| read(sight.screen)) {
            Some(None) => return Step::Wait("the composer is not recognised"),
            Some(Some(field)) if field.takes_escape => {
                return Step::Fail("Esc would change the user's draft".to_owned());
            }
            _ => {}
        }
        self.turn = sight.facts.turn_count;
        self.began_in_insert_mode = is_in_insert_mode(sight);
        Step::Type(ESCAPE_KEY.to_vec())
    }
}

fn is_in_insert_mode(sight: &Sight) -> bool {
    let mark = sight.keyboard.insert_mode_mark;
    mark.is_some_and(|mark| shows(mark, sight))
}

/// The mark is below the cursor. Above it, it would be a part of the conversation.
fn shows(mark: &str, sight: &Sight) -> bool {
    let (row, _) = sight.screen.cursor_position();
    let rows = sight.screen.rows(0, sight.screen.size().1.get());
    rows.skip(usize::from(row) + 1)
        .any(|row| row.contains(mark))
}
