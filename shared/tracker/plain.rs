//! Takes OSC 7501 as the standard defines it: for programs that have no adapter, and for another
//! vord-wrap further in.

use super::adapter::{Adapter, ScreenRole};
use super::context::Context;
use crate::report::{Relayed, Report};
use crate::status::{Ask, Declaration, Event, Failure, Outcome, Reason, State, Work};

/// The rule behind all that an inner vord-wrap says.
const RELAYED: &str = "relayed";

/// The adapter of a program that vord knows nothing about.
pub struct Plain {
    role: ScreenRole,
}

impl Default for Plain {
    fn default() -> Self {
        Self {
            role: ScreenRole::EVERYTHING,
        }
    }
}

impl Adapter for Plain {
    fn report(&mut self, report: &Report, context: &mut Context) {
        if let Some(relayed) = report.relayed {
            self.role = ScreenRole::NOTHING;
            follow_relayed(relayed, report.message.clone(), context);
        } else if report.id.is_none() {
            self.role = ScreenRole {
                causes: true,
                ..ScreenRole::DIALOGS
            };
            follow_report(report, context);
        }
    }

    fn screen_role(&self) -> ScreenRole {
        self.role
    }
}

/// What a report about the whole program means, unless its adapter knows better.
pub fn follow_report(report: &Report, context: &mut Context) {
    let rule = report.state.as_str();
    let message = report.message.clone();
    match (rule, report.kind.as_deref()) {
        ("blocked", Some("auth")) => {
            let outcome = Outcome::Failed(Failure::Auth);
            context.emit(rule, Event::TurnEnded(outcome, message));
        }
        ("blocked", kind) => {
            let ask = match kind {
                Some("permission") => Ask::Permission,
                Some("question") => Ask::Question,
                _ => Ask::Dialog,
            };
            return context.emit(rule, Event::BoxOpened(ask, message));
        }
        ("working", _) => {
            let running = context.facts().turn.as_ref();
            let work = running.map_or(Work::Turn, |turn| turn.what);
            context.emit(rule, Event::TurnStarted(work));
        }
        ("done", _) => context.end_turn(rule, Outcome::Finished),
        ("idle", _) => context.end_turn(rule, Outcome::Cancelled),
        // A program repeats its state after `fg`. An old "resets 3pm" must not read as tomorrow's.
        ("error", _) if context.facts().is_limited() => {}
        ("error", _) => context.fail(rule, message.as_deref()),
        ("clear", _) => {}
        _ => return,
    }
    context.emit(rule, Event::BoxClosed);
    context.emit(rule, Event::Ready);
}

/// Rebuilds facts that reduce to the inner wrapper's state.
fn follow_relayed(relayed: Relayed, detail: Option<String>, context: &mut Context) {
    let is_still_handed_off = relayed.state == State::HandedOff;
    if context.facts().declared.is_some() && !is_still_handed_off {
        // This ends the hand-off.
        context.emit(RELAYED, Event::Prompted);
    }
    if relayed.state != State::NeedsYou {
        context.emit(RELAYED, Event::BoxClosed);
    }
    match (relayed.state, relayed.reason) {
        (State::NeedsYou, Some(Reason::LimitEnded)) => relay_ended_limit(detail, context),
        (State::NeedsYou, reason) => relay_box(reason, detail, context),
        (State::Working, Some(Reason::Compacting)) => {
            context.emit(RELAYED, Event::TurnStarted(Work::Compacting));
        }
        (State::Working | State::Stalled, _) => {
            context.start_turn(RELAYED);
            context.emit(RELAYED, Event::Question(detail));
        }
        (State::HandedOff, _) => {
            relay_outcome(Outcome::Finished, detail.clone(), context);
            context.emit(RELAYED, Event::Declared(Declaration::Waiting, detail));
        }
        (State::Done, _) => relay_outcome(Outcome::Finished, detail, context),
        (State::Limited | State::Error, reason) => {
            let failure = match reason {
                _ if relayed.state == State::Limited => Failure::Limit(relayed.resets_at),
                Some(Reason::Auth) => Failure::Auth,
                _ => Failure::Provider,
            };
            relay_outcome(Outcome::Failed(failure), detail, context);
        }
        // This wrapper's own timers do the same.
        (State::Idle, Some(Reason::Timeout)) => {}
        (State::Idle, Some(Reason::LimitEnded)) => context.emit(RELAYED, Event::Cleared),
        (State::Idle, Some(Reason::Seen)) => {
            context.end_turn(RELAYED, Outcome::Finished);
            context.emit(RELAYED, Event::Seen);
        }
        (State::Ready | State::Starting, _) => context.emit(RELAYED, Event::Cleared),
        _ => relay_outcome(Outcome::Cancelled, detail, context),
    }
}

fn relay_ended_limit(detail: Option<String>, context: &mut Context) {
    let now = context.now.unix_time();
    // The two clocks may differ, and a hand-off may have come between.
    if context.facts().reset().is_none_or(|reset| reset > now) {
        relay_outcome(Outcome::Failed(Failure::Limit(Some(now))), detail, context);
    }
}

fn relay_box(reason: Option<Reason>, detail: Option<String>, context: &mut Context) {
    let event = match reason {
        Some(Reason::Permission) => Event::BoxOpened(Ask::Permission, detail),
        Some(Reason::Question) => Event::BoxOpened(Ask::Question, detail),
        Some(Reason::Plan) => Event::BoxOpened(Ask::Plan, detail),
        // The user's keys pass through this wrapper too.
        _ if context.facts().follows_key(context.now) => Event::OwnDialogOpened,
        _ => Event::BoxOpened(Ask::Dialog, detail),
    };
    context.emit(RELAYED, event);
}

/// Only a turn can change the outcome, so one is started if the inner turn was missed.
fn relay_outcome(outcome: Outcome, detail: Option<String>, context: &mut Context) {
    if context.facts().last_outcome() != Some(outcome) {
        context.start_turn(RELAYED);
        context.emit(RELAYED, Event::TurnEnded(outcome, detail));
    }
}
