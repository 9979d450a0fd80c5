//! The quota's lines in the table and the live view. `command` is `vord-status quota`.

mod bars;
pub mod command;

use std::path::Path;

use vord::agents;
use vord::clock::{Moment, countdown};
use vord::quota::{Quota, Usage};
use vord::text::{fit, show_path};

use crate::overview::Overview;

/// From this use on, a window gets a line under the table.
const NOTICE_PERCENT: f64 = 80.0;
const MAX_NAME_WIDTH: usize = 24;

/// A line for each window that is nearly full. A filter leaves the accounts of its sessions.
pub fn notices(overview: &Overview) -> Vec<String> {
    let readings = &overview.readings;
    let mut lines = Vec::new();
    for quota in &readings.quotas.accounts {
        if overview.is_filtered && !overview.sessions().any(|it| readings.is_of(quota, it)) {
            continue;
        }
        for usage in quota.windows.iter().map(|window| &window.usage) {
            if usage.used_percent >= NOTICE_PERCENT {
                lines.push(notice(quota, usage, overview.now));
            }
        }
    }
    lines
}

/// `claude 5h quota at 85%, resets in 1h 45m (20:50)`. An account is named unless it is the usual one.
fn notice(quota: &Quota, usage: &Usage, now: Moment) -> String {
    let mut line = fit(&quota.agent, MAX_NAME_WIDTH);
    let usual = agents::named(&quota.agent).zip(std::env::home_dir());
    let usual = usual.map(|(agent, home)| home.join(agent.account.usual));
    if usual.as_deref() != Some(Path::new(&quota.account)) {
        line += &format!(" ({})", show_path(&quota.account));
    }
    let name = fit(&usage.name, MAX_NAME_WIDTH);
    format!(
        "{line} {name} quota at {}, {}",
        usage.percent(),
        reset(usage, now)
    )
}

fn reset(usage: &Usage, now: Moment) -> String {
    match usage.resets_at {
        Some(at) => format!("resets {}", countdown(at, now)),
        None => "reset unknown".to_owned(),
    }
}
