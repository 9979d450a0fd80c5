//! Finding the real program behind a name, past shims that would lead back here.
//!
//! vord's shims are known by their content. Another tool's shim is not, nor is a launcher. Either
//! may run the agent's name again, which ends up in a second vord-wrap. That one learns from the
//! environment what was tried, and steps aside for the next program on PATH.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use vord::agents::shims::is_vord_shim;
use vord::os;

use super::target::Target;

pub const TRAIL_VARIABLE: &str = "VORD_LAUNCH";
const MAX_DEPTH: u32 = 16;
/// Where `env` looks for a command when it has no PATH.
const DEFAULT_PATH: &str = "/usr/bin:/bin";

/// What a vord-wrap tells those that its program starts.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Trail {
    /// How many wrappers are around the program.
    depth: u32,
    /// The name that was looked for on PATH, or the agent behind a launcher.
    name: String,
    /// The real paths of the programs that were started for that name.
    tried: Vec<OsString>,
    /// An agent's tools run in sessions of their own, while a shim stays in the one that it was
    /// started in.
    session: Option<u32>,
    /// The program is a launcher, which may call vord-wrap without any shim.
    is_launcher: bool,
}

/// The file to run.
pub struct Program {
    pub path: PathBuf,
    /// A shim or launcher has led back from a vord-wrap that already keeps the session.
    pub is_reentry: bool,
    trail: Trail,
}

impl Program {
    /// `Ok(None)` if there is no such program.
    pub fn find(target: &Target) -> Result<Option<Self>> {
        let outer = inherited_trail().unwrap_or_default();
        ensure!(
            outer.depth < MAX_DEPTH,
            "{} keeps starting vord-wrap again; \
             look for a shim or script on PATH that calls itself",
            target.name
        );
        let candidates = Candidates::of(target);
        let came_back = (candidates.has_shim || outer.is_launcher)
            && outer.name == target.name
            && outer.session == own_session();
        let mut programs = candidates.programs.iter();
        let untried = programs.find(|path| came_back && !outer.tried.contains(&real_path(path)));
        let Some(path) = untried.or(candidates.programs.first()) else {
            return Ok(None);
        };
        let is_reentry = untried.is_some();
        let mut trail = Trail {
            depth: outer.depth + 1,
            is_launcher: target.has_launcher(),
            ..Trail::default()
        };
        if candidates.are_from_path || trail.is_launcher {
            trail.name = target.name.clone();
            trail.session = own_session();
        }
        if is_reentry {
            trail.tried = outer.tried;
        }
        trail.tried.push(real_path(path));
        Ok(Some(Self {
            path: path.clone(),
            is_reentry,
            trail,
        }))
    }

    /// The value of [`TRAIL_VARIABLE`] for the program.
    pub fn trail(&self) -> String {
        serde_json::json!(self.trail).to_string()
    }
}

/// The files that a command could mean.
struct Candidates {
    /// Without vord's shims, and in the order of PATH.
    programs: Vec<PathBuf>,
    has_shim: bool,
    are_from_path: bool,
}

impl Candidates {
    fn of(target: &Target) -> Self {
        let typed = Path::new(&target.command[0]);
        if has_directory(typed) && !is_vord_shim(typed) {
            return Self {
                programs: Vec::from_iter(typed.exists().then(|| typed.to_owned())),
                has_shim: false,
                are_from_path: false,
            };
        }
        let name = typed.file_name().unwrap_or(typed.as_os_str());
        let path = target.env.variable("PATH").unwrap_or(DEFAULT_PATH.into());
        let found = which::which_in_all(name, Some(path), ".");
        let (shims, programs): (Vec<PathBuf>, Vec<PathBuf>) = found
            .into_iter()
            .flatten()
            .partition(|path| is_vord_shim(path));
        Self {
            programs,
            has_shim: !shims.is_empty(),
            are_from_path: true,
        }
    }
}

/// Whether a command names its file, so that a shell would not look on PATH.
pub fn has_directory(command: &Path) -> bool {
    command.as_os_str().as_encoded_bytes().contains(&b'/')
}

/// The inherited trail, for a program that starts in this process's new session.
pub fn trail_in_new_session() -> Result<String> {
    let mut trail = inherited_trail()?;
    trail.session = own_session();
    Ok(serde_json::to_string(&trail)?)
}

fn inherited_trail() -> Result<Trail> {
    Ok(serde_json::from_str(&std::env::var(TRAIL_VARIABLE)?)?)
}

fn own_session() -> Option<u32> {
    os::session_leader(std::process::id())
}

fn real_path(path: &Path) -> OsString {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    real.into_os_string()
}
