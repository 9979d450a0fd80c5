//! The replies to hooks: notes and messages for the model, and the objection to an edit. Nothing here writes to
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

use crate::messages::Messages;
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

/// What a model is told of its peers.
struct Note {
    text: String,
    /// What it knows once it has had the note.
    told: Told,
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
    /// What had been told before the last prompt's note, until the model is seen to answer.
    before_prompt: Option<Told>,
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
            before_prompt: None,
            replies: 0,
            unconfirmed: VecDeque::new(),
        }
    }

    /// Called for each of the agent's hooks, after the tracker has seen it. It changes nothing of
    /// the record but `teamwork`.
    pub fn answer(
        &mut self,
        payload: &Value,
        record: &mut Record,
        messages: &mut Messages,
    ) -> Option<Answer> {
        let agent = self.settings.agent?;
        let notes = agent.notes?;
        let now = Moment::now();
        record.teamwork.edits.retain(|edit| edit.is_recent(now));
        // A hook can come after the end of its turn, and then reaches nobody.
        let current = record.about.conversation.as_deref();
        let mut takes_messages = record.facts.turn.is_some()
            && current.is_some_and(|id| notes.is_heard_in_turn(payload, id));
        if takes_messages {
            self.before_prompt = None;
        }
        let mut note: Option<Note> = None;
        match notes.read(payload) {
            None => {}
            Some(Hook::Context {
                conversation,
                change,
            }) => {
                takes_messages =
                    change == ContextChange::Prompted && conversation.as_deref() == current;
                let hook = ContextHook {
                    agent: notes,
                    payload,
                    account: agent.account.directory_of(record),
                    conversation,
                    change,
                };
                note = self.note(&hook, record, now);
            }
            Some(Hook::Edit(call)) if call.stage == Stage::Proposed => {
                let store = &self.settings.store;
                let can_ask = notes.channel().can_ask;
                let warning = self.guard.propose(&call, can_ask, record, store, now)?;
                let text = notes.objection_reply(warning.objection, &warning.reason);
                return Some(self.reply(text, Some(Effect::Warned(warning.settles))));
            }
            Some(Hook::Edit(call)) => self.guard.conclude(&call, record, now),
            Some(Hook::TurnCancelled) => {
                self.guard.cancel_turn(record);
                if let Some(before) = self.before_prompt.take() {
                    record.teamwork.told = Some(before);
                }
            }
            Some(Hook::TurnFinished) => {
                self.guard.finish_turn();
                self.before_prompt = None;
            }
        }
        let (mut blocks, effect) = match note {
            Some(note) => (vec![note.text], Some(Effect::Told(note.told))),
            None => (Vec::new(), None),
        };
        if takes_messages && messages.waiting() > 0 {
            let before: String = blocks.iter().map(|block| format!("{block}\n\n")).collect();
            let fits = |frames: &str| notes.channel().holds(&format!("{before}{frames}"));
            blocks.extend(messages.give_by_hook(record, &self.next_receipt(), fits));
        }
        if blocks.is_empty() {
            return None;
        }
        Some(self.reply(notes.note_reply(payload, &blocks.join("\n\n")), effect))
    }

    /// Whether a hook for the model's context has come in this run.
    pub fn has_begun(&self) -> bool {
        self.has_begun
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
            Effect::Warned(collisions) => self.guard.refused(collisions, record, Moment::now()),
        }
    }

    fn next_receipt(&self) -> String {
        (self.replies + 1).to_string()
    }

    fn reply(&mut self, text: String, effect: Option<Effect>) -> Answer {
        let receipt = self.next_receipt();
        self.replies += 1;
        if let Some(effect) = effect {
            if self.unconfirmed.len() >= MAX_UNCONFIRMED {
                self.unconfirmed.pop_front();
            }
            let receipt = receipt.clone();
            self.unconfirmed.push_back(Unconfirmed { receipt, effect });
        }
        Answer {
            text,
            receipt: Some(receipt),
        }
    }

    fn note(&mut self, hook: &ContextHook, record: &mut Record, now: Moment) -> Option<Note> {
        // An earlier note that is still unconfirmed has failed, and what it held is due again.
        self.unconfirmed
            .retain(|reply| !matches!(reply.effect, Effect::Told(_)));
        self.before_prompt = None;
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
        if is_prompt && hook.agent.takes_back_stopped_prompt() {
            self.before_prompt = Some(before.clone());
        }
        record.teamwork.told = Some(before);
        Some(Note {
            text: note,
            told: after,
        })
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
