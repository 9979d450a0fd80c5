//! tiny_http on one socket, with the threads that take its requests.

use std::fs::{self, Permissions};
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::panic::catch_unwind;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use anyhow::{Context, Result, bail};
use vord::logging::OrLog;
use vord::process::spawn_thread;
use vord::text::show_path;

use super::handler::{self, Emit};

const MAX_IDLE_WORKERS: usize = 2;

/// A socket that is served. All its threads end when this is dropped.
pub struct Listener {
    workers: Arc<Workers>,
    /// tiny_http owns the descriptor, and closes it when its thread gives up. The inode tells
    /// whether the number is still that socket's.
    descriptor: RawFd,
    inode: Option<u64>,
}

struct Workers {
    server: tiny_http::Server,
    emit: Emit,
    idle: AtomicUsize,
}

impl Listener {
    pub fn start(path: &Path, emit: Emit) -> Result<Self> {
        let socket = bind(path).with_context(|| format!("cannot listen on {}", show_path(path)))?;
        let descriptor = socket.as_raw_fd();
        let inode = inode_of(descriptor);
        // tiny_http panics if it cannot start its thread.
        let Ok(Ok(server)) = catch_unwind(|| tiny_http::Server::from_listener(socket, None)) else {
            fs::remove_file(path).or_log("remove the socket");
            bail!("cannot start the server's thread");
        };
        let workers = Arc::new(Workers {
            server,
            emit,
            idle: AtomicUsize::new(0),
        });
        let listener = Self {
            workers,
            descriptor,
            inode,
        };
        listener.workers.add()?;
        Ok(listener)
    }

    /// tiny_http gives up at its first error, such as a lack of descriptors or threads.
    pub fn is_accepting(&self) -> bool {
        inode_of(self.descriptor) == self.inode
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        // tiny_http would wake its thread by connecting, but the socket's name may be gone.
        if self.is_accepting() {
            // SAFETY: it was just found open.
            let socket = unsafe { BorrowedFd::borrow_raw(self.descriptor) };
            vord::os::interrupt_accept(socket).or_log("stop listening");
        }
        self.workers.server.unblock();
    }
}

impl Workers {
    fn add(self: &Arc<Self>) -> Result<()> {
        let workers = self.clone();
        spawn_thread("server", move || workers.serve())?;
        Ok(())
    }

    /// One more worker is always left waiting, so a client that stalls holds up no other.
    fn serve(self: &Arc<Self>) {
        while self.become_idle() {
            // An error wakes only one worker, which passes it on.
            let Ok(request) = self.server.recv() else {
                return self.server.unblock();
            };
            if self.idle.fetch_sub(1, SeqCst) == 1 {
                self.add().or_log("add a server thread");
            }
            handler::serve(request, &self.emit);
        }
    }

    /// False if enough workers are waiting already.
    fn become_idle(&self) -> bool {
        let one_more = |idle: usize| (idle < MAX_IDLE_WORKERS).then_some(idle + 1);
        self.idle.fetch_update(SeqCst, SeqCst, one_more).is_ok()
    }
}

/// Binds under a name of its own and then renames, because tiny_http unlinks the name that it was
/// bound to when it ends. By then `path` may be its successor's.
fn bind(path: &Path) -> std::io::Result<UnixListener> {
    let draft = path.with_extension(format!("{:04x}", fastrand::u16(..)));
    let socket = UnixListener::bind(&draft)?;
    fs::set_permissions(&draft, Permissions::from_mode(0o600))?;
    fs::rename(&draft, path)?;
    Ok(socket)
}

fn inode_of(descriptor: RawFd) -> Option<u64> {
    // SAFETY: zeroes are a valid stat, and fstat only fails for a descriptor that is closed.
    unsafe {
        let mut status: libc::stat = std::mem::zeroed();
        (libc::fstat(descriptor, &mut status) == 0).then_some(status.st_ino)
    }
}
