//! Private directories, whole-file writes and locks.
//!
//! Root can run with a user's home, as under `sudo -E`. What it writes through this module goes to
//! the owner of the file that it replaces, or else of the directory that it is put in.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use fs2::FileExt;

use crate::text::{is_identifier, show_path};

/// The start of the name of a file that is still being written.
pub const DRAFT_PREFIX: &str = ".draft-";
/// A lock is held for milliseconds, unless its holder has been stopped.
pub const LOCK_TIMEOUT: Duration = Duration::from_secs(8);
const MAX_LOCK_PAUSE: Duration = Duration::from_millis(10);

/// Whether a write must survive a power cut.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Durability {
    Cached,
    Synced,
}

/// Creates a private directory, and those above it.
pub fn make_directory(path: &Path) -> Result<()> {
    create_directories(path).with_context(|| format!("cannot create {}", show_path(path)))
}

fn create_directories(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    let parent = directory_of(path);
    if parent != path {
        create_directories(parent)?;
    }
    if let Err(error) = DirBuilder::new().mode(0o700).create(path) {
        // Another process may have created it meanwhile.
        return if path.is_dir() { Ok(()) } else { Err(error) };
    }
    if is_root() {
        // A symlink that has taken its place must not be followed.
        let flags = libc::O_DIRECTORY | libc::O_NOFOLLOW;
        let directory = File::options().read(true).custom_flags(flags).open(path)?;
        give_to_owner(&directory, &fs::metadata(parent)?);
    }
    Ok(())
}

/// Opens a private file for appending, creating it and its directory as needed.
pub fn open(path: &Path) -> Result<File> {
    make_directory(directory_of(path))?;
    open_or_create(path).with_context(|| format!("cannot write {}", show_path(path)))
}

fn open_or_create(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.append(true).mode(0o600);
    // Only a file that this call has created may be given away: an old name could be a link.
    if is_root()
        && let Ok(file) = options.clone().create_new(true).open(path)
    {
        give_to_owner(&file, &fs::metadata(directory_of(path))?);
        return Ok(file);
    }
    options.create(true).open(path)
}

/// Takes an exclusive lock, which lasts as long as the returned file. It waits for
/// [`LOCK_TIMEOUT`] at most.
pub fn lock(path: &Path) -> Result<File> {
    lock_within(path, LOCK_TIMEOUT)
}

/// Like [`lock`], for a caller that cannot wait as long.
pub fn lock_within(path: &Path, timeout: Duration) -> Result<File> {
    wait_for_lock(open(path)?, path, timeout)
}

/// Locks a directory that is not vord's, which leaves no lock file behind.
pub fn lock_directory(path: &Path, timeout: Duration) -> Result<File> {
    let directory = File::open(path).with_context(|| format!("cannot open {}", show_path(path)))?;
    wait_for_lock(directory, path, timeout)
}

/// Locks a file that is open already. It polls, because `flock` has no timeout.
pub fn wait_for_lock(file: File, path: &Path, timeout: Duration) -> Result<File> {
    let began = Instant::now();
    while let Err(error) = FileExt::try_lock_exclusive(&file) {
        if error.kind() != ErrorKind::WouldBlock {
            return Err(error).with_context(|| format!("cannot lock {}", show_path(path)));
        }
        let waited = began.elapsed();
        if waited >= timeout {
            bail!(
                "another process has held the lock on {} for {timeout:?}; \
                 if a vord command is suspended, continue it or end it",
                show_path(path)
            );
        }
        std::thread::sleep(waited.clamp(Duration::from_millis(1), MAX_LOCK_PAUSE));
    }
    Ok(file)
}

/// Writes, then renames, so that readers see the old file or the new one. A new file is private;
/// an old one keeps its permissions.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    replace_with(path, content, Durability::Cached)
}

/// Like [`replace`], for an only copy: even a power cut leaves the old file or the new one.
pub fn replace_durably(path: &Path, content: &[u8]) -> Result<()> {
    replace_with(path, content, Durability::Synced)
}

