//! Why a session has its state: the facts, the last transitions, the workers, what vord has
//! typed, and the edits that it has refused.

use anyhow::Result;
use serde::Serialize;
use vord::clock::{Moment, span};
use vord::status::{Reason, State};
use vord::store::Session;
use vord::summary::{JSON_VERSION, Summary, WallTime};
use vord::text::{clean, pad};

use super::evidence::{self, Evidence};
use super::typed::{self, Typing};
use crate::labels;
use crate::refusals::Refusal;

const AGE_WIDTH: usize = 12;

#[derive(Serialize)]
struct Document {
    version: u32,
    session: Summary,
    facts: Vec<Evidence>,
    transitions: Vec<Change>,
    typed: Vec<Typing>,
    refusals: Vec<Refusal>,
}

/// A transition in its public form.
#[derive(Serialize)]
struct Change {
    at: WallTime,
    state: State,
    reason: Option<Reason>,
}

pub fn json(session: &Session, refusals: Vec<Refusal>) -> Result<String> {
    crate::json_line(&Document {
        version: JSON_VERSION,
        session: Summary::of(session),
        facts: evidence::list(&session.record.facts),
        transitions: changes(session),
        typed: typed::list(&session.record),
        refusals,
    })
}

pub fn text(session: &Session, refusals: &[Refusal]) -> String {
    let mut text = header(session);
    for (heading, lines) in [
        ("Facts", fact_lines(session)),
        ("Transitions", transition_lines(session)),
        ("Workers", worker_lines(session)),
        ("Typed by vord", typed_lines(session)),
        ("Edit guard", refusal_lines(refusals, session.read_at)),
    ] {
        if !lines.is_empty() {
            text += &format!("\n{heading}\n  {}\n", lines.join("\n  "));
        }
    }
    text
}

/// Oldest first.
fn changes(session: &Session) -> Vec<Change> {
    let transitions = session.record.transitions.iter();
    transitions
        .map(|transition| Change {
            at: WallTime(transition.at),
            state: transition.state,
            reason: transition.reason,
        })
        .collect()
}

fn header(session: &Session) -> String {
    let summary = Summary::of(session);
    let agent = clean(&summary.agent);
    let title = clean(labels::title(&summary));
    let time = labels::time(&summary, session.read_at);
    let mut state = format!("{}, {time}", labels::state(&summary));
    if summary.raw_state != summary.state {
        state += &format!(" ({} unless more work follows)", summary.raw_state);
    }
    let mut place = format!("in {}", summary.cwd);
    if let Some(terminal) = session.record.terminal.describe() {
        place += &format!(", {terminal}");
    }
    if !summary.wrapped {
        state += "; it has no wrapper, so only its own files tell";
    }
    format!(
        "{}  {agent}  {title}\n{state}\n{}\n",
        summary.id,
        clean(&place)
    )
}

fn fact_lines(session: &Session) -> Vec<String> {
    let mut lines = Vec::new();
    for evidence in evidence::list(&session.record.facts) {
        let age = match evidence.at {
            Some(at) => age(at, session.read_at),
            None => " ".repeat(AGE_WIDTH),
        };
        let origin = match (evidence.source, &evidence.rule) {
            (Some(source), Some(rule)) => format!("  (source {source}, rule {})", clean(rule)),
            (Some(source), None) => format!("  (source {source})"),
            (None, _) => String::new(),
        };
        lines.push(format!("{age}{}{origin}", evidence.fact));
        if let Some(detail) = &evidence.detail {
            lines.push(format!("{:AGE_WIDTH$}  {}", "", clean(detail)));
        }
    }
    lines
}

fn transition_lines(session: &Session) -> Vec<String> {
    let mut lines = Vec::new();
    for change in changes(session).iter().rev() {
        let mut line = age(change.at, session.read_at) + change.state.label();
        if let Some(reason) = change.reason {
            line += &format!(": {reason}");
        }
        lines.push(line);
    }
    lines
}

/// With those that no longer count, which the summary leaves out.
fn worker_lines(session: &Session) -> Vec<String> {
    if !session.alive {
        return Vec::new();
    }
    let now = session.read_at;
    let mut lines = Vec::new();
    for worker in &session.record.facts.workers {
        let health = if !worker.counts {
            "no longer counts"
        } else if worker.is_responding(now) {
            &format!("active {} ago", span(now.since(worker.active)))
        } else {
            "not responding"
        };
        let age = age(worker.started.into(), now);
        let title = clean(worker.title.as_deref().unwrap_or(&worker.id));
        lines.push(format!("{age}└ {} {title}  ({health})", worker.kind));
    }
    lines
}

fn typed_lines(session: &Session) -> Vec<String> {
    let newest_first = typed::list(&session.record).into_iter().rev();
    newest_first
        .map(|typing| age(typing.at, session.read_at) + &typing.describe())
        .collect()
}

fn refusal_lines(refusals: &[Refusal], now: Moment) -> Vec<String> {
    let newest_first = refusals.iter().rev();
    newest_first
        .map(|refusal| age(refusal.at, now) + &clean(&refusal.sentence))
        .collect()
}

fn age(then: WallTime, now: Moment) -> String {
    pad(&format!("{} ago", labels::age(then, now)), AGE_WIDTH)
}
