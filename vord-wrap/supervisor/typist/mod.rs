//! Carries out the orders that take keys, one at a time.
//!
//! A task says what to type. The typist sees to what all tasks need: the user's keys are held
//! meanwhile, nothing is typed on a screen that is out of date, and nothing after a deadline.

mod job;

use std::collections::VecDeque;

use vord::clock::{Millis, Moment, SECOND};
use vord::record::TypedKind;
use vord::respond::{MAX_TYPING_TIME, Reply};
use vord::screen::Reading;
use vord::tracker::Tracker;
use vord::typing::{Keyboard, Sight, Step, cursor_line};

use crate::relay::{Handle, InputEvent};
use job::Active;
pub use job::{Finished, Job, Waiter};

/// A key of the user's shows on the screen within this time, if the agent has drawn since.
const KEY_SHOWS_WITHIN: Millis = 300;
/// If the agent has drawn nothing for this long since a key, that key changed nothing.
const KEY_IS_IDLE_AFTER: Millis = 2 * SECOND;
/// How long an agent may take to react to a write.
const REACTION_TIMEOUT: Millis = 5 * SECOND;
/// And this much longer for each line of a paste, since it may draw nothing until it has them all.
const TIME_FOR_A_LINE: Millis = 10;
/// Its signal may come after a hook of the user's own.
const RECEIPT_TIMEOUT: Millis = 15 * SECOND;
/// While a task runs, it is asked this often even if nothing happens.
const TICK: Millis = 10;
/// How often the first queued prompt is tried.
const QUEUE_DELAY: Millis = 200;
const RESTING_QUEUE_DELAY: Millis = 1500;

#[derive(Clone, Copy, Default, PartialEq)]
enum Keys {
    /// The user's keys pass.
    #[default]
    Free,
    Asked,
    Held,
    /// Held, and a write is under way.
    Writing,
}

/// The jobs, and the state of the keyboard.
#[derive(Default)]
pub struct Typist {
    active: Option<Active>,
    waiting: VecDeque<Job>,
    queue: VecDeque<Job>,
    keys: Keys,
    hold_renewed: Moment,
    /// When the last write was asked for.
    pressed: Moment,
    /// The line breaks in the last write.
    lines_written: usize,
    /// How much of the agent's output the screen holds.
    output_seen: u64,
    last_output: Moment,
    last_key: Option<Moment>,
    /// The text before the cursor, and when it last changed.
    edit: (String, Moment),
    /// When the queue's first prompt was last found unable to go.
    queue_tried: Moment,
}

impl Typist {
    pub fn add(&mut self, job: Job) {
        match job.waiter {
            Some(_) => self.waiting.push_back(job),
            None => self.queue.push_back(job),
        }
    }

    /// How many prompts are queued, with one that is being typed.
    pub fn queued(&self) -> usize {
        let active = self.active.as_ref();
        self.queue.len() + usize::from(active.is_some_and(|active| active.job.waiter.is_none()))
    }

    /// Takes the queued prompts of which nothing has been typed.
    pub fn drop_queue(&mut self, terminal: Option<&Handle>) -> Vec<Job> {
        let is_untouched = self.keys != Keys::Writing;
        let first = self
            .active
            .take_if(|active| active.job.waiter.is_none() && active.writes == 0 && is_untouched);
        if let (Some(_), Some(terminal)) = (&first, terminal) {
            self.release(terminal);
        }
        let first = first.map(|active| active.job);
        first.into_iter().chain(self.queue.drain(..)).collect()
    }

    /// Ends every job, since the agent has.
    pub fn abandon(&mut self) -> Vec<Finished> {
        let reason = "the session has ended";
        let mut finished = Vec::new();
        if let Some(mut active) = self.active.take() {
            active.writes += usize::from(self.keys == Keys::Writing);
            finished.push(active.fail(reason));
        }
        for job in self.waiting.drain(..).chain(self.queue.drain(..)) {
            let reply = Reply::Refused(reason.to_owned());
            finished.push(Finished { job, reply });
        }
        finished
    }

    pub fn note_output(&mut self, seen: u64, now: Moment) {
        self.output_seen = seen;
        self.last_output = now;
    }

