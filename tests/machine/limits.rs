//! Limit messages, their look-alikes, and reset times.

use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use vord::agents::profile;
use vord::config::Config;
use vord::status::Failure;
use vord::tracker::Profile;

use crate::harness::fixtures;

const ZONE: &str = "Europe/Berlin";

/// Friday, 25 December 2026, 13:00 in Berlin.
fn now() -> ZonedDateTime {
    Timestamp::from_millisecond(super::NOON.wall)
        .unwrap()
        .in_tz(ZONE)
        .unwrap()
}

/// `None` for what is no limit; else the reset in UTC, or `unknown`.
fn read(profile: &Profile, message: &str, now: &ZonedDateTime) -> Option<String> {
    match profile.rules.failure(message, now) {
        Failure::Limit(Some(reset)) => {
            let reset = Timestamp::from_second(reset.0).unwrap();
            Some(reset.strftime("%F %R").to_string())
        }
        Failure::Limit(None) => Some("unknown".to_owned()),
        _ => None,
    }
}

/// Each case is a message, and what [`read`] makes of it for any agent.
#[track_caller]
fn assert_read(cases: &[(&str, Option<&str>)]) {
    for agent in ["claude", "codex", "kimi", "some-agent"] {
        let profile = profile(agent, &Config::default());
        for &(message, expected) in cases {
            assert_eq!(
                read(&profile, message, &now()).as_deref(),
                expected,
                "{message}"
            );
        }
    }
}

/// The rows of the table that state a reset time, in its order.
const RESETS: [&str; 26] = [
    "2025-11-12 13:00",
    "2026-12-25 16:00",
    "2026-12-25 23:00",
    "2026-12-26 00:00",
    "2026-12-26 04:30",
    "2026-12-26 07:00",
    "2027-10-31 08:00",
    "2026-12-26 08:00",
    "2026-12-25 21:20",
    "2026-12-26 08:50",
    "2026-12-25 16:00",
    "2027-06-28 19:00",
    "2026-12-25 14:45",
    "2026-12-25 19:40",
    "2027-10-03 09:00",
    "2026-12-26 02:20",
    "2026-12-25 14:45",
    "2026-12-25 14:45",
    "2026-08-09 00:00",
    "2026-12-25 15:02",
    "2026-12-30 08:09",
    "2026-06-18 06:41",
    "2026-07-05 18:19",
    "2026-12-25 14:51",
    "2026-12-26 08:01",
    "2027-01-01 11:00",
];

/// The resets above that could not be right at [`now`]. Each is read an hour before its time.
const OUT_OF_REACH: [usize; 6] = [3, 4, 5, 6, 21, 22];

#[test]
fn every_known_message_is_read_rightly() {
    let table = std::fs::read_to_string(fixtures().join("limit-messages.tsv")).unwrap();
    let profiles = ["claude", "codex", "kimi"].map(|agent| profile(agent, &Config::default()));
    let mut resets = RESETS.into_iter().enumerate();
    for row in table.lines().skip(1) {
        let [agent, kind, message, form] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let mut now = now();
        let expected = if kind != "limit" {
            None
        } else if form.starts_with("none") {
            Some("unknown")
        } else {
            let (index, reset) = resets.next().unwrap();
            if OUT_OF_REACH.contains(&index) {
                let reset: Timestamp = format!("{reset}Z").parse().unwrap();
                now = (reset - SignedDuration::from_hours(1)).in_tz(ZONE).unwrap();
            }
            Some(reset)
        };
        let profile = profiles.iter().find(|it| it.name == agent).unwrap();
        let found = read(profile, &message.replace("\\n", "\n"), &now);
        assert_eq!(found.as_deref(), expected, "{message}");
    }
    assert_eq!(resets.next(), None);
}

