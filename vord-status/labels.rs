//! A session's state and wait in words, the counts of the lights, and what is in doubt.

use vord::clock::{DAY, Moment, UnixTime, countdown, local_time, span};
use vord::sources::hosts::{Reach, Standing};
use vord::status::{Light, Reason, State};
use vord::summary::{Counts, Open, Summary, WallTime};
use vord::text::fit;

use crate::overview::Overview;
use crate::style::{Span, Symbols, Tint};

const HOST_WIDTH: usize = 20;
/// Stands before the title of an agent that was not started with vord-wrap.
pub const UNWRAPPED_MARK: &str = "~ ";

/// The order in which counts are shown.
const LIGHTS: [Light; 5] = [
    Light::Amber,
    Light::Red,
    Light::Hourglass,
    Light::Green,
    Light::Grey,
];

/// `needs you: permission`.
pub fn state(session: &Summary) -> String {
    match cause(session) {
        Some(cause) => format!("{}: {cause}", bare_state(session)),
        None => bare_state(session),
    }
}

/// `permission`: the light beside it says the rest.
pub fn short_state(session: &Summary) -> String {
    match session.reason {
        _ if session.unreachable => "unreachable".to_owned(),
        _ if session.stale => "stale".to_owned(),
        Some(Open::Known(Reason::Provider)) => "error".to_owned(),
        Some(Open::Known(Reason::Auth)) => "auth error".to_owned(),
        _ => cause(session).unwrap_or_else(|| bare_state(session)),
    }
}

fn bare_state(session: &Summary) -> String {
    match session.state.known() {
        Some(state) => state.label().to_owned(),
        None => session.state.to_string().replace('_', " "),
    }
}

fn cause(session: &Summary) -> Option<String> {
    if session.unreachable {
        return Some("unreachable".to_owned());
    }
    if session.stale {
        return Some("stale".to_owned());
    }
    match session.reason.as_ref()? {
        Open::Known(Reason::Turn | Reason::Seen) => None,
        Open::Known(Reason::Timeout) => Some("unread".to_owned()),
        reason => Some(reason.to_string().replace('_', " ")),
    }
}

/// `waiting 42s`, `in 1h 45m (20:50)`, `wakes in 9m`, `3m ago` or `3m`.
pub fn time(session: &Summary, now: Moment) -> String {
    if let Some(at) = session.wakes_at {
        return format!("wakes {}", time_until(at, now));
    }
    match session.resets_at {
        Some(at) => countdown(at, now),
        None if session.state == State::Limited => "reset unknown".to_owned(),
        None if session.is_owed_attention() => format!("waiting {}", age(session.since, now)),
        None if !session.is_alive() => format!("{} ago", age(session.since, now)),
        None => age(session.since, now),
    }
}

/// `limited until 16:01`, for a limit with a known end.
pub fn limit(session: &Summary, now: Moment) -> Option<String> {
    limit_until(session, now, "%b %-d %H:%M")
}

/// Like [`limit`], but an end that is a day or more away has only its date.
pub fn short_limit(session: &Summary, now: Moment) -> Option<String> {
    limit_until(session, now, "%b %-d")
}

fn limit_until(session: &Summary, now: Moment, far_form: &str) -> Option<String> {
    if session.state != State::Limited || session.stale {
        return None;
    }
    let at = session.resets_at?;
    let is_near = WallTime::from(at).since(now.into()) < DAY;
    let form = if is_near { "%H:%M" } else { far_form };
    Some(format!("limited until {}", local_time(at, form)?))
}

fn time_until(at: UnixTime, now: Moment) -> String {
    format!("in {}", span(WallTime::from(at).since(now.into())))
}

/// `3m`.
pub fn age(then: WallTime, now: Moment) -> String {
    span(WallTime::from(now).since(then))
}

/// Not yet cleaned.
pub fn title(session: &Summary) -> &str {
    match &session.title {
        Some(title) => title,
        None => session.project_name(),
    }
}

/// `build:` before `text`, for a session on that host.
pub fn with_host(session: &Summary, text: &str) -> String {
    match &session.host {
        Some(host) => format!("{}:{text}", fit(host, HOST_WIDTH)),
        None => text.to_owned(),
    }
}

/// `🟡2` and `🟢3`: one for each light that is on.
pub fn counts(counts: &Counts, symbols: Symbols) -> Vec<Span> {
    let lit = LIGHTS.into_iter().filter(|&light| counts.get(light) > 0);
    lit.map(|light| {
        let tint = Tint::Light(light);
        tint.on(format!("{}{}", symbols.of(tint), counts.get(light)))
    })
    .collect()
}

/// `(1 stale, read error)`: why the counts may be wrong.
pub fn caveat(overview: &Overview) -> Option<String> {
    let mut doubts: Vec<String> = Vec::new();
    let stale = overview.sessions().filter(|it| it.stale && !it.unreachable);
    let stale = stale.count();
    if stale > 0 {
        doubts.push(format!("{stale} stale"));
    }
    if !overview.warnings.is_empty() {
        doubts.push("read error".to_owned());
    }
    let hosts = overview.hosts.iter();
    match hosts
        .filter(|it| matches!(it.reach, Reach::Unreachable(_)))
        .count()
    {
        0 if overview.lacks_hosts() => doubts.push("connecting".to_owned()),
        0 => {}
        1 => doubts.push("1 host unreachable".to_owned()),
        count => doubts.push(format!("{count} hosts unreachable")),
    }
    if doubts.is_empty() {
        return None;
    }
    Some(format!("({})", doubts.join(", ")))
}

/// A sentence with the cause for each.
pub fn unreachable_hosts(overview: &Overview) -> Vec<String> {
    let mut sentences = Vec::new();
    for Standing { name, reach } in &overview.hosts {
        if let Reach::Unreachable(cause) = reach {
            sentences.push(format!("{name} is unreachable: {cause}"));
        }
    }
    sentences
}

/// Each reason why sessions may be missing.
pub fn problems(overview: &Overview) -> Vec<String> {
    [overview.warnings.clone(), unreachable_hosts(overview)].concat()
}

/// The line under a table, after an interruption.
pub fn restore_hint(overview: &Overview) -> Option<String> {
    match overview.restorable {
        0 => None,
        1 => Some("1 session was cut off; `vord-history restore` brings it back".to_owned()),
        count => Some(format!(
            "{count} sessions were cut off; `vord-history restore` brings them back"
        )),
    }
}

pub fn why_empty(overview: &Overview) -> &'static str {
    if !overview.warnings.is_empty() {
        "no session could be read; run `vord-status doctor`"
    } else if overview.lacks_hosts() {
        "no session is known, and a host has not answered"
    } else if overview.is_filtered {
        "no session fits these filters"
    } else if overview.restorable > 0 {
        "no session runs"
    } else {
        "no sessions; start one with `vord-wrap AGENT`"
    }
}
