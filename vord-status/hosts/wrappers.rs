//! The way to any listed session's wrapper, and who may use it.

use std::time::Duration;

use anyhow::Result;
use vord::config::Config;
use vord::destination::Destination;
use vord::record::Caller;
use vord::respond::{Action, Failure, Reply};
use vord::sources::hosts::Hosts;
use vord::store::Store;

use crate::requests::{Request, Work};

/// Asks wrappers, here and on the hosts.
#[derive(Clone)]
pub struct Wrappers {
    store: Store,
    hosts: Hosts,
    caller: Caller,
}

/// What a request does at an agent's terminal.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Nothing,
    /// It reads the screen, or drops the queued prompts.
    WithoutKeys,
    Types,
}

impl Wrappers {
    pub fn new(store: &Store, hosts: &Hosts) -> Self {
        Self {
            store: store.clone(),
            hosts: hosts.clone(),
            caller: vord::caller::current(store),
        }
    }

    /// `address` is a summary's.
    pub fn ask(&self, address: &str, work: Work) -> Result<Option<Reply>> {
        let Some((host, id)) = Destination::split(address) else {
            return work.run(&self.store, address, self.caller.clone());
        };
        let access = match &work {
            Work::Change(_) => Access::Nothing,
            Work::Respond(Action::Ping | Action::Peek | Action::Cancel) => Access::WithoutKeys,
            Work::Respond(_) => Access::Types,
        };
        access.check(&self.caller)?;
        let id = id.to_owned();
        let request = Request::Work { id, work };
        let outcome: Result<_, Failure> = self.hosts.ask(&host, &request, access.timeout())?;
        Ok(outcome?)
    }
}

impl Access {
    /// The far wrapper sees only sshd, and only its own config, so these rules are kept here. No
    /// session on another host is an agent's child.
    pub fn check(self, caller: &Caller) -> Result<(), Failure> {
        let objection = match (self, caller) {
            (Self::Nothing, _) => None,
            (_, Caller::Agent(_)) => Some(
                "only the user may read and answer another host's sessions, and this runs under an agent",
            ),
            (Self::WithoutKeys, _) => None,
            (Self::Types, _) => Config::load().0.control.objection(),
        };
        match objection {
            Some(reason) => Err(Failure::Refused(reason.to_owned())),
            None => Ok(()),
        }
    }

    /// Longer than the far side itself waits: for a session to start, and then for its typing.
    pub fn timeout(self) -> Duration {
        match self {
            Self::Nothing | Self::WithoutKeys => Duration::from_secs(20),
            Self::Types => Duration::from_secs(150),
        }
    }
}
