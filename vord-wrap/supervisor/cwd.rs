//! Follows the agent into other directories and branches.

use vord::clock::{Millis, Moment, SECOND};
use vord::git::Place;
use vord::logging::OrLog;
use vord::status::Facts;

const WHILE_ACTIVE: Millis = SECOND;
/// A program can change its directory without a word, and tmux should show it.
const UNDER_TMUX: Millis = 1500;

/// When the agent's directory was last looked up.
#[derive(Default)]
pub struct Cwd {
    checked: Moment,
}

impl Cwd {
    pub fn may_check(&self, now: Moment) -> bool {
        now.since(self.checked) >= WHILE_ACTIVE
    }

    /// Where the process is now. The wrapper goes there too, since tmux reads the wrapper's
    /// directory as the pane's.
    pub fn check(&mut self, pid: u32, now: Moment) -> Option<Place> {
        self.checked = now;
        let directory = vord::os::working_directory(pid)?;
        std::env::set_current_dir(&directory).or_log("follow the agent's directory")?;
        Some(Place::of(&directory))
    }

    /// How long until the next check is needed.
    pub fn due(&self, facts: &Facts, now: Moment) -> Option<Millis> {
        let interval = if facts.last_activity().since(self.checked) >= 0 {
            WHILE_ACTIVE
        } else if vord::env::variable("TMUX").is_some() {
            UNDER_TMUX
        } else {
            return None;
        };
        Some((self.checked + interval).since(now))
    }
}
