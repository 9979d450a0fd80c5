//! `vord-status quota`: each account's windows, and why an agent has none.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use vord::agents::{self, Agent};
use vord::clock::{Moment, UnixTime};
use vord::config::Config;
use vord::quota::{Quota, Window};
use vord::record::Record;
use vord::status::Outcome;
use vord::store::{Session, Store};
use vord::summary::{JSON_VERSION, WallTime};
use vord::text::{fit, show_path};

use super::MAX_NAME_WIDTH;
use super::bars::Layout;
use crate::style::{Span, Symbols, Tint, paint};

const EXAMPLES: &str = "Examples:
  vord-status quota
  vord-status quota --json | jq '.accounts[].windows[] | select(.used_percent > 50)'

The figures are the last that a wrapped session was told. vord asks no server for them.";

/// The options of `quota`.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// `ascii` draws the bars with plain characters
    #[arg(long, value_enum, default_value_t)]
    symbols: Symbols,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    accounts: Vec<AccountFields<'a>>,
    missing: &'a [Missing],
    warnings: &'a [String],
}

#[derive(Serialize)]
struct AccountFields<'a> {
    agent: &'a str,
    account: &'a str,
    windows: Vec<WindowFields<'a>>,
}

#[derive(Serialize)]
struct WindowFields<'a> {
    name: &'a str,
    used_percent: f64,
    resets_at: Option<UnixTime>,
    read_at: WallTime,
}

/// An agent, or one account of it, that has no window to show.
#[derive(Serialize)]
struct Missing {
    agent: &'static str,
    account: Option<String>,
    reason: Lack,
    detail: String,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Lack {
    NoSource,
    NoReading,
}

pub fn run(store: &Store, options: &Options) -> Result<()> {
    let now = Moment::now();
    let quotas = store.quotas(now);
    for warning in &quotas.warnings {
        crate::warn(warning);
    }
    let (config, _) = Config::load();
    let recent = store.listed(true, now).sessions;
    let lacks = |agent: &&'static Agent| missing(agent, &config, &quotas.accounts, &recent);
    let missing: Vec<Missing> = agents::ALL.iter().flat_map(lacks).collect();
    if options.json {
        return crate::print(&crate::json_line(&Document {
            version: JSON_VERSION,
            accounts: quotas.accounts.iter().map(AccountFields::of).collect(),
            missing: &missing,
            warnings: &quotas.warnings,
        })?);
    }
    let mut rows: Vec<Vec<Span>> = Vec::new();
    let layout = Layout::new(&quotas.accounts, options.symbols, now);
    for quota in &quotas.accounts {
        rows.push(heading(&quota.agent, Some(&quota.account)));
        rows.extend(quota.windows.iter().flat_map(|window| layout.rows(window)));
    }
    for lack in &missing {
        rows.push(heading(lack.agent, lack.account.as_deref()));
        rows.push(vec![Tint::Dim.on(format!("  {}", lack.detail))]);
    }
    let has_colour = vord::cli::colour();
    let text: String = rows.iter().map(|row| paint(row, has_colour)).collect();
    crate::print(&text)
}

/// The agent's recently used accounts that have no window. If it has no account at all, the agent.
fn missing(
    agent: &'static Agent,
    config: &Config,
    quotas: &[Quota],
    recent: &[Session],
) -> Vec<Missing> {
    let lack = |account: Option<&Path>, reason, detail: String| Missing {
        agent: agent.name,
        account: account.map(|path| path.to_string_lossy().into_owned()),
        reason,
        detail,
    };
    let Some(source) = &agent.quota else {
        let detail = "no source: it does not tell its quota".to_owned();
        return vec![lack(None, Lack::NoSource, detail)];
    };
    if config.agents.get(agent.name).and_then(|it| it.quota) == Some(false) {
        let detail = "no source: the config has `quota = false` for it".to_owned();
        return vec![lack(None, Lack::NoSource, detail)];
    }
    let no_reading = |account: Option<&Path>| {
        let detail = "no reading: one comes with a wrapped session's answer, on a subscription";
        lack(account, Lack::NoReading, detail.to_owned())
    };
    let mut accounts: BTreeMap<PathBuf, Vec<&Record>> = BTreeMap::new();
    for Session { record, .. } in recent {
        if record.command == agent.name {
            let account = agent.account.directory_of(record);
            accounts.entry(account).or_default().push(record);
        }
    }
    let own: Vec<&Quota> = quotas.iter().filter(|it| it.agent == agent.name).collect();
    if accounts.is_empty() && own.is_empty() {
        return vec![no_reading(None)];
    }
    accounts.retain(|account, _| own.iter().all(|it| Path::new(&it.account) != account));
    let explain = |(account, records): (&PathBuf, &Vec<&Record>)| {
        let has_source = records.iter().any(|record| record.about.has_quota_source);
        if has_source || !records.iter().any(|record| has_answered(record)) {
            return no_reading(Some(account));
        }
        let detail = format!("no source: it needs {}", source.needs);
        lack(Some(account), Lack::NoSource, detail)
    };
    accounts.iter().map(explain).collect()
}

fn has_answered(record: &Record) -> bool {
    let mut outcomes = record.facts.turns.iter().map(|turn| turn.outcome);
    outcomes.any(|outcome| outcome == Some(Outcome::Finished))
}

impl<'a> AccountFields<'a> {
    fn of(quota: &'a Quota) -> Self {
        let fields = |window: &'a Window| WindowFields {
            name: &window.usage.name,
            used_percent: window.usage.used_percent,
            resets_at: window.usage.resets_at,
            read_at: WallTime(window.read_at),
        };
        Self {
            agent: &quota.agent,
            account: &quota.account,
            windows: quota.windows.iter().map(fields).collect(),
        }
    }
}

fn heading(agent: &str, account: Option<&str>) -> Vec<Span> {
    let mut spans = vec![Tint::Bold.on(fit(agent, MAX_NAME_WIDTH))];
    if let Some(account) = account {
        spans.push(Tint::Dim.on(format!("  {}", show_path(account))));
    }
    spans
}
