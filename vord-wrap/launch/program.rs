//! Finding the real program behind a name, past shims that would lead back here.
//!
//! vord's shims are known by their content. Another tool's shim is not, and may run the name again, which ends up
//! in a second vord-wrap. That one learns from the environment what was tried, and steps aside for the next in line.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use vord::agents::shims::is_vord_shim;

pub const TRAIL_VARIABLE: &str = "VORD_LAUNCH";
const MAX_DEPTH: u32 = 16;

#[derive(Default, Serialize, Deserialize)]
struct Trail {
    depth: u32,
    name: String,
    tried: Vec<OsString>,
    /// An agent's tools run in sessions of their own, while a shim stays in the one it was started in.
    session: Option<i32>,
}

pub struct Program {
    pub path: PathBuf,
    /// A shim has led back from a vord-wrap that already keeps the session.
    pub is_reentry: bool,
    trail: Trail,
}

impl Program {
    /// `Ok(None)` if there is no such program.
    pub fn find(command: &OsStr) -> Result<Option<Self>> {
        let name = command.to_string_lossy().into_owned();
        let before: Trail = std::env::var(TRAIL_VARIABLE)
            .ok()
            .and_then(|text| serde_json::from_str(&text).ok())
            .unwrap_or_default();
        ensure!(
            before.depth < MAX_DEPTH,
            "{name} keeps starting vord-wrap again; look for a shim or script on PATH that calls itself"
        );
        let given = Path::new(command);
        let has_directory = name.contains('/');
        if has_directory && !is_vord_shim(given) {
            let trail = Trail {
                depth: before.depth + 1,
                ..Trail::default()
            };
            return Ok(given.exists().then(|| Self {
                path: given.to_owned(),
                is_reentry: false,
                trail,
            }));
        }
        let found = which::which_all(given.file_name().unwrap_or(command))
            .into_iter()
            .flatten();
        let (shims, programs): (Vec<PathBuf>, Vec<PathBuf>) =
            found.partition(|path| is_vord_shim(path));
        let identity = |path: &Path| {
            path.canonicalize()
                .unwrap_or_else(|_| path.to_owned())
                .into_os_string()
        };
        let came_back = !shims.is_empty() && before.name == name && before.session == own_session();
        let untried = programs
            .iter()
            .find(|path| came_back && !before.tried.contains(&identity(path)));
        let Some(path) = untried.or(programs.first()).cloned() else {
            return Ok(None);
        };
        let mut tried = if untried.is_some() {
            before.tried
        } else {
            Vec::new()
        };
        tried.push(identity(&path));
        let trail = Trail {
            depth: before.depth + 1,
            name,
            tried,
            session: own_session(),
        };
        Ok(Some(Self {
            path,
            is_reentry: untried.is_some(),
            trail,
        }))
    }

    /// The value of [`TRAIL_VARIABLE`] for the program.
    pub fn trail(&self) -> OsString {
        serde_json::to_string(&self.trail)
            .unwrap_or_default()
            .into()
    }
}

/// The inherited trail, for a program that starts in this process's new session.
pub fn trail_in_new_session() -> Result<String> {
    let trail: Trail = serde_json::from_str(&std::env::var(TRAIL_VARIABLE)?)?;
    serde_json::to_string(&Trail {
        session: own_session(),
        ..trail
    })
    .map_err(|error| anyhow!(error))
}

fn own_session() -> Option<i32> {
    // rustix rejects session 0, which a process has whose leader is outside its pid namespace.
    // SAFETY: getsid takes no pointer.
    Some(unsafe { libc::getsid(0) })
}
