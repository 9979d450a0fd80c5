//! `vord-history delete`: removes the sessions that the user names.

use anyhow::{Result, ensure};
use vord::sources::local;
use vord::store::Store;

/// Removes all of them, or none if one is unknown or runs.
pub fn run(store: &Store, queries: &[String]) -> Result<()> {
    let mut ids: Vec<String> = Vec::new();
    for query in queries {
        // A record that cannot be read answers to its full id alone.
        if store.has_record(query) {
            ids.push(query.clone());
        } else {
            ids.push(local::find_wrapped(store, Some(query))?.record.id);
        }
    }
    store.refuse_symlinks()?;
    let _archive = store.lock_archive()?;
    for id in &ids {
        ensure!(
            !store.is_locked(id),
            "session {id} is running; end it first"
        );
    }
    store.sweep_locked();
    for id in &ids {
        store.remove(id)?;
    }
    Ok(())
}
