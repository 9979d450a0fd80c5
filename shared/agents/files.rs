//! Finding an agent's own files. vord only ever reads them.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use walkdir::{DirEntry, WalkDir};

use crate::clock::Millis;
use crate::record::Record;

/// A file that tells of a running session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SessionFile {
    /// JSON lines, appended.
    Lines(PathBuf),
    /// One JSON value, rewritten.
    Document(PathBuf),
}

/// What leads to a running session's files.
pub struct Clues<'a> {
    pub account: &'a Path,
    /// The agent's process. Until a hook has come, it may be a launcher's.
    pub pid: u32,
    pub conversation: Option<&'a str>,
    pub record: &'a Record,
    /// The files that were found before.
    pub known: &'a [PathBuf],
}

impl Clues<'_> {
    /// `ACCOUNT/folder/*/name`, without a search if a known file lies there.
    pub(super) fn locate(&self, folder: &str, name: &str) -> Option<PathBuf> {
        let mut places = self.known.iter().flat_map(|path| path.ancestors());
        match places.find(|path| path.ends_with(name)) {
            Some(known) => Some(known.to_owned()),
            None => locate(&self.account.join(folder), name),
        }
    }
}

/// The first `directory/*/name` that exists.
pub(super) fn locate(directory: &Path, name: &str) -> Option<PathBuf> {
    let mut places = walk(directory, 1).map(|folder| folder.join(name));
    places.find(|path| path.exists())
}

/// What lies exactly `depth` levels below `directory`, whose own entries have depth 1. A folder
/// that is missing or cannot be read counts as empty.
pub(super) fn walk(directory: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    WalkDir::new(directory)
        .min_depth(depth)
        .max_depth(depth)
        .follow_links(true)
        .into_iter()
        .flatten()
        .map(DirEntry::into_path)
}

/// The last part of a path, if it is UTF-8.
pub(super) fn file_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

/// When a file was last written, on the wall clock.
pub fn modified(path: &Path) -> Option<Millis> {
    let time = path.metadata().ok()?.modified().ok()?;
    let since_epoch = time.duration_since(UNIX_EPOCH).ok()?;
    Millis::try_from(since_epoch.as_millis()).ok()
}
