//! The state directory. Its layout is in docs/formats.md.

mod archive;
pub mod board;
mod lease;
mod listing;
mod lookup;
mod session;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use lease::Lease;
pub use listing::Listing;
pub use lookup::choose;
pub use session::{Session, overall_light};

use crate::env::variable;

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

    /// Holds one folder for each recorded session, named by its id.
    pub fn recordings_directory(&self) -> PathBuf {
        self.root.join("recordings")
    }

    /// Holds a folder for each agent whose hooks come as a plugin.
    pub fn plugins_directory(&self) -> PathBuf {
        self.root.join("plugins")
    }

    /// A file that vord can do without.
    pub fn cache_file(&self, name: &str) -> PathBuf {
        self.root.join("cache").join(name)
    }

    pub fn live_file(&self, id: &str) -> PathBuf {
        self.root.join(format!("live/{id}.json"))
    }

    pub fn archive_file(&self, id: &str) -> PathBuf {
        self.root.join(format!("archive/{id}.json"))
    }

    pub fn socket_file(&self, id: &str) -> PathBuf {
        self.root.join(format!("live/{id}.sock"))
    }

    /// Never replaced, unlike the record: a file renamed over a locked one looks unlocked.
    fn lock_file(&self, id: &str) -> PathBuf {
        self.root.join(format!("live/{id}.lock"))
    }
}
