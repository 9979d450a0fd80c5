//! The session's HTTP server, on a Unix socket in a private directory.

mod handler;

use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use anyhow::{Context, Result, anyhow, ensure};
use vord::disk;
use vord::store::Store;

use crate::live::Live;
use crate::notes::Notes;
use handler::Handler;

/// What `sun_path` holds on macOS, less its terminator.
const MAX_PATH_BYTES: usize = 103;
const MAX_WAITING: usize = 2;

pub struct Server {
    pub path: PathBuf,
    listener: Option<Arc<tiny_http::Server>>,
    handler: Arc<Handler>,
}

impl Server {
    pub fn start(store: &Store, id: &str, live: Arc<Live>, notes: Notes) -> Result<Self> {
        let name = format!("{id}.sock");
        let mut server = Self {
            path: store.live_directory().join(&name),
            listener: None,
            handler: Arc::new(Handler::new(live, notes)),
        };
        // The state directory may be too deep for a socket's name, or on a file system that has no sockets.
        if server.path.as_os_str().len() > MAX_PATH_BYTES || server.listen().is_err() {
            server.path = PathBuf::from(format!(
                "/tmp/vord-{}/{name}",
                rustix::process::geteuid().as_raw()
            ));
            server.listen()?;
        }
        Ok(server)
    }

    /// Listens again if the socket has been deleted, or the listener has given up.
    pub fn repair(&mut self) -> Result<()> {
        let is_served = self
            .listener
            .as_ref()
            .is_some_and(|listener| Arc::strong_count(listener) > 1);
        if is_served && self.path.exists() {
            Ok(())
        } else {
            self.listen()
        }
    }

    fn listen(&mut self) -> Result<()> {
        // Dropping a listener unlinks its path, which by then is its successor's.
        std::mem::forget(self.listener.take());
        make_private(self.path.parent().unwrap_or(&self.path))?;
        let _ = fs::remove_file(&self.path);
        let listener = tiny_http::Server::http_unix(&self.path).map_err(|error| anyhow!(error));
        let listener = Arc::new(
            listener.with_context(|| format!("cannot listen on {}", self.path.display()))?,
        );
        fs::set_permissions(&self.path, fs::Permissions::from_mode(0o600))?;
        self.listener = Some(listener.clone());
        Ok(attend(listener, self.handler.clone(), Arc::default())?)
    }
}

/// Starts a thread that serves requests. One more is always left waiting, so a client that stalls holds up no other.
fn attend(
    listener: Arc<tiny_http::Server>,
    handler: Arc<Handler>,
    waiting: Arc<AtomicUsize>,
) -> io::Result<()> {
    let serve = move || {
        while waiting
            .fetch_update(SeqCst, SeqCst, |count| {
                (count < MAX_WAITING).then_some(count + 1)
            })
            .is_ok()
        {
            // The listener gives up at its first error, and tells only one thread.
            let Ok(request) = listener.recv() else {
                return listener.unblock();
            };
            if waiting.fetch_sub(1, SeqCst) == 1 {
                let _ = attend(listener.clone(), handler.clone(), waiting.clone());
            }
            handler.serve(request);
        }
    };
    std::thread::Builder::new().spawn(serve).map(drop)
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn make_private(directory: &Path) -> Result<()> {
    disk::make_directory(directory)?;
    let found = fs::symlink_metadata(directory)?;
    let is_private = found.is_dir()
        && found.uid() == rustix::process::geteuid().as_raw()
        && found.mode() & 0o077 == 0;
    ensure!(
        is_private,
        "{} is not a private directory",
        directory.display()
    );
    Ok(())
}
