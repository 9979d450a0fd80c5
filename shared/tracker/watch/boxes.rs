//! Boxes as they come onto the screen and leave it.

use super::{Activity, Frame};
use crate::screen::Finding;
use crate::status::{Ask, Event};
use crate::tracker::context::Context;

/// The box on the screen, whether or not the screen may speak for it.
#[derive(Default)]
pub struct BoxWatch {
    shown: Option<Ask>,
    /// A key has been pressed since it showed.
    has_key: bool,
}

impl BoxWatch {
    pub fn note_key(&mut self) {
        self.has_key = true;
    }

    pub fn shown(&self) -> Option<Ask> {
        self.shown
    }

    pub fn follow(&mut self, frame: &Frame, context: &mut Context) {
        match &frame.activity {
            Activity::Asking(found) => self.show(found, frame, context),
            // The box may only be blanked for a redraw.
            Activity::Pausing if !frame.has_composer => {}
            _ => self.close(frame, context),
        }
    }

    fn show(&mut self, found: &Finding<Ask>, frame: &Frame, context: &mut Context) {
        let is_new = self.shown.replace(found.what) != Some(found.what);
        if is_new {
            self.has_key = false;
            context.subjects.drawn = Some(context.now);
        }
        if frame.overrules || frame.role.boxes.contains(&found.what) {
            let detail = found.detail.clone();
            context.emit(&found.rule, Event::BoxOpened(found.what, detail));
        } else if is_new {
            // It has taken the place of any box that the screen did speak for.
            context.emit(&found.rule, Event::BoxClosed);
        }
    }

    fn close(&mut self, frame: &Frame, context: &mut Context) {
        let Some(ask) = self.shown.take() else {
            return;
        };
        context.subjects.drawn = None;
        let was_guessed = context.facts().guessed_box.is_some();
        context.emit("box is gone", Event::BoxClosed);
        if frame.role.closes_boxes && self.has_key {
            context.emit("box is gone", Event::BoxAnswered);
        }
        // An accepted plan starts a turn, which takes the place of this outcome.
        if ask == Ask::Plan && was_guessed {
            context.emit("plan box is gone", Event::Declined);
        }
    }
}
