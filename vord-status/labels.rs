//! A session's state and wait in words, and the counts of the lights.

use vord::clock::{countdown, span};
use vord::status::{Light, Reason, State};
use vord::store::Session;

use crate::style::{Span, Symbols, Tint};

/// The order in which counts are shown.
pub const LIGHTS: [Light; 5] = [
    Light::Amber,
    Light::Red,
    Light::Hourglass,
    Light::Green,
    Light::Grey,
];

/// `needs you: permission`.
pub fn state(session: &Session) -> String {
    let label = session.status.state.label();
    cause(session).map_or_else(|| label.to_owned(), |cause| format!("{label}: {cause}"))
}

/// `permission`: the light beside it says the rest.
pub fn short_state(session: &Session) -> String {
    match session.status.reason {
        Some(Reason::Provider) => "error".to_owned(),
        Some(Reason::Auth) => "auth error".to_owned(),
        _ => cause(session).unwrap_or_else(|| session.status.state.label().to_owned()),
    }
}

fn cause(session: &Session) -> Option<String> {
    match session.status.reason {
        _ if session.is_stale() => Some("stale".to_owned()),
        None | Some(Reason::Turn | Reason::Seen) => None,
        Some(Reason::Timeout) => Some("unread".to_owned()),
        Some(reason) => Some(reason.to_string().replace('_', " ")),
    }
}

/// `waiting 42s`, `in 1h 45m (20:50)`, `3m ago` or `3m`.
pub fn time(session: &Session) -> String {
    match session.status.resets_at {
        Some(at) => countdown(at, session.read_at),
        None if session.status.state == State::Limited => "reset unknown".to_owned(),
        None if session.is_owed_attention() => format!("waiting {}", short_time(session)),
        None if !session.alive => format!("{} ago", short_time(session)),
        None => short_time(session),
    }
}

pub fn short_time(session: &Session) -> String {
    let now = session.read_at.wall;
    match session.status.resets_at {
        Some(at) => format!("in {}", span(at.wall().saturating_sub(now))),
        None => span(now.saturating_sub(session.status.since)),
    }
}

pub fn title(session: &Session) -> &str {
    session
        .record
        .title()
        .unwrap_or_else(|| session.record.place.project_name())
}

pub fn count(sessions: &[&Session], light: Light) -> usize {
    sessions
        .iter()
        .filter(|session| session.light() == light)
        .count()
}

/// `🟡2 🟢3`.
pub fn counts(sessions: &[&Session], symbols: Symbols) -> Vec<Span> {
    let lit = LIGHTS
        .iter()
        .map(|&light| (Tint::Light(light), count(sessions, light)))
        .filter(|(_, n)| *n > 0);
    lit.flat_map(|(tint, n)| {
        [
            Tint::Plain.on(" "),
            tint.on(format!("{}{n}", symbols.of(tint))),
        ]
    })
    .skip(1)
    .collect()
}
