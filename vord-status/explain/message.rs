//! How an agent's rules read an error text.

use anyhow::{Result, ensure};
use serde::Serialize;
use vord::clock::{Moment, UnixTime, countdown};
use vord::config::Config;
use vord::status::Failure;
use vord::summary::JSON_VERSION;
use vord::text::clean;

/// What the text counts as, and the rule that says so.
pub struct Reading {
    failure: Failure,
    rule: Option<String>,
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    limit: bool,
    resets_at: Option<UnixTime>,
    rule: Option<&'a str>,
}

pub fn read(agent: &str, message: &str) -> Result<Reading> {
    let config = vord::cli::load_config(crate::PROGRAM);
    let known = agent_names(&config);
    ensure!(
        known.contains(&agent),
        "no agent is called '{agent}'; choose from {}",
        known.join(", ")
    );
    let rules = vord::agents::profile(agent, &config).rules;
    Ok(Reading {
        failure: rules.failure(message, &jiff::ZonedDateTime::now()),
        rule: rules
            .deciding_rule(message)
            .map(|(_, name)| name.to_owned()),
    })
}

/// The bundled agents, then those of the config.
fn agent_names(config: &Config) -> Vec<&str> {
    let mut names: Vec<&str> = vord::agents::ALL.iter().map(|agent| agent.name).collect();
    for name in config.agents.keys() {
        if !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    names
}

impl Reading {
    pub fn text(&self) -> String {
        let verdict = match self.failure {
            Failure::Limit(Some(at)) => {
                &format!("a usage limit; it resets {}", countdown(at, Moment::now()))
            }
            Failure::Limit(None) => "a usage limit; its reset time is unknown",
            Failure::Auth => "not a usage limit: a sign-in error",
            Failure::Provider | Failure::Unexplained => "not a usage limit: a provider error",
        };
        let rule = clean(self.rule.as_deref().unwrap_or("none matches"));
        format!("{verdict}\nrule: {rule}\n")
    }

    pub fn json(&self) -> Result<String> {
        crate::json_line(&Document {
            version: JSON_VERSION,
            limit: matches!(self.failure, Failure::Limit(_)),
            resets_at: match self.failure {
                Failure::Limit(at) => at,
                _ => None,
            },
            rule: self.rule.as_deref(),
        })
    }
}
