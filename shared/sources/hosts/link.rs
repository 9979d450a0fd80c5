//! The near end of a link to one host: it sorts what arrives, and notices when nothing does.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use serde_json::Value;

use super::listing::{Clock, Listing};
use super::protocol::{self, BEAT_TIMEOUT, CLOCK_PREFIX, PING_PERIOD, ToFar, ToNear};
use super::ssh::{Ssh, TOO_OLD};
use crate::clock::{Millis, UnixTime};
use crate::destination::Destination;
use crate::logging::OrLog;

/// The pause after each message, so that a flood of them takes no whole core.
const PAUSE: Duration = Duration::from_millis(5);

/// What a host says to a request. An error is the reason why nothing was done.
pub type Answer = Result<Value, String>;

/// A connection to vord-status on a host.
pub struct Link {
    destination: Destination,
    ssh: Ssh,
    pub requests: Arc<Mutex<Requests>>,
    clock: Clock,
    pulse: Pulse,
    /// When the next line may be read.
    rested_at: Instant,
}

/// The part of a link through which any thread can ask.
#[derive(Default)]
pub struct Requests {
    /// ssh's input and the last beat, from the first beat until the link ends.
    open: Option<(Sender<String>, Millis)>,
    last_serial: u64,
    waiting: HashMap<u64, Sender<Answer>>,
}

/// Where the exchange of pings and beats stands.
#[derive(Clone, Copy)]
enum Pulse {
    /// The first release sends no beats, and is left to ssh's own keep-alives.
    Absent,
    PingAt(Instant),
    BeatBy(Instant),
}

impl Link {
    pub fn open(destination: &Destination, arguments: &[&'static str]) -> Result<Self> {
        Ok(Self {
            destination: destination.clone(),
            ssh: Ssh::start(destination, arguments)?,
            requests: Arc::default(),
            clock: Clock::default(),
            pulse: Pulse::Absent,
            rested_at: Instant::now(),
        })
    }

    /// Deals with one line, unless `deadline` or the pulse's next step comes first. Returns the
    /// listing if it was one. After an error the link is of no more use.
    pub fn step(&mut self, deadline: Instant) -> Result<Option<Listing>> {
        std::thread::sleep(self.rested_at.saturating_duration_since(Instant::now()));
        let deadline = self.keep_pulse()?.map_or(deadline, |due| due.min(deadline));
        let Some(line) = self.ssh.read_line(deadline)? else {
            return Ok(None);
        };
        let line = String::from_utf8_lossy(&line);
        if let Some(seconds) = line.strip_prefix(CLOCK_PREFIX) {
            if let Ok(seconds) = seconds.trim().parse() {
                self.clock.set(UnixTime(seconds));
            }
            return Ok(None);
        }
        // Noise may lack its line end, and so stand before a message.
        let Some(start) = line.find("{\"") else {
            return Ok(None);
        };
        let mut listing = None;
        if let Ok(message) = serde_json::from_str(&line[start..]) {
            self.take(message);
        } else if line.contains("\"sessions\"") {
            let text = &line[start..];
            listing = Some(Listing::parse(text, &self.destination, &mut self.clock)?);
        } else {
            return Ok(None);
        }
        self.ssh.note_progress();
        self.rested_at = Instant::now() + PAUSE;
        Ok(listing)
    }

    pub fn takes_requests(&self) -> bool {
        self.requests.lock().open.is_some()
    }

    /// Returns when it must be called again.
    fn keep_pulse(&mut self) -> Result<Option<Instant>> {
        let now = Instant::now();
        if matches!(self.pulse, Pulse::PingAt(due) if due <= now) {
            let ping = protocol::line(&ToFar::Ping)?;
            self.ssh.input.send(ping).or_log("ping a host");
            self.pulse = Pulse::BeatBy(now + BEAT_TIMEOUT);
        }
        match self.pulse {
            Pulse::Absent => Ok(None),
            Pulse::PingAt(due) | Pulse::BeatBy(due) => {
                ensure!(now < due, "it has stopped answering");
                Ok(Some(due))
            }
        }
    }

    fn take(&mut self, message: ToNear) {
        let mut requests = self.requests.lock();
        match message {
            ToNear::Beat(beat) => {
                requests.open = Some((self.ssh.input.clone(), beat));
                self.pulse = Pulse::PingAt(Instant::now() + PING_PERIOD);
            }
            ToNear::Reply { serial, body } => {
                if let Some(asker) = requests.waiting.remove(&serial) {
                    asker.send(body).or_log("hand over a host's reply");
                }
            }
        }
    }
}

impl Drop for Link {
    /// Wakes whoever waits for a reply.
    fn drop(&mut self) {
        *self.requests.lock() = Requests::default();
    }
}

impl Requests {
    /// After an error nothing has been sent. The receiver is cut off if the link ends.
    pub fn send(&mut self, body: Value) -> Result<Receiver<Answer>> {
        let Some((input, beat)) = &self.open else {
            anyhow::bail!(TOO_OLD);
        };
        self.last_serial += 1;
        let line = protocol::line(&ToFar::Request {
            serial: self.last_serial,
            beat: *beat,
            body,
        })?;
        ensure!(input.send(line).is_ok(), "the connection has ended");
        let (asker, answer) = channel();
        self.waiting.insert(self.last_serial, asker);
        Ok(answer)
    }
}
