//! `explain`: the evidence behind a session's state, or the reading of an error text.

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};
use vord::clock::{Millis, Moment, SECOND, countdown, span};
use vord::record::Transition;
use vord::status::{Fact, Facts, Failure, Outcome, Source};
use vord::store::{Session, Store};
use vord::text::{clean, pad};

use crate::labels;

const EXAMPLES: &str = "Examples:
  vord-status explain api
  vord-status explain --agent claude --message 'Weekly limit reached, resets 3pm'";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[group(id = "explain")]
pub struct Options {
    /// Without one, the session that this runs in
    #[arg(conflicts_with = "message")]
    session: Option<String>,
    /// The agent whose rules read the message
    #[arg(long, requires = "message")]
    agent: Option<String>,
    /// An error text, to learn whether it counts as a usage limit
    #[arg(
        long,
        requires = "agent",
        value_name = "TEXT",
        allow_hyphen_values = true
    )]
    message: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// One fact that holds, whatever its kind.
#[derive(Serialize)]
struct Evidence {
    fact: String,
    detail: Option<String>,
    source: Option<Source>,
    rule: Option<String>,
    /// Unix seconds.
    at: Option<vord::clock::UnixTime>,
}

pub fn run(store: &Store, options: &Options) -> Result<()> {
    let (text, json) = match options.agent.as_ref().zip(options.message.as_ref()) {
        Some((agent, message)) => wording(agent, message)?,
        None => {
            let session = store.find(options.session.as_deref())?;
            let evidence = evidence(&session.record.facts);
            (report(&session, &evidence), to_json(&session, &evidence))
        }
    };
    crate::print(&format!(
        "{}\n",
        if options.json { json.to_string() } else { text }
    ))
}

fn wording(agent: &str, message: &str) -> Result<(String, Value)> {
    let config = vord::cli::load_config(crate::PROGRAM);
    let bundled = vord::agents::ALL.iter().map(|agent| agent.name);
    let configured = config
        .agents
        .keys()
        .map(String::as_str)
        .filter(|name| vord::agents::named(name).is_none());
    let known: Vec<&str> = bundled.chain(configured).collect();
    ensure!(
        known.contains(&agent),
        "no agent is called '{agent}'; choose from {}",
        known.join(", ")
    );
    let rules = vord::agents::profile(agent, &config).rules;
    let failure = rules.failure(message, &jiff::ZonedDateTime::now());
    let (verdict, resets_at) = match failure {
        Failure::Limit(Some(at)) => (
            format!("a usage limit; it resets {}", countdown(at, Moment::now())),
            Some(at),
        ),
        Failure::Limit(None) => ("a usage limit; its reset time is unknown".to_owned(), None),
        Failure::Auth => ("not a usage limit: a sign-in error".to_owned(), None),
        Failure::Provider | Failure::Unexplained => {
            ("not a usage limit: a provider error".to_owned(), None)
        }
    };
    let rule = rules.deciding_rule(message).map(|(_, name)| name);
    let limit = matches!(failure, Failure::Limit(_));
    Ok((
        format!("{verdict}\nrule: {}", clean(rule.unwrap_or("none matches"))),
        json!({"version": 1, "limit": limit, "resets_at": resets_at, "rule": rule}),
    ))
}

