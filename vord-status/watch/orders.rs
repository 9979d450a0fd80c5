//! What the view asks of wrappers. Each order has a thread, since typing takes time and a frozen
//! wrapper takes more.

use std::thread::JoinHandle;

use anyhow::{Result, anyhow, ensure};
use vord::respond::{Failure, Reply};
use vord::summary::Summary;
use vord::text::fit;

use super::cursor::Bookmark;
use crate::hosts::Wrappers;
use crate::labels;
use crate::requests::Work;

const NAME_WIDTH: usize = 20;

/// The session that an order is for, whatever the cursor does meanwhile.
#[derive(Clone)]
pub struct Target {
    pub address: String,
    pub name: String,
}

/// What the view must know of an order once it is over.
pub struct Order {
    pub target: Target,
    /// What to say if it succeeds, such as `stopped`.
    pub success: String,
    /// The user's text, which is kept if it fails.
    pub text: Option<String>,
    /// Where the cursor goes on from. Without it, the cursor stays.
    pub bookmark: Option<Bookmark>,
}

/// The orders that are under way.
pub struct Orders {
    wrappers: Wrappers,
    running: Vec<(Order, JoinHandle<Result<Option<Reply>>>)>,
}

/// An order that is over, with the words for its result.
pub struct Outcome {
    pub order: Order,
    pub result: Result<String, String>,
}

impl Target {
    pub fn of(session: &Summary) -> Self {
        Self {
            address: session.address().into(),
            name: labels::with_host(session, &fit(labels::title(session), NAME_WIDTH)),
        }
    }
}

impl Orders {
    pub fn new(wrappers: Wrappers) -> Self {
        Self {
            wrappers,
            running: Vec::new(),
        }
    }

    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.running.iter().map(|(order, _)| &order.target)
    }

    /// A session takes one order at a time, so that a key pressed twice does nothing twice.
    pub fn give(&mut self, order: Order, work: Work) -> Result<()> {
        let Target { address, name } = &order.target;
        let is_free = self.targets().all(|target| target.address != *address);
        ensure!(is_free, "{name} is still busy with your last key");
        let wrappers = self.wrappers.clone();
        let address = address.clone();
        let thread = std::thread::Builder::new().name("order".to_owned());
        let handle = thread.spawn(move || wrappers.ask(&address, work))?;
        self.running.push((order, handle));
        Ok(())
    }

    pub fn take_finished(&mut self) -> Vec<Outcome> {
        let finished = self.running.extract_if(.., |(_, it)| it.is_finished());
        finished.map(Outcome::wait_for).collect()
    }

    pub fn wait_for_all(&mut self) -> Vec<Outcome> {
        self.running.drain(..).map(Outcome::wait_for).collect()
    }
}

impl Outcome {
    fn wait_for((order, handle): (Order, JoinHandle<Result<Option<Reply>>>)) -> Self {
        let name = &order.target.name;
        let joined = handle.join();
        let result = match joined.unwrap_or_else(|_| Err(anyhow!("the result is not known"))) {
            Ok(Some(Reply::Cancelled { count: 0 })) => Err(format!("{name}: nothing is queued")),
            Ok(_) => Ok(format!("{name}: {}", order.success)),
            Err(error) => Err(match error.downcast_ref() {
                Some(Failure::Refused(reason)) => format!("{name}: refused: {reason}"),
                Some(Failure::Unconfirmed(reason)) => format!("{name}: not confirmed: {reason}"),
                None => format!("{name}: {error:#}"),
            }),
        };
        Self { order, result }
    }
}
