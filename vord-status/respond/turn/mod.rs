//! `send --wait`: follows one prompt to the end of its turn, whatever turns come after it.
//!
//! The record tells which turn that is, and how it ended. The agent's transcript has the answer.

mod reader;

use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use vord::agents::dialogue::TurnEnd;
use vord::answers::{Archive, WRITTEN_WITHIN};
use vord::clock::{Millis, SECOND};
use vord::record::{Record, Typed, TypedKind, TypedResult};
use vord::status::{Failure, LoggedTurn, Outcome, State};
use vord::store::{Session, Store};
use vord::text::{clean, printable};

use crate::deadline::{Deadline, timed_out};
use reader::{Reader, Reading};

/// A turn that begins later than this after the agent took the text is not the text's.
const BEGINS_WITHIN: Millis = 3 * SECOND;

const GOES_ON: &str = "the turn goes on";
const NOT_WRITTEN: &str = "the answer is not yet written";

/// What the wrapper has said of the prompt.
#[derive(Clone, Copy)]
pub enum Sent {
    /// `ordered` is a time on the wall clock from before the order.
    Taken {
        ordered: Millis,
        turn: Option<u64>,
    },
    Queued {
        ticket: u64,
    },
}

enum Progress {
    /// With where things stand, for a time-out.
    Pending(&'static str),
    /// The turn has finished, with this answer.
    Finished(Option<String>),
}

/// What is known so far. It is kept, since the record holds only the latest entries.
struct Follower {
    sent: Sent,
    typed: Option<Typed>,
    has_finished: bool,
    reader: Reader,
}

pub fn wait(store: &Store, id: &str, sent: Sent, deadline: &Deadline) -> Result<ExitCode> {
    let mut follower = Follower {
        sent,
        typed: None,
        has_finished: false,
        reader: Reader::default(),
    };
    let mut announced_box: Option<u64> = None;
    loop {
        let session = store.session(id);
        let session = session.with_context(|| format!("the record of session {id} is gone"))?;
        let situation = match follower.look(&session)? {
            Progress::Pending(situation) => situation,
            Progress::Finished(answer) => {
                crate::print(&answer.as_deref().map(printable).unwrap_or_default())?;
                return Ok(ExitCode::SUCCESS);
            }
        };
        if deadline.has_passed() {
            let state = session.status.raw_state;
            return Ok(timed_out(&format!(
                "{situation}, and session {id} is {state}"
            )));
        }
        let open_box = session.record.facts.box_serial();
        if open_box.is_some() && open_box != announced_box {
            crate::warn(&format!(
                "session {id} needs you: see `vord-status peek {id}`"
            ));
            announced_box = open_box;
        }
        deadline.pause();
    }
}

impl Follower {
    fn look(&mut self, session: &Session) -> Result<Progress> {
        let record = &session.record;
        if self.typed.is_none() {
            self.typed = self.find_typed(session)?;
        }
        let Some(typed) = self.typed.clone() else {
            return Ok(Progress::Pending("the prompt is still queued"));
        };
        if !self.has_finished {
            let Some(turn) = turn_of(&typed, record)? else {
                return without_turn(session, &typed);
            };
            match has_finished(session, turn) {
                Ok(true) => self.has_finished = true,
                Ok(false) => return self.look_for_next_turn(record, &typed),
                // What went wrong may belong to a turn that the record did not tell apart.
                Err(error) => {
                    self.reader = Reader::default();
                    return match self.look_for_next_turn(record, &typed) {
                        Ok(finished @ Progress::Finished(_))
                            if record.facts.turn_serial() == Some(turn.serial) =>
                        {
                            Ok(finished)
                        }
                        _ => Err(error),
                    };
                }
            }
        }
        self.read_answer(session, &typed)
    }

    /// The record's entry for the prompt, once the agent has taken it.
    fn find_typed(&self, session: &Session) -> Result<Option<Typed>> {
        let record = &session.record;
        let is_it = |typed: &&Typed| match self.sent {
            Sent::Queued { ticket } => typed.ticket == ticket,
            Sent::Taken { ordered, turn } => {
                is_text(typed) && typed.began >= ordered && typed.turn == turn
            }
        };
        let Some(typed) = record.typed.iter().find(is_it) else {
            ensure!(session.alive, "session {} has ended", record.id);
            // A long queue that is dropped at once does not fit into the record.
            let is_queued = matches!(self.sent, Sent::Queued { .. });
            let is_crowded_out = is_queued && record.queued == 0;
            ensure!(!is_crowded_out, "the prompt is no longer queued");
            return Ok(None);
        };
        match typed.result {
            TypedResult::Taken => Ok(Some(typed.clone())),
            TypedResult::Dropped => {
                let reason = "the queued prompt was dropped before it was given".to_owned();
                Err(vord::respond::Failure::Refused(reason).into())
            }
            TypedResult::Unconfirmed => {
                bail!("the agent did not confirm the prompt; the text may be in the composer")
            }
        }
    }

    /// Claude goes from one turn to a prompt in its own queue without a signal, so the record may
    /// show one turn where the transcript has two. An end in the transcript alone is not enough:
    /// Codex writes it before it takes the next prompt.
    fn look_for_next_turn(&mut self, record: &Record, typed: &Typed) -> Result<Progress> {
        if self.reader.is_due()
            && Archive::is_at_hand_for(record)
            && let Ok(Some(reading)) = self.reader.read(typed, record, latest_start(typed, record))
            && reading.is_followed
            && let Some(end) = &reading.exchange.end
        {
            return conclude(end, reading.exchange.answer);
        }
        Ok(Progress::Pending(GOES_ON))
    }

