//! The files in which processes note what they have alerted of, so that only the first one does.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::disk;
use crate::store::Store;

/// `add` tells whether it has added something, and so does the result. A file that is missing or
/// damaged is begun again.
pub fn add_to<T: Default + Serialize + DeserializeOwned>(
    store: &Store,
    path: &Path,
    lock_timeout: Duration,
    add: impl FnOnce(&mut T) -> bool,
) -> Result<bool> {
    let _lock = disk::lock_within(&store.alerts_lock_file(), lock_timeout)?;
    let stored = std::fs::read(path).unwrap_or_default();
    let mut content: T = serde_json::from_slice(&stored).unwrap_or_default();
    let is_new = add(&mut content);
    if is_new {
        disk::replace(path, &serde_json::to_vec(&content)?)?;
    }
    Ok(is_new)
}
