//! An alert: its words, and the ways in which it reaches the user.

mod channels;

pub use channels::{Delivery, TIMEOUT};

use crate::clock::{Moment, countdown};
use crate::config::notify::AlertKind;
use crate::status::State;
use crate::summary::Summary;
use crate::text::fit;

/// What the user is told of one session. Its title and text are clean.
pub struct Alert {
    kind: AlertKind,
    /// Who and why. It starts with vord's name, so no program takes it for an option or a code.
    title: String,
    /// The project, the session's title and the detail.
    text: String,
    session: Summary,
}

impl Alert {
    pub fn new(kind: AlertKind, mut session: Summary, now: Moment) -> Self {
        // An alert may go to a push service.
        session.last_answer = None;
        Self {
            kind,
            title: format!(
                "vord: {} {}",
                fit(&session.agent, 32),
                why(kind, &session, now)
            ),
            text: text(kind, &session),
            session,
        }
    }

    pub fn title(&self) -> &str {
        &self.title
    }
}

fn why(kind: AlertKind, session: &Summary, now: Moment) -> String {
    let with_reason = |words: &str| match &session.reason {
        Some(reason) => format!("{words} ({reason})"),
        None => words.to_owned(),
    };
    match kind {
        AlertKind::NeedsYou if session.state == State::NeedsYou => with_reason("needs you"),
        AlertKind::NeedsYou => "has a question".to_owned(),
        AlertKind::Done => "is done".to_owned(),
        AlertKind::Stalled => "has stalled".to_owned(),
        AlertKind::Error => with_reason("has failed"),
        AlertKind::Limited => match session.resets_at {
            Some(at) => format!("hit a limit, which ends {}", countdown(at, now)),
            None => "hit a limit".to_owned(),
        },
        AlertKind::LimitEnded => "is past its limit".to_owned(),
    }
}

fn text(kind: AlertKind, session: &Summary) -> String {
    let mut parts = vec![fit(session.project_name(), 30)];
    if let Some(title) = &session.title {
        parts.push(fit(title, 60));
    }
    // Once a limit has ended, the detail is still the limit's message.
    if let Some(detail) = &session.detail
        && kind != AlertKind::LimitEnded
    {
        parts.push(fit(detail, 160));
    }
    parts.join(" · ")
}
