//! The state directory. Its layout is in docs/formats.md.

mod archive;
pub mod disk;
mod lease;
mod listing;
mod lookup;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use lease::Lease;
pub use listing::{Listing, ids};
pub use lookup::choose;

use crate::cli::variable;

#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    /// Status bars do not see a shell's XDG variables, so those are not consulted.
    pub fn locate() -> Result<Self> {
        let root = variable("VORD_STATE_DIR")
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".local/state/vord")))
            .context("there is no home directory; set VORD_STATE_DIR")?;
        Ok(Self::at(&std::path::absolute(root)?))
    }

    pub fn at(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn live_directory(&self) -> PathBuf {
        self.root.join("live")
    }

    pub fn archive_directory(&self) -> PathBuf {
        self.root.join("archive")
    }

    /// Holds an empty file for each ended session that is still listed, so that the light never reads the archive.
    pub fn listed_directory(&self) -> PathBuf {
        self.root.join("listed")
    }

    pub fn live_file(&self, id: &str) -> PathBuf {
        self.root.join(format!("live/{id}.json"))
    }

    pub fn archive_file(&self, id: &str) -> PathBuf {
        self.root.join(format!("archive/{id}.json"))
    }

    /// Never replaced, unlike the record: a file renamed over a locked one looks unlocked.
    fn lock_file(&self, id: &str) -> PathBuf {
        self.root.join(format!("live/{id}.lock"))
    }
}
