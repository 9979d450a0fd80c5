//! Parts a conversation's steps into turns, and keeps the answer of each.

use crate::agents::dialogue::{Entry, Step, TurnEnd};
use crate::clock::Millis;

/// What a transcript holds of one turn.
#[derive(Debug, Default)]
pub struct Exchange {
    /// The model's last words: all that it said after its last tool call, or else before it.
    pub answer: Option<String>,
    /// `None` while the turn runs, and where the agent has not marked its end.
    pub end: Option<TurnEnd>,
    /// When the user's first prompt in it was given.
    pub prompted: Option<Millis>,
    /// Its start lies in what was read.
    pub(super) has_start: bool,
    /// Nothing has come between the answer and now, so further words belong to it.
    is_speaking: bool,
}

impl Exchange {
    /// The turns in `entries`, oldest first.
    pub(super) fn all_in(entries: impl Iterator<Item = Entry>) -> impl Iterator<Item = Self> {
        let mut entries = entries.peekable();
        std::iter::from_fn(move || {
            let mut exchange = Self::default();
            // Commands, and a second mark of the same end, lie between turns.
            let first = entries.find(|entry| {
                !matches!(
                    entry.step,
                    Step::Input(_) | Step::Compacted | Step::TurnEnded(_)
                )
            })?;
            exchange.take(first);
            while exchange.end.is_none()
                && let Some(entry) = entries.next_if(|entry| entry.step != Step::TurnBegan)
            {
                exchange.take(entry);
            }
            // Another turn follows an unmarked end. It was a finish if the model had the last word.
            if exchange.end.is_none() && entries.peek().is_some() {
                exchange.end = Some(if exchange.is_speaking {
                    TurnEnd::Finished
                } else {
                    TurnEnd::Interrupted
                });
            }
            Some(exchange)
        })
    }

    fn take(&mut self, entry: Entry) {
        match entry.step {
            Step::TurnBegan => self.has_start = true,
            Step::Prompt(_) => {
                self.prompted = self.prompted.or(entry.at);
                self.is_speaking = false;
            }
            Step::Said(text) => {
                match &mut self.answer {
                    Some(answer) if self.is_speaking => {
                        answer.truncate(answer.trim_end().len());
                        answer.push_str("\n\n");
                        answer.push_str(&text);
                    }
                    answer => *answer = Some(text),
                }
                self.is_speaking = true;
            }
            Step::Tool(_) => self.is_speaking = false,
            Step::TurnEnded(end) => self.end = Some(end),
            Step::Input(_) | Step::Compacted => {}
        }
    }
}
