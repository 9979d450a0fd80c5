//! Codex's rollouts, one for each thread. They tell the conversation, the mode, subagents and why a
//! turn failed, and the turns themselves where no report does.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::Value;

use super::{CodexAdapter, Speaker, follow_prompt, quota};
use crate::agents::codex::boxes;
use crate::agents::codex::conversations::sandbox;
use crate::json;
use crate::status::{Event, Failure, Outcome, WorkerKind};
use crate::tracker::{Context, Line};

/// What the rollouts have told so far.
#[derive(Default)]
pub struct Rollouts {
    /// A main thread has started a turn since the launch.
    pub has_turns: bool,
    pub has_open_turn: bool,
    /// A reviewer decides on approvals in the user's place.
    pub has_reviewer: bool,
    threads: HashMap<PathBuf, Thread>,
    /// Those of each main thread.
    counts: HashMap<PathBuf, quota::Counts>,
    /// A fork that a hook has told of, and whose rollout has not been read.
    expected_fork: Option<String>,
    sandbox: Option<String>,
    in_plan_mode: bool,
}

/// Whose rollout a file is.
#[derive(Clone)]
pub enum Thread {
    /// A conversation of the user's.
    Main(String),
    Side(String),
    Subagent {
        id: String,
        title: Option<String>,
    },
    /// The reviewer's, for one.
    Hidden,
}

impl Rollouts {
    /// Where no rollout can be found, there is nothing to wait for.
    pub fn expect_fork(&mut self, id: &str) {
        let is_it = |thread: &Thread| matches!(thread, Thread::Main(known) if known == id);
        if !self.threads.is_empty() && !self.threads.values().any(is_it) {
            self.expected_fork = Some(id.to_owned());
        }
    }

    pub fn is_expected_fork(&self, id: &str) -> bool {
        self.expected_fork.as_deref() == Some(id)
    }

    /// Takes what holds of the conversation, from its history too.
    fn describe(&mut self, kind: &str, payload: &Value, context: &mut Context) {
        if let Some(prompt) = prompt(kind, payload) {
            context.about.prompted(&prompt);
        }
        if let Some(answer) = payload["last_agent_message"].as_str() {
            context.about.answered(answer);
        }
        if kind == "turn_context"
            && let Some(model) = payload["model"].as_str()
        {
            context.about.uses_model(model);
        }
        match kind {
            "token_count" => return quota::describe(payload, context),
            "task_started" => self.in_plan_mode = payload["collaboration_mode_kind"] == "plan",
            "thread_settings_applied" => {
                let settings = &payload["thread_settings"];
                self.in_plan_mode = settings["collaboration_mode"]["mode"] == "plan";
                self.has_reviewer = has_reviewer(settings);
                if let Some(changed) = sandbox(settings) {
                    self.sandbox = Some(changed.to_owned());
                }
            }
            "turn_context" => {
                self.sandbox = payload["sandbox_policy"]["type"].as_str().map(String::from);
                self.has_reviewer = has_reviewer(payload);
            }
            _ => return,
        }
        let plan_mode = self.in_plan_mode.then_some("plan");
        context.about.in_modes(plan_mode, self.sandbox.as_deref());
    }
}

impl CodexAdapter {
    /// Takes a line of a rollout, or of the index of titles.
    pub(super) fn follow_line(&mut self, line: &Line, context: &mut Context) {
        let record = line.record;
        if let Some(title) = record["thread_name"].as_str() {
            if record["id"].as_str() == context.about.conversation.as_deref() {
                context.about.titled(title);
            }
            return;
        }
        let payload = &record["payload"];
        let kind = match record["type"].as_str() {
            Some("event_msg") => payload["type"].as_str(),
            other => other,
        };
        let Some(kind) = kind else {
            return;
        };
        // A forked thread repeats its parent's first line further down.
        if kind == "session_meta" && !self.rollouts.threads.contains_key(line.path) {
            let thread = thread(payload);
            self.admit(&thread, context);
            self.rollouts.threads.insert(line.path.to_owned(), thread);
        }
        let is_history = context.is_history(line, json::time(&record["timestamp"]));
        if !is_history {
            boxes::follow_rollout(kind, payload, context.subjects);
        }
        match self.rollouts.threads.get(line.path).cloned() {
            Some(Thread::Main(id)) => {
                // After `/clear` the old rollouts stay open. The one with the latest turn counts.
                if kind == "task_started" && !is_history {
                    context.about.enter(&id);
                }
                if context.about.conversation == Some(id) {
                    self.rollouts.describe(kind, payload, context);
                }
                let counts = self.rollouts.counts.entry(line.path.to_owned());
                counts
                    .or_default()
                    .follow(kind, payload, is_history, context);
                if !is_history {
                    self.follow_main_thread(kind, payload, context);
                }
            }
            Some(Thread::Subagent { id, title }) if !is_history => match kind {
                "task_started" => {
                    context.start_worker(kind, &id, WorkerKind::Subagent, title.as_deref());
                }
                "task_complete" | "turn_aborted" => context.emit(kind, Event::WorkerEnded(id)),
                _ => context.emit(kind, Event::WorkerActive(id)),
            },
            _ => {}
        }
    }

