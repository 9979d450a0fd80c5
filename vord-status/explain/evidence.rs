//! The machine's facts, in one form whatever their kind. No other view sees them.

use serde::Serialize;
use vord::clock::Moment;
use vord::status::{Fact, Facts, Failure, Outcome, Source};
use vord::summary::WallTime;

/// One fact that holds.
#[derive(Default, Serialize)]
pub struct Evidence {
    /// What holds, in words for people.
    pub fact: String,
    pub detail: Option<String>,
    pub source: Option<Source>,
    pub rule: Option<String>,
    pub at: Option<WallTime>,
}

/// Those that decide the state come first.
pub fn list(facts: &Facts) -> Vec<Evidence> {
    let all = [
        sourced(&facts.end, |ending| format!("ended: {ending:?}")),
        since("told to stop", facts.terminating),
        since("parked", facts.parked),
        since("suspended", facts.suspended),
        sourced(&facts.stated_box, |ask| format!("open box: {ask:?}")),
        sourced(&facts.guessed_box, |ask| format!("box on screen: {ask:?}")),
        sourced(&facts.turn, |work| format!("running: {work:?}")),
        since("stalled", facts.stalled),
        with_text("question pending", facts.question.as_deref()),
        sourced(&facts.wakeup, |_| "scheduled".to_owned()),
        sourced(&facts.declared, |what| format!("declared: {what:?}")),
        with_text("flagged", facts.flag.as_deref()),
        sourced(&facts.outcome, describe_outcome),
        since("seen", facts.seen),
        since("has focus", facts.focused),
        since("came up", facts.ready),
        since("launched", Some(facts.started)),
    ];
    all.into_iter().flatten().collect()
}

fn describe_outcome(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Failed(Failure::Limit(_)) => "last turn hit a limit".to_owned(),
        Outcome::Failed(cause) => format!("last turn failed: {cause:?}"),
        other => format!("last turn {other:?}"),
    }
}

fn sourced<T>(fact: &Option<Fact<T>>, describe: impl Fn(&T) -> String) -> Option<Evidence> {
    let fact = fact.as_ref()?;
    Some(Evidence {
        fact: describe(&fact.what).to_lowercase(),
        detail: fact.detail.clone(),
        source: Some(fact.source),
        rule: (!fact.rule.is_empty()).then(|| fact.rule.clone()),
        at: Some(fact.at.into()),
    })
}

fn since(fact: &str, at: Option<Moment>) -> Option<Evidence> {
    Some(Evidence {
        fact: fact.to_owned(),
        at: Some(at?.into()),
        ..Evidence::default()
    })
}

fn with_text(fact: &str, text: Option<&str>) -> Option<Evidence> {
    Some(Evidence {
        fact: fact.to_owned(),
        detail: Some(text?.to_owned()),
        ..Evidence::default()
    })
}
