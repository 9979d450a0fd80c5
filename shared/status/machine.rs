//! How each event changes the facts. Events repeat and overtake each other, so every step is idempotent.

use super::timers::GRACE;
use super::{Declaration, Ending, Event, Fact, Facts, Outcome, Source, Work};
use crate::clock::Moment;

impl Facts {
    pub fn apply(&mut self, event: Event, source: Source, rule: &str, now: Moment) {
        if self.end.is_some() {
            if let Event::Parked(parked) = event {
                self.parked = parked.then_some(now);
            }
            return;
        }
        let (was_busy, was_blocked) = (self.is_busy(), self.open_box().is_some());
        self.step(
            event,
            &Fact {
                what: (),
                detail: None,
                source,
                rule: rule.to_owned(),
                at: now,
            },
        );
        match (was_busy, self.is_busy()) {
            (false, true) if !self.had_turn || now.since(self.settled) >= GRACE => self.busy = now,
            (true, false) => (self.settled, self.seen, self.stalled) = (now, None, None),
            _ => {}
        }
        if was_blocked && self.open_box().is_none() {
            self.memory.active = now;
        }
        self.had_turn |= self.turn.is_some();
    }

    fn step(&mut self, event: Event, evidence: &Fact<()>) {
        let now = evidence.at;
        match event {
            Event::Ready => self.ready = self.ready.or(Some(now)),
            Event::Cleared => self.clear(now),
            Event::Prompted => {
                (self.declared, self.flag, self.memory.displaced_limit) = (None, None, None)
            }
            Event::Queued => self.memory.queued = Some(now),
            Event::TurnStarted(work) => self.start_turn(evidence.of(work, None)),
            Event::TurnEnded(outcome, detail) => self.end_turn(evidence.of(outcome, detail)),
            Event::Cause(failure, detail) => self.explain(evidence.of(failure, detail)),
            Event::Declined => self.worsen(evidence.of(Outcome::Cancelled, None)),
            Event::BoxOpened(ask, detail) => self.open(evidence.of(ask, detail)),
            Event::BoxClosed if evidence.source == Source::Screen => self.guessed_box = None,
            Event::BoxClosed | Event::BoxAnswered => self.stated_box = None,
            Event::Question(text) => {
                self.question = evidence.of((), text).detail.filter(|_| self.turn.is_some());
            }
            Event::WorkerStarted { id, kind, title } => self.start_worker(id, kind, title, now),
            Event::WorkerActive(id) => self.touch_worker(&id, now),
            Event::WorkerEnded(id) => self.workers.retain(|worker| worker.id != id),
            Event::Quota(resets_at) => self.read_quota(resets_at, now),
            Event::Output => (self.memory.active, self.stalled) = (now, None),
            Event::Progress => {
                (self.memory.active, self.stalled, self.memory.has_stalled) = (now, None, false)
            }
            Event::Typed => {
                self.memory.typed = self.turn.is_none();
                // A key is noted after it was passed on, so what it set off may be known already.
                if now.since(self.settled) > 0 && now.since(self.memory.flagged) > 0 {
                    self.see(now);
                }
            }
            Event::Focus(focused) => self.focused = self.focused.or(Some(now)).filter(|_| focused),
            Event::Seen => self.see(now),
            Event::Dismissed => self.dismiss(now),
            Event::Declared(declaration, text) => self.declare(evidence.of(declaration, text)),
            Event::Flagged(text) => (self.flag, self.memory.flagged) = (Some(text), now),
            Event::Parked(parked) => self.parked = self.parked.or(Some(now)).filter(|_| parked),
            Event::Suspended(stopped) => {
                self.suspended = self.suspended.or(Some(now)).filter(|_| stopped);
                self.memory.active = now;
            }
            Event::Terminating => {
                self.last_state = self.last_state.or(Some(self.status(now).raw_state));
                self.terminating = self.terminating.or(Some(now));
            }
            Event::Left => {
                *self = Self {
                    started: self.started,
                    ready: Some(now),
                    had_turn: self.had_turn,
                    turn_count: self.turn_count,
                    box_count: self.box_count,
                    parked: self.parked,
                    focused: self.focused,
                    terminating: self.terminating,
                    last_state: self.last_state,
                    ..Self::new(now)
                };
            }
            Event::Exited(ending, code) => self.exit(evidence.of(ending, None), code),
            Event::Tick => self.tick(now),
        }
    }

    pub(super) fn see(&mut self, now: Moment) {
        self.flag = None;
        if self.status(now).unread {
            self.seen = Some(now);
        }
    }

    fn dismiss(&mut self, now: Moment) {
        (self.declared, self.stalled) = (None, None);
        self.see(now);
        if let Some(
            fact @ Fact {
                what: Outcome::Failed(_),
                ..
            },
        ) = &mut self.outcome
        {
            (fact.what, fact.detail) = (Outcome::Cancelled, None);
        }
    }

    fn declare(&mut self, declared: Fact<Declaration>) {
        // A declaration drives the turn only where nothing better does.
        let own_turn = self
            .turn
            .as_ref()
            .is_none_or(|turn| turn.source == Source::Command);
        let failed = matches!(self.last_outcome(), Some(Outcome::Failed(_)));
        if declared.what == Declaration::Working && own_turn {
            self.start_turn(declared.of(Work::Turn, None));
        } else if own_turn && !failed {
            (self.turn, self.seen, self.settled) = (None, None, declared.at);
            self.outcome = Some(declared.of(Outcome::Finished, None));
        }
        self.ready = self.ready.or(Some(declared.at));
        self.declared = (!matches!(declared.what, Declaration::Working | Declaration::Done))
            .then_some(declared);
    }

    fn exit(&mut self, mut end: Fact<Ending>, code: Option<i32>) {
        if self.terminating.is_some() {
            end.what = Ending::Interrupted;
        }
        self.last_state = self.last_state.or(Some(self.status(end.at).raw_state));
        (self.end, self.exit_code) = (Some(end), code);
    }
}
