//! OSC 7501 taken at its word: for programs that have no adapter, and for another vord-wrap further in.

use super::{Adapter, Context, ScreenRole};
use crate::report::{Relayed, Report};
use crate::status::{Ask, Declaration, Event, Failure, Outcome, Reason, State, Work};

#[derive(Default)]
pub struct Plain {
    role: Option<ScreenRole>,
}

impl Adapter for Plain {
    fn report(&mut self, report: &Report, context: &mut Context) {
        if let Some(relayed) = report.relayed {
            self.role = Some(ScreenRole::NOTHING);
            follow_relayed(relayed, report.message.clone(), context);
        } else if report.id.is_none() {
            self.role = Some(ScreenRole {
                boxes: &[Ask::Dialog],
                causes: true,
                ..ScreenRole::NOTHING
            });
            follow_report(report, context);
        }
    }

    fn screen_role(&self) -> ScreenRole {
        self.role.unwrap_or(ScreenRole::EVERYTHING)
    }
}

/// What a report about the whole program means, unless its adapter knows better.
pub fn follow_report(report: &Report, context: &mut Context) {
    let (rule, message) = (report.state.as_str(), report.message.clone());
    match (rule, report.kind.as_str()) {
        ("blocked", "auth") => context.say(
            rule,
            Event::TurnEnded(Outcome::Failed(Failure::Auth), message),
        ),
        ("blocked", "permission") => {
            return context.say(rule, Event::BoxOpened(Ask::Permission, message));
        }
        ("blocked", "question") => {
            return context.say(rule, Event::BoxOpened(Ask::Question, message));
        }
        ("blocked", _) => return context.say(rule, Event::BoxOpened(Ask::Dialog, message)),
        ("working", _) => {
            let work = context
                .facts()
                .turn
                .as_ref()
                .map_or(Work::Turn, |turn| turn.what);
            context.say(rule, Event::TurnStarted(work));
        }
        ("done", _) => context.say(rule, Event::TurnEnded(Outcome::Finished, None)),
        ("idle", _) => context.say(rule, Event::TurnEnded(Outcome::Cancelled, None)),
        // A program repeats its state after `fg`, which must not read an old "resets 3pm" as tomorrow's.
        ("error", _)
            if matches!(
                context.facts().last_outcome(),
                Some(Outcome::Failed(Failure::Limit(_)))
            ) => {}
        ("error", _) => context.fail(rule, &message.unwrap_or_default()),
        ("clear", _) => {}
        _ => return,
    }
    context.say(rule, Event::BoxClosed);
    context.say(rule, Event::Ready);
}

/// Rebuilds facts that reduce to the inner wrapper's state.
fn follow_relayed(relayed: Relayed, detail: Option<String>, context: &mut Context) {
    let ended = |outcome: Outcome| {
        let is_new = context.facts().last_outcome() != Some(outcome);
        let turn = [
            Event::TurnStarted(Work::Turn),
            Event::TurnEnded(outcome, detail.clone()),
        ];
        turn.into_iter().filter(|_| is_new).collect::<Vec<Event>>()
    };
    let opened = |ask: Ask| vec![Event::BoxOpened(ask, detail.clone())];
    let events = match (relayed.state, relayed.reason) {
        (State::NeedsYou, Some(Reason::Permission)) => opened(Ask::Permission),
        (State::NeedsYou, Some(Reason::Question)) => opened(Ask::Question),
        (State::NeedsYou, Some(Reason::Plan)) => opened(Ask::Plan),
        (State::NeedsYou, _) => opened(Ask::Dialog),
        (State::Working, Some(Reason::Compacting)) => vec![Event::TurnStarted(Work::Compacting)],
        (State::Working | State::Stalled, _) => {
            vec![
                Event::TurnStarted(Work::Turn),
                Event::Question(detail.clone()),
            ]
        }
        (State::HandedOff, _) => [
            ended(Outcome::Finished),
            vec![Event::Declared(Declaration::Waiting, detail.clone())],
        ]
        .concat(),
        (State::Done, _) => ended(Outcome::Finished),
        (State::Limited, _) => ended(Outcome::Failed(Failure::Limit(relayed.resets_at))),
        (State::Error, Some(Reason::Auth)) => ended(Outcome::Failed(Failure::Auth)),
        (State::Error, _) => ended(Outcome::Failed(Failure::Provider)),
        (State::Idle, Some(Reason::Timeout | Reason::LimitEnded)) => Vec::new(),
        (State::Idle, Some(Reason::Seen)) => {
            vec![Event::TurnEnded(Outcome::Finished, None), Event::Seen]
        }
        (State::Ready | State::Starting, _) => vec![Event::Cleared],
        _ => ended(Outcome::Cancelled),
    };
    if relayed.state != State::HandedOff {
        context.say("relayed", Event::Prompted);
    }
    if relayed.state != State::NeedsYou {
        context.say("relayed", Event::BoxClosed);
    }
    events
        .into_iter()
        .for_each(|event| context.say("relayed", event));
}
