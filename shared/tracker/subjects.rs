//! What the boxes that wait are about, in full. It stays in memory, and is never stored.

use crate::clock::{Millis, Moment};
use crate::status::{Ask, Facts};

/// More boxes than this are known from the screen alone.
const MAX_SUBJECTS: usize = 32;

/// What a signal has told of one box.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    pub ask: Ask,
    /// The whole command, edit, plan, question or tool call.
    pub text: String,
    /// The part of it by which its box is recognised on the screen.
    pub mark: Option<Mark>,
    pub questions: Vec<Question>,
}

/// Text that a box shows of its subject.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    /// It takes up whole rows. A box may cut a long one.
    Command(String),
    /// It stands anywhere in the box, as the name of a file does.
    Words(String),
}

impl Mark {
    pub fn text(&self) -> &str {
        let (Self::Command(text) | Self::Words(text)) = self;
        text
    }
}

/// One question of a box that may hold several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    pub text: String,
    /// Those of the model. The agent adds one for a free answer.
    pub labels: Vec<String>,
    pub is_multiple: bool,
}

/// A subject whose box is open, or waits behind another.
#[derive(Debug)]
pub struct Pending {
    /// Tells it from an earlier subject that reads the same.
    pub number: u64,
    /// The subagent that asks. `None` is the main agent.
    pub asker: Option<String>,
    /// The agent's own id for the request, if it has one.
    pub id: Option<String>,
    pub subject: Subject,
}

/// The pending subjects, oldest first. Not every answer is signalled, so one may outlive its box:
/// only the screen tells which of them is on show.
#[derive(Default)]
pub struct Subjects {
    pending: Vec<Pending>,
    count: u64,
    /// The serial number and the kind of the open box.
    open: Option<(u64, Ask)>,
    /// When that box came.
    opened: Moment,
    /// When the screen began to show a box. It can be well behind the signal.
    pub(super) drawn: Option<Moment>,
    /// The signal in hand has itself told which box has gone.
    has_settled: bool,
}

impl Subjects {
    pub fn add(&mut self, subject: Subject, asker: Option<&str>, id: Option<&str>) {
        let is_known = id.is_some() && self.pending.iter().any(|it| it.id.as_deref() == id);
        if is_known || self.pending.len() >= MAX_SUBJECTS {
            return;
        }
        self.count += 1;
        self.pending.push(Pending {
            number: self.count,
            asker: asker.map(str::to_owned),
            id: id.map(str::to_owned),
            subject,
        });
    }

    /// Forgets those that nobody waits at any more.
    pub fn settle(&mut self, is_over: impl Fn(&Pending) -> bool) {
        let before = self.pending.len();
        self.pending.retain(|pending| !is_over(pending));
        self.has_settled |= self.pending.len() < before;
    }

    pub fn pending(&self) -> &[Pending] {
        &self.pending
    }

    pub fn is_pending(&self, number: u64) -> bool {
        self.pending.iter().any(|it| it.number == number)
    }

    /// For how long the open box has been both signalled and drawn.
    pub fn age(&self, now: Moment) -> Millis {
        let since_drawn = self.drawn.map_or(0, |drawn| now.since(drawn));
        since_drawn.min(now.since(self.opened))
    }

    /// Whether two boxes wait that read the same. An agent may go from one to the other without
    /// any signal.
    pub fn has_twins(&self) -> bool {
        let mut pending = self.pending.iter().enumerate();
        pending.any(|(index, one)| {
            let mut earlier = self.pending[..index].iter();
            earlier.any(|other| other.subject.mark == one.subject.mark)
        })
    }

    /// Runs after each signal. A box that has gone takes the oldest subject of its kind along.
    pub(super) fn follow(&mut self, facts: &Facts, now: Moment) {
        let has_settled = std::mem::take(&mut self.has_settled);
        let Some((_, ask)) = self.renumber(facts, now) else {
            return;
        };
        // A lone subject is that of the new box, or of the same one under a new number.
        let is_over = self.open.is_none() || self.pending.len() > 1;
        let oldest = self.pending.iter().position(|it| it.subject.ask == ask);
        if let Some(oldest) = oldest
            && is_over
            && !has_settled
        {
            self.pending.remove(oldest);
        }
    }

    /// Takes the open box's number. Returns the box that was open before, if that was another.
    pub(super) fn renumber(&mut self, facts: &Facts, now: Moment) -> Option<(u64, Ask)> {
        let open = facts.box_serial().zip(facts.open_box().map(|it| it.what));
        if open == self.open {
            return None;
        }
        self.opened = now;
        std::mem::replace(&mut self.open, open)
    }
}