    pub fn note_key(&mut self, at: Moment) {
        self.last_key = Some(at);
    }

    /// If the agent has had keys, returns what they were for and when they were pressed. A quick
    /// agent's answer to them may be known by now, and must not count as seen.
    pub fn note_input(&mut self, event: InputEvent, now: Moment) -> Option<(TypedKind, Moment)> {
        match (event, self.keys) {
            (InputEvent::Held, Keys::Asked) | (InputEvent::Outdated, Keys::Writing) => {
                self.keys = Keys::Held;
            }
            (InputEvent::Written, Keys::Writing) => {
                self.keys = Keys::Held;
                let active = self.active.as_mut()?;
                active.writes += 1;
                active.written = now;
                return Some((active.job.kind, self.pressed));
            }
            // The answer to an order of a job that is over.
            _ => {}
        }
        None
    }

    /// How soon `advance` should be called again, whatever happens.
    pub fn due(&self, now: Moment) -> Option<Millis> {
        if self.active.is_some() || !self.waiting.is_empty() {
            return Some(TICK);
        }
        // A prompt may wait for hours, and at rest only a timer can free it.
        let is_resting = now.since(self.last_output) > SECOND;
        let delay = if is_resting {
            RESTING_QUEUE_DELAY
        } else {
            QUEUE_DELAY
        };
        let retry = (self.queue_tried + delay).since(now);
        (!self.queue.is_empty()).then_some(retry)
    }

    /// Whether `advance` may now press the first key of a queued prompt.
    pub fn is_about_to_type_queued(&self) -> bool {
        let is_untouched = |active: &Active| active.job.waiter.is_none() && active.writes == 0;
        self.keys == Keys::Held && self.active.as_ref().is_some_and(is_untouched)
    }

    /// Takes the next step, if there is one to take.
    pub fn advance(&mut self, target: &Target, now: Moment) -> Option<Finished> {
        if self.active.is_none() {
            self.active = self.next_job(target, now).map(|job| Active {
                job: Job { began: now, ..job },
                writes: 0,
                written: now,
            });
        }
        let mut active = self.active.take()?;
        let step = self.ask(&mut active, target, now);
        let outcome = match step {
            Step::Done => {
                let is_prompt = active.job.kind == TypedKind::Prompt;
                let turn = target.tracker.record.facts.turn_serial();
                let turn = if is_prompt { turn } else { None };
                Finished {
                    job: active.job,
                    reply: Reply::Done { turn },
                }
            }
            Step::Fail(reason) => active.fail(&reason),
            step => match self.follow(&active, step, target.terminal, now) {
                Ok(()) => {
                    self.active = Some(active);
                    return None;
                }
                Err(reason) => {
                    // A write that is stuck may still go through.
                    active.writes += usize::from(self.keys == Keys::Writing);
                    active.fail(reason)
                }
            },
        };
        self.release(target.terminal);
        if outcome.job.waiter.is_none() && matches!(outcome.reply, Reply::Refused(_)) {
            self.queue.push_front(outcome.job);
            self.queue_tried = now;
            return None;
        }
        Some(outcome)
    }

    fn next_job(&mut self, target: &Target, now: Moment) -> Option<Job> {
        if let Some(job) = self.waiting.pop_front() {
            return Some(job);
        }
        if self.queue.is_empty() || now.since(self.queue_tried) < QUEUE_DELAY {
            return None;
        }
        self.queue_tried = now;
        if target.may_start_queued(now) {
            self.queue.pop_front()
        } else {
            None
        }
    }

    /// The task's next step, unless the screen cannot be trusted just now.
    fn ask(&mut self, active: &mut Active, target: &Target, now: Moment) -> Step {
        let emulator = target.tracker.emulator();
        if target.tracker.record.facts.suspended.is_some() {
            return Step::Fail("the session is suspended".to_owned());
        }
        let edited = cursor_line(emulator.screen());
        if edited != self.edit.0 {
            self.edit = (edited, now);
        }
        if self.keys == Keys::Writing {
            return Step::Wait("the agent does not read its input");
        }
        if emulator.in_frame() {
            return Step::Wait("the agent is in the middle of drawing");
        }
        let view = emulator.view();
        let reading = Reading::new(target.tracker.rules(), &view);
        active.job.task.next(&Sight {
            screen: emulator.screen(),
            reading: &reading,
            facts: &target.tracker.record.facts,
            subjects: target.tracker.subjects(),
            keyboard: target.keyboard,
            now,
            writes: active.writes,
            since_write: now.since(active.written),
            since_edit: now.since(self.edit.1),
        })
    }