    fn read_answer(&mut self, session: &Session, typed: &Typed) -> Result<Progress> {
        let record = &session.record;
        let facts = &record.facts;
        if !Archive::is_kept_for(record) {
            let agent = clean(record.agent());
            crate::warn(&format!(
                "the turn has finished; vord cannot read the answers of {agent}"
            ));
            return Ok(Progress::Finished(None));
        }
        let latest_end = facts.turns.iter().filter_map(|turn| turn.ended).max();
        let is_recent = latest_end.is_some_and(|end| session.read_at.wall - end < WRITTEN_WITHIN);
        let is_written = !session.alive || !is_recent;
        // A prompt that came too late to join a turn begins the next, and a hook can make a
        // finished turn go on.
        let may_go_on = session.alive && facts.turn.is_some() && typed.kind == TypedKind::Prompt;
        if is_written && may_go_on && !self.reader.is_due() {
            return Ok(Progress::Pending(GOES_ON));
        }
        let reading = match self.reader.read(typed, record, latest_start(typed, record)) {
            Ok(reading) => reading,
            Err(error) if is_written => return Err(error.context("the turn has finished")),
            Err(_) => None,
        };
        let Some(Reading { exchange, .. }) = reading else {
            return match typed.kind {
                _ if may_go_on || !is_written => Ok(Progress::Pending(NOT_WRITTEN)),
                TypedKind::Command => Ok(Progress::Finished(None)),
                _ => bail!("the turn has ended, but the prompt is not in the transcript"),
            };
        };
        match &exchange.end {
            Some(end) => conclude(end, exchange.answer),
            _ if may_go_on => Ok(Progress::Pending(GOES_ON)),
            _ if !is_written => Ok(Progress::Pending(NOT_WRITTEN)),
            // Its end is not marked, and nothing follows it, so it is the record's latest turn.
            _ => {
                if let Some(&latest) = facts.turns.last() {
                    has_finished(session, latest)?;
                }
                conclude(&TurnEnd::Finished, exchange.answer)
            }
        }
    }
}

fn is_text(typed: &Typed) -> bool {
    matches!(typed.kind, TypedKind::Prompt | TypedKind::Command)
}

/// When vord began to type the next text, whose turn must not be taken for this one's.
fn next_text(typed: &Typed, record: &Record) -> Millis {
    let texts = record.typed.iter().filter(|other| is_text(other));
    let later =
        texts.filter(|other| other.result == TypedResult::Taken && other.began > typed.began);
    later.map(|other| other.began).min().unwrap_or(Millis::MAX)
}

/// The latest time at which the text's own turn can begin.
fn latest_start(typed: &Typed, record: &Record) -> Millis {
    next_text(typed, record).min(typed.at.wall() + BEGINS_WITHIN)
}

/// The turn that the text began or joined. The wrapper names the latest one at the agent's receipt,
/// which is an earlier one if the turn begins late, and none for a command.
fn turn_of(typed: &Typed, record: &Record) -> Result<Option<LoggedTurn>> {
    let turns = &record.facts.turns;
    if let (Some(serial), Some(oldest)) = (typed.turn, turns.first()) {
        ensure!(
            oldest.serial <= serial,
            "so many turns have followed that the prompt's own is no longer known"
        );
    }
    let was_over = |turn: &LoggedTurn| {
        let is_earlier = typed.turn.is_some_and(|serial| turn.serial < serial);
        is_earlier || turn.ended.is_some_and(|ended| ended <= typed.began)
    };
    let first = turns.iter().copied().find(|turn| !was_over(turn));
    Ok(first.filter(|turn| turn.began < latest_start(typed, record)))
}

fn without_turn(session: &Session, typed: &Typed) -> Result<Progress> {
    if session.alive && session.read_at.wall < latest_start(typed, &session.record) {
        return Ok(Progress::Pending("the turn has not begun"));
    }
    ensure!(
        typed.kind == TypedKind::Command,
        "the agent took the prompt, but began no turn; a hook may have turned it down"
    );
    Ok(Progress::Finished(None))
}

/// Whether the turn has finished. The error says that it has ended in another way.
fn has_finished(session: &Session, turn: LoggedTurn) -> Result<bool> {
    let record = &session.record;
    let is_latest = record.facts.turn_serial() == Some(turn.serial);
    let outcome = record.facts.outcome.as_ref();
    let detail = match outcome.and_then(|outcome| outcome.detail.as_ref()) {
        Some(detail) if is_latest => format!(": {detail}"),
        _ => String::new(),
    };
    let is_cause_awaited = is_latest && session.status.raw_state == State::Working;
    match turn.outcome {
        Some(Outcome::Finished) => Ok(true),
        Some(Outcome::Failed(Failure::Unexplained)) if is_cause_awaited => Ok(false),
        Some(Outcome::Failed(Failure::Limit(_))) => {
            bail!("the turn ended at a usage limit{detail}")
        }
        Some(Outcome::Failed(_)) => bail!("the turn has failed{detail}"),
        Some(Outcome::Cancelled) => bail!("the turn was stopped"),
        None if !session.alive => bail!("session {} ended during the turn", record.id),
        None if turn.ended.is_some() => bail!("the conversation was left during the turn"),
        None => Ok(false),
    }
}

fn conclude(end: &TurnEnd, answer: Option<String>) -> Result<Progress> {
    match end {
        TurnEnd::Finished => Ok(Progress::Finished(answer)),
        TurnEnd::Interrupted => bail!("the turn was stopped"),
        TurnEnd::Failed(message) => bail!("the turn has failed: {}", clean(message)),
    }
}
