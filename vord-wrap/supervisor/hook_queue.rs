//! Puts hooks back into the order in which they were sent.
//!
//! Hooks that queue at the socket while the wrapper cannot run all arrive at once, on threads that
//! race. So a late one waits a little for the others. A hook that is on time never waits alone.

use vord::clock::Millis;

use crate::server::Hook;

const LATE_AFTER: Millis = 20;
const MAX_WAIT: Millis = 200;

/// The hooks that are not yet to be applied. All times are in time awake.
#[derive(Default)]
pub struct HookQueue {
    hooks: Vec<Hook>,
    due: Millis,
}

impl HookQueue {
    pub fn push(&mut self, hook: Hook, now: Millis) {
        let lateness = now.saturating_sub(hook.sent);
        if lateness > LATE_AFTER {
            self.due = self.due.max(now + (lateness / 2).min(MAX_WAIT));
        }
        self.hooks.push(hook);
    }

    /// The hooks to apply now, oldest first.
    pub fn take_due(&mut self, now: Millis) -> Vec<Hook> {
        if now < self.due {
            return Vec::new();
        }
        self.hooks.sort_by_key(|hook| hook.sent);
        std::mem::take(&mut self.hooks)
    }

    /// How long until `take_due` has something.
    pub fn due(&self, now: Millis) -> Option<Millis> {
        (!self.hooks.is_empty()).then_some(self.due - now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent_at(sent: Millis) -> Hook {
        Hook {
            parent: 1,
            sent,
            payload: serde_json::Value::Null,
            answer: std::sync::mpsc::channel().0,
        }
    }

    fn take(queue: &mut HookQueue, now: Millis) -> Vec<Millis> {
        queue.take_due(now).iter().map(|hook| hook.sent).collect()
    }

    #[test]
    fn a_hook_that_is_on_time_does_not_wait() {
        let mut queue = HookQueue::default();
        queue.push(sent_at(1000), 1001);
        assert_eq!(take(&mut queue, 1001), [1000]);
        assert_eq!(queue.due(1001), None);
    }

    #[test]
    fn late_hooks_and_those_among_them_come_out_as_they_were_sent() {
        let mut queue = HookQueue::default();
        for sent in [3000, 5000, 1000, 2000] {
            queue.push(sent_at(sent), 5000);
            assert!(take(&mut queue, 5000).is_empty());
        }
        assert_eq!(queue.due(5000), Some(MAX_WAIT));
        assert_eq!(take(&mut queue, 5000 + MAX_WAIT), [1000, 2000, 3000, 5000]);
    }
}
