//! What an alert says.

use std::path::Path;

use crate::clock::{Moment, countdown};
use crate::config::notify::{AlertKind, Notify};
use crate::quota::Usage;
use crate::status::{Reason, State};
use crate::summary::Summary;
use crate::text::{ending, fit, show_path};

const MAX_DETAIL: usize = 160;

/// What the user is told of one session. Its title and text are clean.
pub struct Alert {
    pub(super) kind: AlertKind,
    /// Who and why. It starts with vord's name, so no program takes it for an option or a code.
    pub(super) title: String,
    /// The project and branch, the session's title, and the detail or the end of the answer.
    pub(super) text: String,
    pub(super) session: Summary,
}

impl Alert {
    pub fn new(kind: AlertKind, mut session: Summary, notify: &Notify, now: Moment) -> Self {
        // An alert may go to a push service.
        if !notify.answer {
            session.last_answer = None;
            if has_finished(&session) {
                session.detail = None;
            }
        }
        Self {
            kind,
            title: format!(
                "vord: {} {}",
                fit(&session.agent, 32),
                why(kind, &session, now)
            ),
            text: text(&session),
            session,
        }
    }

    /// The alert of a window that is nearly full. `session` is the one that has read it.
    pub fn of_quota(
        usage: &Usage,
        account: &Path,
        session: Summary,
        notify: &Notify,
        now: Moment,
    ) -> Self {
        let mut alert = Self::new(AlertKind::Quota, session, notify, now);
        alert.text = format!("{} at {}", fit(&usage.name, 40), usage.percent());
        if let Some(at) = usage.resets_at {
            alert.text += &format!(", resets {}", countdown(at, now));
        }
        alert.text += &format!(" · {}", show_path(account));
        alert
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
        AlertKind::Quota => "is low on quota".to_owned(),
    }
}

fn text(session: &Summary) -> String {
    let mut place = fit(session.project_name(), 30);
    // A session without a better title has its branch for one.
    if let Some(branch) = &session.branch
        && session.title != session.branch
    {
        place = format!("{place}:{}", fit(branch, 40));
    }
    let mut parts = vec![place];
    if let Some(title) = &session.title {
        parts.push(fit(title, 60));
    }
    match (&session.detail, &session.last_answer) {
        // The detail is still the limit's message.
        _ if session.has_reason(Reason::LimitEnded) => {}
        (Some(detail), _) => parts.push(fit(detail, MAX_DETAIL)),
        (None, Some(answer)) if has_finished(session) => parts.extend(ending(answer, MAX_DETAIL)),
        (None, _) => {}
    }
    parts.join(" · ")
}

/// Whether the alert is about a finished turn. Its detail is then the question that ends the answer.
fn has_finished(session: &Summary) -> bool {
    let is_held_green = session.state == State::HandedOff
        || session.has_reason(Reason::Background)
        || session.has_reason(Reason::Subagents);
    session.state == State::Done || is_held_green
}
