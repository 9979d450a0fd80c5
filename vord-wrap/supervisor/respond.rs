//! Takes the orders of `peek`, `send`, `answer` and `stop`: who may give which, and what comes of them.

use std::sync::mpsc;

use vord::clock::{Millis, Moment};
use vord::config::Config;
use vord::keys::Input;
use vord::logging::OrLog;
use vord::process::spawn_thread;
use vord::record::{Caller, Kind, TypedKind};
use vord::respond::{Action, Delivery, Order, Peek, Prompt, Reply};
use vord::screen::Reading;
use vord::status::{Event, Source};
use vord::typing::{Composer, Keyboard, SendTask, StopTask, Task};

use super::Supervisor;
use super::typist::{Finished, Job, Target, Waiter};
use crate::relay::InputEvent;
use crate::server::Respond;
use crate::warnings::warn;

const NO_TERMINAL: &str = "the session has no terminal, as a print run has not";
const MAX_QUEUED: usize = 32;
/// How many of the things that vord typed the record keeps.
const MAX_TYPED: usize = 20;

impl Supervisor {
    pub(super) fn on_order(&mut self, respond: Respond) {
        let Respond {
            order,
            deadline,
            reply,
        } = respond;
        let waiter = Waiter {
            deadline,
            reply: reply.clone(),
        };
        let outcome = match self.take_order(order, waiter) {
            Ok(Some(outcome)) => outcome,
            Ok(None) => return,
            Err(reason) => Reply::Refused(reason),
        };
        if matches!(outcome, Reply::Queued { .. } | Reply::Cancelled { .. }) {
            self.reply_once_written(reply, outcome);
        } else {
            reply.send(outcome).or_log("reply to an order");
        }
    }

    pub(super) fn on_input_event(&mut self, event: InputEvent, now: Moment) {
        match self.typist.note_input(event, now) {
            Some((TypedKind::Wake, at)) => self.parts.tracker.wake_typed(at),
            // The screen's rules close a box only after a key, whoever pressed it.
            Some((_, at)) => self.parts.tracker.input(Input::Typed, at),
            None => {}
        }
    }

    /// Lets the typist take its next step. Returns how soon it has another.
    pub(super) fn type_on(&mut self, now: Moment) -> Option<Millis> {
        if self.typist.is_about_to_type_queued() {
            self.drop_queue_if_forbidden(now);
        }
        let target = Target {
            tracker: &self.parts.tracker,
            terminal: self.parts.terminal.as_ref()?,
            keyboard: self.keyboard()?,
        };
        if let Some(finished) = self.typist.advance(&target, now) {
            self.finish_job(finished, now);
        }
        self.parts.tracker.record.queued = self.typist.queued();
        self.typist.due(now)
    }

    pub(super) fn abandon_jobs(&mut self, now: Moment) {
        let queued = self.typist.queued();
        if queued > 0 {
            warn(format!(
                "the session ended with {queued} queued prompt(s) not given"
            ));
        }
        for finished in self.typist.abandon() {
            self.finish_job(finished, now);
        }
    }

    /// `Ok(None)` if the reply comes when the job is over. An error is the reason to refuse.
    fn take_order(&mut self, order: Order, waiter: Waiter) -> Result<Option<Reply>, String> {
        let Order { action, caller } = order;
        if Moment::now().awake > waiter.deadline {
            return Err("the wrapper was too slow to answer".to_owned());
        }
        self.check_caller(&action, &caller)?;
        let (kind, task): (TypedKind, Box<dyn Task>) = match action {
            Action::Ping => return Ok(Some(Reply::Done { turn: None })),
            Action::Deliver(id) => {
                self.waking.add_asker(id, waiter.reply);
                return Ok(None);
            }
            Action::Adopt => return Ok(Some(self.adopt(&caller))),
            _ if self.parts.terminal.is_none() => return Err(NO_TERMINAL.to_owned()),
            Action::Peek => return Ok(Some(Reply::Peeked(self.peek()))),
            Action::Cancel => return Ok(Some(self.cancel_queue())),
            Action::Send(prompt) => {
                prompt.check().map_err(|error| error.to_string())?;
                let keyboard = self.keyboard().unwrap_or(&Keyboard::PLAIN);
                keyboard.check_length(&prompt.text)?;
                if prompt.delivery == Delivery::Queued {
                    return self.queue(prompt, caller).map(Some);
                }
                (kind_of(&prompt), Box::new(SendTask::new(prompt)))
            }
            Action::Answer(answer) => (TypedKind::Answer, Box::new(self.answer_task(answer)?)),
            Action::Stop => (TypedKind::Stop, Box::new(StopTask::default())),
        };
        self.add_job(kind, task, caller, Some(waiter))?;
        Ok(None)
    }

    /// An agent may look at and stop its own children, and nothing else.
    fn check_caller(&self, action: &Action, caller: &Caller) -> Result<(), String> {
        let Caller::Agent(session) = caller else {
            return Ok(());
        };
        let is_parent = session.is_some() && *session == self.parts.tracker.record.parent;
        match action {
            Action::Ping | Action::Deliver(_) | Action::Adopt => Ok(()),
            Action::Peek | Action::Stop if is_parent => Ok(()),
            Action::Peek | Action::Stop => {
                Err("an agent may peek at and stop only the sessions that it started".to_owned())
            }
            Action::Send(_) | Action::Cancel | Action::Answer(_) => {
                Err("only the user may send and answer, and this runs under an agent".to_owned())
            }
        }
    }

