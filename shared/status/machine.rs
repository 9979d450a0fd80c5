//! How each event changes the facts. Events repeat and overtake each other, so every step is
//! idempotent.

use super::event::{Ask, Declaration, Ending, Event, Outcome, Source, Work};
use super::facts::{Fact, Facts};
use super::timers::GRACE;
use crate::clock::Moment;

impl Facts {
    /// `rule` names the signal or the screen rule behind the event.
    pub fn apply(&mut self, event: Event, source: Source, rule: &str, now: Moment) {
        if self.end.is_some() {
            if let Event::Parked(parked) = event {
                self.parked = parked.then_some(now);
            }
            return;
        }
        let evidence = Fact {
            what: (),
            detail: None,
            source,
            rule: rule.to_owned(),
            at: now,
        };
        // A retraction puts back the times of the turn before, which must then stay.
        let keeps_times = event == Event::TurnRetracted;
        let is_tick = event == Event::Tick;
        let was_busy = self.is_busy();
        let was_blocked = self.agents_box().is_some();
        self.step(event, &evidence);
        if !keeps_times {
            self.time_work(was_busy, now);
        }
        if was_blocked {
            self.transient.blocked = Some(now);
            if self.agents_box().is_none() {
                // The time at a box was no silence of the agent's.
                self.transient.active = now;
            }
        }
        self.own_dialog &= self.has_dialog();
        self.had_turn |= self.turn.is_some();
        self.place_question(is_tick);
        self.log_turn(now);
    }

    fn step(&mut self, event: Event, evidence: &Fact<()>) {
        let now = evidence.at;
        match event {
            Event::Ready => self.come_up(now),
            Event::Cleared => self.clear(now),
            Event::Prompted => self.take_prompt(now),
            Event::Scheduled => self.note_scheduled_turn(),
            Event::WakeTyped => self.note_wake_key(now),
            Event::Woken => self.take_receipt(),
            Event::Queued => self.transient.queued = Some(now),
            Event::TurnStarted(work) => self.start_turn(evidence.claim(work, None)),
            Event::TurnEnded(outcome, detail) => self.end_turn(evidence.claim(outcome, detail)),
            Event::TurnRetracted => self.retract_turn(now),
            Event::Answered(text) => self.take_answer(&text),
            Event::Cause(failure, detail) => self.add_cause(evidence.claim(failure, detail)),
            Event::Declined => self.merge_outcome(evidence.claim(Outcome::Cancelled, None)),
            Event::WakeupSet(at, text) => self.wakeup = Some(evidence.claim(at, Some(text))),
            Event::WakeupCancelled => self.wakeup = None,
            Event::BoxOpened(ask, detail) => self.open(evidence.claim(ask, detail)),
            Event::OwnDialogOpened => self.open_own_dialog(evidence.claim(Ask::Dialog, None)),
            Event::BoxClosed if evidence.source == Source::Screen => self.guessed_box = None,
            Event::BoxClosed | Event::BoxAnswered => self.stated_box = None,
            Event::Question(text) => self.ask_in_turn(text.as_deref()),
            Event::WorkerStarted { id, kind, title } => self.start_worker(id, kind, title, now),
            Event::WorkerActive(id) => self.touch_worker(&id, now),
            Event::WorkerEnded(id) => self.workers.retain(|worker| worker.id != id),
            Event::Quota(resets_at) => self.read_quota(resets_at),
            Event::LimitLifted => self.lift_limit(now),
            Event::Continuing(shows) => self.note_continuing(shows, now),
            Event::ContinuationPlanned(at) => self.continue_at = at,
            Event::Output => self.note_activity(now),
            Event::Progress => {
                self.note_activity(now);
                self.transient.has_stalled = false;
            }
            Event::Typed => self.note_key(now),
            Event::Focus(focused) => hold_since(&mut self.focused, focused, now),
            Event::Seen => self.see(now),
            Event::Dismissed => self.dismiss(now),
            Event::Declared(declaration, text) => self.declare(evidence.claim(declaration, text)),
            Event::Flagged(text) => {
                self.flag = Some(text);
                self.transient.flagged = now;
            }
            Event::Parked(parked) => hold_since(&mut self.parked, parked, now),
            Event::Suspended(suspended) => {
                hold_since(&mut self.suspended, suspended, now);
                self.transient.active = now;
            }
            Event::Terminating => {
                self.keep_last_state(now);
                self.terminating.get_or_insert(now);
            }
            Event::Left => self.forget_agent(now),
            Event::Exited(ending, code) => self.exit(evidence.claim(ending, None), code),
            Event::Tick => self.tick(now),
        }
    }

