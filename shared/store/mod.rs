//! The state directory: every path in it, and how its files are read and changed. Its layout is in
//! docs/formats.md.

mod accounts;
mod archive;
pub mod board;
pub mod compatible;
pub mod inbox;
pub mod interruption;
mod lease;
mod listing;
mod lookup;
mod lost;
mod quota;
mod record_file;
mod removal;
mod session;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fs2::FileExt;

pub use lease::Lease;
pub use listing::Listing;
pub use lookup::{answers_to, choose};
pub use quota::Quotas;
pub use session::{Session, Unwrapped};

use crate::disk;
use crate::env::variable;
use crate::record::fingerprint;

/// The environment variable that moves the state directory.
pub const STATE_VARIABLE: &str = "VORD_STATE_DIR";
/// Under the home.
const USUAL_ROOT: &str = ".local/state/vord";
const RECORD_SUFFIX: &str = ".json";
const LOCK_SUFFIX: &str = ".lock";
const SOCKET_SUFFIX: &str = ".sock";

/// A state directory, which need not exist yet.
#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    /// Status bars do not see a shell's XDG variables, so those are not consulted.
    pub fn locate() -> Result<Self> {
        let root = match variable(STATE_VARIABLE) {
            Some(path) => PathBuf::from(path),
            None => std::env::home_dir()
                .context("there is no home directory; set VORD_STATE_DIR")?
                .join(USUAL_ROOT),
        };
        Ok(Self::at(&std::path::absolute(root)?))
    }

    /// Whether a process of vord's keeps its sessions here. If that cannot be told, it does.
    pub fn is_used_by(&self, pid: u32) -> bool {
        let mut variables = crate::os::environment(pid);
        variables.retain(|_, value| !value.is_empty());
        let root = match (variables.get(STATE_VARIABLE), variables.get("HOME")) {
            (Some(path), _) => PathBuf::from(path),
            (None, Some(home)) => Path::new(home).join(USUAL_ROOT),
            (None, None) => return true,
        };
        let resolve = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        resolve(&root) == resolve(&self.root)
    }

    pub fn at(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
        }
    }

    /// For showing, and for passing on as [`STATE_VARIABLE`]. Paths below it have methods here.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether a wrapper holds the session. The probe is shared, since exclusive ones would see
    /// each other and take the dead for alive.
    pub fn is_locked(&self, id: &str) -> bool {
        File::open(self.lock_file(id)).is_ok_and(|file| FileExt::try_lock_shared(&file).is_err())
    }

    /// Returns once no wrapper holds the session, however long that takes.
    pub fn wait_for_end(&self, id: &str) -> std::io::Result<()> {
        FileExt::lock_shared(&File::open(self.lock_file(id))?)
    }

    /// Held by whoever changes a record or a recording that has no wrapper.
    pub fn lock_archive(&self) -> Result<File> {
        disk::lock(&self.archive_lock_file())
    }

    pub fn live_directory(&self) -> PathBuf {
        self.root.join("live")
    }

    pub fn live_file(&self, id: &str) -> PathBuf {
        self.root.join(format!("live/{id}{RECORD_SUFFIX}"))
    }

    pub fn socket_file(&self, id: &str) -> PathBuf {
        self.root.join(format!("live/{id}{SOCKET_SUFFIX}"))
    }

    /// Never replaced, unlike the record: a file renamed over a locked one looks unlocked.
    fn lock_file(&self, id: &str) -> PathBuf {
        self.root.join(format!("live/{id}{LOCK_SUFFIX}"))
    }

    pub fn archive_directory(&self) -> PathBuf {
        self.root.join("archive")
    }

    pub fn archive_file(&self, id: &str) -> PathBuf {
        self.root.join(format!("archive/{id}{RECORD_SUFFIX}"))
    }

    /// What was left of a damaged record when it was replaced.
    fn damaged_file(&self, id: &str) -> PathBuf {
        self.root.join(format!("archive/{id}.damaged"))
    }

    fn archive_lock_file(&self) -> PathBuf {
        self.root.join("archive.lock")
    }

    /// Holds an empty file for each ended session that is still listed, so that the light never
    /// reads the archive.
    pub fn listed_directory(&self) -> PathBuf {
        self.root.join("listed")
    }

    fn listed_marker(&self, id: &str) -> PathBuf {
        self.listed_directory().join(id)
    }

    /// Holds an empty file for each archived session of the latest interruption.
    fn lost_directory(&self) -> PathBuf {
        self.root.join("lost")
    }

    fn lost_marker(&self, id: &str) -> PathBuf {
        self.lost_directory().join(id)
    }

    pub fn recordings_directory(&self) -> PathBuf {
        self.root.join("recordings")
    }

    /// Holds the segments of one session's recording.
    pub fn recording_folder(&self, id: &str) -> PathBuf {
        self.recordings_directory().join(id)
    }

    pub fn plugins_directory(&self) -> PathBuf {
        self.root.join("plugins")
    }

    /// For an agent whose hooks come as a plugin.
    pub fn plugin_folder(&self, agent: &str) -> PathBuf {
        self.plugins_directory().join(agent)
    }

    /// The variables that lead the hooks of an agent's background job to the session that shows it.
    /// A plugin finds it from its own folder.
    pub fn route_file(&self, job: &str) -> PathBuf {
        self.plugins_directory().join("routes").join(job)
    }

    pub fn boards_directory(&self) -> PathBuf {
        self.root.join("boards")
    }

    /// Named after the project's folder, with a checksum of its whole path.
    pub fn board_file(&self, project: &str) -> PathBuf {
        let folder = project.rsplit('/').next().unwrap_or_default();
        let letters = folder.chars().filter(char::is_ascii_alphanumeric);
        let name: String = letters.take(40).collect();
        let checksum = fingerprint(project);
        self.boards_directory()
            .join(format!("{name}-{checksum:08x}.json"))
    }

    fn board_lock_file(&self, project: &str) -> PathBuf {
        self.board_file(project).with_extension("lock")
    }

    fn quota_directory(&self) -> PathBuf {
        self.root.join("quota")
    }

    /// Named after the agent, with a checksum of the account's directory.
    fn quota_file(&self, agent: &str, account: &str) -> PathBuf {
        let checksum = fingerprint(account);
        self.quota_directory()
            .join(format!("{agent}-{checksum:08x}.json"))
    }

    fn inboxes_directory(&self) -> PathBuf {
        self.root.join("inboxes")
    }

    pub fn inbox_file(&self, id: &str) -> PathBuf {
        self.root.join(format!("inboxes/{id}{RECORD_SUFFIX}"))
    }

    fn inbox_lock_file(&self, id: &str) -> PathBuf {
        self.root.join(format!("inboxes/{id}{LOCK_SUFFIX}"))
    }

    /// Holds a file for each unusual account directory that an ended session has used.
    fn accounts_directory(&self) -> PathBuf {
        self.cache_file("accounts")
    }

    /// Its time tells when history was last pruned.
    pub fn pruned_marker(&self) -> PathBuf {
        self.cache_file("pruned")
    }

    /// Exists once the user has been advised about this agent's hooks.
    pub fn advised_marker(&self, agent: &str) -> PathBuf {
        self.cache_file(&format!("advised-{agent}"))
    }

    /// The limits that have been alerted of.
    pub fn alerts_file(&self) -> PathBuf {
        self.cache_file("alerts.json")
    }

    /// The alerts that watchers have raised.
    pub fn watched_file(&self) -> PathBuf {
        self.cache_file("watched.json")
    }

    /// For both of these files.
    pub fn alerts_lock_file(&self) -> PathBuf {
        self.cache_file("alerts.lock")
    }

    /// When a session was last continued after a limit. It is its own lock.
    pub fn continued_file(&self) -> PathBuf {
        self.cache_file("continued")
    }

    /// What was learned by running an agent. `key` names the build or the account that it holds for.
    pub fn probe_file(&self, agent: &str, key: &str) -> PathBuf {
        self.cache_file(&format!("{agent}-{key}"))
    }

    /// A file that vord can do without.
    fn cache_file(&self, name: &str) -> PathBuf {
        self.root.join("cache").join(name)
    }
}
