//! Whose child a new session is.
//!
//! Parent and child may write to each other even where one runs without permission checks. So an
//! agent can give a session no other parent than itself.

use anyhow::{Result, ensure};
use vord::record::{Caller, Record};
use vord::sources::local;
use vord::store::Store;

/// The id of the session that `--parent` means.
pub fn named(store: &Store, query: &str) -> Result<String> {
    let parent = local::find_wrapped(store, Some(query))?;
    let id = parent.record.id;
    ensure!(parent.alive, "session {id} has ended");
    ensure!(
        may_name(store, &id),
        "this runs under an agent, which may name only its own session"
    );
    Ok(id)
}

/// The parent that a resumed session had named. It need not be back yet, since `restore` starts
/// both at once.
pub fn kept(store: &Store, before: &Record) -> Option<String> {
    let id = before.parent.as_ref()?;
    let is_kept = before.launch.named_parent && store.session(id).is_some() && may_name(store, id);
    is_kept.then(|| id.clone())
}

/// Unless it has `named` a parent, a session that an agent starts is its child. One that is typed
/// into a wrapped shell has that shell as its host, and the shell's parent.
pub fn note(record: &mut Record, store: &Store, named: Option<String>) {
    let outer = vord::env::own_session().and_then(|id| store.session(&id));
    if let Some(outer) = outer.filter(|outer| outer.alive) {
        let outer = outer.record;
        if outer.has_agent() {
            record.parent = Some(outer.id);
        } else {
            record.parent = outer.parent;
            record.launch.named_parent = outer.launch.named_parent;
            record.host = Some(outer.id);
        }
    }
    if named.is_some() {
        record.parent = named;
        record.launch.named_parent = true;
    }
}

fn may_name(store: &Store, id: &str) -> bool {
    match vord::caller::current(store) {
        Caller::Agent(own) => own.as_deref() == Some(id),
        Caller::User | Caller::Setting => true,
    }
}
