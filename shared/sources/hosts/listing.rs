//! Reads a host's `vord-status --json`, which is untrusted and runs on another clock.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::clock::{Millis, Moment, SECOND, UnixTime};
use crate::destination::Destination;
use crate::summary::{JSON_VERSION, Summary, WallTime};
use crate::text::{excerpt, is_identifier};

const MAX_SESSIONS: usize = 1000;
const MAX_WARNINGS: usize = 5;
const MAX_TEXT_BYTES: usize = 2048;
/// For each list in a session, such as its workers.
const MAX_ITEMS: usize = 100;
/// Whole seconds and the way here make clocks that agree seem this far apart.
const CLOCK_TOLERANCE: Millis = 2 * SECOND;

/// A host's sessions, on this machine's clock.
#[derive(Clone, Default)]
pub struct Listing {
    pub sessions: Vec<Summary>,
    /// What could not be read, there or here. Each names the host.
    pub warnings: Vec<String>,
}

/// Its sessions are read one by one, so that a bad one costs only itself.
#[derive(Deserialize)]
struct Document {
    version: u32,
    now: Option<UnixTime>,
    #[serde(default)]
    warnings: Vec<String>,
    sessions: Vec<Value>,
}

/// How far a host's clock is behind this machine's. It is settled by a link's first listing: a
/// later one may have been held up on its way, and times must not move from one to the next.
#[derive(Default)]
pub struct Clock {
    behind: Millis,
    is_settled: bool,
}

impl Listing {
    pub fn parse(text: &str, host: &Destination, clock: &mut Clock) -> Result<Self> {
        // serde's message could quote megabytes.
        let document = serde_json::from_str::<Document>(text).ok();
        let document = document.context("it sent a listing that vord cannot read")?;
        ensure!(
            document.version == JSON_VERSION,
            "its listing is of a later release of vord"
        );
        if let Some(now) = document.now {
            clock.set(now);
        }
        clock.is_settled = true;

        let sent = document.sessions.len();
        let mut listing = Self::default();
        let mut ids = HashSet::new();
        for mut value in document.sessions.into_iter().take(MAX_SESSIONS) {
            cut_to_size(&mut value);
            if let Ok(mut session) = serde_json::from_value::<Summary>(value)
                && is_identifier(&session.id)
                && ids.insert(session.id.clone())
            {
                session.host = Some(host.to_string());
                session.unreachable = false;
                session.via = None;
                clock.correct(&mut session);
                listing.sessions.push(session);
            }
        }
        if let lost @ 1.. = sent - listing.sessions.len() {
            let warning = format!("{host}: {lost} of its {sent} sessions could not be read");
            listing.warnings.push(warning);
        }
        for warning in document.warnings.iter().take(MAX_WARNINGS) {
            let warning = excerpt(warning, 300).map(|text| format!("{host}: {text}"));
            listing.warnings.extend(warning);
        }
        Ok(listing)
    }
}

impl Clock {
    /// Takes a reading of the host's clock that has just arrived.
    pub fn set(&mut self, far: UnixTime) {
        if self.is_settled {
            return;
        }
        let behind = Moment::now().unix_time().wall().saturating_sub(far.wall());
        let agrees = (-CLOCK_TOLERANCE..=CLOCK_TOLERANCE).contains(&behind);
        self.behind = if agrees { 0 } else { behind };
    }

    fn correct(&self, session: &mut Summary) {
        let mut times = vec![&mut session.since, &mut session.started_at];
        times.extend(&mut session.ended_at);
        times.extend(session.workers.iter_mut().map(|it| &mut it.started_at));
        for WallTime(time) in times {
            *time = time.saturating_add(self.behind);
        }
        for time in session.resets_at.iter_mut().chain(&mut session.wakes_at) {
            *time = *time + self.behind;
        }
    }
}

/// Also bounds the fields that a later release has added.
fn cut_to_size(value: &mut Value) {
    match value {
        Value::String(text) => text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES)),
        Value::Array(items) => {
            items.truncate(MAX_ITEMS);
            items.iter_mut().for_each(cut_to_size);
        }
        Value::Object(fields) => fields.values_mut().for_each(cut_to_size),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
