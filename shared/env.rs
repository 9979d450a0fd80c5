//! The environment variables that vord's processes pass to each other, and where its binaries are.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};

pub const SESSION_VARIABLE: &str = "VORD_SESSION";
pub const SOCKET_VARIABLE: &str = "VORD_SOCKET";
/// The path of vord-hook. Hook commands name this variable and not the path, so they never change.
pub const HOOK_VARIABLE: &str = "VORD_HOOK";

/// The user's variables that say where vord's files are.
pub const PATH_VARIABLES: [&str; 4] = [
    "VORD_CONFIG",
    "VORD_STATE_DIR",
    "VORD_LOG",
    "XDG_CONFIG_HOME",
];

/// An environment variable; an empty one counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// Makes the paths in vord's variables absolute, so that they hold after a change of directory, in
/// this process and in those that it starts. No other thread may be running.
pub fn resolve_paths() {
    for name in PATH_VARIABLES {
        if let Some(path) = variable(name).map(PathBuf::from)
            && path.is_relative()
            && let Ok(absolute) = std::path::absolute(path)
        {
            // SAFETY: no other thread reads the environment.
            unsafe { std::env::set_var(name, absolute) };
        }
    }
}

/// One of vord's binaries, which are installed side by side.
pub fn sibling(name: &str) -> Result<PathBuf> {
    let own = std::env::current_exe()
        .and_then(|path| path.canonicalize())
        .context("cannot find vord's binaries")?;
    Ok(own.with_file_name(name))
}

/// The id of the wrapped session that this process runs in.
pub fn own_session() -> Option<String> {
    variable(SESSION_VARIABLE)?.into_string().ok()
}