    fn adopt(&mut self, caller: &Caller) -> Reply {
        let store = &self.parts.settings.store;
        if let Caller::Agent(Some(id)) = caller
            && let Some(child) = store.session(id)
        {
            let own = &self.parts.tracker.record;
            self.parts.children.watch(store, own, &child.record);
        }
        Reply::Done { turn: None }
    }

    /// Returns the job's ticket.
    pub(super) fn add_job(
        &mut self,
        kind: TypedKind,
        task: Box<dyn Task>,
        caller: Caller,
        waiter: Option<Waiter>,
    ) -> Result<u64, String> {
        if let Some(objection) = objection_to_typing() {
            return Err(objection.to_owned());
        }
        if self.parts.tracker.record.kind != Kind::Agent {
            let reason =
                "vord types only into an agent that vord-wrap runs itself, never into a shell";
            return Err(reason.to_owned());
        }
        if self.keyboard().is_none() {
            return Err("vord does not know how to type for this agent".to_owned());
        }
        self.tickets += 1;
        self.typist.add(Job {
            ticket: self.tickets,
            kind,
            caller,
            task,
            waiter,
            began: Moment::now(),
        });
        Ok(self.tickets)
    }

    fn queue(&mut self, prompt: Prompt, caller: Caller) -> Result<Reply, String> {
        if self.typist.queued() >= MAX_QUEUED {
            return Err(format!("{MAX_QUEUED} prompts are queued already"));
        }
        let ticket = self.add_job(
            kind_of(&prompt),
            Box::new(SendTask::new(prompt)),
            caller,
            None,
        )?;
        Ok(Reply::Queued { ticket })
    }

    fn drop_queue_if_forbidden(&mut self, now: Moment) {
        if let Some(objection) = objection_to_typing()
            && self.cancel_queue() != (Reply::Cancelled { count: 0 })
        {
            let flag = Event::Flagged(format!("the queued prompts were dropped: {objection}"));
            self.parts.tracker.apply(flag, Source::Command, now);
        }
    }

    fn cancel_queue(&mut self) -> Reply {
        let dropped = self.typist.drop_queue(self.parts.terminal.as_ref());
        let count = dropped.len();
        for job in dropped {
            let reply = Reply::Cancelled { count };
            self.note_typed(&Finished { job, reply }, Moment::now());
        }
        Reply::Cancelled { count }
    }

    fn finish_job(&mut self, finished: Finished, now: Moment) {
        let has_left_trace = self.note_typed(&finished, now);
        if has_left_trace && finished.job.kind == TypedKind::Answer {
            self.spend_box_number(now);
        }
        let Some(waiter) = finished.job.waiter else {
            // Nobody waits for a queued prompt, so its failure must call the user.
            if let Reply::Unconfirmed(reason) = finished.reply {
                let flag = Event::Flagged(format!("a queued prompt was not confirmed: {reason}"));
                self.parts.tracker.apply(flag, Source::Command, now);
            }
            return;
        };
        // A wake-up's reply goes to the supervisor itself, which takes it in this very pass.
        if has_left_trace && finished.job.kind != TypedKind::Wake {
            self.reply_once_written(waiter.reply, finished.reply);
        } else {
            let sent = waiter.reply.send(finished.reply);
            sent.or_log("reply to an order");
        }
    }

    /// The caller's next read must see what its order did. A thread waits for that, since the
    /// agent's hooks must not wait for the disk.
    pub(super) fn reply_once_written(&mut self, caller: mpsc::Sender<Reply>, reply: Reply) {
        self.parts.tracker.record.queued = self.typist.queued();
        self.publish(Moment::now());
        let written = self.parts.publisher.written();
        let send = move || {
            written.wait();
            caller.send(reply).or_log("reply to an order");
        };
        spawn_thread("reply", send).or_log("reply to an order");
    }

    fn note_typed(&mut self, finished: &Finished, now: Moment) -> bool {
        let Some(entry) = finished.entry(now) else {
            return false;
        };
        let typed = &mut self.parts.tracker.record.typed;
        typed.push(entry);
        typed.drain(..typed.len().saturating_sub(MAX_TYPED));
        true
    }

    pub(super) fn keyboard(&self) -> Option<&'static Keyboard> {
        match self.parts.settings.agent {
            Some(agent) => agent.keyboard.as_ref(),
            None => Some(&Keyboard::PLAIN),
        }
    }

    pub(super) fn composer(&self) -> Composer {
        let tracker = &self.parts.tracker;
        let view = tracker.emulator().view();
        let reading = Reading::new(tracker.rules(), &view);
        let keyboard = self.keyboard().unwrap_or(&Keyboard::PLAIN);
        Composer::read(tracker.emulator().screen(), &reading, keyboard)
    }

    fn peek(&mut self) -> Peek {
        let open_box = self.read_box();
        let tracker = &self.parts.tracker;
        let screen = tracker.emulator().screen();
        let columns = screen.size().1.get();
        let rows = screen.rows(0, columns);
        let mut rows: Vec<String> = rows.map(|row| row.trim_end().to_owned()).collect();
        while rows.pop_if(|row| row.is_empty()).is_some() {}
        Peek {
            screen: rows,
            columns,
            rows: screen.size().0.get(),
            picture: screen.contents_formatted(),
            draft: self.composer() == Composer::Draft,
            open_box,
        }
    }
}

/// The config is read anew, so that to turn typing off holds for the sessions that run already.
fn objection_to_typing() -> Option<&'static str> {
    let (config, _) = Config::load();
    config.control.objection()
}

fn kind_of(prompt: &Prompt) -> TypedKind {
    if prompt.is_command {
        TypedKind::Command
    } else {
        TypedKind::Prompt
    }
}
