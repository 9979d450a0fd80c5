//! One order on its way through the typist.

use std::sync::mpsc;

use vord::clock::{Millis, Moment};
use vord::record::{Caller, Typed, TypedKind, TypedResult};
use vord::respond::Reply;
use vord::typing::Task;

/// An order that takes keys.
pub struct Job {
    pub ticket: u64,
    pub kind: TypedKind,
    pub caller: Caller,
    pub task: Box<dyn Task>,
    /// `None` for a queued prompt, which waits for as long as it must.
    pub waiter: Option<Waiter>,
    /// When it last came up to be typed.
    pub began: Moment,
}

/// The command that waits for a job.
pub struct Waiter {
    /// In time awake. The first key is pressed by then, or never.
    pub deadline: Millis,
    pub reply: mpsc::Sender<Reply>,
}

/// A job that is over.
pub struct Finished {
    pub job: Job,
    pub reply: Reply,
}

/// The job that has the keyboard, or is being looked at.
pub struct Active {
    pub job: Job,
    pub writes: usize,
    /// The time of the last write, or else of its start.
    pub written: Moment,
}

impl Active {
    pub fn fail(self, reason: &str) -> Finished {
        let reply = match (self.writes, self.job.kind) {
            (0, _) => Reply::Refused(reason.to_owned()),
            (_, TypedKind::Prompt | TypedKind::Command | TypedKind::Wake) => {
                Reply::Unconfirmed(format!("{reason}; the text may be in the composer"))
            }
            _ => Reply::Unconfirmed(format!(
                "{reason}; look at the session before you try again"
            )),
        };
        Finished {
            job: self.job,
            reply,
        }
    }
}

impl Finished {
    /// Its line in the record, unless it was refused to a command and so left no trace.
    pub fn entry(&self, now: Moment) -> Option<Typed> {
        let (result, turn) = match self.reply {
            Reply::Done { turn } => (TypedResult::Taken, turn),
            Reply::Unconfirmed(_) => (TypedResult::Unconfirmed, None),
            _ if self.job.waiter.is_none() => (TypedResult::Dropped, None),
            _ => return None,
        };
        Some(Typed {
            ticket: self.job.ticket,
            kind: self.job.kind,
            caller: self.job.caller.clone(),
            at: now.unix_time(),
            began: self.job.began.wall,
            result,
            turn,
        })
    }
}
