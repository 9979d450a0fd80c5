//! Reads the reset time out of a limit message. A time that cannot be read in full, or cannot be
//! right, stays unknown.

use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use regex::{Captures, Regex};

use crate::clock::UnixTime;

const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
/// The words that lead up to a reset time.
const CUE: &str = r"(?:reset(?:s|ting)?|again|retry|automatically|until|renews?|refresh(?:es|ed)?
    |resumes?|available|access|restored|[将將][在于於]|重置[时時][间間][为為：]?):?";
/// Messages leave out the seconds, so a time just past is this one and not tomorrow's.
const JUST_PAST: SignedDuration = SignedDuration::from_mins(2);
/// A window may end this much later than its length says, since vendors round up to the hour.
const ROUNDING: SignedDuration = SignedDuration::from_hours(1);
const HOUR: SignedDuration = SignedDuration::from_hours(1);
const DAY: SignedDuration = SignedDuration::from_hours(24);
const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
const MONTH: SignedDuration = SignedDuration::from_hours(31 * 24);
const MAX_WAIT: SignedDuration = SignedDuration::from_hours(400 * 24);

/// Word boundaries and digits are ASCII, which keeps the compiled patterns small.
fn pattern(source: &str) -> Regex {
    let unicode_cue = format!("(?u:{CUE})");
    Regex::new(&format!("(?x-u){}", source.replace("CUE", &unicode_cue)))
        .expect("the pattern is fixed")
}

static EPOCH: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\||CUE\ at)\ ?(\d{10})\b"));
static RELATIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"CUE\ (?:in|after)\ (?:about\ |~)?((?:(?:\d+(?:\.\d+)?\ ?|an?\ )[a-z]+,?\ ?(?:and\ )?)+)",
    )
});
static AMOUNT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:(?P<number>\d+(?:\.\d+)?)\ ?|\ban?\ )(?P<unit>[a-z]+)"));
static ABSOLUTE: LazyLock<Regex> = LazyLock::new(|| {
    let months = MONTHS.join("|");
    let weekdays = WEEKDAYS.join("|");
    pattern(&format!(
        r"CUE\ ?(?:(?:at|on|after)\ )?
        (?:(?P<named_day>today|tomorrow|{weekdays})[a-z]*,?\ )?
        (?: (?P<iso>\d{{4}}-\d\d-\d\d),?[\ t]
          | (?: (?P<month>{months})[a-z]*\.?\ (?P<day>\d\d?)(?:st|nd|rd|th)?
              | (?P<day_first>\d\d?)(?:st|nd|rd|th)?\ (?P<month_second>{months})[a-z]* )
            ,?\ (?:(?P<year>\d{{4}}),?\ )? )?
        (?:at\ )?
        (?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?)?
        (?:\ ?(?P<half>[ap])\.?m\b\.?)?"
    ))
});
static ZONE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\ ?(?:\(|(?u:（))?(?:
          (?P<name>[a-z_]+/[a-z0-9_/+-]*[a-z0-9](?:\ [a-z_]+\))?)
        | (?:utc|gmt|z\b)?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?\b
        | (?P<utc>utc|gmt|z)\b
        | (?P<short>[a-z]{1,2}[sd]t|[ecmp]t|[cew]et|msk|sgt|hkt)\b )",
    )
});
static WINDOW: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?P<hours>\d\d?)[\ -]?(?:hours?\b|hrs?\b|h\b|(?u:[个個]?小[时時]|時間|시간))
        | \b(?P<days>\d\d?)[\ -]?(?:days?\b|(?u:天))
        | (?P<hourly>hourly) | (?P<daily>daily|(?u:每[日天]))
        | (?P<weekly>week|(?u:[周週])) | (?P<monthly>month|(?u:[每本]月))",
    )
});

/// `text` is one line in lower case. A time without a zone is taken to be in that of `now`.
pub fn read(text: &str, now: &ZonedDateTime) -> Option<UnixTime> {
    if let Some(found) = EPOCH.captures(text) {
        return found[1].parse().ok().map(UnixTime);
    }
    let wait = RELATIVE.captures(text).and_then(|found| span(&found[1]));
    let reset = match wait {
        Some(wait) => now.timestamp().checked_add(wait).ok()?,
        None => ABSOLUTE
            .captures_iter(text)
            .find_map(|found| absolute(text, &found, now))?,
    };
    Some(UnixTime(reset.as_second()))
}

/// Adds up amounts such as `3 hours 2 minutes`, to whole seconds.
fn span(text: &str) -> Option<SignedDuration> {
    let amounts = AMOUNT.captures_iter(text).map_while(|found| amount(&found));
    let seconds = amounts.reduce(|sum, next| sum + next)?;
    let total = SignedDuration::try_from_secs_f64(seconds.ceil()).ok()?;
    (total < MAX_WAIT).then_some(total)
}

/// In seconds.
fn amount(found: &Captures) -> Option<f64> {
    let unit = match &found["unit"] {
        "s" | "sec" | "secs" | "second" | "seconds" => SignedDuration::from_secs(1),
        "m" | "min" | "mins" | "minute" | "minutes" => SignedDuration::from_mins(1),
        "h" | "hr" | "hrs" | "hour" | "hours" => HOUR,
        "d" | "day" | "days" => DAY,
        "w" | "week" | "weeks" => WEEK,
        _ => return None,
    };
    let number = match group(found, "number") {
        Some(digits) => digits.parse().ok()?,
        None => 1.0,
    };
    Some(number * unit.as_secs_f64())
}