    /// Does what a step asks. An error says why the job must be given up.
    fn follow(
        &mut self,
        active: &Active,
        step: Step,
        terminal: &Handle,
        now: Moment,
    ) -> Result<(), &'static str> {
        let first_key_by = match &active.job.waiter {
            Some(waiter) => waiter.deadline,
            None => (active.job.began + SECOND).awake,
        };
        let has_typed = active.writes > 0 || self.keys == Keys::Writing;
        let deadline = first_key_by + if has_typed { MAX_TYPING_TIME } else { 0 };
        if self.keys != Keys::Free && now.since(self.hold_renewed) >= SECOND {
            terminal.hold_keys(true);
            self.hold_renewed = now;
        }
        let mut timeout = REACTION_TIMEOUT + self.lines_written as Millis * TIME_FOR_A_LINE;
        let obstacle = match step {
            // A queued prompt is tried again later anyway.
            Step::Wait(reason)
                if active.job.waiter.is_none() && !has_typed && self.keys == Keys::Free =>
            {
                return Err(reason);
            }
            Step::Wait(reason) => reason,
            Step::Confirm(reason) => {
                self.release(terminal);
                timeout = RECEIPT_TIMEOUT;
                reason
            }
            Step::Type(_) if self.keys != Keys::Held && !self.last_key_shows(now) => {
                "the user is typing"
            }
            Step::Type(bytes) => self.press(bytes, deadline, terminal, now),
            Step::Done | Step::Fail(_) => return Ok(()),
        };
        // A long paste takes an agent long to show, but the composer changes all the while.
        let idle_for = now.since(active.written).min(now.since(self.edit.1));
        let is_late = now.awake > deadline || has_typed && idle_for > timeout;
        if is_late { Err(obstacle) } else { Ok(()) }
    }

    /// Gets one step nearer to writing these bytes, and returns what is in the way.
    fn press(
        &mut self,
        bytes: Vec<u8>,
        deadline: Millis,
        terminal: &Handle,
        now: Moment,
    ) -> &'static str {
        match self.keys {
            Keys::Free => {
                terminal.hold_keys(true);
                self.keys = Keys::Asked;
                self.hold_renewed = now;
            }
            // A key slipped in before the hold. The task must first see what it did.
            Keys::Held if !self.last_key_shows(now) => {}
            Keys::Held if now.awake <= deadline => {
                self.lines_written = memchr::memchr_iter(b'\n', &bytes).count();
                terminal.type_bytes(bytes, self.output_seen, deadline);
                self.keys = Keys::Writing;
                self.pressed = now;
                return "the screen does not come to rest";
            }
            Keys::Asked | Keys::Held | Keys::Writing => {}
        }
        "the user is typing"
    }

    /// Whether the screen can be taken to show what the user's last key did.
    fn last_key_shows(&self, now: Moment) -> bool {
        let Some(key) = self.last_key else {
            return true;
        };
        let has_drawn = self.last_output.since(key) >= 0;
        let wait = if has_drawn {
            KEY_SHOWS_WITHIN
        } else {
            KEY_IS_IDLE_AFTER
        };
        now.since(key) >= wait
    }

    fn release(&mut self, terminal: &Handle) {
        if std::mem::take(&mut self.keys) != Keys::Free {
            terminal.hold_keys(false);
        }
    }
}

/// The session that is typed into.
pub struct Target<'a> {
    pub tracker: &'a Tracker,
    pub terminal: &'a Handle,
    pub keyboard: &'a Keyboard,
}

impl Target<'_> {
    /// A first look, by the facts alone. At a limit, a prompt would only be lost.
    fn may_start_queued(&self, now: Moment) -> bool {
        let facts = &self.tracker.record.facts;
        facts.turn.is_none()
            && facts.open_box().is_none()
            && facts.suspended.is_none()
            && !facts.limit_holds_prompts(now)
    }
}
