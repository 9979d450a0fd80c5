//! Quota readings, the model and the context's fill: from the agents' signals to an account's windows.

use serde_json::{Value, json};
use vord::clock::{DAY, HOUR, MINUTE, Millis, SECOND};
use vord::quota::{Quota, Reading, Usage};

use super::NOON;
use super::clocked::Clocked;
use super::judge::{EVERYTHING, replay_until};
use super::recording::named;

fn account() -> Quota {
    Quota {
        version: 1,
        agent: "agent".to_owned(),
        account: "/account".to_owned(),
        windows: Vec::new(),
    }
}

/// An answer that tells one window. Its times count from noon.
fn reading(percent: f64, asked: Millis, read: Millis, resets: Millis) -> Reading {
    let resets_at = Some((NOON + resets).unix_time());
    Reading {
        usages: vec![Usage::new("5h", "plan", percent, resets_at).unwrap()],
        is_answered: true,
        asked_at: NOON.wall + asked,
        read_at: NOON.wall + read,
    }
}

fn after(readings: &[Reading]) -> Quota {
    let mut quota = account();
    for reading in readings {
        quota.add(reading);
    }
    quota
}

fn percents(quota: &Quota) -> Vec<f64> {
    let windows = quota.windows.iter();
    windows.map(|window| window.usage.used_percent).collect()
}

fn replayed(name: &str) -> Clocked {
    replay_until(named(name), EVERYTHING, Millis::MAX)
}

#[test]
fn only_an_answer_with_room_that_was_asked_for_after_the_limit_ends_it() {
    let hit = NOON.wall + MINUTE;
    let later = reading(3.0, 2 * MINUTE, 3 * MINUTE, HOUR);
    let refusal = Reading {
        is_answered: false,
        ..later.clone()
    };
    let mut full_week = later.clone();
    full_week
        .usages
        .extend(Usage::new("7d", "week", 100.0, None));
    let slow = reading(97.0, 0, 3 * MINUTE, HOUR);
    let full_again = reading(100.0, 4 * MINUTE, 5 * MINUTE, HOUR);
    for readings in [
        vec![refusal],
        vec![full_week],
        vec![slow],
        vec![later.clone(), full_again],
    ] {
        assert!(
            !after(&readings).has_room_since("plan", hit),
            "{readings:?}"
        );
    }
    let quota = after(&[later]);
    assert!(quota.has_room_since("plan", hit));
    assert!(!quota.has_room_since("spend", hit));
}

#[test]
fn a_lower_figure_counts_only_if_it_was_asked_for_after_the_last() {
    let full = reading(100.0, MINUTE, 2 * MINUTE, HOUR);
    let slow = reading(97.0, 0, 3 * MINUTE, HOUR);
    let refilled = reading(3.0, 3 * MINUTE, 4 * MINUTE, HOUR);
    let clock_set_back = reading(5.0, -HOUR, -HOUR, HOUR);
    for (next, percent) in [(slow, 100.0), (refilled, 3.0), (clock_set_back, 5.0)] {
        assert_eq!(percents(&after(&[full.clone(), next])), [percent]);
    }
}

#[test]
fn a_window_lapses_at_its_reset_and_without_one_after_a_day() {
    let mut both = reading(50.0, 0, 0, HOUR);
    both.usages.extend(Usage::new("spend", "spend", 7.0, None));
    let mut quota = after(&[both]);
    for (at, left) in [(HOUR - 1, &[50.0, 7.0][..]), (HOUR, &[7.0]), (DAY, &[])] {
        quota.drop_lapsed(NOON.wall + at);
        assert_eq!(percents(&quota), left);
    }
}

#[test]
fn a_window_alerts_at_ninety_percent_once_between_two_resets() {
    let mut quota = account();
    for (percent, at, resets, alerts) in [
        (89.9, 0, HOUR, 0),
        (90.0, MINUTE, HOUR, 1),
        (80.0, 2 * MINUTE, HOUR, 0),
        (100.0, 3 * MINUTE, HOUR + SECOND, 0),
        (95.0, 2 * HOUR, 6 * HOUR, 1),
    ] {
        quota.add(&reading(percent, at, at, resets));
        assert_eq!(quota.claim_alerts().len(), alerts, "at {percent}");
    }
}