/// Like [`replace`], but leaves a file alone that already has this content.
pub fn ensure(path: &Path, content: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    replace(path, content)
}

/// Like [`replace_durably`], for a file that is the user's or an agent's: a symlink stays one, and
/// a read-only file is refused.
pub fn edit(path: &Path, content: &[u8]) -> Result<()> {
    let target = link_target(path);
    let is_read_only = fs::metadata(&target).is_ok_and(|old| old.permissions().readonly());
    ensure!(!is_read_only, "{} is read-only", show_path(path));
    replace_durably(&target, content)
}

/// The file that `path` leads to, which need not exist yet.
fn link_target(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    match fs::read_link(path) {
        Ok(target) => directory_of(path).join(target),
        Err(_) => path.to_owned(),
    }
}

fn replace_with(path: &Path, content: &[u8], durability: Durability) -> Result<()> {
    make_directory(directory_of(path))?;
    write_and_rename(path, content, durability)
        .with_context(|| format!("cannot write {}", show_path(path)))
}

fn write_and_rename(path: &Path, content: &[u8], durability: Durability) -> io::Result<()> {
    let directory = directory_of(path);
    let draft = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .tempfile_in(directory)?;
    let mut file = draft.as_file();
    file.write_all(content)?;
    match fs::metadata(path) {
        Ok(old) => {
            if is_root() {
                give_to_owner(file, &old);
            }
            file.set_permissions(old.permissions())?;
        }
        Err(_) if is_root() => give_to_owner(file, &fs::metadata(directory)?),
        Err(_) => {}
    }
    if durability == Durability::Synced {
        // On macOS this is F_FULLFSYNC, which network file systems refuse.
        file.sync_all()
            .or_else(|_| rustix::fs::fsync(file).map_err(io::Error::from))?;
    }
    draft.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}

/// Removes a file or a tree, if it is there. A symlink goes itself, and what it names stays.
pub fn remove(path: &Path) -> Result<()> {
    let is_tree = path.symlink_metadata().is_ok_and(|file| file.is_dir());
    let removed = if is_tree {
        fs::remove_dir_all(path)
    } else {
        fs::remove_file(path)
    };
    match removed {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.with_context(|| format!("cannot remove {}", show_path(path))),
    }
}

/// The entries of a directory; none if it cannot be read.
pub fn entries(directory: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten()
}

/// The ids that name the files in a directory.
pub fn ids(directory: &Path, suffix: &'static str) -> impl Iterator<Item = String> + use<> {
    entries(directory).filter_map(move |entry| id_of(&entry, suffix))
}

/// The entry's name without `suffix`, if that is an id.
pub fn id_of(entry: &fs::DirEntry, suffix: &str) -> Option<String> {
    let name = entry.file_name();
    let id = name.to_str()?.strip_suffix(suffix)?;
    is_identifier(id).then(|| id.to_owned())
}

/// How long ago a file was last written. `None` if it is missing, or dated in the future.
pub fn age(path: &Path) -> Option<Duration> {
    let modified = path.symlink_metadata().ok()?.modified().ok()?;
    modified.elapsed().ok()
}

fn directory_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if parent.as_os_str().is_empty() => Path::new("."),
        Some(parent) => parent,
        None => path,
    }
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

fn give_to_owner(file: &File, of: &Metadata) {
    // `logging` opens its file here, so its `OrLog` cannot be used.
    if let Err(error) = std::os::unix::fs::fchown(file, Some(of.uid()), Some(of.gid())) {
        log::warn!("cannot keep a file's owner: {error}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_that_is_not_released_is_an_error_that_names_it() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("held.lock");
        let _held = lock(&path).unwrap();
        let error = lock_within(&path, Duration::from_millis(5)).unwrap_err();
        assert!(error.to_string().contains("held.lock for 5ms"), "{error}");
    }
}
