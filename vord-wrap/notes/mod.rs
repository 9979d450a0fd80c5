//! The replies to hooks: notes for the model, and the objection to an edit. Nothing here writes to
//! disk, and nothing here looks into a hook's payload: that is for the agent's folder.

mod blocks;
mod compose;
mod guard;
mod recall;
mod situation;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use vord::agents::notes::{self, ContextChange, Hook, Stage};
use vord::clock::Moment;
use vord::record::{Record, Told};

use crate::settings::Settings;
use guard::{Collision, Guard};
use recall::Strays;
use situation::Situation;

/// Parallel tool calls can have several replies under way.
const MAX_UNCONFIRMED: usize = 32;

/// The reply to a hook.
pub struct Answer {
    pub text: String,
    /// Comes back through [`Notes::delivered`] once vord-hook has printed the text.
    pub receipt: Option<String>,
}

/// What holds once a reply has been printed. Until then, the hook may still time out.
enum Effect {
    Told(Told),
    Warned(Vec<Collision>),
}

/// A reply whose receipt has not come back.
struct Unconfirmed {
    receipt: String,
    effect: Effect,
}

/// A hook that tells of a change to the model's context.
struct ContextHook<'a> {
    agent: &'a dyn notes::Notes,
    payload: &'a Value,
    account: PathBuf,
    conversation: Option<String>,
    change: ContextChange,
}

impl ContextHook<'_> {
    fn past_notes(&self) -> Option<Vec<String>> {
        self.agent.past_notes(self.payload, &self.account)
    }

    /// For a conversation that has had no note.
    fn nothing_told(&self) -> Told {
        Told {
            conversation: self.conversation.clone().unwrap_or_default(),
            ..Told::default()
        }
    }
}

/// Answers the hooks of one session.
pub struct Notes {
    settings: Arc<Settings>,
    guard: Guard,
    strays: Strays,
    /// Whether this run has had a hook for its context. Until then, the record is a resumed one's.
    has_begun: bool,
    replies: u64,
    unconfirmed: VecDeque<Unconfirmed>,
}

impl Notes {
    pub fn new(settings: Arc<Settings>) -> Self {
        Self {
            settings,
            guard: Guard::default(),
            strays: Strays::default(),
            has_begun: false,
            replies: 0,
            unconfirmed: VecDeque::new(),
        }
    }

    /// Called for each of the agent's hooks, after the tracker has seen it. It changes nothing of
    /// the record but `teamwork`.
    pub fn answer(&mut self, payload: &Value, record: &mut Record) -> Option<Answer> {
        let agent = self.settings.agent?;
        let notes = agent.notes?;
        let now = Moment::now();
        record.teamwork.edits.retain(|edit| edit.is_recent(now));
        match notes.read(payload)? {
            Hook::Context {
                conversation,
                change,
            } => {
                let hook = ContextHook {
                    agent: notes,
                    payload,
                    account: agent.account.directory_of(record),
                    conversation,
                    change,
                };
                return self.note(&hook, record, now);
            }
            Hook::Edit(call) if call.stage == Stage::Proposed => {
                let store = &self.settings.store;
                let can_ask = notes.channel().can_ask;
                let warning = self.guard.propose(&call, can_ask, record, store, now)?;
                let text = notes.objection_reply(warning.objection, &warning.reason);
                return Some(self.reply(text, Effect::Warned(warning.settles)));
            }
            Hook::Edit(call) => self.guard.conclude(&call, record, now),
            Hook::TurnCancelled => self.guard.cancel_turn(record),
            Hook::TurnFinished => self.guard.finish_turn(),
        }
        None
    }

    /// The reply with this receipt has reached the agent.
    pub fn delivered(&mut self, receipt: &str, record: &mut Record) {
        let mut replies = self.unconfirmed.iter();
        let position = replies.position(|reply| reply.receipt == receipt);
        let Some(reply) = position.and_then(|position| self.unconfirmed.remove(position)) else {
            return;
        };
        match reply.effect {
            Effect::Told(told) => record.teamwork.told = Some(told),
            Effect::Warned(collisions) => self.guard.settle(collisions),
        }
    }

    fn reply(&mut self, text: String, effect: Effect) -> Answer {
        self.replies += 1;
        let receipt = self.replies.to_string();
        if self.unconfirmed.len() >= MAX_UNCONFIRMED {
            self.unconfirmed.pop_front();
        }
        self.unconfirmed.push_back(Unconfirmed {
            receipt: receipt.clone(),
            effect,
        });
        Answer {
            text,
            receipt: Some(receipt),
        }
    }

    fn note(&mut self, hook: &ContextHook, record: &mut Record, now: Moment) -> Option<Answer> {
        // An earlier note that is still unconfirmed has failed, and what it held is due again.
        self.unconfirmed
            .retain(|reply| !matches!(reply.effect, Effect::Told(_)));
        let known = self.known(hook, record);
        if hook.change == ContextChange::CompactedUnheard {
            record.teamwork.told = known;
            return None;
        }
        let store = &self.settings.store;
        let channel = hook.agent.channel();
        let is_prompt = hook.change == ContextChange::Prompted;
        let mut situation = Situation::read(store, record, channel, is_prompt, now);
        let before = known.unwrap_or_else(|| {
            let past = hook.past_notes().unwrap_or_default();
            recall::told(&past, &situation, hook.nothing_told())
        });
        situation.name_former_peers(store, &before);
        let (note, after) = compose::note(&situation, &before);
        if note.is_empty() {
            record.teamwork.told = Some(after);
            return None;
        }
        if channel.may_stray {
            self.strays.watch(&note, &before);
        }
        record.teamwork.told = Some(before);
        let text = hook.agent.note_reply(hook.payload, &note);
        Some(self.reply(text, Effect::Told(after)))
    }

    /// What the hook's conversation has in its context. `None` if only its transcript can tell.
    fn known(&mut self, hook: &ContextHook, record: &Record) -> Option<Told> {
        let nothing = hook.nothing_told();
        let recorded = record.teamwork.told.clone();
        let mut known = recorded.filter(|told| told.conversation == nothing.conversation);
        if !self.has_begun {
            self.has_begun = true;
            known = known.map(compose::after_resume);
        }
        match hook.change {
            ContextChange::Created => {
                self.strays = Strays::default();
                Some(nothing)
            }
            ContextChange::Compacted | ContextChange::CompactedUnheard => {
                // The last note has left the transcript too, and so would look like a stray.
                self.strays = Strays::default();
                Some(compose::after_compaction(known.unwrap_or(nothing)))
            }
            ContextChange::Reopened | ContextChange::Prompted => {
                Some(self.strays.correct(known?, || hook.past_notes()))
            }
        }
    }
}
