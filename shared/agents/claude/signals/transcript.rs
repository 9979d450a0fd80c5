//! Claude's transcript: titles, prompts and answers, a limit's exact reset, and the turns of a team
//! lead.

use serde_json::Value;

use super::ClaudeAdapter;
use crate::clock::UnixTime;
use crate::json;
use crate::status::{Event, Failure, Outcome};
use crate::tracker::{Context, Line};

impl ClaudeAdapter {
    pub(super) fn follow_transcript(&mut self, line: &Line, context: &mut Context) {
        let record = line.record;
        let conversation = record["sessionId"].as_str();
        let is_foreign =
            conversation.is_some() && conversation != context.about.conversation.as_deref();
        if is_foreign || record["isSidechain"] == true {
            return;
        }
        self.describe(record, context);
        if context.is_history(line, json::time(&record["timestamp"])) {
            return;
        }
        match record["type"].as_str() {
            Some("assistant") if is_error(record) => self.follow_error(record, context),
            Some("assistant") => self.follow_answer(record, context),
            Some("user") => self.follow_input(record, context),
            // A command can also be given in mid-turn.
            Some("system")
                if record["subtype"] == "local_command" && context.facts().turn.is_none() =>
            {
                context.emit("local command", Event::TurnRetracted);
            }
            _ => {}
        }
    }

    /// Takes what holds of the conversation, from its history too.
    fn describe(&mut self, record: &Value, context: &mut Context) {
        if let Some(title) = record["customTitle"].as_str() {
            self.has_own_title = true;
            context.about.titled(title);
        }
        if let Some(title) = record["aiTitle"].as_str()
            && !self.has_own_title
        {
            context.about.titled(title);
        }
        if record["type"] == "user" && record["origin"]["kind"] == "human" {
            context.about.prompted(&content(record));
        }
        if record["type"] == "assistant" && !is_error(record) {
            context.about.answered(&content(record));
            self.gauges.follow_message(&record["message"], context);
        }
    }

    fn follow_answer(&self, record: &Value, context: &mut Context) {
        context.answer("answer", &content(record));
        if self.team.has_panes() && record["message"]["stop_reason"] == "end_turn" {
            context.end_turn("answer", Outcome::Finished);
        }
    }

    /// A `user` record holds a prompt from anyone, a tool's result, or the mark of an interrupt.
    fn follow_input(&self, record: &Value, context: &mut Context) {
        if !self.has_hooks
            && let Some(wall) = record["toolUseResult"]["scheduledFor"].as_i64()
        {
            context.set_wakeup("wake-up", Some(UnixTime::from_wall(wall)), None);
        }
        // A teammate's message starts its lead's turn without any hook.
        if self.team.has_panes() {
            let text = content(record);
            if text.starts_with("[Request interrupted") {
                context.end_turn("interrupted", Outcome::Cancelled);
            } else if record["origin"]["kind"] == "human" || text.contains("<teammate-message") {
                context.start_turn("prompt");
            }
        }
    }

    fn follow_error(&self, record: &Value, context: &mut Context) {
        let message = content(record);
        let failure = match record["quotaLimits"]["resetsAt"].as_i64() {
            _ if record["apiError"] != "usage_limit_reached" => context.failure(&message),
            Some(reset) => Failure::Limit(Some(UnixTime(reset))),
            None => context.limit(&message),
        };
        context.name_limit(record["quotaLimits"]["rateLimitType"].as_str());
        // In these two cases no report tells that the turn has failed.
        let event = if self.jobs.is_out_of_sight() || self.team.has_panes() {
            Event::TurnEnded(Outcome::Failed(failure), Some(message))
        } else {
            Event::Cause(failure, Some(message))
        };
        context.emit("API error", event);
    }
}

fn is_error(record: &Value) -> bool {
    record["isApiErrorMessage"] == true
}

fn content(record: &Value) -> String {
    json::message(&record["message"]["content"])
}
