//! Which session a command's SESSION argument means.

use anyhow::{Context, Result, bail};

use super::{Session, Store};
use crate::clock::Moment;
use crate::text::fit;

const MAX_CHOICES: usize = 20;

impl Store {
    /// Without a query, the session that the command runs in.
    pub fn find(&self, query: Option<&str>) -> Result<Session> {
        let own = crate::env::own_session();
        let query = query
            .or(own.as_deref())
            .context("name a session: this is not inside a wrapped one")?;
        if let Some(session) = self.session(query) {
            return Ok(session);
        }
        // A name is reused over time, and then means the session that is on show.
        let shown = self.listed(false, Moment::now()).sessions;
        if shown.iter().any(|session| answers_to(session, query)) {
            return choose(shown, query);
        }
        choose(self.everything(Moment::now()).sessions, query)
    }
}

/// The one session that an id, a name or the start of an id means; else an error that lists the choices.
pub fn choose(mut sessions: Vec<Session>, query: &str) -> Result<Session> {
    let named = |session: &Session| {
        session.record.id == query || session.record.name.as_deref() == Some(query)
    };
    let exact = sessions.iter().any(named);
    let mut found: Vec<Session> = sessions
        .extract_if(.., |session| {
            if exact {
                named(session)
            } else {
                answers_to(session, query)
            }
        })
        .collect();
    match found.len() {
        1 => Ok(found.remove(0)),
        0 if sessions.is_empty() => bail!("no session is called '{query}': there are none"),
        0 => bail!(
            "no session is called '{query}'; choose from:{}",
            choices(sessions)
        ),
        _ => bail!("'{query}' fits several sessions:{}", choices(found)),
    }
}

fn answers_to(session: &Session, query: &str) -> bool {
    !query.is_empty()
        && (session.record.id.starts_with(query) || session.record.name.as_deref() == Some(query))
}

fn choices(mut sessions: Vec<Session>) -> String {
    sessions
        .sort_by_key(|session| std::cmp::Reverse((session.alive, session.record.refreshed.wall)));
    let line = |Session { record, .. }: &Session| {
        format!(
            "\n  {}  {}  {}",
            record.id,
            fit(record.agent(), 12),
            fit(record.title().unwrap_or_default(), 50)
        )
    };
    let more = (sessions.len() > MAX_CHOICES)
        .then(|| format!("\n  and {} more", sessions.len() - MAX_CHOICES));
    sessions
        .iter()
        .take(MAX_CHOICES)
        .map(line)
        .chain(more)
        .collect()
}
