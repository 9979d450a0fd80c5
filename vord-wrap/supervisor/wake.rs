//! Wakes a resting session for its messages, by a job for the typist like any other prompt.

use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};

use vord::clock::{Millis, Moment, SECOND};
use vord::messages::frame;
use vord::messages::wake::{self, MAX_WAKE_UPS};
use vord::record::{Caller, TypedKind};
use vord::respond::{Delivery, MAX_PROMPT_BYTES, Prompt, Reply};
use vord::status::{Declaration, Event, Source};
use vord::text::with_escaped_mentions;
use vord::typing::{Composer, Keyboard, SendTask};

use super::Supervisor;
use super::typist::Waiter;
use crate::messages::Batch;

/// The first key is pressed this soon, or the attempt is given up.
const FIRST_KEY_WITHIN: Millis = SECOND;
/// How soon to look again at an obstacle that can go with no event.
const RETRY: Millis = 1500;
/// An agent may begin its turn this long before the hook that takes the messages.
const HOOK_FOLLOWS_WITHIN: Millis = 1500;
/// Defusing adds to a text.
const MAX_TYPED_BYTES: usize = MAX_PROMPT_BYTES / 2;

/// The wake-ups of one session.
#[derive(Default)]
pub struct Waking {
    attempt: Option<Attempt>,
    /// Why the last attempt was refused, and when.
    refused: Option<(String, Moment)>,
    /// When the agent took the prompt whose hook is to bring the messages.
    woken: Option<Moment>,
    /// How many there have been since the user's prompt at this moment.
    count: (u32, Option<Moment>),
    /// The user has been told that the count is full.
    is_capped: bool,
    /// The senders that wait to hear of their messages, with the messages' ids.
    askers: Vec<(String, Sender<Reply>)>,
}

/// A wake-up that the typist has.
struct Attempt {
    replies: Receiver<Reply>,
    /// The messages, if they are typed themselves.
    typed: Option<Batch>,
}

impl Waking {
    pub fn add_asker(&mut self, id: String, reply: Sender<Reply>) {
        self.askers.push((id, reply));
    }
}

impl Supervisor {
    /// Takes the next step for the messages that wait, and returns how soon there is another.
    pub(super) fn wake_for_messages(&mut self, now: Moment) -> Option<Millis> {
        self.parts.tracker.record.messages?;
        if !self.conclude_attempt(now) {
            return None;
        }
        let check_due = self.parts.messages.follow(&self.parts.tracker.record, now);
        let waiting = self.parts.messages.waiting();
        self.parts.tracker.record.messages = Some(waiting);
        if waiting == 0 {
            self.waking.woken = None;
            self.answer_askers("");
            return check_due;
        }
        let is_called_for = self
            .parts
            .messages
            .call_for_waking(&self.parts.tracker.record);
        let Err(reason) = self.try_to_wake(is_called_for, now) else {
            return Some(0);
        };
        let hook_is_due = self
            .waking
            .woken
            .map(|at| (at + HOOK_FOLLOWS_WITHIN).since(now));
        if let Some(left @ 1..) = hook_is_due {
            return Some(left);
        }
        self.answer_askers(&reason);
        let is_resting = self.parts.tracker.record.facts.turn.is_none();
        let will_retry = is_called_for.is_ok() && is_resting && !self.waking.is_capped;
        check_due
            .into_iter()
            .chain(will_retry.then_some(RETRY))
            .min()
    }

    /// Returns whether no attempt is under way.
    fn conclude_attempt(&mut self, now: Moment) -> bool {
        let Some(attempt) = self.waking.attempt.take() else {
            return true;
        };
        match attempt.replies.try_recv() {
            Err(TryRecvError::Empty) => {
                self.waking.attempt = Some(attempt);
                return false;
            }
            Ok(Reply::Refused(reason)) => {
                self.waking.refused = Some((reason, now));
                return true;
            }
            Ok(Reply::Unconfirmed(reason)) => {
                let flag = Event::Flagged(format!("a wake-up for a message has failed: {reason}"));
                self.parts.tracker.apply(flag, Source::Command, now);
            }
            Ok(_) | Err(TryRecvError::Disconnected) => {}
        }
        self.waking.count.0 += 1;
        match attempt.typed {
            Some(batch) => self.parts.messages.note_given(&batch, None, now),
            None => self.waking.woken = Some(now),
        }
        true
    }

