//! Notices that sessions have changed. Every write of a record is a rename, so a directory's time tells.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use vord::clock::Moment;
use vord::store::Store;

use crate::selection::{Overview, Selection};

/// How long to rest between two calls of [`Feed::poll`].
pub const PERIOD: Duration = Duration::from_millis(80);
/// Time passes, and wrappers are killed, without any file changing.
const REREAD: Duration = Duration::from_secs(1);

pub struct Feed<'a> {
    store: &'a Store,
    selection: &'a Selection,
    directories: [PathBuf; 2],
    stamps: [Option<SystemTime>; 2],
    /// File times are coarse, so a second change right after the first may leave the same stamp.
    unsettled: bool,
    read_at: Option<Instant>,
    warned: HashSet<String>,
}

impl<'a> Feed<'a> {
    pub fn new(store: &'a Store, selection: &'a Selection) -> Self {
        let directories = [store.live_directory(), store.archive_directory()];
        let (stamps, warned) = ([None; 2], HashSet::new());
        Self {
            store,
            selection,
            directories,
            stamps,
            unsettled: false,
            read_at: None,
            warned,
        }
    }

    /// The sessions, if they may differ from the last ones. Each warning is given once.
    pub fn poll(&mut self, mut warn: impl FnMut(&str)) -> Option<Overview> {
        let stamps = self
            .directories
            .each_ref()
            .map(|path| path.metadata().ok()?.modified().ok());
        let changed = std::mem::replace(&mut self.stamps, stamps) != stamps;
        let unsettled = std::mem::replace(&mut self.unsettled, changed);
        if !changed && !unsettled && self.read_at.is_some_and(|at| at.elapsed() < REREAD) {
            return None;
        }
        self.read_at = Some(Instant::now());
        let listing = self.store.listed(self.selection.all(), Moment::now());
        for warning in listing.warnings {
            if self.warned.insert(warning.clone()) {
                warn(&warning);
            }
        }
        Some(self.selection.arrange(listing.sessions))
    }
}
