//! Claude's model, the fill of its context, and the quota that vord's mod passes on.

use serde_json::Value;

use crate::clock::UnixTime;
use crate::json;
use crate::quota::Usage;
use crate::tracker::Context;

/// The parts of a response's usage that were in the context.
const INPUT_FIELDS: [&str; 3] = [
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
];

/// The transcript tells the tokens in the context. Only the mod and the Stop hook tell its size.
#[derive(Default)]
pub struct Gauges {
    tokens: Option<u64>,
    window: Option<u64>,
}

impl Gauges {
    /// Takes a hook of the main agent.
    pub fn follow_hook(&mut self, event: &str, hook: &Value, context: &mut Context) {
        if let Some(model) = hook["model"].as_str() {
            context.about.uses_model(model);
        }
        if event == "SessionStart" && hook["source"] != "resume" {
            self.tokens = None;
        }
        if let Some(window) = hook["context_window"]["context_window_size"].as_u64() {
            self.window = Some(window);
        }
        context.about.fills_context(self.tokens, self.window);
    }

    /// Takes a response from the transcript.
    pub fn follow_message(&mut self, message: &Value, context: &mut Context) {
        // Claude writes some messages itself.
        let Some(model) = message["model"].as_str().filter(|it| *it != "<synthetic>") else {
            return;
        };
        context.about.uses_model(model);
        let counts = INPUT_FIELDS.map(|field| message["usage"][field].as_u64());
        self.tokens = counts.into_iter().flatten().reduce(u64::saturating_add);
        context.about.fills_context(self.tokens, self.window);
    }

    pub fn follow_measure(&mut self, measure: &Value, context: &mut Context) {
        context.about.has_quota_source = true;
        self.tokens = measure["context"]["tokens"].as_u64();
        self.window = measure["context"]["window"].as_u64();
        context.about.fills_context(self.tokens, self.window);

        // Each measurement repeats the last response's figures. The cost grows with an answer.
        let changed = measure["changed"].as_array();
        let has_changed = |unit: &str| changed.is_some_and(|all| all.iter().any(|it| it == unit));
        let is_answered = has_changed("cost");
        if is_answered || has_changed("rateLimits") {
            let windows = measure["rateLimits"].as_array().into_iter().flatten();
            context.read_quota(windows.filter_map(usage).collect(), is_answered);
        }
    }
}

/// Each window is a limit of its own, which a refusal names in the same words.
fn usage(window: &Value) -> Option<Usage> {
    let kind = window["kind"].as_str()?;
    let name = kind.replace("five_hour", "5h").replace("seven_day", "7d");
    let resets_at = json::time(&window["resetsAt"]).map(UnixTime::from_wall);
    let used_percent = window["percentUsed"].as_f64()?;
    Usage::new(&name.replace('_', " "), kind, used_percent, resets_at)
}
