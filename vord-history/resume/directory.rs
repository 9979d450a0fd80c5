//! The directory that a session is resumed in: its own, or one that the user names.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use vord::record::Record;
use vord::text::show_path;

use crate::options::ResumeArgs;

/// The session's directory is not what it was.
#[derive(Debug)]
pub struct Unrestorable(String);

impl fmt::Display for Unrestorable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}; name another with --in DIR", self.0)
    }
}

impl std::error::Error for Unrestorable {}

/// Where to start. `workplace` is the directory that the conversation itself names.
pub fn directory(record: &Record, args: &ResumeArgs, workplace: Option<String>) -> Result<PathBuf> {
    if let Some(chosen) = &args.directory {
        let real = real_directory(chosen);
        return real.with_context(|| format!("{} is no directory", show_path(chosen)));
    }
    let recorded = workplace.as_ref().unwrap_or(&record.place.cwd);
    let shown = show_path(recorded);
    let Some(real) = real_directory(Path::new(recorded)) else {
        bail!(Unrestorable(format!("its directory {shown} is gone")));
    };
    // The record holds real paths, so one that now leads to another was replaced by a symlink.
    let flagged = &record.launch.workplace;
    let mut known = [recorded, &record.place.cwd].into_iter().chain(flagged);
    if known.any(|known| real == Path::new(known)) {
        return Ok(real);
    }
    bail!(Unrestorable(format!(
        "its directory {shown} now leads to {} through a symlink",
        show_path(&real)
    )))
}

fn real_directory(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|real| real.is_dir())
}
