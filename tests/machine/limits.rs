//! Limit messages, their look-alikes, and reset times.

use jiff::{Timestamp, ZonedDateTime};
use vord::status::Failure;
use vord::tracker::Profile;

/// Friday, 25 December 2026, 13:00 in Berlin.
fn now() -> ZonedDateTime {
    Timestamp::from_millisecond(super::NOON.wall)
        .unwrap()
        .in_tz("Europe/Berlin")
        .unwrap()
}

/// `None` for what is no limit; else the reset in UTC, or `unknown`.
fn read(profile: &Profile, message: &str) -> Option<String> {
    let Failure::Limit(reset) = profile.rules.failure(message, &now()) else {
        return None;
    };
    Some(reset.map_or("unknown".to_owned(), |at| {
        Timestamp::from_second(at.0)
            .unwrap()
            .strftime("%F %R")
            .to_string()
    }))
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

#[test]
fn every_known_message_is_read_rightly() {
    let table =
        std::fs::read_to_string(crate::harness::fixtures().join("limit-messages.tsv")).unwrap();
    let profiles =
        ["claude", "codex", "kimi"].map(|agent| vord::agents::profile(agent, &Default::default()));
    let (mut resets, mut wrong) = (RESETS.iter(), Vec::new());
    for row in table.lines().skip(1) {
        let [agent, kind, message, form] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let expected = (kind == "limit").then(|| {
            if form.starts_with("none") {
                "unknown"
            } else {
                resets.next().unwrap()
            }
        });
        let found = read(
            profiles
                .iter()
                .find(|profile| profile.name == agent)
                .unwrap(),
            &message.replace("\\n", "\n"),
        );
        wrong.extend(
            (found.as_deref() != expected)
                .then(|| format!("{message}: {found:?}, not {expected:?}")),
        );
    }
    assert!(wrong.is_empty() && resets.next().is_none(), "{wrong:#?}");
}

#[test]
fn wordings_that_no_agent_has_used_yet_are_read_too() {
    let profile = vord::agents::profile("some-agent", &Default::default());
    let cases = [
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
    ];
    for (message, expected) in cases {
        assert_eq!(read(&profile, message).as_deref(), expected, "{message}");
    }
}

#[test]
fn every_bundled_pattern_compiles() {
    for agent in vord::agents::ALL {
        for rule in vord::agents::profile(agent.name, &Default::default())
            .rules
            .iter()
        {
            let compiles = [Some(&rule.pattern), rule.unless.as_ref()]
                .into_iter()
                .flatten()
                .all(|pattern| pattern.regex().is_some());
            assert!(compiles, "{}: {}", agent.name, rule.name);
        }
    }
}
