//! Counts the output that has been emitted and not yet dealt with.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

const FULL_BYTES: usize = 96 * 1024;
const LOW_BYTES: usize = FULL_BYTES / 2;
/// The wait for room comes in steps, so that a wrapper that was stopped loses one step of it.
const WAIT_STEP: Duration = Duration::from_millis(10);
const WAIT_STEPS: u32 = 25;

/// How far the terminal is ahead of the emulator.
#[derive(Default)]
pub struct Backlog {
    bytes: Mutex<usize>,
    became_low: Condvar,
}

/// A share of the backlog, which is given up when this is dropped.
pub struct Claim {
    backlog: Arc<Backlog>,
    bytes: usize,
}

impl Backlog {
    pub fn claim(self: &Arc<Self>, bytes: usize) -> Claim {
        *self.bytes.lock() += bytes;
        Claim {
            backlog: self.clone(),
            bytes,
        }
    }

    pub fn is_low(&self) -> bool {
        *self.bytes.lock() <= LOW_BYTES
    }

    /// False if the backlog is full and does not shrink soon.
    pub fn wait_for_room(&self) -> bool {
        let mut bytes = self.bytes.lock();
        if *bytes < FULL_BYTES {
            return true;
        }
        for _ in 0..WAIT_STEPS {
            self.became_low.wait_for(&mut bytes, WAIT_STEP);
            if *bytes <= LOW_BYTES {
                return true;
            }
        }
        false
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut bytes = self.backlog.bytes.lock();
        *bytes -= self.bytes;
        if *bytes <= LOW_BYTES {
            self.backlog.became_low.notify_one();
        }
    }
}
