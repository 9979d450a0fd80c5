//! Answers one request: a hook, its receipt, or a command's wish to change the session.

use std::io::Read;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use anyhow::{Context, Result};
use tiny_http::{Header, Request, Response};
use vord::socket::{CONTROL_PATH, HOOK_PATH, PAYLOAD_LIMIT, RECEIPT_HEADER, RECEIPT_PATH};

use crate::live::Live;
use crate::notes::{Answer, Notes};
use crate::supervisor::Message;

pub struct Handler {
    live: Arc<Live>,
    notes: Mutex<Notes>,
}

impl Handler {
    pub fn new(live: Arc<Live>, notes: Notes) -> Self {
        Self {
            live,
            notes: Mutex::new(notes),
        }
    }

    pub fn serve(&self, mut request: Request) {
        if request
            .body_length()
            .is_some_and(|length| length > PAYLOAD_LIMIT)
        {
            // Dropping it would allocate the length that it claims, and could abort the wrapper.
            return std::mem::forget(request);
        }
        let mut body: Vec<u8> = Vec::new();
        if request
            .as_reader()
            .take(PAYLOAD_LIMIT as u64)
            .read_to_end(&mut body)
            .is_err()
        {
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
                let header =
                    receipt.and_then(|receipt| Header::from_bytes(RECEIPT_HEADER, receipt).ok());
                header
                    .into_iter()
                    .fold(Response::from_string(text), Response::with_header)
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
            (state.hook_parent, state.tracker.record.pid)
        };
        // A quick agent's first hook can come before its pid is known. It descends from the wrapper all the same.
        let root = agent.unwrap_or_else(std::process::id);
        // SAFETY: getpgid takes no pointer.
        let group = |pid: u32| unsafe { libc::getpgid(pid as i32) };
        let is_first = || {
            let mut line =
                std::iter::successors(Some(parent), |&pid| vord::os::parent(pid)).take(16);
            line.any(|pid| pid == root) && agent.is_none_or(|agent| group(agent) == group(parent))
        };
        let is_agent =
            agent == Some(parent) || pinned.map_or_else(is_first, |pinned| pinned == parent);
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
        self.live.lock().tracker.record.teamwork = record.teamwork;
        answer
    }

    /// Answered once the change is on disk, so that the caller's next read sees it.
    fn control(&self, body: &[u8]) -> Result<()> {
        let request = serde_json::from_slice(body)
            .context("this session's vord-wrap does not know the request")?;
        let (reply, replied) = mpsc::channel();
        self.live.send(Message::Request(request, reply));
        replied
            .recv_timeout(Duration::from_secs(2))
            .context("the session has ended, or cannot write its record")?
    }
}
