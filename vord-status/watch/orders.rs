//! What the view asks of wrappers. Each order has a thread, since typing takes time and a frozen
//! wrapper takes more.

use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow, ensure};
use vord::control::Request;
use vord::record::Caller;
use vord::respond::{self, Action, Failure, Reply};
use vord::store::{Session, Store};
use vord::summary::Summary;
use vord::text::fit;

use super::cursor::Bookmark;
use crate::labels;

const NAME_WIDTH: usize = 20;

/// The session that an order is for, whatever the cursor does meanwhile.
#[derive(Clone)]
pub struct Target {
    pub id: String,
    pub name: String,
}

/// What is asked of the wrapper.
pub enum Work {
    Respond(Action),
    Change(Request),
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
pub struct Orders<'a> {
    store: &'a Store,
    caller: Caller,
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
            id: session.id.clone(),
            name: fit(labels::title(session), NAME_WIDTH),
        }
    }
}

impl<'a> Orders<'a> {
    pub fn new(store: &'a Store, caller: Caller) -> Self {
        Self {
            store,
            caller,
            running: Vec::new(),
        }
    }

    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.running.iter().map(|(order, _)| &order.target)
    }

    /// A session takes one order at a time, so that a key pressed twice does nothing twice.
    pub fn give(&mut self, order: Order, work: Work) -> Result<()> {
        let Target { id, name } = &order.target;
        let is_free = self.targets().all(|target| target.id != *id);
        ensure!(is_free, "{name} is still busy with your last key");
        let session = self.store.session(id);
        let session = session.with_context(|| format!("{name} is gone"))?;
        let store = self.store.clone();
        let caller = self.caller.clone();
        let thread = std::thread::Builder::new().name("order".to_owned());
        let handle = thread.spawn(move || work.run(&store, &session, caller))?;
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

impl Work {
    fn run(self, store: &Store, session: &Session, caller: Caller) -> Result<Option<Reply>> {
        match self {
            Self::Respond(action) => Ok(Some(respond::ask(session, action, caller)?)),
            Self::Change(request) => request.send(store, session).map(|()| None),
        }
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
