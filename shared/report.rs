//! OSC 7501, in which a program tells its terminal what it is doing: reading an agent's, and writing vord's own.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};

use crate::clock::UnixTime;
use crate::status::{Reason, State, Status};
use crate::text::is_identifier;

pub const INTRODUCER: &str = "\x1b]7501;";
pub const TERMINATOR: &str = "\x1b\\";
/// What a terminal that reads reports replies to a program's query.
pub const QUERY_ANSWER: &str = "\x1b]7501;?\x1b\\";

/// One OSC 7501, field by field.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    pub state: String,
    pub app: Option<String>,
    /// What a blocked program waits for.
    pub kind: Option<String>,
    /// Set for a part of the program, such as a subagent, and never for the whole.
    pub id: Option<String>,
    pub title: Option<String>,
    pub message: Option<String>,
    /// In per cent.
    pub progress: Option<u8>,
    pub relayed: Option<Relayed>,
    /// The id of the session, from a vord-wrap.
    pub session: Option<String>,
}

/// What the standard fields cannot say. A vord-wrap adds it for another one further out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relayed {
    pub state: State,
    pub reason: Option<Reason>,
    pub resets_at: Option<UnixTime>,
}

impl Report {
    /// `body` is what stands between the introducer and the terminator.
    pub fn parse(body: &[u8]) -> Option<Self> {
        let body = String::from_utf8_lossy(body);
        let field = |name: &str| {
            body.split(':')
                .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
        };
        let text = |name: &str| {
            let bytes = STANDARD_NO_PAD
                .decode(field(name)?.trim_end_matches('='))
                .ok()?;
            Some(String::from_utf8_lossy(&bytes).into_owned())
        };
        let relayed = field("vord").and_then(|state| {
            Some(Relayed {
                state: serde_json::from_value(state.into()).ok()?,
                reason: field("reason")
                    .and_then(|reason| serde_json::from_value(reason.into()).ok()),
                resets_at: field("resets")
                    .and_then(|seconds| seconds.parse().ok())
                    .map(UnixTime),
            })
        });
        let session = field("session").filter(|id| is_identifier(id));
        Some(Self {
            state: field("state")?.to_owned(),
            app: field("app").map(str::to_owned),
            kind: field("kind").map(str::to_owned),
            id: field("id").map(str::to_owned),
            title: text("title"),
            message: text("msg"),
            progress: field("progress").and_then(|percent| percent.parse().ok()),
            relayed,
            session: session.map(str::to_owned),
        })
    }

    /// The program has ended, or has left the screen to another.
    pub fn is_farewell(&self) -> bool {
        self.state == "clear" && self.id.is_none()
    }
}

/// The body of vord's own report.
pub fn outward(app: &str, session: &str, status: &Status) -> String {
    let app: String = app
        .chars()
        .filter(|c| c.is_ascii_alphanumeric() || "-_.".contains(*c))
        .take(32)
        .collect();
    let (state, kind) = match (status.state, status.reason) {
        (State::Working | State::HandedOff, _) => ("working", ""),
        (State::NeedsYou, Some(Reason::Permission | Reason::Plan)) => {
            ("blocked", ":kind=permission")
        }
        (State::NeedsYou, Some(Reason::Question)) => ("blocked", ":kind=question"),
        (State::NeedsYou | State::Stalled, _) => ("blocked", ""),
        (State::Error, Some(Reason::Auth)) => ("blocked", ":kind=auth"),
        (State::Done, _) => ("done", ""),
        (State::Limited | State::Error, _) => ("error", ""),
        _ => ("idle", ""),
    };
    let mut body = format!("state={state}:app={app}{kind}");
    if let Some(detail) = &status.detail {
        body += &format!(":msg={}", STANDARD.encode(detail));
    }
    body += &format!(":vord={}", status.raw_state);
    if let Some(reason) = status.reason {
        body += &format!(":reason={reason}");
    }
    if let Some(UnixTime(seconds)) = status.resets_at {
        body += &format!(":resets={seconds}");
    }
    body + ":session=" + session
}
