//! Continues a turn that a usage limit has stopped: whether vord may, and the keys for it.

use super::{ESCAPE_KEY, SendTask, Sight, Step, Task};
use crate::clock::{Millis, Moment, SECOND};
use crate::respond::Prompt;
use crate::screen::Meaning;
use crate::status::{Facts, Outcome};

const MAX_IN_A_ROW: u32 = 2;
/// A finish that has stood for this long is no limit that is yet to be told.
const FINISH_STANDS: Millis = 5 * SECOND;
/// A paste that comes sooner after an Esc could be read as one sequence with it.
const AFTER_ESCAPE: Millis = 300;

/// The times that vord has continued, with no key of the user's and no finished turn between.
#[derive(Default)]
pub struct Streak {
    length: u32,
    /// When the last of them was over.
    ended: Moment,
}

impl Streak {
    pub fn add(&mut self, now: Moment) {
        self.length += 1;
        self.ended = now;
    }

    /// Not to be called while vord types, since its own keys would count as the user's.
    pub fn follow(&mut self, facts: &Facts, now: Moment) {
        let has_finished = facts.outcome.as_ref().is_some_and(|outcome| {
            outcome.what == Outcome::Finished && now.since(outcome.at) >= FINISH_STANDS
        });
        if has_finished || facts.has_key_since(self.ended) {
            self.length = 0;
        }
    }

    /// Whether vord may continue after the limit that these facts hold.
    pub fn allows(&self, facts: &Facts) -> bool {
        self.length < MAX_IN_A_ROW && is_left_undone(facts)
    }
}

/// Whether the limit's turn is undone, and neither the user nor the agent has taken it in hand.
fn is_left_undone(facts: &Facts) -> bool {
    let is_in_hand = facts.has_key_since_outcome()
        || facts.seen.is_some()
        || facts.parked.is_some()
        || facts.cleared_at_limit
        || facts.agent_continues;
    facts.reset().is_some() && !is_in_hand
}

/// Leaves the agent's menu at a limit with Esc, which chooses none of its offers, and then gives
/// the prompt. Any other box ends it.
pub struct ContinueTask {
    /// `None` where a queued prompt goes in its place.
    send: Option<SendTask>,
    /// Whether the first write is the Esc.
    closes_menu: bool,
}

impl ContinueTask {
    pub fn new(prompt: Option<Prompt>) -> Self {
        Self {
            send: prompt.map(SendTask::new),
            closes_menu: false,
        }
    }
}

impl Task for ContinueTask {
    fn next(&mut self, sight: &Sight) -> Step {
        if sight.writes == 0 {
            if !is_left_undone(sight.facts) {
                return Step::Fail("the session no longer waits for it".to_owned());
            }
            self.closes_menu = sight.reading.live_box().is_some()
                && sight.reading.find(Meaning::LimitMenu).is_some();
            if self.closes_menu {
                return Step::Type(ESCAPE_KEY.to_vec());
            }
        }
        let writes = sight.writes - usize::from(self.closes_menu);
        let is_closing = sight.has_box() || sight.since_write < AFTER_ESCAPE;
        if self.closes_menu && writes == 0 && is_closing {
            return Step::Wait("the menu did not close");
        }
        match &mut self.send {
            Some(send) => send.next(&Sight { writes, ..*sight }),
            None if self.closes_menu => Step::Done,
            None => Step::Fail("a box is open".to_owned()),
        }
    }
}