    /// Notes when a stretch of work begins or ends. A gap too short to be shown does not end one.
    fn time_work(&mut self, was_busy: bool, now: Moment) {
        match (was_busy, self.is_busy()) {
            (false, true) if !self.had_turn || now.since(self.settled) >= GRACE => self.busy = now,
            (true, false) => self.settle(now),
            _ => {}
        }
    }

    fn note_activity(&mut self, now: Moment) {
        self.transient.active = now;
        self.stalled = None;
    }

    fn note_key(&mut self, at: Moment) {
        self.transient.last_key = Some(at);
        self.transient.typed_at_rest = self.turn.is_none();
        self.note_key_for_dialogs(at);
        // A key is noted after it was passed on, so a result that it set off may be known already.
        // The user has not seen that one.
        if at.since(self.settled) > 0 && at.since(self.transient.flagged) > 0 {
            self.see(at);
        }
    }

    fn take_prompt(&mut self, now: Moment) {
        self.note_users_turn(now);
        self.flag = None;
        self.transient.free_key = None;
        self.take_receipt();
    }

    fn take_receipt(&mut self) {
        self.transient.prompt_count += 1;
        self.confirm_turn();
    }

    fn dismiss(&mut self, now: Moment) {
        self.cut_off = None;
        self.declared = None;
        self.stalled = None;
        self.wakeup = None;
        self.drop_closing_question();
        self.see(now);
        if let Some(outcome) = &mut self.outcome
            && matches!(outcome.what, Outcome::Failed(_))
        {
            outcome.what = Outcome::Cancelled;
            outcome.detail = None;
        }
    }

    fn declare(&mut self, declared: Fact<Declaration>) {
        self.transient.only_answers = false;
        self.cut_off = None;
        // A declaration drives the turn only where no better source does.
        let drives_turn = matches!(self.turn_source(), None | Some(Source::Command));
        let has_failed = matches!(self.last_outcome(), Some(Outcome::Failed(_)));
        if drives_turn && declared.what == Declaration::Working {
            self.start_turn(declared.claim(Work::Turn, None));
        } else if drives_turn && !has_failed {
            self.turn = None;
            self.wakeup = None;
            self.settle(declared.at);
            self.outcome = Some(declared.claim(Outcome::Finished, None));
        }
        self.confirm_turn();
        self.come_up(declared.at);
        self.declared = match declared.what {
            Declaration::Working | Declaration::Done => None,
            _ => Some(declared),
        };
    }

    /// Keeps what holds of the session itself, whichever agent runs in it.
    fn forget_agent(&mut self, now: Moment) {
        let background = self.transient.background;
        *self = Self {
            started: self.started,
            ready: Some(now),
            had_turn: self.had_turn,
            turn_count: self.turn_count,
            turns: std::mem::take(&mut self.turns),
            box_count: self.box_count,
            parked: self.parked,
            focused: self.focused,
            terminating: self.terminating,
            last_state: self.last_state,
            ..Self::new(now)
        };
        self.set_background(background);
    }

    fn keep_last_state(&mut self, now: Moment) {
        if self.last_state.is_none() {
            self.last_state = Some(self.status(now).raw_state);
        }
    }

    fn exit(&mut self, mut end: Fact<Ending>, code: Option<i32>) {
        if self.terminating.is_some() {
            end.what = Ending::Interrupted;
        }
        self.keep_last_state(end.at);
        self.end = Some(end);
        self.exit_code = code;
    }
}

/// Keeps the moment at which something first held, for as long as it holds.
fn hold_since(since: &mut Option<Moment>, holds: bool, now: Moment) {
    if holds {
        since.get_or_insert(now);
    } else {
        *since = None;
    }
}
