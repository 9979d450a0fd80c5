//! The far end of a link: it answers pings and requests, and ends the process with the link.

use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use anyhow::Result;
use parking_lot::Mutex;
use serde_json::Value;

use super::link::Answer;
use super::protocol::{
    self, LINK_VARIABLE, MAX_MESSAGE_BYTES, PING_TIMEOUT, REQUEST_LIFETIME, ToFar, ToNear,
};
use crate::clock::awake;
use crate::logging::OrLog;
use crate::process::spawn_thread;

/// Answers the requests that come on stdin.
pub struct Server {
    output: Mutex<Box<dyn Write + Send>>,
    handle: Box<dyn Fn(Value) -> Answer + Send + Sync>,
}

/// Whether a vord-status on another machine has started this one.
pub fn is_linked() -> bool {
    crate::env::variable(LINK_VARIABLE).is_some()
}

impl Server {
    /// Sends the first beat. If that comes before the first listing, the near side never takes
    /// this for a release without requests.
    pub fn greet(
        output: impl Write + Send + 'static,
        handle: impl Fn(Value) -> Answer + Send + Sync + 'static,
    ) -> Arc<Self> {
        let server = Self {
            output: Mutex::new(Box::new(output)),
            handle: Box::new(handle),
        };
        server.send(&ToNear::Beat(awake()));
        Arc::new(server)
    }

    /// Serves until the link closes or falls silent. sshd may not notice a silent one for hours,
    /// so the caller must then end the process.
    pub fn run(self: Arc<Self>) -> Result<()> {
        let (sender, messages) = channel();
        spawn_thread("link input", move || read_messages(&sender))?;
        while let Ok(message) = messages.recv_timeout(PING_TIMEOUT) {
            let ToFar::Request { serial, beat, body } = message else {
                self.send(&ToNear::Beat(awake()));
                continue;
            };
            let server = self.clone();
            spawn_thread("request", move || {
                let body = if awake().saturating_sub(beat) > REQUEST_LIFETIME {
                    Err("the request took too long to arrive; nothing was done".to_owned())
                } else {
                    (server.handle)(body)
                };
                server.send(&ToNear::Reply { serial, body });
            })?;
        }
        Ok(())
    }

    fn send(&self, message: &ToNear) {
        let send = || -> Result<()> {
            let mut output = self.output.lock();
            output.write_all(protocol::line(message)?.as_bytes())?;
            Ok(output.flush()?)
        };
        send().or_log("write to the link");
    }
}

fn read_messages(sender: &Sender<ToFar>) {
    let mut stdin = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        let mut bounded = stdin.by_ref().take(MAX_MESSAGE_BYTES as u64);
        let read = bounded.read_until(b'\n', &mut line);
        if read.or_log("read from the link").is_none() || !line.ends_with(b"\n") {
            return;
        }
        // A later release may say more. The error is not logged, since it could quote a prompt.
        if let Ok(message) = serde_json::from_slice(&line) {
            sender.send(message).or_log("hand over a request");
        }
    }
}
