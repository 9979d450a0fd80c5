//! The `token_count` records of a rollout, which Codex writes after each response and just before
//! the error of a limit.

use serde_json::Value;

use crate::clock::UnixTime;
use crate::quota::Usage;
use crate::status::Event;
use crate::tracker::Context;

const RULE: &str = "token_count";
/// The id of the plan's own limit. Any other is a cap on one model.
const PLAN_LIMIT: &str = "codex";
const MINUTES_IN_HOUR: u64 = 60;
const MINUTES_IN_DAY: u64 = 24 * MINUTES_IN_HOUR;

/// What the counts of one thread have told so far.
#[derive(Default)]
pub struct Counts {
    /// The thread's total of tokens. It grows with each answer.
    total: Option<u64>,
    usages: Vec<Usage>,
    /// The limit that the last count names, if that came with a refusal in the open turn.
    refused_by: Option<String>,
}

impl Counts {
    /// Takes any record of the thread.
    pub fn follow(&mut self, kind: &str, payload: &Value, is_history: bool, context: &mut Context) {
        match kind {
            "task_started" => self.refused_by = None,
            "token_count" => self.follow_count(payload, is_history, context),
            "task_complete" if !is_history => context.name_limit(self.refused_by.as_deref()),
            _ => {}
        }
    }

    /// A resumed conversation's past is no reading, but tells which figures are not new.
    fn follow_count(&mut self, count: &Value, is_history: bool, context: &mut Context) {
        let limits = &count["rate_limits"];
        let usages = usages(limits);
        let total = count["info"]["total_token_usage"]["total_tokens"].as_u64();
        let is_answered = total.is_some() && total != self.total;
        // Codex repeats its last figures, after a compaction for one.
        let is_new = is_answered || usages != self.usages;
        self.total = total;
        self.usages.clone_from(&usages);
        if is_history {
            return;
        }
        context.about.has_quota_source = true;
        self.refused_by = None;
        if !is_answered && !is_about_money(limits) {
            self.refused_by = Some(limit_id(limits).to_owned());
        }
        follow_reset(&usages, context);
        if is_new {
            context.read_quota(usages, is_answered);
        }
    }
}

/// Takes how full the context is, from the history too.
pub fn describe(count: &Value, context: &mut Context) {
    let info = &count["info"];
    if info.is_object() {
        let tokens = info["last_token_usage"]["total_tokens"].as_u64();
        let window = info["model_context_window"].as_u64();
        context.about.fills_context(tokens, window);
    }
}

/// A spend cap, or credits that have run out. No window tells of those.
fn is_about_money(limits: &Value) -> bool {
    let cause = limits["rate_limit_reached_type"].as_str();
    cause.is_some_and(|cause| cause != "rate_limit_reached")
        || limits["spend_control_reached"] == true
}

fn limit_id(limits: &Value) -> &str {
    limits["limit_id"].as_str().unwrap_or(PLAN_LIMIT)
}

fn usages(limits: &Value) -> Vec<Usage> {
    let places = ["primary", "secondary"].into_iter();
    places.filter_map(|place| usage(limits, place)).collect()
}

fn usage(limits: &Value, place: &str) -> Option<Usage> {
    let window = &limits[place];
    let mut name = match window["window_minutes"].as_u64() {
        None | Some(0) => place.to_owned(),
        Some(minutes) if minutes % MINUTES_IN_DAY == 0 => format!("{}d", minutes / MINUTES_IN_DAY),
        Some(minutes) if minutes % MINUTES_IN_HOUR == 0 => {
            format!("{}h", minutes / MINUTES_IN_HOUR)
        }
        Some(minutes) => format!("{minutes}m"),
    };
    let limit = limit_id(limits);
    if limit != PLAN_LIMIT {
        let model = limits["limit_name"].as_str().unwrap_or(limit);
        name = format!("{model} {name}");
    }
    let resets_at = window["resets_at"].as_i64().map(UnixTime);
    Usage::new(&name, limit, window["used_percent"].as_f64()?, resets_at)
}

/// Tells the machine when the last full window resets, for a limit whose message does not say.
fn follow_reset(usages: &[Usage], context: &mut Context) {
    let full = usages.iter().filter(|usage| usage.is_full());
    let has_room = !usages.is_empty() && full.clone().next().is_none();
    let last_reset = full.filter_map(|usage| usage.resets_at).max();
    if has_room || last_reset.is_some() {
        context.emit(RULE, Event::Quota(last_reset));
    }
}
