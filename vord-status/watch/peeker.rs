//! Keeps asking the selected session's wrapper for its screen. Each request has a thread, so a
//! wrapper that does not answer holds up nothing.

use std::collections::HashSet;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use vord::logging::OrLog;
use vord::respond::{Action, Peek, Reply};
use vord::summary::Summary;

use crate::hosts::Wrappers;
use crate::requests::Work;

/// The pause between two requests doubles from the first to the second while nothing changes.
const MIN_PAUSE: Duration = Duration::from_millis(150);
const MAX_PAUSE: Duration = Duration::from_secs(1);
/// A wrapper that runs has answered by then.
const USUAL_DELAY: Duration = Duration::from_millis(200);

/// What a session shows, or why that is not known.
pub type Peeked = Result<Peek, String>;

/// The latest look at one session.
pub struct Peeker {
    wrappers: Wrappers,
    session: Option<Summary>,
    latest: Option<Peeked>,
    /// The sessions whose answer is outstanding. None is asked twice at a time.
    asked: HashSet<String>,
    asked_at: Instant,
    pause: Duration,
    sender: Sender<(String, Peeked)>,
    answers: Receiver<(String, Peeked)>,
}

impl Peeker {
    pub fn new(wrappers: Wrappers) -> Self {
        let (sender, answers) = channel();
        Self {
            wrappers,
            session: None,
            latest: None,
            asked: HashSet::new(),
            asked_at: Instant::now(),
            pause: Duration::ZERO,
            sender,
            answers,
        }
    }

    /// `None` until the session's wrapper has answered, or has failed to.
    pub fn latest(&self) -> Option<&Peeked> {
        self.latest.as_ref()
    }

    pub fn expects_answer(&self) -> bool {
        !self.asked.is_empty() && self.asked_at.elapsed() < USUAL_DELAY
    }

    /// Takes the answers, and asks again if it is time. Returns whether [`Self::latest`] changed.
    pub fn follow(&mut self, session: Option<&Summary>) -> bool {
        let address = session.map(Summary::address);
        let mut has_changed = false;
        if self.session.as_ref() != session {
            if self.session.as_ref().map(Summary::address) != address {
                self.latest = None;
                has_changed = true;
            }
            self.session = session.cloned();
            self.pause = Duration::ZERO;
        }
        while let Ok((answered, peeked)) = self.answers.try_recv() {
            self.asked.remove(&answered);
            if address.as_deref() == Some(&answered) && self.latest.as_ref() != Some(&peeked) {
                self.latest = Some(peeked);
                self.pause = self.pause.min(MIN_PAUSE);
                has_changed = true;
            }
        }
        if session.is_some_and(|it| !it.wrapped) {
            let reason = "it was not started with vord-wrap";
            has_changed |= self.latest.replace(Err(reason.to_owned())).is_none();
        } else if let Some(address) = address
            && self.asked_at.elapsed() >= self.pause
            && !self.asked.contains(&*address)
        {
            self.ask(address.into());
        }
        has_changed
    }

    fn ask(&mut self, address: String) {
        self.asked_at = Instant::now();
        self.pause = (self.pause * 2).clamp(MIN_PAUSE, MAX_PAUSE);
        let wrappers = self.wrappers.clone();
        let sender = self.sender.clone();
        let asked = address.clone();
        let request = move || {
            let peeked = match wrappers.ask(&address, Work::Respond(Action::Peek)) {
                Ok(Some(Reply::Peeked(peek))) => Ok(peek),
                Ok(_) => Err("the wrapper sent no screen".to_owned()),
                Err(error) => Err(format!("{error:#}")),
            };
            sender.send((address, peeked)).or_log("hand over a screen");
        };
        let thread = std::thread::Builder::new().name("peek".to_owned());
        if thread.spawn(request).or_log("start a thread").is_some() {
            self.asked.insert(asked);
        }
    }
}