fn evidence(facts: &Facts) -> Vec<Evidence> {
    fn sourced<T>(fact: &Option<Fact<T>>, name: impl Fn(&T) -> String) -> Option<Evidence> {
        fact.as_ref().map(|fact| Evidence {
            fact: name(&fact.what).to_lowercase(),
            detail: fact.detail.clone(),
            source: Some(fact.source),
            rule: Some(fact.rule.clone()).filter(|rule| !rule.is_empty()),
            at: Some(fact.at.unix_time()),
        })
    }
    let bare = |name: &str| Evidence {
        fact: name.to_owned(),
        detail: None,
        source: None,
        rule: None,
        at: None,
    };
    let since = |name: &str, at: Option<Moment>| {
        at.map(|at| Evidence {
            at: Some(at.unix_time()),
            ..bare(name)
        })
    };
    let saying = |name: &str, text: &Option<String>| {
        text.as_ref().map(|_| Evidence {
            detail: text.clone(),
            ..bare(name)
        })
    };
    let outcome = |outcome: &Outcome| match outcome {
        Outcome::Failed(Failure::Limit(_)) => "last turn hit a limit".to_owned(),
        Outcome::Failed(cause) => format!("last turn failed: {cause:?}"),
        other => format!("last turn {other:?}"),
    };
    let all = [
        sourced(&facts.end, |ending| format!("ended: {ending:?}")),
        since("told to stop", facts.terminating),
        since("parked", facts.parked),
        since("suspended", facts.suspended),
        sourced(&facts.stated_box, |ask| format!("open box: {ask:?}")),
        sourced(&facts.guessed_box, |ask| format!("box on screen: {ask:?}")),
        sourced(&facts.turn, |work| format!("running: {work:?}")),
        since("stalled", facts.stalled),
        saying("question pending", &facts.question),
        sourced(&facts.declared, |declaration| {
            format!("declared: {declaration:?}")
        }),
        saying("flagged", &facts.flag),
        sourced(&facts.outcome, outcome),
        since("seen", facts.seen),
        since("has focus", facts.focused),
        since("came up", facts.ready),
        since("launched", Some(facts.started)),
    ];
    all.into_iter().flatten().collect()
}

fn report(session: &Session, evidence: &[Evidence]) -> String {
    let (record, now) = (&session.record, session.read_at);
    let age = |then: Millis| pad(&format!("{} ago", span(now.wall.saturating_sub(then))), 12);
    let raw = Some(session.status.raw_state).filter(|&raw| raw != session.status.state);
    let raw = raw
        .map(|raw| format!(" ({raw} unless more work follows)"))
        .unwrap_or_default();
    let place = record
        .terminal
        .describe()
        .map(|place| format!(", {place}"))
        .unwrap_or_default();
    let mut lines = vec![
        format!(
            "{}  {}  {}",
            record.id,
            clean(record.agent()),
            clean(labels::title(session))
        ),
        format!("{}, {}{raw}", labels::state(session), labels::time(session)),
        clean(&format!("in {}{place}", record.place.cwd)),
        "\nFacts".to_owned(),
    ];
    for Evidence {
        fact,
        detail,
        source,
        rule,
        at,
    } in evidence
    {
        let when = at.map_or_else(|| pad("", 12), |at| age(at.wall()));
        let rule = rule
            .as_deref()
            .map(|rule| format!(", rule {}", clean(rule)))
            .unwrap_or_default();
        let origin = source
            .map(|source| format!("  (source {source}{rule})"))
            .unwrap_or_default();
        lines.push(format!("  {when}{fact}{origin}"));
        lines.extend(
            detail
                .as_deref()
                .map(|detail| format!("{:16}{}", "", clean(detail))),
        );
    }
    lines.extend((!record.transitions.is_empty()).then(|| "\nTransitions".to_owned()));
    for Transition { at, state, reason } in record.transitions.iter().rev() {
        let reason = reason
            .map(|reason| format!(": {reason}"))
            .unwrap_or_default();
        lines.push(format!("  {}{}{reason}", age(*at), state.label()));
    }
    lines.extend(
        (session.alive && !record.facts.workers.is_empty()).then(|| "\nWorkers".to_owned()),
    );
    for worker in record.facts.workers.iter().filter(|_| session.alive) {
        let health = match worker.counts {
            false => "no longer counts".to_owned(),
            true if worker.is_responding(now) => {
                format!("active {} ago", span(now.since(worker.active)))
            }
            true => "not responding".to_owned(),
        };
        let title = clean(worker.title.as_deref().unwrap_or(&worker.id));
        lines.push(format!(
            "  {}└ {} {title}  ({health})",
            age(worker.started.wall),
            worker.kind
        ));
    }
    lines.join("\n")
}

fn to_json(session: &Session, evidence: &[Evidence]) -> Value {
    let change = |Transition { at, state, reason }: &Transition| json!({"at": at / SECOND, "state": state, "reason": reason});
    let transitions: Vec<Value> = session.record.transitions.iter().map(change).collect();
    json!({"version": 1, "session": vord::summary::Summary::of(session), "facts": evidence, "transitions": transitions})
}
