//! The environment variables that vord's processes pass to each other, and where its binaries are.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};

pub const SESSION_VARIABLE: &str = "VORD_SESSION";
pub const SOCKET_VARIABLE: &str = "VORD_SOCKET";
/// The path of vord-hook. Hook commands name this variable and not the path, so they never change.
pub const HOOK_VARIABLE: &str = "VORD_HOOK";

/// An environment variable; an empty one counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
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
