//! All that the relay tells the rest of the wrapper.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use vord::clock::Moment;
use vord::keys::Input;
use vord::screen::Size;

use super::backlog::Claim;
use crate::child::Exit;

/// How long a stop waits for the record to say so.
const SUSPEND_TIMEOUT: Duration = Duration::from_millis(200);

/// Takes the relay's events, in order. It must not block.
pub type Emit = Arc<dyn Fn(Event) + Send + Sync>;

/// Something that happened between the terminal and the agent.
pub enum Event {
    /// The agent runs, with this pid.
    Started(u32),
    Output(Chunk),
    /// Output was dropped here, because too much was waiting.
    Skipped,
    /// This process group now has the agent's terminal.
    Foreground(u32),
    Input(Input, Moment),
    /// What came of an order to hold the user's keys, or to type.
    Typist(InputEvent),
    Resized(Size),
    /// Whether the terminal has stopped taking output, so that the agent's is no longer read.
    Stalled(bool),
    /// The agent is being told to end.
    Terminating,
    /// The wrapper is about to stop. It waits until the sender is dropped.
    Suspending(mpsc::Sender<()>),
    Resumed,
    /// The last event.
    Exited(Exit),
}

/// The input thread's answer to the typist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputEvent {
    /// No key of the user's passes from here on, and none is half-way through.
    Held,
    Written,
    /// Nothing was written: the agent has drawn since the typist looked, or the time is up.
    Outdated,
}

/// A copy of some of the agent's output.
pub struct Chunk {
    pub bytes: Vec<u8>,
    /// How many bytes the agent has written, up to the last of these.
    pub end: u64,
    /// It comes from a session further in that must not be recorded.
    pub is_private: bool,
    /// Counts the bytes as waiting until the chunk is dropped.
    pub(super) _claim: Claim,
}

/// Waits, briefly, for the suspension to be on disk: a stopped wrapper writes nothing.
pub fn announce_suspension(emit: &Emit) {
    let (written, wait) = mpsc::channel();
    emit(Event::Suspending(written));
    if wait.recv_timeout(SUSPEND_TIMEOUT) == Err(mpsc::RecvTimeoutError::Timeout) {
        log::warn!("stopping before the record says so");
    }
}
