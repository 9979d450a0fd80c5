//! Claude's adapter. OSC 7501 speaks for its turns and boxes. Without that the status file does,
//! with hooks for how a turn ended. Without that too, hooks and the screen do.

mod gauges;
mod hooks;
mod jobs;
mod reports;
mod schedule;
mod status_file;
mod team;
mod transcript;

use std::path::Path;

use serde_json::Value;

use crate::clock::Millis;
use crate::report::Report;
use crate::status::{Ask, Source};
use crate::tracker::{Adapter, Context, Job, Line, ScreenRole};
use gauges::Gauges;
use jobs::Jobs;
use reports::Reported;
use schedule::Schedule;
use team::Team;

/// What Claude's signals have told so far.
#[derive(Default)]
pub struct ClaudeAdapter {
    /// The last report about the whole session.
    reported: Option<Reported>,
    has_status_file: bool,
    /// When the status file got its first status, by its own account.
    first_status_at: Option<Millis>,
    has_hooks: bool,
    /// The main agent has stopped since it last did anything.
    has_stopped: bool,
    /// The box that the last tool would open.
    next_box: Option<ToolBox>,
    /// The subagent that asked for the box that a hook opened. `None` is the main agent.
    asker: Option<String>,
    /// The user has named the conversation, so a generated title does not count.
    has_own_title: bool,
    gauges: Gauges,
    jobs: Jobs,
    team: Team,
    schedule: Schedule,
}

/// The box that a tool opens if it has to ask.
#[derive(Clone)]
struct ToolBox {
    ask: Ask,
    detail: Option<String>,
}

/// The signal that is believed about boxes or turns.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Speaker {
    Reports,
    StatusFile,
    Hooks,
}

impl ClaudeAdapter {
    /// The turn of a prompt from the command line shows before Claude has said that it is up. The
    /// `idle` with which it says so must not cancel that turn.
    fn has_early_turn(&self, context: &Context) -> bool {
        let facts = context.facts();
        let is_unconfirmed = matches!(facts.turn_source(), Some(Source::Screen | Source::Hook));
        facts.turn_count == 1 && is_unconfirmed && !self.has_stopped
    }

    fn box_speaker(&self) -> Speaker {
        let has_job = self.jobs.current().is_some();
        match self.reported {
            // The agents view reports nothing about the jobs behind it.
            None | Some(Reported::Gone) if has_job => Speaker::StatusFile,
            Some(_) => Speaker::Reports,
            None if self.has_status_file && self.has_hooks => Speaker::StatusFile,
            None => Speaker::Hooks,
        }
    }

    /// For as long as a teammate has a pane, the reports and the status file both say that the lead
    /// works.
    fn turn_speaker(&self) -> Speaker {
        if self.team.has_panes() {
            Speaker::Hooks
        } else {
            self.box_speaker()
        }
    }
}

impl Adapter for ClaudeAdapter {
    fn report(&mut self, report: &Report, context: &mut Context) {
        self.follow_report(report, context);
    }

    fn title(&mut self, title: &str, context: &mut Context) {
        self.jobs.set_title(title);
        self.follow_shown_job(context);
    }

    fn hook(&mut self, payload: &Value, context: &mut Context) {
        match payload.get("vord_measure") {
            Some(measure) => self.gauges.follow_measure(measure, context),
            None => self.follow_hook(payload, context),
        }
    }

    fn line(&mut self, line: &Line, context: &mut Context) {
        self.follow_transcript(line, context);
    }

    fn document(&mut self, _: &Path, content: &Value, context: &mut Context) {
        if content["members"].is_array() {
            self.follow_team(content, context);
        } else if content["kind"] == "bg" {
            self.follow_job_file(content, context);
        } else {
            self.follow_own_file(content, context);
        }
    }

    fn screen_role(&self) -> ScreenRole {
        match self.box_speaker() {
            // The agents view looks like a composer at rest.
            Speaker::StatusFile if self.jobs.is_out_of_sight() => ScreenRole::NOTHING,
            Speaker::Reports | Speaker::StatusFile => ScreenRole::DIALOGS,
            Speaker::Hooks if self.has_hooks => ScreenRole {
                workers: &[],
                ..ScreenRole::EVERYTHING
            },
            Speaker::Hooks => ScreenRole::EVERYTHING,
        }
    }

    fn job(&self) -> Option<&Job> {
        self.jobs.current()
    }

    fn claims(&self, payload: &Value) -> bool {
        let conversation = payload["session_id"].as_str();
        conversation.is_some_and(|id| self.jobs.runs(id))
    }
}
