//! Codex's rollouts tell the conversation, the mode, subagents and why a turn failed; for older releases, the turn too.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::Value;

use crate::clock::UnixTime;
use crate::json::{self, text};
use crate::status::{Event, Failure, Outcome, Work, WorkerKind};
use crate::tracker::{Context, Line};

#[derive(Clone)]
enum Thread {
    Main(String),
    Subagent(String, Option<String>),
    /// The reviewer's, for one.
    Hidden,
}

#[derive(Default)]
pub struct Rollouts {
    pub has_turns: bool,
    pub has_finished: bool,
    threads: HashMap<PathBuf, Thread>,
    sandbox: String,
    plans: bool,
}

impl Rollouts {
    pub fn follow(&mut self, line: &Line, speaks_for_turns: bool, context: &mut Context) {
        let (record, payload) = (line.record, &line.record["payload"]);
        if record["thread_name"].is_string()
            && record["id"].as_str() == context.about.conversation.as_deref()
        {
            return context.about.titled(text(record, "thread_name"));
        }
        // A forked thread repeats its parent's first line further down.
        if record["type"] == "session_meta" && !self.threads.contains_key(line.path) {
            let thread = thread(payload);
            if let Thread::Main(id) = &thread {
                context.about.enter(id);
            }
            self.threads.insert(line.path.to_owned(), thread);
        }
        let kind = if record["type"] == "event_msg" {
            text(payload, "type")
        } else {
            text(record, "type")
        };
        let is_history = context.is_history(line, json::time(&record["timestamp"]));
        match self.threads.get(line.path).cloned() {
            Some(Thread::Main(id)) => {
                if kind == "task_started" && !is_history {
                    context.about.enter(&id);
                }
                let is_current = context.about.conversation.as_ref() == Some(&id);
                if is_current {
                    self.learn(kind, payload, context);
                }
                if !is_history {
                    self.follow_main(kind, payload, speaks_for_turns, context);
                }
            }
            Some(Thread::Subagent(id, title)) if !is_history => context.say(
                kind,
                match kind {
                    "task_started" => Event::WorkerStarted {
                        id,
                        kind: WorkerKind::Subagent,
                        title,
                    },
                    "task_complete" | "turn_aborted" => Event::WorkerEnded(id),
                    _ => Event::WorkerActive(id),
                },
            ),
            _ => {}
        }
    }

    fn learn(&mut self, kind: &str, payload: &Value, context: &mut Context) {
        match kind {
            "user_message" => context.about.prompted(text(payload, "message")),
            "item_completed" if payload["item"]["type"] == "UserMessage" => {
                context
                    .about
                    .prompted(&json::message(&payload["item"]["content"]));
            }
            "task_complete" => context.about.answered(text(payload, "last_agent_message")),
            "task_started" => self.plans = payload["collaboration_mode_kind"] == "plan",
            "thread_settings_applied" => {
                self.plans = payload["thread_settings"]["collaboration_mode"]["mode"] == "plan"
            }
            "turn_context" => self.sandbox = text(&payload["sandbox_policy"], "type").to_owned(),
            _ => return,
        }
        context
            .about
            .in_mode(if self.plans { "plan" } else { &self.sandbox });
    }

    fn follow_main(
        &mut self,
        kind: &str,
        payload: &Value,
        speaks_for_turns: bool,
        context: &mut Context,
    ) {
        let (item, error) = (&payload["item"], &payload["error"]);
        self.has_turns |= kind == "task_started";
        self.has_finished |= kind == "task_complete";
        let event = match (kind, text(item, "type")) {
            ("task_started", _) if speaks_for_turns => Event::TurnStarted(Work::Turn),
            ("turn_aborted", _) if speaks_for_turns => Event::TurnEnded(Outcome::Cancelled, None),
            ("task_complete", _) if error.is_object() => {
                let (failure, detail) = (
                    failure(error, context),
                    Some(text(error, "message").to_owned()),
                );
                if speaks_for_turns {
                    Event::TurnEnded(Outcome::Failed(failure), detail)
                } else {
                    Event::Cause(failure, detail)
                }
            }
            ("task_complete", _) if speaks_for_turns => Event::TurnEnded(Outcome::Finished, None),
            ("token_count", _) => match quota(&payload["rate_limits"]) {
                Some(reading) => Event::Quota(reading),
                None => return,
            },
            (_, "UserMessage") => return prompted(&json::message(&item["content"]), context),
            (_, "AgentMessage") if item["delivery"] == "async" => {
                Event::Question(item["questions"][0]["title"].as_str().map(str::to_owned))
            }
            (_, "SubAgentActivity") => {
                let (id, title) = (
                    text(item, "agent_thread_id").to_owned(),
                    Some(text(item, "agent_path").to_owned()),
                );
                match text(item, "kind") {
                    "started" => Event::WorkerStarted {
                        id,
                        kind: WorkerKind::Subagent,
                        title,
                    },
                    "completed" | "interrupted" | "failed" => Event::WorkerEnded(id),
                    _ => Event::WorkerActive(id),
                }
            }
            _ => return,
        };
        context.say(kind, event);
    }
}

pub fn prompted(prompt: &str, context: &mut Context) {
    if prompt.starts_with("<send_user_message_question_reply>") {
        context.say("answer", Event::Question(None));
    } else {
        context.about.prompted(prompt);
        context.say("prompt", Event::Prompted);
    }
}

fn thread(meta: &Value) -> Thread {
    let id = text(meta, "id").to_owned();
    match text(meta, "thread_source") {
        "subagent" => Thread::Subagent(id, meta["agent_path"].as_str().map(str::to_owned)),
        "user" | "" if meta["source"].is_string() => Thread::Main(id),
        _ => Thread::Hidden,
    }
}

/// The code decides, since Codex words a plain 429 like a limit.
fn failure(error: &Value, context: &Context) -> Failure {
    let message = text(error, "message");
    match (&error["codex_error_info"], context.failure(message)) {
        (code, _) if code == "usage_limit_exceeded" => {
            Failure::Limit(context.rules.reset_time(message, &context.local_time()))
        }
        (code, _) if code == "unauthorized" => Failure::Auth,
        (code, Failure::Limit(_)) if !code.is_null() => Failure::Provider,
        (_, by_wording) => by_wording,
    }
}

/// `None` without a reading; else when the last used-up window resets, if one is.
fn quota(limits: &Value) -> Option<Option<UnixTime>> {
    let windows: Vec<&Value> = [&limits["primary"], &limits["secondary"]]
        .into_iter()
        .filter(|window| window.is_object())
        .collect();
    let full: Vec<&&Value> = windows
        .iter()
        .filter(|window| window["used_percent"].as_f64() >= Some(100.0))
        .collect();
    match (windows.is_empty(), full.is_empty()) {
        (true, _) => None,
        (_, true) => Some(None),
        _ => full
            .iter()
            .filter_map(|window| window["resets_at"].as_i64().map(UnixTime))
            .max()
            .map(Some),
    }
}
