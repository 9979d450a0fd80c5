//! Reads the reset time out of a limit message. What it cannot read in full it leaves unknown.

use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, ZonedDateTime};
use regex::{Captures, Regex};

use crate::clock::UnixTime;
const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const CUE: &str = r"(?:reset(?:s|ting)?|again|retry|automatically|until|renews?|refresh(?:es|ed)?|resumes?|available):?";
/// Messages leave out the seconds, so a time just past is this one and not tomorrow's.
const JUST_PAST: SignedDuration = SignedDuration::from_mins(2);

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?x-u){source}")).expect("the pattern is fixed")
}

static EPOCH: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?:\||{CUE}\ at)\ ?(\d{{10}})\b")));
static RELATIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"{CUE}\ (?:in|after)\ (?:about\ |~)?((?:(?:\d+(?:\.\d+)?\ ?|an?\ )[a-z]+,?\ ?(?:and\ )?)+)"
    ))
});
static AMOUNT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:(\d+(?:\.\d+)?)\ ?|\ban?\ )([a-z]+)"));
static ABSOLUTE: LazyLock<Regex> = LazyLock::new(|| {
    let (months, weekdays) = (MONTHS.join("|"), WEEKDAYS.join("|"));
    pattern(&format!(
        r"{CUE}\ (?:(?:at|on|after)\ )?
        (?:(?P<word>today|tomorrow|{weekdays})[a-z]*,?\ )?
        (?: (?P<iso>\d{{4}}-\d\d-\d\d)[\ t]
          | (?: (?P<month>{months})[a-z]*\.?\ (?P<day>\d\d?)(?:st|nd|rd|th)?
              | (?P<day_first>\d\d?)(?:st|nd|rd|th)?\ (?P<month_second>{months})[a-z]* )
            ,?\ (?:(?P<year>\d{{4}}),?\ )? )?
        (?:at\ )?
        (?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?)?(?:\ ?(?P<half>[ap])\.?m\b\.?)?
        (?P<rest>[\x00-\x7f]*)"
    ))
});
static ZONE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\ ?\(?(?:
          (?P<name>[a-z_]+/[a-z0-9_/+-]*[a-z0-9](?:\ [a-z_]+\))?)
        | (?:utc|gmt|z\b)?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?\b
        | (?P<utc>utc|gmt|z)\b
        | (?P<short>[a-z]{1,2}[sd]t|[ecmp]t|[cew]et|msk|sgt|hkt)\b )",
    )
});

/// Unix seconds. `text` is one line in lower case; a time without a zone is in that of `now`.
pub fn read(text: &str, now: &ZonedDateTime) -> Option<UnixTime> {
    if let Some(found) = EPOCH.captures(text) {
        return found[1].parse().ok().map(UnixTime);
    }
    let relative = RELATIVE
        .captures(text)
        .and_then(|found| duration(&found[1]));
    relative
        .map(|seconds| UnixTime(now.timestamp().as_second() + seconds))
        .or_else(|| {
            let mut starts = std::iter::successors(ABSOLUTE.captures(text), |found| {
                ABSOLUTE.captures_at(text, found.name("rest")?.start())
            });
            starts.find_map(|found| absolute(&found, now))
        })
}

fn duration(text: &str) -> Option<i64> {
    let seconds = |found: Captures| {
        let unit = match found[2]
            .strip_suffix('s')
            .filter(|unit| unit.len() > 1)
            .unwrap_or(&found[2])
        {
            "s" | "sec" | "second" => 1.0,
            "m" | "min" | "minute" => 60.0,
            "h" | "hr" | "hour" => 3600.0,
            "d" | "day" => 86_400.0,
            "w" | "week" => 604_800.0,
            _ => return None,
        };
        Some(
            unit * found
                .get(1)
                .map_or(Ok(1.0), |number| number.as_str().parse::<f64>())
                .ok()?,
        )
    };
    let total = AMOUNT
        .captures_iter(text)
        .map_while(seconds)
        .reduce(|a, b| a + b)?;
    (total < 400.0 * 86_400.0).then(|| total.ceil() as i64)
}

fn absolute(found: &Captures, now: &ZonedDateTime) -> Option<UnixTime> {
    let text = |name: &str| found.name(name).map(|group| group.as_str());
    let number = |name: &str| text(name).and_then(|digits| digits.parse::<i8>().ok());
    let hour = match (number("hour")?, text("half")) {
        (hour @ 1..=12, Some(half)) => hour % 12 + if half == "p" { 12 } else { 0 },
        (hour, None) if text("minute").is_some() => hour,
        _ => return None,
    };
    let time = Time::new(
        hour,
        number("minute").unwrap_or(0),
        number("second").unwrap_or(0),
        0,
    )
    .ok()?;
    let zone = zone(&found["rest"], now)?;
    let today = now.with_time_zone(zone.clone()).date();
    let on = |date: Date| {
        date.to_datetime(time)
            .to_zoned_datetime(zone.clone())
            .ok()
            .map(|at| at.timestamp())
    };
    let not_before =
        |slack: SignedDuration, date: Date| on(date).filter(|&at| at >= now.timestamp() - slack);
    let days = || std::iter::successors(today.yesterday().ok(), |day| day.tomorrow().ok()).take(10);
    let month = text("month")
        .or(text("month_second"))
        .and_then(|name| MONTHS.iter().position(|&month| month == name));
    let at = match (text("iso"), month, text("word")) {
        (Some(date), ..) => on(date.parse().ok()?),
        (_, Some(month), _) => {
            let date = |year: i16| {
                Date::new(
                    year,
                    month as i8 + 1,
                    number("day").or(number("day_first"))?,
                )
                .ok()
            };
            match text("year") {
                Some(year) => on(date(year.parse().ok()?)?),
                None => (-1..=1).find_map(|step| {
                    not_before(SignedDuration::from_hours(24), date(today.year() + step)?)
                }),
            }
        }
        (.., Some("today")) => on(today),
        (.., Some("tomorrow")) => on(today.tomorrow().ok()?),
        (.., weekday) => days()
            .filter(|day| {
                weekday.is_none_or(|name| {
                    WEEKDAYS[day.weekday().to_monday_zero_offset() as usize] == name
                })
            })
            .find_map(|day| not_before(JUST_PAST, day)),
    };
    at.map(|at| UnixTime(at.as_second()))
}

fn zone(rest: &str, now: &ZonedDateTime) -> Option<TimeZone> {
    let Some(found) = ZONE.captures(rest) else {
        return Some(now.time_zone().clone());
    };
    let number = |name: &str| {
        found
            .name(name)
            .and_then(|digits| digits.as_str().parse::<i32>().ok())
            .unwrap_or(0)
    };
    if let Some(name) = found.name("name") {
        TimeZone::get(name.as_str()).ok()
    } else if let Some(sign) = found.name("sign") {
        let seconds = number("hours") * 3600 + number("minutes") * 60;
        Offset::from_seconds(if sign.as_str() == "-" {
            -seconds
        } else {
            seconds
        })
        .ok()
        .map(TimeZone::fixed)
    } else if let Some(short) = found.name("short") {
        // Abbreviations are ambiguous around the world, so only the local zone's own is understood.
        now.strftime("%Z")
            .to_string()
            .eq_ignore_ascii_case(short.as_str())
            .then(|| now.time_zone().clone())
    } else {
        Some(TimeZone::UTC)
    }
}
