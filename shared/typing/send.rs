//! Gives a prompt: paste, see it in the composer, press Enter, and wait for the agent to confirm it.

use super::composer::{self, cursor_line, row_text, text_before_cursor};
use super::keyboard::BEFORE_ENTER;
use super::{Composer, ENTER, Sight, Step, Task};
use crate::clock::{Millis, SECOND};
use crate::respond::{Delivery, Prompt, STILL_STARTING};
use crate::screen::Meaning;
use crate::status::Facts;

/// A prompt that a hook has turned down begins no turn.
const TURN_BEGINS_WITHIN: Millis = SECOND;
/// An agent may take seconds to echo a long prompt, and only then begins its turn. At this rate
/// the longest takes 10 s.
const ECHOED_BYTES_PER_MILLISECOND: Millis = 10;

/// A resumed session that still looks empty after this long is empty.
const LOADS_WITHIN: Millis = 30 * SECOND;

const HAS_BOX: &str = "a box is open";
const HAS_DRAFT: &str = "the user has a draft";

/// One prompt, from its first check to its confirmation.
pub struct SendTask {
    prompt: Prompt,
    /// The text as it is pasted.
    pasted: String,
    /// What stood before the cursor in the empty composer.
    sign: String,
    /// The cursor's row at the moment of the Enter.
    last_line: String,
    /// The counts at that moment.
    before: Counts,
    /// When the confirmation came, counted from the Enter.
    confirmed_after: Option<Millis>,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    prompts: u64,
    turns: u64,
    turn_ran: bool,
}

impl Counts {
    fn of(facts: &Facts) -> Self {
        Self {
            prompts: facts.prompt_count(),
            turns: facts.turn_count,
            turn_ran: facts.turn.is_some(),
        }
    }
}

impl Task for SendTask {
    fn next(&mut self, sight: &Sight) -> Step {
        match sight.writes {
            0 => self.paste(sight),
            1 => self.submit(sight),
            _ => self.confirm(sight),
        }
    }
}

impl SendTask {
    pub fn new(prompt: Prompt) -> Self {
        Self {
            prompt,
            pasted: String::new(),
            sign: String::new(),
            last_line: String::new(),
            before: Counts::default(),
            confirmed_after: None,
        }
    }

    fn paste(&mut self, sight: &Sight) -> Step {
        if sight.facts.open_box().is_some() {
            return Step::Fail(HAS_BOX.to_owned());
        }
        // A box that has been answered is still drawn for a moment after the signal of its end.
        if sight.has_box() {
            return Step::Wait(HAS_BOX);
        }
        // An agent that is slow to draw counts as ready after a while, with a blank screen.
        if sight.facts.ready.is_none() || sight.screen.contents().trim().is_empty() {
            return Step::Wait(STILL_STARTING);
        }
        if let Some(objection) = self.objection_to_turn(sight) {
            return objection;
        }
        // It is starting its MCP servers, and would only queue the prompt.
        if sight.facts.turn_count == 0 && sight.reading.title_shows_work() {
            return Step::Wait(STILL_STARTING);
        }
        if self.submit_key(sight).is_none() {
            return Step::Wait("a subagent runs, whose box the Enter could answer; use --queue");
        }
        match sight.composer() {
            Composer::Empty(sign) => self.sign = sign,
            // A cursor that is put back only after a frame's end looks like a draft until then.
            Composer::Draft if sight.since_edit < BEFORE_ENTER => return Step::Wait(HAS_DRAFT),
            Composer::Draft => return Step::Fail(HAS_DRAFT.to_owned()),
            Composer::ShellMode => return Step::Fail("the composer is in shell mode".to_owned()),
            Composer::NotRecognised => return Step::Wait("the composer is not recognised"),
        }
        if sight.keyboard.has_early_composer && is_loading(sight) {
            return Step::Wait(STILL_STARTING);
        }
        self.pasted = if self.prompt.is_command {
            sight.keyboard.command(&self.prompt.text)
        } else {
            sight.keyboard.harmless(&self.prompt.text)
        };
        Step::Type(sight.keyboard.paste(&self.pasted, sight.screen))
    }