    fn admit(&mut self, thread: &Thread, context: &mut Context) {
        match thread {
            Thread::Main(id) => {
                self.rollouts.expected_fork.take_if(|fork| fork == id);
                context.about.enter(id);
            }
            Thread::Side(id) => {
                self.side_chats.add(id);
                // Its first `working` may have been reported before its rollout was found.
                if context.facts().turn.is_some() && !self.rollouts.has_open_turn {
                    context.emit("side chat", Event::TurnRetracted);
                }
            }
            Thread::Subagent { .. } | Thread::Hidden => {}
        }
    }

    fn follow_main_thread(&mut self, kind: &str, payload: &Value, context: &mut Context) {
        match kind {
            "task_started" => {
                self.rollouts.has_turns = true;
                self.rollouts.has_open_turn = true;
                if self.turn_speaker() == Speaker::Rollout {
                    context.start_turn(kind);
                }
            }
            "task_complete" | "turn_aborted" => self.end_turn(kind, payload, context),
            _ => follow_item(&payload["item"], kind, context),
        }
    }

    fn end_turn(&mut self, kind: &str, payload: &Value, context: &mut Context) {
        self.rollouts.has_open_turn = false;
        self.has_finished |= kind == "task_complete";
        self.side_chats.close_main_box(kind, context);
        if let Some(answer) = payload["last_agent_message"].as_str() {
            context.answer(kind, answer);
        }
        let error = &payload["error"];
        let outcome = if kind == "turn_aborted" {
            Outcome::Cancelled
        } else if error.is_object() {
            Outcome::Failed(failure(error, context))
        } else {
            Outcome::Finished
        };
        let detail = error["message"].as_str().map(str::to_owned);
        match (self.turn_speaker(), outcome) {
            (Speaker::Reports, Outcome::Failed(failure)) => {
                context.emit(kind, Event::Cause(failure, detail));
            }
            (Speaker::Reports, _) => {}
            _ => context.emit(kind, Event::TurnEnded(outcome, detail)),
        }
    }
}

/// `meta` is the payload of the rollout's first line.
pub fn thread(meta: &Value) -> Thread {
    let Some(id) = meta["id"].as_str().map(str::to_owned) else {
        return Thread::Hidden;
    };
    match meta["thread_source"].as_str() {
        Some("subagent") => Thread::Subagent {
            id,
            title: meta["agent_path"].as_str().map(str::to_owned),
        },
        Some("tui_side_chat") => Thread::Side(id),
        Some("user") | None if meta["source"].is_string() => Thread::Main(id),
        _ => Thread::Hidden,
    }
}

fn has_reviewer(settings: &Value) -> bool {
    let reviewer = settings["approvals_reviewer"].as_str();
    reviewer.is_some_and(|reviewer| reviewer != "user")
}

/// Older releases write a prompt as an event of its own.
fn prompt(kind: &str, payload: &Value) -> Option<String> {
    if kind == "user_message" {
        return Some(json::message(&payload["message"]));
    }
    let item = &payload["item"];
    (item["type"] == "UserMessage").then(|| json::message(&item["content"]))
}

fn follow_item(item: &Value, rule: &str, context: &mut Context) {
    match item["type"].as_str() {
        Some("UserMessage") => follow_prompt(&json::message(&item["content"]), context),
        Some("AgentMessage") if item["delivery"] == "async" => {
            let question = item["questions"][0]["title"].as_str();
            context.emit(rule, Event::Question(question.map(str::to_owned)));
        }
        Some("SubAgentActivity") => follow_subagent(item, rule, context),
        _ => {}
    }
}

fn follow_subagent(item: &Value, rule: &str, context: &mut Context) {
    let Some(id) = item["agent_thread_id"].as_str() else {
        return;
    };
    match item["kind"].as_str() {
        Some("started") => {
            context.start_worker(rule, id, WorkerKind::Subagent, item["agent_path"].as_str());
        }
        Some("completed" | "interrupted" | "failed") => {
            context.emit(rule, Event::WorkerEnded(id.to_owned()));
        }
        _ => context.emit(rule, Event::WorkerActive(id.to_owned())),
    }
}

/// The code decides, since Codex's message for a plain 429 reads like a limit.
fn failure(error: &Value, context: &Context) -> Failure {
    let message = json::message(&error["message"]);
    let code = &error["codex_error_info"];
    match context.failure(&message) {
        _ if code == "usage_limit_exceeded" => context.limit(&message),
        _ if code == "unauthorized" => Failure::Auth,
        Failure::Limit(_) if !code.is_null() => Failure::Provider,
        by_wording => by_wording,
    }
}
