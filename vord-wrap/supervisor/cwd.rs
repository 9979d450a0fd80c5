//! Follows the agent into other directories and branches, and a shell's changes of foreground job.

use vord::clock::{Millis, Moment, SECOND};
use vord::git::Place;
use vord::record::Kind;
use vord::status::Facts;

use crate::live::Live;
use crate::relay::Handle;

const WHILE_ACTIVE: Millis = SECOND;
/// A program can change its directory without a word, and tmux should show it.
const UNDER_TMUX: Millis = 1500;

#[derive(Default)]
pub struct Cwd {
    looked: Moment,
    foreground: Option<u32>,
}

impl Cwd {
    /// Tells whether it was time for a look around.
    pub fn follow(&mut self, live: &Live, relay: Option<&Handle>) -> bool {
        let (now, foreground) = (Moment::now(), relay.and_then(Handle::foreground));
        let mut state = live.lock();
        let Some(pid) = state.tracker.record.pid else {
            return false;
        };
        let is_host = state.tracker.record.kind != Kind::Agent;
        if std::mem::replace(&mut self.foreground, foreground) != foreground && is_host {
            state
                .tracker
                .foreground_changed(foreground == Some(pid), now);
        }
        let pid = foreground
            .filter(|_| is_host)
            .or(state.hook_parent)
            .unwrap_or(pid);
        drop(state);
        if now.since(self.looked) < WHILE_ACTIVE {
            return false;
        }
        self.looked = now;
        // tmux reads the wrapper's directory as the pane's.
        if let Some(directory) =
            vord::os::working_directory(pid).filter(|path| std::env::set_current_dir(path).is_ok())
        {
            let place = Place::of(&directory);
            live.lock().tracker.record.place = place;
        }
        true
    }

    pub fn due(&self, facts: &Facts, now: Moment) -> Option<Millis> {
        let was_active = facts.last_activity().since(self.looked) >= 0;
        let interval = if was_active {
            WHILE_ACTIVE
        } else {
            vord::env::variable("TMUX").map(|_| UNDER_TMUX)?
        };
        Some((self.looked + interval).since(now))
    }
}