    fn objection_to_turn(&self, sight: &Sight) -> Option<Step> {
        if !sight.turn_runs() {
            return None;
        }
        if self.prompt.delivery != Delivery::Steering {
            // The screen is a frame or two behind the signal that ends a turn, and a turn that is
            // expected may not come.
            return Some(if sight.facts.turn.is_none() {
                Step::Wait("a turn runs")
            } else {
                Step::Fail("a turn runs".to_owned())
            });
        }
        if sight.keyboard.steer_key.is_none() {
            let reason = "this agent cannot be steered safely in mid-turn; use --queue";
            return Some(Step::Fail(reason.to_owned()));
        }
        if sight.keyboard.steering_takes_queue && sight.shows_queued_prompt() {
            let reason = "the user has queued a prompt, which steering would take along";
            return Some(Step::Fail(reason.to_owned()));
        }
        None
    }

    fn submit(&mut self, sight: &Sight) -> Step {
        if sight.has_box() {
            return Step::Fail("a box opened, so vord did not press Enter".to_owned());
        }
        let quiet = sight.since_edit.min(sight.since_write);
        if !self.is_shown(sight) || quiet < sight.keyboard.before_enter {
            return Step::Wait(
                "the composer did not show just this text, so vord did not press Enter",
            );
        }
        let Some(key) = self.submit_key(sight) else {
            return Step::Wait("a box could open, so vord did not press Enter");
        };
        self.before = Counts::of(sight.facts);
        self.last_line = cursor_line(sight.screen);
        Step::Type(key.to_vec())
    }

    /// `None` while no key is safe.
    fn submit_key(&self, sight: &Sight) -> Option<&'static [u8]> {
        let steers = self.prompt.delivery == Delivery::Steering && sight.facts.turn.is_some();
        let key = if steers {
            sight.keyboard.steer_key?
        } else {
            ENTER
        };
        (key != ENTER || !sight.enter_is_unsafe()).then_some(key)
    }

    fn confirm(&mut self, sight: &Sight) -> Step {
        let now = Counts::of(sight.facts);
        let has_new_turn = now.turns > self.before.turns;
        let is_confirmed = now.prompts > self.before.prompts;
        let line = cursor_line(sight.screen);
        // The Enter may have become a line break. An emptied composer would show its sign.
        let is_line_break = sight.keyboard.has_placeholder && line.trim().is_empty();
        let has_moved = line != self.last_line && !is_line_break;
        let has_left = sight.has_box() || !self.is_shown(sight) || has_moved;
        if !has_left && !is_confirmed {
            return Step::Wait("the agent did not take the text");
        }
        // A command, and a program that confirms no prompt, show that they took it only on the screen.
        let is_taken = is_confirmed || self.prompt.is_command || !sight.keyboard.confirms_prompts;
        if has_new_turn || is_taken && (self.before.turn_ran || self.prompt.is_command) {
            return Step::Done;
        }
        // The caller may wait for the turn, so it should have begun.
        if is_taken {
            let confirmed_after = *self.confirmed_after.get_or_insert(sight.since_write);
            let echo = self.pasted.len() as Millis / ECHOED_BYTES_PER_MILLISECOND;
            if sight.since_write >= confirmed_after.max(echo) + TURN_BEGINS_WITHIN {
                return Step::Done;
            }
        }
        Step::Confirm("the agent gave no sign that it took the text")
    }

    fn is_shown(&self, sight: &Sight) -> bool {
        let shown = match sight.keyboard.read_field {
            Some(read) => read(sight.screen).map(|field| field.before_cursor),
            None => Some(text_before_cursor(sight.screen, &self.sign)),
        };
        shown.is_some_and(|shown| composer::shows(&shown, &self.pasted))
    }
}

/// Whether the agent has yet to ask for bracketed paste, or to show the conversation that it resumes.
fn is_loading(sight: &Sight) -> bool {
    let facts = sight.facts;
    let is_just_resumed =
        facts.had_turn && facts.turn_count == 0 && sight.now.since(facts.started) < LOADS_WITHIN;
    !sight.screen.bracketed_paste() || is_just_resumed && !shows_conversation(sight)
}

/// A long answer fills the screen, and its start is then out of sight.
fn shows_conversation(sight: &Sight) -> bool {
    let rows = sight.screen.size().0.get();
    let mut last_rows = rows.saturating_sub(2)..rows;
    let is_full = last_rows.any(|row| !row_text(sight.screen, row).trim().is_empty());
    let shows = |meaning| sight.reading.find(meaning).is_some();
    shows(Meaning::Message) || is_full && !shows(Meaning::Fresh)
}
