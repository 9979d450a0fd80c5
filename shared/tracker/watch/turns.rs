//! Turns as the screen shows them: their start, their end, and what they leave behind.

use super::{Activity, Frame};
use crate::clock::Millis;
use crate::screen::{Finding, Meaning};
use crate::status::{Ask, Event, Failure, Outcome, Source, Work};
use crate::tracker::adapter::TurnRole;
use crate::tracker::context::Context;

/// A spinner can still be drawn this long after a signal has ended the turn.
const SPINNER_LINGERS: Millis = 500;

/// What the screen has shown of the present turn.
#[derive(Default)]
pub struct TurnWatch {
    /// The last judgement found work.
    was_working: bool,
    /// The screen has shown this turn, so its return to rest means something.
    saw_turn: bool,
    /// The last sign of the turn was a plan box, so the plan was not accepted.
    plan_was_last: bool,
}

impl TurnWatch {
    /// `shown` is the box on the screen, which outlasts a redraw.
    pub fn follow(&mut self, frame: &Frame, shown: Option<Ask>, context: &mut Context) {
        match &frame.activity {
            Activity::Asking(found) => {
                self.saw_turn = true;
                self.plan_was_last = found.what == Ask::Plan;
            }
            Activity::Working(found) => self.follow_work(found, frame, context),
            Activity::Pausing | Activity::Resting => {}
        }
        self.was_working = matches!(frame.activity, Activity::Working(_));
        if frame.role.causes {
            find_cause(frame, context);
        }
        match context.facts().turn_source() {
            Some(source) if self.may_end(source, frame) => self.end(frame, shown, context),
            Some(_) => {}
            None if matches!(frame.activity, Activity::Resting) => self.saw_turn = false,
            None => {}
        }
        if context.facts().turn.is_none() && !self.was_working {
            find_own_command(frame, context);
            find_answer(frame, context);
        }
    }

    fn follow_work(&mut self, work: &Finding<Work>, frame: &Frame, context: &mut Context) {
        self.saw_turn = true;
        self.plan_was_last = false;
        if frame.role.turns != TurnRole::Never && self.is_screens_turn(context) {
            context.emit(&work.rule, Event::TurnStarted(work.what));
        }
    }

    /// Whether the work on show belongs to a turn that only the screen knows of.
    fn is_screens_turn(&self, context: &Context) -> bool {
        match context.facts().turn_source() {
            Some(source) => source == Source::Screen,
            None => !self.was_working && !signal_has_just_ended_turn(context),
        }
    }

    /// Whether the screen may end a turn that `source` told of.
    fn may_end(&self, source: Source, frame: &Frame) -> bool {
        // Only rules that know the composer are trusted to overrule a signal.
        let overrules = frame.overrules && frame.reading.shows_composer();
        source == Source::Screen
            || (frame.role.turns == TurnRole::Whole && self.saw_turn)
            || (overrules && source != Source::Command)
    }

    fn end(&mut self, frame: &Frame, shown: Option<Ask>, context: &mut Context) {
        let is_at_rest = frame.is_at_composer() && matches!(frame.activity, Activity::Resting);
        if !is_at_rest && shown != Some(Ask::Dialog) {
            return;
        }
        let mut found = frame.reading.outcome(&context.local_time());
        // A dialog can open in mid-turn, but one under an error is the agent's offer of a way out.
        if shown.is_some() && !matches!(found.what, Outcome::Failed(_)) {
            return;
        }
        if self.plan_was_last && found.what == Outcome::Finished {
            found.what = Outcome::Cancelled;
        }
        self.saw_turn = false;
        context.emit(&found.rule, Event::TurnEnded(found.what, found.detail));
    }
}

fn signal_has_just_ended_turn(context: &Context) -> bool {
    context.facts().outcome.as_ref().is_some_and(|outcome| {
        outcome.source != Source::Screen && context.now.since(outcome.at) < SPINNER_LINGERS
    })
}

/// Explains a failure whose signal named no cause.
fn find_cause(frame: &Frame, context: &mut Context) {
    if context.facts().last_outcome() != Some(Outcome::Failed(Failure::Unexplained)) {
        return;
    }
    let found = frame.reading.outcome(&context.local_time());
    if let Outcome::Failed(failure) = found.what {
        context.emit(&found.rule, Event::Cause(failure, found.detail));
    }
}

/// An agent may signal one of its own commands like a turn.
fn find_own_command(frame: &Frame, context: &mut Context) {
    if context.facts().can_retract_turn(context.now)
        && let Some(found) = frame.reading.find(Meaning::Command)
    {
        context.emit(&found.rule, Event::TurnRetracted);
    }
}

/// The answer matters only while workers hide the finish, since it may end with a question.
fn find_answer(frame: &Frame, context: &mut Context) {
    let facts = context.facts();
    if facts.is_busy()
        && !facts.knows_answer()
        && let Some(found) = frame.reading.find(Meaning::Answer)
        && let Some(text) = found.detail
    {
        context.emit(&found.rule, Event::Answered(text));
    }
}
