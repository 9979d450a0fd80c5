//! When to look at the screen, and which events follow from how it has changed.

use super::{Context, ScreenRole, TurnRole};
use crate::clock::{Millis, Moment, SECOND};
use crate::screen::{Finding, Meaning, Reading, View};
use crate::status::{Ask, Event, Facts, Failure, Outcome, Source, WorkerKind};

/// A frame arrives in several reads, so the screen is judged once output has paused this long,
const PAUSE: Millis = 8;
/// or has gone on this long,
const STREAM: Millis = 60;
/// or a synchronized frame has stayed open this long.
const OPEN_FRAME: Millis = 500;
/// Signs of work flicker between steps, and a resize blanks the screen. An absence counts after this long.
const ABSENCE: Millis = 250;
/// A spinner can still be drawn this long after a structured signal has ended the turn.
const AFTERGLOW: Millis = 500;
const JUDGE_AGAIN: Millis = 30 * SECOND;

#[derive(Default)]
pub struct Watch {
    /// The first and the last output since the screen was judged.
    output: Option<(Moment, Moment)>,
    /// Since when neither work nor a box has been on the screen.
    absent_since: Option<Moment>,
    absence_judged: bool,
    judged_again: bool,
    /// The box on the screen, whether or not the screen may speak for it.
    shown: Option<Ask>,
    key_since_box: bool,
    was_working: bool,
    /// The screen has shown this turn, so its return to rest means something.
    saw_turn: bool,
    plan_was_last: bool,
    was_fresh: bool,
}

impl Watch {
    pub fn note_output(&mut self, now: Moment) {
        self.output = Some((self.output.map_or(now, |(first, _)| first), now));
        self.judged_again = false;
    }

    pub fn note_key(&mut self) {
        self.key_since_box = true;
    }

    /// How long until the screen should be judged.
    pub fn due(&self, facts: &Facts, in_frame: bool, now: Moment) -> Option<Millis> {
        let left = |at: Moment| at.since(now).max(0);
        if let Some((first, last)) = self.output {
            return Some(if in_frame {
                left(first + OPEN_FRAME)
            } else {
                left(last + PAUSE).min(left(first + STREAM))
            });
        }
        let absence = self
            .absent_since
            .filter(|_| !self.absence_judged)
            .map(|since| since + ABSENCE);
        let again = (facts.turn.is_some() && !self.judged_again)
            .then(|| facts.last_activity() + JUDGE_AGAIN);
        absence.into_iter().chain(again).map(left).min()
    }

    pub fn judge(&mut self, view: &View, role: ScreenRole, context: &mut Context) {
        let (now, reading) = (context.now, Reading::new(context.rules, view));
        let is_still = self.output.take().is_none()
            && now.since(context.facts().last_activity()) >= JUDGE_AGAIN;
        self.judged_again |= is_still;
        // A signal may have been lost. Only rules that know the composer are trusted to overrule one.
        let overrule =
            is_still && role != ScreenRole::NOTHING && reading.find(Meaning::Composer).is_some();
        let live_box = reading.live_box();
        let work = if live_box.is_none() {
            reading.work()
        } else {
            None
        };
        let is_absent = live_box.is_none()
            && work.is_none()
            && !(context.facts().turn.is_some() && reading.title_works());
        self.absent_since = self.absent_since.or(Some(now)).filter(|_| is_absent);
        self.absence_judged = self
            .absent_since
            .is_some_and(|since| now.since(since) >= ABSENCE);

        if let Some(found) = &live_box {
            self.box_shown(
                found,
                is_still && role != ScreenRole::NOTHING || role.boxes.contains(&found.what),
                context,
            );
        } else if work.is_some() || reading.has_composer() || self.absence_judged {
            self.box_gone(role, context);
        }
        let at_composer = live_box.is_none() && reading.has_composer();
        if at_composer {
            follow_workers(&reading, role, work.is_none(), context);
            self.learn(&reading, context);
        }
        if let Some(found) = &work {
            (self.saw_turn, self.plan_was_last) = (true, false);
            let facts = context.facts();
            let afterglow = facts
                .outcome
                .as_ref()
                .is_some_and(|end| end.source != Source::Screen && now.since(end.at) < AFTERGLOW);
            let own_turn = facts
                .turn
                .as_ref()
                .is_some_and(|turn| turn.source == Source::Screen);
            if role.turns != TurnRole::Never
                && (own_turn || facts.turn.is_none() && !self.was_working && !afterglow)
            {
                context.say(&found.rule, Event::TurnStarted(found.what));
            }
        }
        self.was_working = work.is_some();
        if role.causes
            && context.facts().last_outcome() == Some(Outcome::Failed(Failure::Unexplained))
        {
            let found = reading.outcome(&context.local_time());
            if let Outcome::Failed(failure) = found.what {
                context.say(&found.rule, Event::Cause(failure, found.detail));
            }
        }

        let Some(source) = context.facts().turn.as_ref().map(|turn| turn.source) else {
            self.saw_turn &= !self.absence_judged;
            return;
        };
        let may_end = source == Source::Screen
            || role.turns == TurnRole::Whole && self.saw_turn
            || overrule && source != Source::Command;
        if may_end && (at_composer && self.absence_judged || self.shown == Some(Ask::Dialog)) {
            self.end_turn(&reading, context);
        }
    }

