//! The keys that open the editor, and what becomes of its text. Such a key always opens it, even
//! where the text will be refused: the words that follow it must not act as keys.

use anyhow::{Result, ensure};
use crossterm::event::KeyCode;
use vord::control::Request;
use vord::respond::{Action, Delivery, Prompt};
use vord::status::{Ask, Reason, State};
use vord::tui::Key;

use super::Controls;
use crate::requests::Work;
use crate::watch::editor::{Editor, Purpose};
use crate::watch::orders::Target;
use crate::watch::scene::Mode;

/// A text for an agent that has not reached it.
pub struct Kept {
    target: Target,
    text: String,
    /// The user meant to send it.
    has_failed: bool,
}

impl Controls<'_> {
    /// The texts that could not be given, each with the name of its session.
    pub fn failed_texts(&self) -> impl Iterator<Item = (&str, &str)> {
        let failed = self.kept.iter().filter(|kept| kept.has_failed);
        failed.map(|kept| (&*kept.target.name, &*kept.text))
    }

    pub(super) fn keep(&mut self, target: Target, text: String, has_failed: bool) {
        if !text.trim().is_empty() {
            self.kept.push(Kept {
                target,
                text,
                has_failed,
            });
        }
    }

    pub(super) fn write_reply(&mut self) -> Result<()> {
        let turn_runs = self.scene.selected().is_some_and(|session| {
            session.raw_state == State::Working && !session.has_reason(Reason::Background)
        });
        let delivery = if turn_runs {
            Delivery::Queued
        } else {
            Delivery::AtRest
        };
        self.write_to_agent(Purpose::Reply(self.target()?, delivery));
        Ok(())
    }

    pub(super) fn write_to_box(&mut self) -> Result<()> {
        let target = self.target()?;
        let purpose = match self.form() {
            Some(form) if form.kind() == Ask::Question => Purpose::Answer(target, form.box_id()),
            Some(form) => Purpose::Reason(target, form.box_id()),
            None => return self.write_reply(),
        };
        self.write_to_agent(purpose);
        Ok(())
    }

    pub(super) fn write_name(&mut self) -> Result<()> {
        let editor = Editor::new(Purpose::Name(self.target()?), String::new());
        self.scene.cursor.pin();
        self.scene.mode = Mode::Editing(editor);
        Ok(())
    }

    pub(super) fn write_filter(&mut self) {
        let editor = Editor::new(Purpose::Filter, self.scene.filter.clone());
        self.scene.mode = Mode::Editing(editor);
    }

    pub(super) fn press_in_editor(&mut self, key: &Key) -> Result<()> {
        let Mode::Editing(editor) = &mut self.scene.mode else {
            return Ok(());
        };
        match key {
            Key::Plain(KeyCode::Enter) => {
                let (purpose, text) = (editor.purpose.clone(), editor.text());
                // After an error the editor stays, with its text.
                self.submit(purpose, text)?;
                self.scene.mode = Mode::List;
            }
            Key::Plain(KeyCode::Esc) | Key::Control('c') => {
                let text = editor.text();
                match editor.purpose.reader().cloned() {
                    Some(target) => self.keep(target, text, false),
                    None if matches!(editor.purpose, Purpose::Filter) => self.scene.filter.clear(),
                    None => {}
                }
                self.scene.mode = Mode::List;
            }
            // This reaches a text whose session is gone.
            Key::Plain(KeyCode::Up) if editor.purpose.reader().is_some() => {
                if editor.text().is_empty()
                    && let Some(kept) = self.kept.pop()
                {
                    editor.insert(&kept.text);
                }
            }
            Key::Plain(KeyCode::PageDown) => self.scene.pane.scroll_pages(1),
            Key::Plain(KeyCode::PageUp) => self.scene.pane.scroll_pages(-1),
            key => {
                editor.press(key);
                if matches!(editor.purpose, Purpose::Filter) {
                    self.scene.filter = editor.text();
                    self.scene.cursor.release();
                }
            }
        }
        Ok(())
    }

    /// Opens the editor with what was last kept for that session.
    fn write_to_agent(&mut self, purpose: Purpose) {
        let is_its = |kept: &Kept| {
            purpose
                .reader()
                .is_some_and(|it| it.address == kept.target.address)
        };
        let index = self.kept.iter().rposition(is_its);
        let text = index.map(|index| self.kept.remove(index).text);
        self.scene.cursor.pin();
        self.scene.mode = Mode::Editing(Editor::new(purpose, text.unwrap_or_default()));
    }

    fn submit(&mut self, purpose: Purpose, text: String) -> Result<()> {
        match purpose {
            Purpose::Filter => Ok(()),
            Purpose::Name(target) => {
                let mut order = self.new_order(target, "renamed");
                order.bookmark = None;
                self.orders
                    .give(order, Work::Change(Request::Rename(Some(text))))
            }
            Purpose::Reply(target, delivery) => self.send(target, delivery, text),
            Purpose::Reason(target, box_id) | Purpose::Answer(target, box_id) => {
                ensure!(!text.trim().is_empty(), "the text is empty");
                let form = self.form();
                let is_same =
                    form.is_some_and(|it| it.session == target.address && it.box_id() == box_id);
                ensure!(
                    is_same,
                    "the box that this was written for is gone; Esc keeps the text"
                );
                self.fill(|form| form.write(text))
            }
        }
    }

    fn send(&mut self, target: Target, delivery: Delivery, text: String) -> Result<()> {
        let prompt = Prompt {
            text: text.clone(),
            delivery,
            is_command: false,
        };
        prompt.check()?;
        let success = match delivery {
            Delivery::AtRest | Delivery::Steering => "sent",
            Delivery::Queued => "queued",
        };
        let mut order = self.new_order(target, success);
        order.text = Some(text);
        self.orders.give(order, Work::Respond(Action::Send(prompt)))
    }
}
