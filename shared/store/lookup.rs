//! Which session a command's SESSION argument means.

use std::cmp::Reverse;

use anyhow::{Context, Result, bail};

use super::archive::placeholder;
use super::record_file::Damaged;
use super::{Session, Store};
use crate::clock::Moment;
use crate::text::{fit, is_identifier, spell_out};

const MAX_CHOICES: usize = 20;

impl Store {
    /// Without a query, the session that the command runs in.
    pub fn find(&self, query: Option<&str>) -> Result<Session> {
        self.find_among(query, |_| Vec::new())
    }

    /// Like [`Self::find`]. `others` is given the listed sessions, and returns the live ones that
    /// the store does not hold. It is not called for the full id of a stored session.
    pub fn find_among(
        &self,
        query: Option<&str>,
        others: impl FnOnce(&[Session]) -> Vec<Session>,
    ) -> Result<Session> {
        let own = crate::env::own_session();
        let query = query
            .or(own.as_deref())
            .context("name a session: this is not inside a wrapped one")?;
        let now = Moment::now();
        if let Some(session) = self.find_by_id(query, now)? {
            return Ok(session);
        }
        // A name is reused over time, and then means the session that is listed.
        let mut listed = self.listed(false, now).sessions;
        let mut others = others(&listed);
        let mut live = listed.iter().chain(&others);
        if live.any(|session| answers_to(session, query)) {
            listed.append(&mut others);
            return choose(listed, query);
        }
        others.append(&mut self.everything(now).sessions);
        choose(others, query)
    }

    /// An ended session whose record is damaged is found too, since its recording may be whole.
    fn find_by_id(&self, id: &str, now: Moment) -> Result<Option<Session>> {
        if !is_identifier(id) {
            return Ok(None);
        }
        match self.load(id, now) {
            Err(error) if error.is::<Damaged>() && !self.is_locked(id) => {
                let record = placeholder(id, &self.recording_folder(id));
                Ok(Some(Session::new(record, false, now)))
            }
            loaded => loaded,
        }
    }
}

/// The one session that an id, a name, a title or the start of an id means. The error lists the
/// choices.
pub fn choose(sessions: Vec<Session>, query: &str) -> Result<Session> {
    let has_exact_match = sessions.iter().any(|session| is_called(session, query));
    let fits = if has_exact_match {
        is_called
    } else {
        answers_to
    };
    let (mut found, others): (Vec<Session>, Vec<Session>) = sessions
        .into_iter()
        .partition(|session| fits(session, query));
    let query = spell_out(query);
    match found.len() {
        1 => Ok(found.remove(0)),
        0 if others.is_empty() => bail!("no session is called '{query}': there are none"),
        0 => bail!(
            "no session is called '{query}'; choose from:{}",
            choices(others)
        ),
        _ => bail!("'{query}' fits several sessions:{}", choices(found)),
    }
}

fn is_called(session: &Session, query: &str) -> bool {
    session.record.id == query || session.record.name.as_deref() == Some(query)
}

/// The title in the agent counts, since the agents' own commands for renaming set that.
pub fn answers_to(session: &Session, query: &str) -> bool {
    let starts_id = !query.is_empty() && session.record.id.starts_with(query);
    let is_title = session.record.about.title.as_deref() == Some(query);
    starts_id || is_title || is_called(session, query)
}

/// One indented line for each, the live and the recent first.
fn choices(mut sessions: Vec<Session>) -> String {
    sessions.sort_by_key(|session| Reverse((session.alive, session.record.refreshed.wall)));
    let mut lines = String::new();
    for Session { record, .. } in sessions.iter().take(MAX_CHOICES) {
        let agent = fit(record.agent(), 12);
        let title = fit(record.title().unwrap_or_default(), 50);
        lines += &format!("\n  {}  {agent}  {title}", record.id);
    }
    if sessions.len() > MAX_CHOICES {
        lines += &format!("\n  and {} more", sessions.len() - MAX_CHOICES);
    }
    lines
}
