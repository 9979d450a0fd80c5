//! Teammates that run in panes of their own. Only the team's file tells whether one works or rests.

use serde_json::Value;

use super::ClaudeAdapter;
use crate::status::{Outcome, Worker, WorkerKind};
use crate::tracker::Context;

const RULE: &str = "team";
const ID_PREFIX: &str = "teammate ";

/// The team that this session leads.
#[derive(Default)]
pub struct Team {
    has_panes: bool,
}

impl Team {
    pub fn has_panes(&self) -> bool {
        self.has_panes
    }

    pub fn is_teammate(worker: &Worker) -> bool {
        worker.id.starts_with(ID_PREFIX)
    }
}

impl ClaudeAdapter {
    pub(super) fn follow_team(&mut self, team: &Value, context: &mut Context) {
        let started = context.facts().started.wall;
        // A resumed conversation finds its team's file, but not its teammates.
        let is_in_pane = |member: &&Value| {
            member["backendType"] != "in-process" && member["joinedAt"].as_i64() >= Some(started)
        };
        let members = team["members"].as_array().into_iter().flatten();
        let in_panes: Vec<&Value> = members.filter(is_in_pane).collect();
        let mut active = Vec::new();
        // One that is still starting has no `isActive`.
        for member in in_panes.iter().filter(|it| it["isActive"] != false) {
            if let Some(name) = member["name"].as_str() {
                let id = format!("{ID_PREFIX}{name}");
                context.start_worker(RULE, &id, WorkerKind::Subagent, Some(name));
                active.push(id);
            }
        }
        context.end_workers(RULE, |it| Team::is_teammate(it) && !active.contains(&it.id));

        let had_panes = std::mem::replace(&mut self.team.has_panes, !in_panes.is_empty());
        // The lead's Stop may have come before this file was read.
        if self.team.has_panes && !had_panes && self.has_stopped {
            context.end_turn(RULE, Outcome::Finished);
        }
    }
}
