//! Turns the changes of the screen into events, as far as the adapter leaves that to it.

mod boxes;
mod composer;
mod timing;
mod turns;

use super::adapter::ScreenRole;
use super::context::Context;
use crate::clock::{Millis, Moment};
use crate::screen::{Finding, Meaning, Reading, View};
use crate::status::{Ask, Facts, Work};
use boxes::BoxWatch;
use composer::ComposerWatch;
use timing::Timing;
use turns::TurnWatch;

/// What is remembered from one judgement of the screen to the next.
#[derive(Default)]
pub struct Watch {
    timing: Timing,
    boxes: BoxWatch,
    composer: ComposerWatch,
    turns: TurnWatch,
    /// A rule has found the composer at some time.
    knows_composer: bool,
}

/// The screen at one judgement.
struct Frame<'a> {
    reading: Reading<'a>,
    role: ScreenRole,
    activity: Activity,
    /// The composer shows, or no rule can tell.
    has_composer: bool,
    /// Nothing has moved for so long that a signal may have been lost, and the screen may
    /// overrule the signals.
    overrules: bool,
}

/// What the agent is doing, by the look of its screen.
enum Activity {
    Asking(Finding<Ask>),
    Working(Finding<Work>),
    /// Neither a box nor work shows. That may be a flicker between two steps.
    Pausing,
    /// Neither has shown for long enough to count.
    Resting,
}

impl Frame<'_> {
    /// Whether the composer shows, with no box in its place.
    fn is_at_composer(&self) -> bool {
        !matches!(self.activity, Activity::Asking(_)) && self.has_composer
    }
}

impl Watch {
    /// The screen has changed, or what it shows may now mean something else.
    pub fn note_change(&mut self, now: Moment) {
        self.timing.note_change(now);
    }

    pub fn note_key(&mut self) {
        self.boxes.note_key();
    }

    /// How long until the screen should be judged.
    pub fn due(&self, facts: &Facts, in_frame: bool, now: Moment) -> Option<Millis> {
        self.timing.due(facts, in_frame, now)
    }

    pub fn judge(&mut self, view: &View, role: ScreenRole, context: &mut Context) {
        let reading = Reading::new(context.rules, view);
        let is_still = self.timing.begin_judgement(context.facts(), context.now);
        self.knows_composer |= reading.shows_composer();
        let cannot_tell = context.rules.stand_alone() && !self.knows_composer;
        let frame = Frame {
            has_composer: reading.has_composer() || cannot_tell,
            activity: self.activity(&reading, context),
            overrules: is_still && role != ScreenRole::NOTHING,
            reading,
            role,
        };
        self.boxes.follow(&frame, context);
        if frame.is_at_composer() {
            self.composer.follow(&frame, context);
        }
        // Some agents name it only as they quit, when the composer has gone.
        if !matches!(frame.activity, Activity::Asking(_))
            && let Some(id) = frame.reading.detail(Meaning::Conversation)
        {
            context.about.enter(&id);
        }
        self.turns.follow(&frame, self.boxes.shown(), context);
    }

    fn activity(&mut self, reading: &Reading, context: &Context) -> Activity {
        let activity = if let Some(found) = reading.live_box() {
            Activity::Asking(found)
        } else if let Some(found) = reading.work() {
            Activity::Working(found)
        } else if context.facts().turn.is_some() && reading.title_shows_work() {
            Activity::Pausing
        } else if self.timing.note_absence(context.now) {
            return Activity::Resting;
        } else {
            return Activity::Pausing;
        };
        self.timing.note_presence();
        activity
    }
}
