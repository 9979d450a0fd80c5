//! A command's end of an order.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Action, MAX_TYPING_TIME, Order, Peek, Reply};
use crate::record::Caller;
use crate::socket::{self, RESPOND_PATH};
use crate::store::Session;

/// The wrapper has this long to begin typing.
const DEADLINE: Duration = Duration::from_secs(3);
/// For an order that types nothing.
const QUICK_TIMEOUT: Duration = Duration::from_secs(2);
const REPLY_MARGIN: Duration = Duration::from_secs(2);

/// Why an order was not carried out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    /// Nothing has reached the agent, and nothing will.
    Refused(String),
    /// Something may have reached the agent.
    Unconfirmed(String),
}

impl Failure {
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Refused(_) => 3,
            Self::Unconfirmed(_) => 1,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Refused(reason) | Self::Unconfirmed(reason)) = self;
        formatter.write_str(reason)
    }
}

impl std::error::Error for Failure {}

pub fn peek(session: &Session, caller: Caller) -> Result<Peek, Failure> {
    match ask(session, Action::Peek, caller)? {
        Reply::Peeked(peek) => Ok(peek),
        _ => Err(Failure::Refused("the wrapper sent no screen".to_owned())),
    }
}

/// Gives a session's wrapper an order, and waits for what becomes of it.
pub fn ask(session: &Session, action: Action, caller: Caller) -> Result<Reply, Failure> {
    let types = matches!(action, Action::Send(_) | Action::Answer(_) | Action::Stop);
    let order = Order { action, caller };
    let reply = if types {
        // Typing may take long. A frozen wrapper is found out first, while nothing is at stake.
        let ping = Order {
            action: Action::Ping,
            caller: order.caller.clone(),
        };
        post(session, &ping, QUICK_TIMEOUT, QUICK_TIMEOUT).map_err(Failure::Refused)?;
        let timeout = DEADLINE + Duration::from_millis(MAX_TYPING_TIME as u64) + REPLY_MARGIN;
        post(session, &order, DEADLINE, timeout).map_err(|cause| {
            Failure::Unconfirmed(format!("{cause}; what vord typed may be in the composer"))
        })?
    } else {
        let timeout = QUICK_TIMEOUT + REPLY_MARGIN / 2;
        post(session, &order, QUICK_TIMEOUT, timeout).map_err(Failure::Refused)?
    };
    match reply {
        Reply::Refused(reason) => Err(Failure::Refused(reason)),
        Reply::Unconfirmed(reason) => Err(Failure::Unconfirmed(reason)),
        reply => Ok(reply),
    }
}

fn post(
    session: &Session,
    order: &Order,
    deadline: Duration,
    timeout: Duration,
) -> Result<Reply, String> {
    let record = &session.record;
    let id = &record.id;
    if let Some(refusal) = session.lack_of_wrapper() {
        return Err(refusal);
    }
    if !session.alive {
        return Err(format!("session {id} has ended"));
    }
    if record.facts.suspended.is_some() {
        return Err(format!("session {id} is suspended; bring it back with fg"));
    }
    let Some(path) = &record.socket else {
        return Err(format!("session {id} has no socket"));
    };
    let body = serde_json::to_vec(order).map_err(|error| error.to_string())?;
    match socket::post_by(Path::new(path), RESPOND_PATH, &body, deadline, timeout) {
        Ok(response) if response.status == 200 => serde_json::from_str(&response.body)
            .map_err(|_| format!("the reply of session {id} is of a later release of vord")),
        Ok(_) => Err(format!(
            "session {id} runs under an older vord-wrap, which cannot do this; resume it to upgrade"
        )),
        Err(error) => Err(socket::explain(&error, id).to_string()),
    }
}
