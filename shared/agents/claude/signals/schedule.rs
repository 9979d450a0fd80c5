//! The prompts that Claude has scheduled for itself, as `/loop` does.
//!
//! A turn that sets a schedule, or is started by one, is a round of a loop and calls nobody. Any
//! other turn has a result for the user, whatever is scheduled.

use serde_json::Value;

use crate::clock::{Millis, UnixTime};
use crate::status::Event;
use crate::tracker::Context;

/// What the Stop hooks have listed.
#[derive(Default)]
pub struct Schedule {
    /// The entries of the last `session_crons`.
    crons: Vec<Value>,
    /// The next list may hold entries from before the conversation was resumed.
    may_inherit: bool,
    /// The present turn is a round.
    in_loop: bool,
}

impl Schedule {
    pub fn note_resumption(&mut self) {
        self.may_inherit = true;
    }

    pub fn note_tool(&mut self, name: Option<&str>) {
        self.in_loop |= matches!(name, Some("ScheduleWakeup" | "CronCreate"));
    }

    /// Tells whether the prompt is a scheduled one.
    pub fn note_prompt(&mut self, prompt: Option<&str>) -> bool {
        let is_scheduled = |prompt| self.crons.iter().any(|cron| cron["prompt"] == prompt);
        self.in_loop = prompt.is_some_and(is_scheduled);
        self.in_loop
    }

    pub fn follow_stop(&mut self, hook: &Value, context: &mut Context) {
        let Some(crons) = hook["session_crons"].as_array() else {
            return;
        };
        // An entry that has fired comes back with its next time.
        let has_news = crons.iter().any(|cron| !self.crons.contains(cron));
        let may_inherit = std::mem::take(&mut self.may_inherit);
        self.in_loop |= has_news && !may_inherit;
        self.crons.clone_from(crons);
        let next = crons.iter().min_by_key(|cron| {
            let at = fires_at(cron);
            (at.is_none(), at)
        });
        match next {
            Some(cron) if self.in_loop => {
                context.set_wakeup("Stop", fires_at(cron), cron["schedule"].as_str());
            }
            _ => context.emit("Stop", Event::WakeupCancelled),
        }
    }
}

fn fires_at(cron: &Value) -> Option<UnixTime> {
    let wall = cron["next_fire_at"].as_f64()?;
    Some(UnixTime::from_wall(wall as Millis))
}
