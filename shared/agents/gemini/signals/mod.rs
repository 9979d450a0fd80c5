//! Gemini's adapter. Its screen and its title speak for turns and boxes, since its hooks are off
//! unless the user asks for them, and miss a refusal and an Esc. Its file tells the rest.

mod chat;
mod recognition;

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::Value;

use crate::agents::protocol;
use crate::screen::View;
use crate::status::{Event, Source, WorkerKind};
use crate::tracker::{Adapter, Context, Line, ScreenRole};
use chat::Chat;
use recognition::Recognition;

/// What Gemini's signals have told so far.
#[derive(Default)]
pub struct GeminiAdapter {
    has_hooks: bool,
    title_shows_work: bool,
    /// The conversations' files that have been read, which need not be this session's.
    chats: HashMap<PathBuf, Chat>,
    recognition: Recognition,
}

impl Adapter for GeminiAdapter {
    /// A short turn may never be drawn, but it has its title. Only the screen tells how it ended.
    fn title(&mut self, title: &str, context: &mut Context) {
        let shows_work = title.starts_with(['✦', '⏲', '✋']);
        let showed_work = std::mem::replace(&mut self.title_shows_work, shows_work);
        if title.starts_with('✦') && !showed_work && context.facts().turn.is_none() {
            context.source = Source::Screen;
            context.start_turn("title");
        }
        if title.starts_with('◇') {
            end_subagents("title", context);
        }
    }

    fn hook(&mut self, payload: &Value, context: &mut Context) {
        let (Some(event), Some(id)) = (protocol::event(payload), protocol::conversation(payload))
        else {
            return;
        };
        self.has_hooks = true;
        if matches!(event, "SessionStart" | "BeforeAgent") {
            context.about.enter(id);
        }
        if let ("BeforeAgent", Some(prompt)) = (event, payload["prompt"].as_str()) {
            self.take_prompt(event, prompt, context);
        }
    }

    fn line(&mut self, line: &Line, context: &mut Context) {
        self.follow_chat(line, context);
    }

    fn screen(&mut self, view: &View, context: &mut Context) {
        self.recognition.see(view, context.facts());
        self.claim_prompts(context);
        // Only the box at a limit names the reset, and not the error that follows it.
        if let Some(reset) = context.facts().reset() {
            context.emit("limit box", Event::Quota(Some(reset)));
        }
    }

    fn screen_role(&self) -> ScreenRole {
        ScreenRole::EVERYTHING
    }
}

impl GeminiAdapter {
    fn take_prompt(&self, rule: &str, text: &str, context: &mut Context) {
        context.prompt(rule, text);
        if !self.recognition.has_screen() {
            context.start_turn(rule);
        }
    }
}

/// A subagent is a tool call, and so never outlives its turn.
fn end_subagents(rule: &str, context: &mut Context) {
    context.end_workers(rule, |worker| worker.kind == WorkerKind::Subagent);
}