/// The time that one match of [`ABSOLUTE`] in `text` states.
fn absolute(text: &str, found: &Captures, now: &ZonedDateTime) -> Option<Timestamp> {
    let stated_zone = ZONE.captures(&text[found.get_match().end()..]);
    let zone = match &stated_zone {
        Some(stated) => zone(stated, now)?,
        None => now.time_zone().clone(),
    };
    let reset = on_calendar(found, clock_time(found)?, &now.with_time_zone(zone))?;
    let has_date = ["iso", "month", "month_second"]
        .iter()
        .any(|name| found.name(name).is_some());
    let is_guess = stated_zone.is_none() || !has_date;
    (!is_guess || can_be_right(text, reset.duration_since(now.timestamp()))).then_some(reset)
}

/// A limit cannot end before it was hit, nor last longer than the window that the message names.
/// Where it seems to, the zone or the day has been guessed wrongly.
fn can_be_right(text: &str, wait: SignedDuration) -> bool {
    let windows = WINDOW
        .captures_iter(text)
        .filter_map(|found| window(&found));
    let longest = windows.max().unwrap_or(MAX_WAIT);
    -JUST_PAST <= wait && wait <= longest + ROUNDING
}

fn window(found: &Captures) -> Option<SignedDuration> {
    if let Some(hours) = number::<i32>(found, "hours") {
        return HOUR.checked_mul(hours);
    }
    if let Some(days) = number::<i32>(found, "days") {
        return DAY.checked_mul(days);
    }
    let named = [
        ("hourly", HOUR),
        ("daily", DAY),
        ("weekly", WEEK),
        ("monthly", MONTH),
    ];
    let (_, length) = named.iter().find(|(name, _)| found.name(name).is_some())?;
    Some(*length)
}

fn clock_time(found: &Captures) -> Option<Time> {
    let minute = number(found, "minute");
    let hour = match (number::<i8>(found, "hour")?, group(found, "half")) {
        (hour @ 1..=12, Some("a")) => hour % 12,
        (hour @ 1..=12, Some(_)) => hour % 12 + 12,
        (hour, None) if minute.is_some() => hour,
        _ => return None,
    };
    let second = number(found, "second");
    Time::new(hour, minute.unwrap_or(0), second.unwrap_or(0), 0).ok()
}

/// Puts the time on the date that is stated, or else on the first date that fits. `now` is in the
/// zone of the message.
fn on_calendar(found: &Captures, time: Time, now: &ZonedDateTime) -> Option<Timestamp> {
    let today = now.date();
    let on = |date: Date| {
        let zoned = date
            .to_datetime(time)
            .to_zoned_datetime(now.time_zone().clone());
        zoned.ok().map(|zoned| zoned.timestamp())
    };
    if let Some(date) = group(found, "iso") {
        return on(date.parse().ok()?);
    }
    if let Some(month) = group(found, "month").or(group(found, "month_second")) {
        let (month, _) = (1..).zip(MONTHS).find(|&(_, name)| name == month)?;
        let day = number(found, "day").or(number(found, "day_first"))?;
        let in_year = |year: i16| on(Date::new(year, month, day).ok()?);
        if let Some(year) = number(found, "year") {
            return in_year(year);
        }
        let mut candidates = (today.year() - 1..=today.year() + 1).filter_map(in_year);
        return candidates.find(|&at| at >= now.timestamp() - DAY);
    }
    match group(found, "named_day") {
        Some("today") => on(today),
        Some("tomorrow") => on(today.tomorrow().ok()?),
        weekday => {
            let days = std::iter::successors(today.yesterday().ok(), |day| day.tomorrow().ok());
            let fits = |day: &Date| weekday.is_none_or(|name| name == weekday_of(*day));
            let mut candidates = days.take(10).filter(fits).filter_map(on);
            candidates.find(|&at| at >= now.timestamp() - JUST_PAST)
        }
    }
}

fn weekday_of(day: Date) -> &'static str {
    WEEKDAYS[day.weekday().to_monday_zero_offset() as usize]
}

/// The zone that one match of [`ZONE`] names.
fn zone(found: &Captures, now: &ZonedDateTime) -> Option<TimeZone> {
    if let Some(name) = group(found, "name") {
        return TimeZone::get(name).ok();
    }
    if let Some(sign) = group(found, "sign") {
        let minutes = number::<i32>(found, "hours")? * 60 + number(found, "minutes").unwrap_or(0);
        let east = Offset::from_seconds(minutes * 60).ok()?;
        return Some(TimeZone::fixed(if sign == "-" { -east } else { east }));
    }
    if let Some(short) = group(found, "short") {
        // Abbreviations are ambiguous around the world, so only the local zone's own is understood.
        let is_local = now.strftime("%Z").to_string().eq_ignore_ascii_case(short);
        return is_local.then(|| now.time_zone().clone());
    }
    Some(TimeZone::UTC)
}

fn group<'a>(found: &Captures<'a>, name: &str) -> Option<&'a str> {
    found.name(name).map(|group| group.as_str())
}

fn number<T: std::str::FromStr>(found: &Captures, name: &str) -> Option<T> {
    group(found, name)?.parse().ok()
}
