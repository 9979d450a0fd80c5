//! How an agent takes notes for its model, and how its edits are seen coming.
//!
//! The agent's folder turns a hook's payload into a [`Hook`], and writes the replies. To all other
//! code the payload is opaque.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// How much of a transcript's end is searched for past notes, since a hook has one second.
pub(super) const MAX_SEARCHED_BYTES: u64 = 128 * 1024 * 1024;

/// The capability to take notes and objections in the replies to its hooks.
pub trait Notes: Sync {
    fn channel(&self) -> Channel;

    /// `None` for a hook that concerns neither notes nor edits.
    fn read(&self, payload: &Value) -> Option<Hook>;

    /// Whether the reply to this hook reaches the main model of `conversation` within its turn.
    fn is_heard_in_turn(&self, _payload: &Value, _conversation: &str) -> bool {
        false
    }

    /// Whether a prompt that is stopped before the model has answered leaves the conversation, with
    /// all that its hook added, though the transcript keeps it.
    fn takes_back_stopped_prompt(&self) -> bool {
        false
    }

    /// The reply that gives `note` to the model.
    fn note_reply(&self, payload: &Value, note: &str) -> String;

    /// The reply that objects to a proposed edit.
    fn objection_reply(&self, objection: Objection, reason: &str) -> String;

    /// What hooks have added to the conversation since its last compaction, oldest first. `None`
    /// if its transcript cannot be found.
    fn past_notes(&self, payload: &Value, account: &Path) -> Option<Vec<String>>;
}

/// What the replies to an agent's hooks can do.
#[derive(Clone, Copy)]
pub struct Channel {
    /// The most that one reply holds before the agent cuts it.
    pub budget: usize,
    pub unit: Unit,
    /// The user sees each note.
    pub is_shown: bool,
    /// A hook can put an edit to the user.
    pub can_ask: bool,
    /// A prompt's note may go to a side conversation, which its hook does not show.
    pub may_stray: bool,
}

/// What an agent counts when it measures a reply.
#[derive(Clone, Copy)]
pub enum Unit {
    Bytes,
    Utf16,
}

impl Channel {
    pub fn measure(&self, text: &str) -> usize {
        match self.unit {
            Unit::Bytes => text.len(),
            Unit::Utf16 => text.encode_utf16().count(),
        }
    }

    pub fn holds(&self, text: &str) -> bool {
        self.measure(text) <= self.budget
    }
}

/// A hook, in terms that are the same for every agent.
#[derive(Debug, PartialEq, Eq)]
pub enum Hook {
    /// Something happens to the main model's context.
    Context {
        conversation: Option<String>,
        change: ContextChange,
    },
    Edit(EditCall),
    /// The user stopped the turn, and with it every edit that was only proposed.
    TurnCancelled,
    /// The turn has ended by itself, so an edit that was never reported was applied.
    TurnFinished,
}

/// What happens to a model's context. A reply reaches the model unless that is said otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContextChange {
    /// The conversation has only just been made.
    Created,
    /// The conversation was resumed or forked, with all that it held.
    Reopened,
    /// The conversation goes on from a summary, which lacks the earlier notes.
    Compacted,
    /// The same, told by a hook whose reply does not reach the model.
    CompactedUnheard,
    Prompted,
}

/// A tool call that changes files.
#[derive(Debug, PartialEq, Eq)]
pub struct EditCall {
    pub stage: Stage,
    /// The agent's id for the call, if it gives one.
    pub id: Option<String>,
    /// A relative path starts at the session's directory.
    pub files: Vec<PathBuf>,
}

/// Where a tool call stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Proposed,
    Applied,
    Failed,
}

/// What becomes of an edit that is objected to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objection {
    /// It is stopped, and the model is told why.
    Deny,
    /// It is put to the user.
    Ask,
}
