//! Notices that sessions have changed. Every write of a record is a rename, which changes the time
//! of its directory. An unwrapped agent writes its own file in place.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use vord::store::Store;

use super::alerts::Watcher;
use crate::overview::Overview;
use crate::selection::Selection;

/// How long to rest between two calls of [`Feed::poll`].
pub const PERIOD: Duration = Duration::from_millis(80);
/// Time passes, wrappers are killed and unwrapped agents start, without any of these changing.
const REREAD_AFTER: Duration = Duration::from_secs(1);

/// Reads the selected sessions only when they may have changed.
pub struct Feed<'a> {
    store: &'a Store,
    selection: &'a Selection,
    alerts: Option<Watcher<'a>>,
    directories: [PathBuf; 2],
    agent_files: Vec<PathBuf>,
    /// The times of both, in that order.
    modified: Vec<Option<SystemTime>>,
    /// File times are coarse, so a second change right after the first may leave the same time.
    has_just_changed: bool,
    read_at: Option<Instant>,
}

impl<'a> Feed<'a> {
    /// `wake` is to end the rest between two polls. It is called when another host has news.
    pub fn new(
        store: &'a Store,
        selection: &'a Selection,
        wake: impl Fn() + Clone + Send + 'static,
    ) -> Self {
        selection.hosts.watch(wake);
        Self {
            store,
            selection,
            alerts: selection.notify.as_ref().map(|it| Watcher::new(store, it)),
            directories: [store.live_directory(), store.archive_directory()],
            agent_files: Vec::new(),
            modified: Vec::new(),
            has_just_changed: false,
            read_at: None,
        }
    }

    /// The sessions, if they may differ from the last ones.
    pub fn poll(&mut self) -> Option<Overview> {
        let modified_at = |path: &PathBuf| path.metadata().ok()?.modified().ok();
        let paths = self.directories.iter().chain(&self.agent_files);
        let modified: Vec<Option<SystemTime>> = paths.map(modified_at).collect();
        let has_changed = modified != self.modified;
        let is_old = self.read_at.is_none_or(|at| at.elapsed() >= REREAD_AFTER);
        let has_news = self.selection.hosts.take_change();
        let is_due = has_changed || has_news || self.has_just_changed || is_old;
        self.modified = modified;
        self.has_just_changed = has_changed;
        if !is_due {
            return None;
        }
        self.read_at = Some(Instant::now());
        let overview = self.selection.read(self.store);
        self.agent_files.clone_from(&overview.agent_files);
        if let Some(alerts) = &mut self.alerts {
            alerts.observe(&overview);
        }
        Some(overview)
    }
}