#[test]
fn each_recorded_limit_is_named_as_its_window_is_or_not_at_all() {
    for (recording, limit) in [
        ("claude/limit_five_hour", Some("five_hour")),
        ("claude/limit_api_credit", None),
        ("codex/limit_without_reset", Some("codex")),
        ("codex/limit_for_model", Some("codex_astra")),
        ("codex/limit_spend_cap", None),
        ("codex/limit_credits", None),
        ("codex/limit_api_quota", None),
    ] {
        let meter = replayed(recording).tracker.meter;
        assert_eq!(meter.hit_limit.as_deref(), limit, "{recording}");
        assert!(meter.pending.iter().all(|it| !it.is_answered));
    }
}

#[test]
fn each_recorded_agent_tells_its_model_and_its_context() {
    for (agent, model, percent) in [
        ("claude", "claude-opus-5-6", Some(0)),
        ("claude-2.1.220", "claude-opus-5", None),
        ("codex", "gpt-6.3-astra", Some(0)),
        ("kimi", "scripted-large", Some(1)),
    ] {
        let about = replayed(&format!("{agent}/plain_turn"))
            .tracker
            .record
            .about;
        assert_eq!(about.model.as_deref(), Some(model));
        assert_eq!(about.context_percent, percent, "{agent}");
    }
}

fn measure(claude: &mut Clocked, changed: &[&str], windows: &Value) {
    let context = json!({"tokens": 50_000, "window": 200_000});
    let measure = json!({"changed": changed, "context": context, "rateLimits": windows});
    let payload = json!({"vord_measure": measure});
    claude.tracker.hook(&payload, claude.now);
}

#[test]
fn claudes_repeated_empty_and_broken_figures_are_no_readings() {
    let mut claude = Clocked::start("claude");
    let windows = json!([
        {"kind": "five_hour", "percentUsed": 23.5, "resetsAt": "2026-12-25T13:00:00.000Z"},
        {"kind": "seven_day", "percentUsed": -1},
        {"kind": "", "percentUsed": 5},
        "oops",
    ]);
    measure(&mut claude, &["cost", "rateLimits"], &windows);
    measure(&mut claude, &["context"], &windows);
    measure(&mut claude, &["cost", "rateLimits"], &json!([]));
    let [reading] = &claude.tracker.meter.pending[..] else {
        panic!("not one reading")
    };
    let reset = Some((NOON + HOUR).unix_time());
    let usage = Usage::new("5h", "five_hour", 23.5, reset).unwrap();
    assert_eq!(reading.usages, [usage]);

    assert_eq!(claude.tracker.record.about.context_percent, Some(25));
    claude.hook("SessionStart", json!({"source": "compact"}));
    assert_eq!(claude.tracker.record.about.context_percent, None);
}

#[test]
fn codexs_figures_from_before_a_resume_are_no_reading_even_when_it_repeats_them() {
    let count = |total: u64| {
        let tokens = json!({"total_tokens": total});
        let info = json!({
            "total_token_usage": tokens, "last_token_usage": tokens, "model_context_window": 1000,
        });
        let limits = json!({"primary": {"used_percent": 12.0, "window_minutes": 300}});
        let payload = json!({"type": "token_count", "info": info, "rate_limits": limits});
        json!({"type": "event_msg", "payload": payload})
    };
    let mut codex = Clocked::start("codex");
    let meta = json!({"type": "session_meta", "payload": {"id": "one", "source": "cli"}});
    codex.backlog("rollout", meta);
    codex.backlog("rollout", count(400));
    assert_eq!(codex.tracker.record.about.context_percent, Some(40));
    codex.line("rollout", count(400));
    assert!(codex.tracker.meter.pending.is_empty());
    codex.line("rollout", count(500));
    assert!(codex.tracker.meter.pending[0].is_answered);
}