    /// The error says why the session is not woken.
    fn try_to_wake(&mut self, is_called_for: Result<(), &str>, now: Moment) -> Result<(), String> {
        let facts = &self.parts.tracker.record.facts;
        if self.waking.count.1 != facts.prompted {
            self.waking.count = (0, facts.prompted);
            self.waking.is_capped = false;
        }
        if let Some(obstacle) = wake::obstacle(facts, now) {
            return Err(obstacle.to_owned());
        }
        if !self.waking.is_capped {
            is_called_for?;
        }
        if self.waking.count.0 >= MAX_WAKE_UPS {
            self.tell_of_cap(now);
            return Err(format!(
                "it has been woken {MAX_WAKE_UPS} times with no word from its user, and waits for one"
            ));
        }
        if self.parts.messages.has_unproven() || self.typist.queued() > 0 {
            return Err("something else goes first".to_owned());
        }
        match (self.composer(), &self.waking.refused) {
            (_, Some((reason, at))) if now.since(*at) < RETRY => Err(reason.clone()),
            (Composer::Empty(_), _) => self.begin_waking(now),
            (Composer::NotRecognised, _) => Err("its composer is not recognised".to_owned()),
            (Composer::Draft | Composer::ShellMode, _) => Err("its user has a draft".to_owned()),
        }
    }

    fn begin_waking(&mut self, now: Moment) -> Result<(), String> {
        let record = &self.parts.tracker.record;
        let messages = &self.parts.messages;
        let keyboard = self.keyboard().unwrap_or(&Keyboard::PLAIN);
        let typed = if self.prompt_hook_is_heard() {
            None
        } else {
            messages.next_batch(record, |text| {
                text.len() <= MAX_TYPED_BYTES.min(keyboard.max_prompt_bytes)
            })
        };
        let text = match &typed {
            Some(batch) => with_escaped_mentions(&batch.text),
            None => frame::wake_prompt(),
        };
        let task = SendTask::new(Prompt {
            text,
            delivery: Delivery::AtRest,
            is_command: false,
        });
        let caller = Caller::Agent(messages.next_sender(record));
        let (reply, replies) = mpsc::channel();
        let deadline = (now + FIRST_KEY_WITHIN).awake;
        let waiter = Waiter { deadline, reply };
        let added = self.add_job(TypedKind::Wake, Box::new(task), caller, Some(waiter));
        if let Err(reason) = added {
            self.waking.refused = Some((reason.clone(), now));
            return Err(reason);
        }
        self.waking.attempt = Some(Attempt { replies, typed });
        Ok(())
    }

    /// An agent may send no hook before its first prompt. If none has come by then, the user or a
    /// policy has turned them off.
    fn prompt_hook_is_heard(&self) -> bool {
        let has_had_prompt = self.parts.tracker.record.facts.turn_count > 0;
        self.parts.settings.takes_notes() && (self.parts.notes.has_begun() || !has_had_prompt)
    }

    fn tell_of_cap(&mut self, now: Moment) {
        if std::mem::replace(&mut self.waking.is_capped, true) {
            return;
        }
        let text = format!(
            "messages have woken it {MAX_WAKE_UPS} times in a row; it takes the next with your prompt"
        );
        let declared = self.parts.tracker.record.facts.declared.as_ref();
        // A question of its own has made it amber already, and must not be lost.
        let event = if declared.is_some_and(|it| it.what == Declaration::Blocked) {
            Event::Flagged(text)
        } else {
            Event::Declared(Declaration::Blocked, Some(text))
        };
        self.parts.tracker.apply(event, Source::Command, now);
    }

    fn answer_askers(&mut self, reason_to_wait: &str) {
        for (id, asker) in std::mem::take(&mut self.waking.askers) {
            let reply = if self.parts.messages.is_waiting(&id) {
                Reply::Waits(reason_to_wait.to_owned())
            } else {
                Reply::Done { turn: None }
            };
            self.reply_once_written(asker, reply);
        }
    }
}
