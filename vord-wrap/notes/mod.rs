//! The replies to hooks: notes for the model, and the warning before an edit. Nothing here writes to disk.

mod blocks;
mod compose;
mod guard;
mod recall;
mod situation;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use serde_json::Value;
use vord::agents::Agent;
use vord::clock::Moment;
use vord::json::text;
use vord::record::{Record, Told};
use vord::text::is_identifier;

use crate::settings::Settings;
use guard::{Collision, Guard};
use recall::Strays;
use situation::Situation;

/// Parallel tool calls can have several replies under way.
const MAX_UNCONFIRMED: usize = 32;

pub struct Answer {
    pub text: String,
    /// Comes back through `delivered` once vord-hook has printed the text.
    pub receipt: Option<String>,
}

/// What holds once a reply has been printed.
enum Effect {
    Told(Told),
    Warned(Vec<Collision>),
}

pub struct Notes {
    settings: Arc<Settings>,
    guard: Guard,
    replies: u64,
    has_begun: bool,
    strays: Strays,
    unconfirmed: Vec<(String, Effect)>,
}

impl Notes {
    pub fn new(settings: Arc<Settings>) -> Self {
        Self {
            settings,
            guard: Guard::default(),
            replies: 0,
            has_begun: false,
            strays: Strays::default(),
            unconfirmed: Vec::new(),
        }
    }

    /// Called for each of the agent's hooks, after the tracker has seen it. Changes to `record.teamwork` are kept.
    pub fn answer(&mut self, hook: &Value, record: &mut Record) -> Option<Answer> {
        let (agent, now) = (self.settings.agent?, Moment::now());
        let (text, effect) = match self
            .guard
            .follow(agent, hook, record, &self.settings.store, now)
        {
            Some((objection, collisions)) => (objection, Effect::Warned(collisions)),
            None => self.note(agent, hook, record, now)?,
        };
        self.replies += 1;
        self.unconfirmed
            .drain(..self.unconfirmed.len().saturating_sub(MAX_UNCONFIRMED));
        self.unconfirmed.push((self.replies.to_string(), effect));
        Some(Answer {
            text,
            receipt: Some(self.replies.to_string()),
        })
    }

    pub fn delivered(&mut self, receipt: &str, record: &mut Record) {
        for (_, effect) in self
            .unconfirmed
            .extract_if(.., |(expected, _)| expected == receipt)
        {
            match effect {
                Effect::Told(told) => record.teamwork.told = Some(told),
                Effect::Warned(collisions) => self.guard.settle(collisions),
            }
        }
    }

    fn note(
        &mut self,
        agent: &dyn Agent,
        hook: &Value,
        record: &mut Record,
        now: Moment,
    ) -> Option<(String, Effect)> {
        let trigger = agent.trigger(hook);
        if !trigger.is_heard && !trigger.is_compaction {
            return None;
        }
        // An earlier note that is still unconfirmed has failed, and what it held is due again.
        self.unconfirmed
            .retain(|(_, effect)| !matches!(effect, Effect::Told(_)));
        let conversation = Some(text(hook, "session_id"))
            .filter(|id| is_identifier(id))
            .unwrap_or_default();
        let blank = Told {
            conversation: conversation.to_owned(),
            ..Told::default()
        };
        let mut known = record
            .teamwork
            .told
            .clone()
            .filter(|told| told.conversation == conversation);
        if !std::mem::replace(&mut self.has_begun, true) {
            known = known.map(compose::after_resume);
        }
        let past = || agent.past_notes(hook, &agent.account_directory());
        known = known.map(|told| {
            self.strays
                .correct(told, || past().filter(|_| !trigger.is_compaction))
        });
        if trigger.is_new {
            known = Some(blank.clone());
        } else if trigger.is_compaction {
            known = Some(compose::after_compaction(
                known.unwrap_or_else(|| blank.clone()),
            ));
        }
        record.teamwork.told = known.clone().or(record.teamwork.told.take());
        if !trigger.is_heard {
            return None;
        }
        let mut situation = Situation::read(
            &self.settings.store,
            record,
            agent.channel(),
            trigger.is_prompt,
            now,
        );
        let told = match known {
            Some(told) => told,
            None => match past() {
                Some(past) => recall::told(&past, &situation, blank),
                None => blank,
            },
        };
        situation.name_former_peers(&self.settings.store, &told);
        let (note, after) = compose::note(&situation, &told);
        if note.is_empty() {
            record.teamwork.told = Some(after);
            return None;
        }
        if agent.notes_may_stray() {
            self.strays.watch(&note, &told);
        }
        record.teamwork.told = Some(told);
        Some((agent.note_reply(hook, &note), Effect::Told(after)))
    }
}