    fn box_shown(&mut self, found: &Finding<Ask>, may_speak: bool, context: &mut Context) {
        if self.shown.replace(found.what) != Some(found.what) {
            self.key_since_box = false;
            if !may_speak {
                context.say(&found.rule, Event::BoxClosed);
            }
        }
        (self.saw_turn, self.plan_was_last) = (true, found.what == Ask::Plan);
        if may_speak {
            context.say(
                &found.rule,
                Event::BoxOpened(found.what, found.detail.clone()),
            );
        }
    }

    fn box_gone(&mut self, role: ScreenRole, context: &mut Context) {
        let Some(ask) = self.shown.take() else { return };
        let was_guessed = context.facts().guessed_box.is_some();
        context.say("box is gone", Event::BoxClosed);
        if role.closes_boxes && self.key_since_box {
            context.say("box is gone", Event::BoxAnswered);
        }
        if ask == Ask::Plan && was_guessed {
            context.say("plan box is gone", Event::Declined);
        }
    }

    fn end_turn(&mut self, reading: &Reading, context: &mut Context) {
        let mut found = reading.outcome(&context.local_time());
        // A picker can open in mid-turn, but one under an error is the agent's offer of a way out.
        if self.shown.is_some() && !matches!(found.what, Outcome::Failed(_)) {
            return;
        }
        if self.plan_was_last && found.what == Outcome::Finished {
            found.what = Outcome::Cancelled;
        }
        self.saw_turn = false;
        context.say(&found.rule, Event::TurnEnded(found.what, found.detail));
    }

    fn learn(&mut self, reading: &Reading, context: &mut Context) {
        if reading.find(Meaning::Composer).is_some() {
            context.say("composer", Event::Ready);
        }
        if let Some(mode) = reading.find(Meaning::Mode).and_then(|found| found.detail) {
            context.about.in_mode(&mode);
        }
        if let Some(id) = reading
            .find(Meaning::Conversation)
            .and_then(|found| found.detail)
        {
            context.about.enter(&id);
        }
        if context.facts().turn.is_some()
            && let Some(found) = reading.find(Meaning::Queued)
        {
            context.say(&found.rule, Event::Queued);
        }
        let fresh = context
            .facts()
            .outcome
            .as_ref()
            .and_then(|_| reading.find(Meaning::Fresh));
        let was_fresh = std::mem::replace(&mut self.was_fresh, fresh.is_some());
        if let Some(found) = fresh.filter(|_| !was_fresh && context.facts().seen.is_some()) {
            context.say(&found.rule, Event::Cleared);
        }
    }
}

/// The screen gives only a count. It may hide it during work, so the count falls only at rest.
fn follow_workers(reading: &Reading, role: ScreenRole, at_rest: bool, context: &mut Context) {
    for &kind in role.workers {
        let found = reading.find(if kind == WorkerKind::Subagent {
            Meaning::Subagents
        } else {
            Meaning::Background
        });
        let count: usize = found.map_or(0, |found| {
            found
                .detail
                .and_then(|number| number.parse().ok())
                .unwrap_or(1)
        });
        let id = |number: usize| format!("screen {kind} {}", number + 1);
        let prefix = format!("screen {kind} ");
        let known = context
            .facts()
            .workers
            .iter()
            .filter(|worker| worker.id.starts_with(&prefix))
            .count();
        for number in known..count.min(100) {
            context.say(
                "count",
                Event::WorkerStarted {
                    id: id(number),
                    kind,
                    title: None,
                },
            );
        }
        for number in (count..known).filter(|_| at_rest) {
            context.say("count", Event::WorkerEnded(id(number)));
        }
    }
}