#[test]
fn wordings_that_no_agent_has_used_yet_are_read_too() {
    assert_read(&[
        (
            "You have reached your daily limit. Try again in 1h 30m.",
            Some("2026-12-25 13:30"),
        ),
        (
            "Weekly cap hit, resets tomorrow at 9am (America/New_York)",
            Some("2026-12-26 14:00"),
        ),
        (
            "Monthly quota exhausted; renews on 1 January 2027, 00:00 UTC",
            Some("2027-01-01 00:00"),
        ),
        (
            "You've used all your credits until Monday 18:30",
            Some("2026-12-28 17:30"),
        ),
        (
            "Usage limit reached, resets 2026-12-26T09:00:00+05:30",
            Some("2026-12-26 03:30"),
        ),
        (
            "Usage limit reached, try again in an hour",
            Some("2026-12-25 13:00"),
        ),
        (
            "You've hit your team limit · resets 5pm (America/Los_An\ngeles)",
            Some("2026-12-26 01:00"),
        ),
        (
            "You've hit your limit · resets 3pm CET",
            Some("2026-12-25 14:00"),
        ),
        (
            "You've hit your limit · resets 1pm",
            Some("2026-12-25 12:00"),
        ),
        ("You've hit your limit · resets 3pm IST", Some("unknown")),
        (
            "You've hit your limit · resets 3pm (Mars/Olympus)",
            Some("unknown"),
        ),
        (
            "You've hit your limit · resets Feb 30, 3pm",
            Some("unknown"),
        ),
        ("You've hit your limit · resets 25:70", Some("unknown")),
        (
            "You've hit your limit; it resets every 5 hours",
            Some("unknown"),
        ),
        ("You are close to your weekly limit · resets 3pm", None),
        ("You've hit the rate limit. Try again in 20s.", None),
        ("Prompt is too long: token limit exceeded", None),
        ("Your usage limit was reset", None),
        ("", None),
    ]);
}

#[test]
fn a_reset_that_cannot_be_right_is_unknown() {
    let unknown = Some("unknown");
    assert_read(&[
        (
            "Usage limit reached for 5 hour. Your limit will reset at 2026-12-25 22:00:00",
            unknown,
        ),
        (
            "Usage limit reached for 5 hour. Your limit will reset at 2026-12-25 09:00:00",
            unknown,
        ),
        (
            "Usage limit reached for 5 hour. Your limit will reset at 2026-12-25 15:00:00",
            Some("2026-12-25 14:00"),
        ),
        ("5-hour limit reached · resets 11am (UTC)", unknown),
        ("Daily quota exceeded. It resets on Dec 28 at 9:00", unknown),
        ("Weekly limit reached, resets Oct 31, 9am", unknown),
        (
            "5-hour and weekly limits: limit reached, resets Dec 28, 9am",
            Some("2026-12-28 08:00"),
        ),
        (
            "You have reached your specified API usage limits. You will regain access on 2027-01-01 at 00:00 UTC.",
            Some("2027-01-01 00:00"),
        ),
    ]);
}

#[test]
fn a_limit_in_another_language_is_one_and_its_look_alikes_are_not() {
    let unknown = Some("unknown");
    assert_read(&[
        (
            "已达到 5 小时的使用上限。您的限额将在 2026-12-25 15:00:00 重置。",
            Some("2026-12-25 14:00"),
        ),
        (
            "已达到 5 小时的使用上限。您的限额将在 2026-12-25 22:00:00 重置。",
            unknown,
        ),
        (
            "您已達到每週使用上限，將於 2026-12-28 08:00 (UTC+8) 重置",
            Some("2026-12-28 00:00"),
        ),
        ("余额不足或无可用资源包，请充值。", unknown),
        ("本月额度已用完", unknown),
        ("使用量の上限に達しました", unknown),
        ("사용 한도에 도달했습니다", unknown),
        ("Has alcanzado tu límite de uso", unknown),
        ("Nutzungslimit erreicht", unknown),
        ("您当前使用该 API 的并发数过高，已达到上限", None),
        ("请求频率超过限额，请稍后重试", None),
        ("上下文长度已达到上限", None),
        ("您即将达到使用上限", None),
        ("服务器繁忙", None),
    ]);
}

#[test]
fn a_limit_on_one_feature_is_no_limit() {
    assert_read(&[
        ("Fast limit reached, fast mode paused · resets in 5m", None),
        ("You've hit your fast limit · resets in 12m", None),
        ("Web search limit reached. Try again in 2 hours", None),
        ("Image generation quota exceeded", None),
        ("Opus limit reached, now using Sonnet", None),
        (
            "You've hit your usage limit. Try switching to another model.",
            Some("unknown"),
        ),
    ]);
}

#[test]
fn every_bundled_pattern_compiles() {
    for agent in vord::agents::ALL {
        for rule in profile(agent.name, &Config::default()).rules.iter() {
            for pattern in std::iter::once(&rule.pattern).chain(&rule.unless) {
                assert!(pattern.regex().is_some(), "{}: {}", agent.name, rule.name);
            }
        }
    }
}
