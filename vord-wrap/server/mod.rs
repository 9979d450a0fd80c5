//! The session's HTTP server, on a Unix socket in a private directory. It turns what vord-hook and
//! the commands send into [`Event`]s, and sends the answers back.

mod handler;
mod listener;

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use vord::disk;
use vord::logging::OrLog;
use vord::store::Store;
use vord::text::show_path;

pub use handler::{Control, Emit, Event, Hook, Respond, ToolServer};
use listener::Listener;

/// What `sun_path` holds on macOS, less its terminator.
const MAX_PATH_BYTES: usize = 103;

/// Listens until it is dropped.
pub struct Server {
    path: PathBuf,
    listener: Listener,
    emit: Emit,
}

impl Server {
    pub fn start(store: &Store, id: &str, emit: Emit) -> Result<Self> {
        // The state directory may be too deep for a socket's name, or on a file system that has no
        // sockets.
        let usual = store.socket_file(id);
        if usual.as_os_str().len() <= MAX_PATH_BYTES
            && let Some(server) =
                Self::at(usual, emit.clone()).or_log("listen in the state directory")
        {
            return Ok(server);
        }
        let user = rustix::process::geteuid().as_raw();
        Self::at(format!("/tmp/vord-{user}/{id}.sock").into(), emit)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Listens again if the socket has been deleted, or the listener has given up.
    pub fn repair(&mut self) -> Result<()> {
        if !self.listener.is_accepting() || !self.path.exists() {
            self.listener = listen(&self.path, &self.emit)?;
        }
        Ok(())
    }

    fn at(path: PathBuf, emit: Emit) -> Result<Self> {
        let listener = listen(&path, &emit)?;
        Ok(Self {
            path,
            listener,
            emit,
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        disk::remove(&self.path).or_log("remove the socket");
    }
}

fn listen(path: &Path, emit: &Emit) -> Result<Listener> {
    make_private(path.parent().unwrap_or(path))?;
    Listener::start(path, emit.clone())
}

fn make_private(directory: &Path) -> Result<()> {
    disk::make_directory(directory)?;
    let found = fs::symlink_metadata(directory)?;
    let is_own = found.uid() == rustix::process::geteuid().as_raw();
    ensure!(
        found.is_dir() && is_own && found.mode() & 0o077 == 0,
        "{} is not a private directory",
        show_path(directory)
    );
    Ok(())
}
