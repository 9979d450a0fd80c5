//! The session's HTTP server, on a Unix socket in a private directory: hooks, their receipts, and commands' requests.

use std::fs;
use std::io::Read;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use tiny_http::{Header, Request, Response};
use vord::socket::{CONTROL_PATH, HOOK_PATH, PAYLOAD_LIMIT, RECEIPT_HEADER, RECEIPT_PATH};
use vord::store::{Store, disk};

use crate::keeper::Message;
use crate::live::Live;
use crate::notes::{Answer, Notes};

/// What `sun_path` holds on macOS, less its terminator.
const LONGEST_PATH: usize = 103;

pub struct Server {
    pub path: PathBuf,
    listener: Option<Arc<tiny_http::Server>>,
    handler: Arc<Handler>,
}

struct Handler {
    live: Arc<Live>,
    notes: Mutex<Notes>,
}

impl Server {
    pub fn start(store: &Store, id: &str, live: Arc<Live>, notes: Notes) -> Result<Self> {
        let name = format!("{id}.sock");
        let mut server = Self {
            path: store.live_directory().join(&name),
            listener: None,
            handler: Arc::new(Handler { live, notes: Mutex::new(notes) }),
        };
        // The state directory may be too deep for a socket's name, or on a file system that has no sockets.
        if server.path.as_os_str().len() > LONGEST_PATH || server.listen().is_err() {
            server.path = PathBuf::from(format!("/tmp/vord-{}/{name}", rustix::process::geteuid().as_raw()));
            server.listen()?;
        }
        Ok(server)
    }

    /// Listens again if the socket has been deleted, or the listener has given up.
    pub fn mend(&mut self) -> Result<()> {
        let is_served = self.listener.as_ref().is_some_and(|listener| Arc::strong_count(listener) > 1);
        if is_served && self.path.exists() { Ok(()) } else { self.listen() }
    }

    fn listen(&mut self) -> Result<()> {
        // Dropping a listener unlinks its path, which by then is its successor's.
        std::mem::forget(self.listener.take());
        make_private(self.path.parent().unwrap_or(&self.path))?;
        let _ = fs::remove_file(&self.path);
        let listener = tiny_http::Server::http_unix(&self.path).map_err(|error| anyhow!(error));
        let listener =
            Arc::new(listener.with_context(|| format!("cannot listen on {}", self.path.display()))?);
        fs::set_permissions(&self.path, fs::Permissions::from_mode(0o600))?;
        self.listener = Some(listener.clone());
        let handler = self.handler.clone();
        std::thread::Builder::new().spawn(move || {
            for request in listener.incoming_requests() {
                // A client that stalls must not hold up the next.
                let handler = handler.clone();
                let _ = std::thread::Builder::new().spawn(move || handler.serve(request));
            }
        })?;
        Ok(())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn make_private(directory: &Path) -> Result<()> {
    disk::make_directory(directory)?;
    let found = fs::symlink_metadata(directory)?;
    let is_private =
        found.is_dir() && found.uid() == rustix::process::geteuid().as_raw() && found.mode() & 0o077 == 0;
    ensure!(is_private, "{} is not a private directory", directory.display());
    Ok(())
}

impl Handler {
    fn serve(&self, mut request: Request) {
        if request.body_length().is_some_and(|length| length > PAYLOAD_LIMIT) {
            // Dropping it would allocate the length that it claims, and could abort the wrapper.
            return std::mem::forget(request);
        }
        let mut body: Vec<u8> = Vec::new();
        if request.as_reader().take(PAYLOAD_LIMIT as u64).read_to_end(&mut body).is_err() {
            return;
        }
        let answer = match request.url() {
            CONTROL_PATH => self.control(&body).map(|()| None),
            RECEIPT_PATH => Ok(self.with_notes(|notes, record| {
                notes.delivered(&String::from_utf8_lossy(&body), record);
                None
            })),
            url => url
                .strip_prefix(HOOK_PATH)
                .and_then(|pid| pid.parse().ok())
                .context("no such path")
                .map(|pid| self.hook(pid, &body)),
        };
        let response = match answer {
            Ok(None) => Response::from_string(""),
            Ok(Some(Answer { text, receipt })) => {
                let header = receipt.and_then(|receipt| Header::from_bytes(RECEIPT_HEADER, receipt).ok());
                header.into_iter().fold(Response::from_string(text), Response::with_header)
            }
            Err(error) => Response::from_string(format!("{error:#}")).with_status_code(400),
        };
        let _ = request.respond(response);
        self.live.change(|_, _| Some(0));
    }

    fn hook(&self, parent: u32, body: &[u8]) -> Option<Answer> {
        let payload = vord::json::parse(body).unwrap_or_default();
        if !self.is_agent(parent) && !self.live.lock().tracker.adapter().claims(&payload) {
            return None;
        }
        self.live.change(|state, now| {
            state.tracker.hook(&payload, now);
            state.has_news = true;
            None
        });
        self.with_notes(|notes, record| notes.answer(&payload, record))
    }

    /// A nested agent inherits vord's variables, so only the parent of a hook tells whose it is. Behind a launcher
    /// that does not exec, the agent is the first of its descendants to call from its process group: no tool runs before that.
    fn is_agent(&self, parent: u32) -> bool {
        let (pinned, agent) = {
            let state = self.live.lock();
            (state.hook_parent, state.record.pid)
        };
        // A quick agent's first hook can come before its pid is known. It descends from the wrapper all the same.
        let root = agent.unwrap_or_else(std::process::id);
        // SAFETY: getpgid takes no pointer.
        let group = |pid: u32| unsafe { libc::getpgid(pid as i32) };
        let is_first = || {
            let mut line = std::iter::successors(Some(parent), |&pid| vord::os::parent(pid)).take(16);
            line.any(|pid| pid == root) && agent.is_none_or(|agent| group(agent) == group(parent))
        };
        let is_agent = agent == Some(parent) || pinned.map_or_else(is_first, |pinned| pinned == parent);
        if is_agent {
            self.live.lock().hook_parent = Some(parent);
        }
        is_agent
    }

    /// Notes read other sessions' records, so they work on a copy and not under the relay's lock.
    fn with_notes(
        &self,
        step: impl FnOnce(&mut Notes, &mut vord::record::Record) -> Option<Answer>,
    ) -> Option<Answer> {
        let mut notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        let mut record = self.live.lock().snapshot();
        let answer = step(&mut notes, &mut record);
        self.live.lock().record.teamwork = record.teamwork;
        answer
    }

    /// Answered once the change is on disk, so that the caller's next read sees it.
    fn control(&self, body: &[u8]) -> Result<()> {
        let request =
            serde_json::from_slice(body).context("this session's vord-wrap does not know the request")?;
        let (reply, replied) = mpsc::channel();
        self.live.send(Message::Request(request, reply));
        replied
            .recv_timeout(Duration::from_secs(2))
            .context("the session has ended, or cannot write its record")?
    }
}
