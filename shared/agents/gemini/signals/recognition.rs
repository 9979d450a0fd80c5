//! Finds the session's conversation without hooks. It is the one that gets, as a turn begins, the
//! prompt that the screen shows. If two get it, neither is taken.
//!
//! `--session-id` would not do: Gemini restarts itself with the same flags and then refuses the id,
//! and `/clear` and `/resume` leave it.

use super::chat::{Chat, Prompt};
use crate::agents::gemini::chats::SHOWN_WITHIN;
use crate::clock::{Millis, SECOND};
use crate::record::About;
use crate::screen::View;
use crate::status::Facts;
use crate::tracker::Context;

/// The start of a long prompt has left the screen, so only this much of its end is looked for.
const COMPARED_CHARS: usize = 60;
/// A second conversation that gets the prompt this soon after the first puts that one in doubt.
const RIVAL_WITHIN: Millis = 10 * SECOND;

#[derive(Default)]
pub struct Recognition {
    /// The screen as it was last. `None` in a print run.
    latest: Option<String>,
    /// The screen as a turn began, with that turn's serial number.
    first: Option<(u64, String)>,
    choice: Option<Choice>,
}

/// The latest decision.
struct Choice {
    /// When the prompt behind it was written.
    written: Millis,
    /// What was known before, if it led to another conversation and may yet be taken back.
    before: Option<About>,
}

impl Recognition {
    pub fn has_screen(&self) -> bool {
        self.latest.is_some()
    }

    pub fn see(&mut self, view: &View, facts: &Facts) {
        if view.text.is_empty() {
            return;
        }
        self.latest = Some(view.text.clone());
        let is_new_turn = self.first.as_ref().map(|(turn, _)| *turn) != facts.turn_serial();
        if is_new_turn {
            self.first = Some((facts.turn_count, view.text.clone()));
        }
    }

    /// The present conversation has got a prompt, so no other has this turn's.
    pub fn confirm(&mut self, prompt: &Prompt) {
        self.choice = Some(Choice {
            written: prompt.written,
            before: None,
        });
    }

    /// Another conversation has got a prompt that could be this session's. Tells whether the session
    /// is now in that one.
    pub fn decide(&mut self, chat: &Chat, prompt: &Prompt, context: &mut Context) -> bool {
        let previous_end = match &context.facts().turns[..] {
            [.., previous, _] if self.has_screen() => previous.ended,
            _ => None,
        };
        let is_of_this_turn = |choice: &&mut Choice| Some(choice.written) > previous_end;
        let Some(choice) = self.choice.as_mut().filter(is_of_this_turn) else {
            self.choice = Some(Choice {
                written: prompt.written,
                before: Some(context.about.clone()),
            });
            context.about.enter(&chat.id);
            return true;
        };
        let is_rival = prompt.written - choice.written < RIVAL_WITHIN;
        let is_in_doubt = |before: &mut About| is_rival || chat.is_that_of(before);
        if let Some(before) = choice.before.take_if(is_in_doubt) {
            let mode = context.about.mode.take();
            *context.about = About { mode, ..before };
        }
        chat.is_that_of(context.about)
    }

    pub fn could_be_own(&self, chat: &Chat, prompt: &Prompt, facts: &Facts) -> bool {
        let Some(latest) = &self.latest else {
            return chat.created >= Some(facts.started.wall);
        };
        let is_in_turn = facts.turns.last().is_some_and(|turn| {
            let has_begun = prompt.written >= turn.began - SHOWN_WITHIN;
            has_begun && turn.ended.is_none_or(|ended| prompt.written <= ended)
        });
        let typed: Vec<char> = visible(&prompt.text).collect();
        let end = String::from_iter(&typed[typed.len().saturating_sub(COMPARED_CHARS)..]);
        // A short prompt could be any word on the screen, so its sign must be there too.
        let sign = if typed.len() < COMPARED_CHARS {
            ">"
        } else {
            ""
        };
        let echo = format!("{sign}{end}");
        let mut screens = self.first.iter().map(|(_, text)| text).chain([latest]);
        is_in_turn && screens.any(|text| String::from_iter(visible(text)).contains(&echo))
    }
}

/// What stays the same of a text however the screen wraps it.
fn visible(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .filter(|c| c.is_ascii_graphic() || c.is_alphanumeric())
}
