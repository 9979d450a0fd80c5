//! What the wrapper's threads share. The relay takes this lock, so nothing that holds it may do I/O.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Sender;
use std::sync::{Mutex, MutexGuard, PoisonError};

use vord::clock::{Millis, Moment};
use vord::record::Record;
use vord::screen::Size;
use vord::status::{Event, Source};
use vord::tracker::Tracker;

use crate::recorder::Recorder;
use crate::supervisor::Message;

/// A key's echo wakes the supervisor about this soon anyway.
const AFTER_KEY: Millis = 8;

pub struct State {
    pub tracker: Tracker,
    pub recorder: Option<Recorder>,
    /// The process whose hooks count.
    pub hook_parent: Option<u32>,
    /// A report or a hook has come, so the agent may have opened a new file.
    pub has_news: bool,
    /// When the supervisor will wake by itself, in time awake.
    pub supervisor_wakes: Millis,
}

impl State {
    pub fn snapshot(&self) -> Record {
        self.tracker.record.clone()
    }
}

pub struct Live {
    state: Mutex<State>,
    supervisor: Sender<Message>,
}

impl Live {
    pub fn new(state: State, supervisor: Sender<Message>) -> Self {
        Self {
            state: Mutex::new(state),
            supervisor,
        }
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn send(&self, message: Message) {
        let _ = self.supervisor.send(message);
    }

    pub fn output(&self, bytes: &[u8]) {
        self.change(|state, now| {
            if let Some(recorder) = &mut state.recorder {
                recorder.output(bytes, state.tracker.emulator(), now);
            }
            state.has_news |= state.tracker.output(bytes, now);
            if state.has_news {
                Some(0)
            } else {
                state.tracker.next_tick(now)
            }
        });
    }

    pub fn input(&self, input: vord::keys::Input, read_at: Moment) {
        self.change(|state, _| {
            state.tracker.input(input, read_at);
            Some(AFTER_KEY)
        });
    }

    pub fn resize(&self, size: Size) {
        self.change(|state, now| {
            if size.usable() == state.tracker.emulator().screen().size() {
                return None;
            }
            state.tracker.resize(size);
            state.recorder.as_mut()?.resize(size, now);
            Some(0)
        });
    }

    /// Something that happened to the agent's process.
    pub fn tell(&self, event: Event) {
        self.change(|state, now| {
            state.tracker.apply(event, Source::Process, now);
            Some(0)
        });
    }

    /// Waits, briefly, for the record to be written: a stopped wrapper writes nothing.
    pub fn flush(&self) {
        let (done, flushed) = std::sync::mpsc::channel();
        self.send(Message::Flush(done));
        let _ = flushed.recv_timeout(std::time::Duration::from_millis(200));
    }

    /// `step` returns how soon the supervisor should look. A panic in it must not end the caller's thread.
    pub fn change(&self, step: impl FnOnce(&mut State, Moment) -> Option<Millis>) {
        let mut state = self.lock();
        let now = Moment::now();
        let due = catch_unwind(AssertUnwindSafe(|| step(&mut state, now)))
            .ok()
            .flatten();
        if due.is_some_and(|due| (now + due).awake < state.supervisor_wakes) {
            state.supervisor_wakes = 0;
            drop(state);
            self.send(Message::Wake);
        }
    }
}
