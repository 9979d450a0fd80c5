//! The sessions on this machine, with or without a wrapper.

use anyhow::{Result, bail};

use super::unwrapped;
use crate::clock::Moment;
use crate::status::{Ending, Event, Source};
use crate::store::{Listing, Session, Store, answers_to};
use crate::{agents, env, os};

/// Like [`Store::listed`].
pub fn listed(store: &Store, all: bool, now: Moment) -> Listing {
    let mut listing = store.listed(all, now);
    unwrapped::add_to(&mut listing, store, now);
    listing
}

/// Like [`Store::find`].
pub fn find(store: &Store, query: Option<&str>) -> Result<Session> {
    let others = |listed: &[Session]| unwrapped::list(store, listed, Moment::now()).sessions;
    let mut session = store.find_among(query, others)?;
    unwrapped::add_terminal(&mut session);
    Ok(session)
}

/// Whether any session, live or ended, answers to this.
pub fn knows(store: &Store, query: &str) -> bool {
    let now = Moment::now();
    let mut listing = store.everything(now);
    unwrapped::add_to(&mut listing, store, now);
    listing.sessions.iter().any(|it| answers_to(it, query))
}

/// For a command that needs what only a wrapper keeps.
pub fn find_wrapped(store: &Store, query: Option<&str>) -> Result<Session> {
    let session = find(store, query)?;
    match session.lack_of_wrapper() {
        Some(refusal) => bail!(refusal),
        None => Ok(session),
    }
}

/// Like [`Store::session`]. One without a wrapper is found only while it runs.
pub fn session(store: &Store, id: &str) -> Option<Session> {
    if !unwrapped::has_id_of_one(id) {
        return store.session(id);
    }
    let mut sessions = listed(store, false, Moment::now()).sessions.into_iter();
    let mut session = sessions.find(|session| session.record.id == id)?;
    unwrapped::add_terminal(&mut session);
    Some(session)
}

/// A session without a wrapper leaves no record. This stands for one that is no longer listed.
pub fn ended(last_seen: &Session) -> Session {
    let now = Moment::now();
    let mut record = (*last_seen.record).clone();
    let exit = Event::Exited(Ending::Quit, None);
    record.facts.apply(exit, Source::Process, "gone", now);
    Session {
        unwrapped: last_seen.unwrapped.clone(),
        ..Session::new(record, true, now)
    }
}

/// The id of the session among these that has no wrapper, and whose agent runs this command.
pub fn own_id(sessions: &[Session]) -> Option<String> {
    let bare = || sessions.iter().filter(|session| !session.is_wrapped());
    // A daemon's commands descend from whichever session has started it, so a variable that names
    // the conversation comes first.
    let by_variable = bare().find(|session| {
        let conversation = session.record.about.conversation.as_deref();
        let agent = agents::named(session.record.agent());
        let names = agent.iter().flat_map(|agent| agent.tool_variables);
        let mut values = names.filter_map(|name| env::variable(name));
        values.any(|value| conversation.is_some_and(|id| value == id))
    });
    let by_ancestry = || {
        bare().next()?;
        let mut ancestors = os::ancestry(std::process::id());
        ancestors.find_map(|pid| bare().find(|session| session.record.pid == Some(pid)))
    };
    Some(by_variable.or_else(by_ancestry)?.record.id.clone())
}
