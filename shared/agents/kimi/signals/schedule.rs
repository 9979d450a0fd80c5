//! The prompts that Kimi has scheduled for itself.
//!
//! A turn that sets a schedule, or is started by one, is a round of a loop and calls nobody. Any
//! other turn has a result for the user, whatever is scheduled.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value;

use crate::clock::UnixTime;
use crate::tracker::Context;

/// The cron jobs that the main wire file has told of.
#[derive(Default)]
pub struct Schedule {
    crons: BTreeMap<String, Cron>,
    /// The present turn is a round.
    in_loop: bool,
}

struct Cron {
    schedule: Option<String>,
    /// Kimi states only the first time at which a job fires.
    first_fires_at: Option<UnixTime>,
}

impl Schedule {
    /// Takes any record of the main wire file, from its history too: jobs outlive a resume.
    pub fn follow(&mut self, kind: &str, record: &Value) {
        match kind {
            "cron.add" => self.add(&record["task"]),
            "cron.delete" => {
                let ids = record["ids"].as_array().into_iter().flatten();
                for id in ids.filter_map(Value::as_str) {
                    self.crons.remove(id);
                }
            }
            "turn.prompt" if record["origin"]["kind"] == "user" => self.in_loop = false,
            _ if Self::starts_round(kind, record) => self.in_loop = true,
            "context.append_loop_event" if self.in_loop => {
                if let Some(output) = record["event"]["result"]["output"].as_str() {
                    self.read_receipt(output);
                }
            }
            _ => {}
        }
    }

    pub fn starts_round(kind: &str, record: &Value) -> bool {
        kind == "turn.prompt" && record["origin"]["kind"] == "cron_job"
    }

    /// At the end of a round, says when the next one is.
    pub fn end_turn(&self, rule: &str, context: &mut Context) {
        if !self.in_loop {
            return;
        }
        let now = context.now.unix_time();
        let fires_at = |cron: &Cron| cron.first_fires_at.filter(|&at| at > now);
        // A job whose next time is unknown sorts first, since it may be the first to fire.
        if let Some(next) = self.crons.values().min_by_key(|cron| fires_at(cron)) {
            context.set_wakeup(rule, fires_at(next), next.schedule.as_deref());
        }
    }

    fn add(&mut self, task: &Value) {
        let Some(id) = task["id"].as_str() else {
            return;
        };
        let cron = Cron {
            schedule: task["cron"].as_str().map(str::to_owned),
            first_fires_at: None,
        };
        self.crons.insert(id.to_owned(), cron);
        self.in_loop = true;
    }

    /// The tool that adds a job answers with lines of `name: value`.
    fn read_receipt(&mut self, output: &str) {
        let field = |name: &str| output.lines().find_map(|line| line.strip_prefix(name));
        if let Some(cron) = field("id: ").and_then(|id| self.crons.get_mut(id))
            && let Some(Ok(at)) = field("nextFireAt: ").map(str::parse::<Timestamp>)
        {
            cron.first_fires_at = Some(UnixTime(at.as_second()));
        }
    }
}
