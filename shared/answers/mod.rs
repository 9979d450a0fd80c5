//! A turn's whole answer. The record holds only an excerpt, so it is read from the agent's own
//! transcript, which may be written a moment after the signal that ends the turn.

mod archive;
mod exchange;
mod exports;

use std::time::Duration;

use anyhow::{Result, bail};

pub use archive::{Archive, Held, Mention, held_in};
pub use exchange::Exchange;
pub use exports::Exports;

use crate::agents::dialogue::TurnEnd;
use crate::clock::{Millis, Moment, SECOND};
use crate::status::Outcome;
use crate::store::Session;

/// How long after a turn's end its transcript may still be incomplete.
pub const WRITTEN_WITHIN: Millis = 3 * SECOND;
const PERIOD: Duration = Duration::from_millis(25);

/// The answer of the last turn that finished with one.
pub struct LastAnswer {
    pub text: String,
    /// What has become of a later turn, if there is one.
    pub later_turn: Option<&'static str>,
}

/// Waits for the transcript if a turn has only just finished.
pub fn last(session: &Session) -> Result<LastAnswer> {
    let record = &session.record;
    let facts = &record.facts;
    let archive = loop {
        let is_due = !session.alive || !has_just_finished(session);
        match Archive::of(record) {
            Ok(archive) if is_due || holds_latest_turn(&archive, session)? => break archive,
            Err(error) if is_due || !Archive::is_kept_for(record) => return Err(error),
            _ => std::thread::sleep(PERIOD),
        }
    };
    // Claude does not mark the end of a print run, so there the record decides.
    let is_at_rest = facts.turn.is_none();
    let has_finished = is_at_rest && matches!(facts.last_outcome(), None | Some(Outcome::Finished));
    let found = archive.last_answer(has_finished)?;
    let later_turn = match (&facts.turn, facts.last_outcome()) {
        (Some(_), _) if session.alive => Some("still runs"),
        (Some(_), _) => Some("was cut off"),
        (None, Some(Outcome::Cancelled)) => Some("was stopped"),
        (None, Some(Outcome::Failed(_))) => Some("has failed"),
        _ if found.as_ref().is_some_and(|found| !found.is_latest) => Some("gave no answer"),
        _ => None,
    };
    let id = &record.id;
    match (found, later_turn) {
        (Some(found), _) => Ok(LastAnswer {
            text: found.text,
            later_turn,
        }),
        (None, Some(fate)) => bail!("session {id} has no answer yet: its last turn {fate}"),
        (None, None) => bail!("session {id} has no answer yet"),
    }
}

fn has_just_finished(session: &Session) -> bool {
    let facts = &session.record.facts;
    let now = Moment::now();
    match &facts.outcome {
        Some(outcome) => {
            outcome.what == Outcome::Finished && now.since(outcome.at) < WRITTEN_WITHIN
        }
        None if session.is_wrapped() || facts.turn.is_some() => false,
        // Only the start of its rest is known, and that may be ahead of a clock that was set back.
        None => (now.wall - session.status.since).abs() < WRITTEN_WITHIN,
    }
}

/// Whether the transcript ends with a finish that came after the latest turn's start.
fn holds_latest_turn(archive: &Archive, session: &Session) -> Result<bool> {
    let facts = &session.record.facts;
    let began = match facts.turns.last() {
        Some(turn) => turn.began,
        // A wrapper of the first release keeps no log of turns.
        None if session.is_wrapped() => facts.busy.wall,
        None => session.status.since - WRITTEN_WITHIN,
    };
    let exchanges = archive.exchanges_since(began)?;
    let latest_end = exchanges.last().and_then(|last| last.end.as_ref());
    Ok(latest_end == Some(&TurnEnd::Finished))
}
