//! Private directories, whole-file writes and locks.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use anyhow::{Context, Result};
use fs2::FileExt;

use crate::text::is_identifier;

pub fn make_directory(path: &Path) -> Result<()> {
    let made = DirBuilder::new().recursive(true).mode(0o700).create(path);
    made.with_context(|| format!("cannot create {}", path.display()))
}

/// Opens a private file for appending, creating it and its directory as needed.
pub fn open(path: &Path) -> Result<File> {
    make_directory(path.parent().unwrap_or(path))?;
    let file = OpenOptions::new()
        .append(true)
        .create(true)
        .mode(0o600)
        .open(path);
    file.with_context(|| format!("cannot write {}", path.display()))
}

/// Waits for an exclusive lock, which lasts as long as the returned file.
pub fn lock(path: &Path) -> Result<File> {
    let file = open(path)?;
    FileExt::lock_exclusive(&file).with_context(|| format!("cannot lock {}", path.display()))?;
    Ok(file)
}

/// Writes, then renames, so that readers see the old file or the new one. A new file is private;
/// an old one keeps its permissions.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let directory = path.parent().unwrap_or(path);
    make_directory(directory)?;
    let write = || -> std::io::Result<()> {
        let mut draft = tempfile::Builder::new()
            .prefix(".draft-")
            .tempfile_in(directory)?;
        draft.as_file_mut().write_all(content)?;
        if let Ok(old) = fs::metadata(path) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft
            .persist(path)
            .map(drop)
            .map_err(|failure| failure.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Like [`replace`], but leaves a file alone that already has this content.
pub fn ensure(path: &Path, content: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == content) {
        Ok(())
    } else {
        replace(path, content)
    }
}

/// Like [`replace`], for a file that is the user's: a symlink stays one, and a read-only file is refused.
pub fn edit(path: &Path, content: &[u8]) -> Result<()> {
    let dangling = || {
        fs::read_link(path).map_or_else(
            |_| path.to_owned(),
            |target| path.with_file_name("").join(target),
        )
    };
    let target = path.canonicalize().unwrap_or_else(|_| dangling());
    let read_only = fs::metadata(&target).is_ok_and(|old| old.permissions().readonly());
    anyhow::ensure!(!read_only, "{} is read-only", path.display());
    replace(&target, content)
}

/// The ids that name the files in a directory.
pub fn ids(directory: &Path, suffix: &'static str) -> impl Iterator<Item = String> + use<> {
    let names = fs::read_dir(directory)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name());
    names
        .filter_map(move |name| Some(name.to_str()?.strip_suffix(suffix)?.to_owned()))
        .filter(|id| is_identifier(id))
}
