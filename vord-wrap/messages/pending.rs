//! What has become of a message that is not yet known to be delivered. No I/O.

use vord::answers::{Mention, WRITTEN_WITHIN};
use vord::clock::{Millis, Moment, SECOND};
use vord::status::{Facts, Outcome};
use vord::store::inbox::Message;

/// Should a transcript stop showing messages at all, they must not be repeated for ever.
const MAX_GIVINGS: u8 = 2;
/// vord-hook has given up by then.
const RECEIPT_WITHIN: Millis = 2 * SECOND;
/// The transcript marks a stop within this time, unless the prompt was taken back.
const STOP_IS_MARKED_WITHIN: Millis = SECOND;

/// A message that has not been delivered.
pub struct Pending {
    pub message: Message,
    pub given: Option<Given>,
    pub givings: u8,
}

/// The agent has been given a message, and its transcript does not prove that yet.
pub struct Given {
    pub at: Moment,
    /// What vord-hook has yet to send back, as proof that it printed the reply.
    pub receipt: Option<String>,
}

/// What the agent's transcript shows of a message.
#[derive(Clone, Copy)]
pub enum Evidence {
    /// The agent keeps none.
    Impossible,
    /// It is not there, or not yet.
    NoTranscript,
    Absent,
    Present,
    /// Nothing of the model's follows it, and this agent takes a stopped prompt back.
    Revocable,
}

/// What is to be done about a message.
#[derive(Debug, PartialEq, Eq)]
pub enum Fate {
    Undecided,
    Delivered,
    /// It waits again.
    Astray,
    /// It waits again, under a new id, since the transcript has the old one.
    TakenBack,
}

impl Evidence {
    pub fn of(mention: Option<Mention>, takes_back: bool) -> Self {
        match mention {
            None => Self::Absent,
            Some(Mention::Last) if takes_back => Self::Revocable,
            Some(_) => Self::Present,
        }
    }
}

impl Pending {
    pub fn fate(&self, evidence: Evidence, facts: &Facts, now: Moment) -> Fate {
        let Some(given) = &self.given else {
            // An earlier run gave it.
            let is_there = matches!(evidence, Evidence::Present | Evidence::Revocable);
            return fate_if(is_there, Fate::Delivered);
        };
        let age = now.since(given.at);
        let rest = now.since(facts.settled).min(age);
        let has_rested = facts.turn.is_none() && rest >= WRITTEN_WITHIN;
        match evidence {
            Evidence::Present => Fate::Delivered,
            Evidence::Revocable => given.fate_of_turn(facts, has_rested, now),
            _ if given.receipt.is_some() => fate_if(age >= RECEIPT_WITHIN, Fate::Astray),
            Evidence::Impossible => Fate::Delivered,
            Evidence::NoTranscript => fate_if(age >= WRITTEN_WITHIN, Fate::Delivered),
            Evidence::Absent if self.givings >= MAX_GIVINGS => fate_if(has_rested, Fate::Delivered),
            Evidence::Absent => fate_if(has_rested, Fate::Astray),
        }
    }
}

impl Given {
    /// Goes by the end of the turn that it was given in.
    fn fate_of_turn(&self, facts: &Facts, has_rested: bool, now: Moment) -> Fate {
        let turns = facts.turns.iter();
        let mut ends = turns.filter_map(|turn| Some((turn.ended?, turn.outcome)));
        match ends.find(|(ended, _)| *ended >= self.at.wall) {
            Some((ended, Some(Outcome::Cancelled))) => {
                fate_if(now.wall - ended >= STOP_IS_MARKED_WITHIN, Fate::TakenBack)
            }
            Some(_) => Fate::Delivered,
            None => fate_if(has_rested, Fate::Delivered),
        }
    }
}

fn fate_if(is_due: bool, fate: Fate) -> Fate {
    if is_due { fate } else { Fate::Undecided }
}

#[cfg(test)]
mod tests {
    use vord::status::{Event, Source, Work};

    use super::*;

    /// A message is given at second 1 of a turn, which ends at second 10 if it has an outcome.
    fn fate_at(second: i64, evidence: Evidence, outcome: Option<Outcome>, givings: u8) -> Fate {
        let at = |second: i64| Moment::default() + second * SECOND;
        let mut facts = Facts::new(at(0));
        facts.apply(Event::TurnStarted(Work::Turn), Source::Hook, "", at(0));
        if let Some(outcome) = outcome {
            facts.apply(Event::TurnEnded(outcome, None), Source::Hook, "", at(10));
        }
        let given = Some(Given {
            at: at(1),
            receipt: None,
        });
        let message = Message::default();
        Pending {
            message,
            given,
            givings,
        }
        .fate(evidence, &facts, at(second))
    }

    #[test]
    fn one_that_the_transcript_lacks_after_the_turn_is_given_once_more() {
        let finished = Some(Outcome::Finished);
        assert_eq!(fate_at(99, Evidence::Absent, None, 1), Fate::Undecided);
        assert_eq!(fate_at(12, Evidence::Absent, finished, 1), Fate::Undecided);
        assert_eq!(fate_at(13, Evidence::Absent, finished, 1), Fate::Astray);
        assert_eq!(fate_at(13, Evidence::Absent, finished, 2), Fate::Delivered);
    }

    #[test]
    fn one_whose_prompt_was_stopped_unanswered_is_taken_back() {
        let [stopped, finished] = [Outcome::Cancelled, Outcome::Finished].map(Some);
        assert_eq!(fate_at(99, Evidence::Revocable, None, 1), Fate::Undecided);
        assert_eq!(
            fate_at(11, Evidence::Revocable, stopped, 1),
            Fate::TakenBack
        );
        assert_eq!(fate_at(11, Evidence::Present, stopped, 1), Fate::Delivered);
        assert_eq!(
            fate_at(11, Evidence::Revocable, finished, 1),
            Fate::Delivered
        );
    }
}
