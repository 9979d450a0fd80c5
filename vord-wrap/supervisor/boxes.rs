//! The open box as `peek` gives it, and the check that an answer is for that very box.

use vord::clock::Moment;
use vord::respond::{Answer, OpenBox};
use vord::screen::Reading;
use vord::typing::boxes::{ANOTHER_BOX, AnswerTask, BoxStyle, ShownBox};

use super::Supervisor;

impl Supervisor {
    /// Reads the open box. A signal can lag behind the screen or never come, so a box that is not
    /// the one last read under its number gets a new number.
    pub(super) fn read_box(&mut self) -> Option<OpenBox> {
        let style = self.box_style();
        let tracker = &mut self.parts.tracker;
        let facts = &tracker.record.facts;
        let (open, serial) = facts.open_box().zip(facts.box_serial())?;
        let emulator = tracker.emulator();
        let view = emulator.view();
        let reading = Reading::new(tracker.rules(), &view);
        let subjects = tracker.subjects();
        let shown = ShownBox::read(emulator.screen(), &reading, open.what, subjects, style);
        let mut described = ShownBox::describe(shown.as_ref(), serial, open);
        let Some(identity) = shown.map(|shown| shown.identity()) else {
            return Some(described);
        };
        if let Some((number, known)) = &self.last_read
            && *number == serial
            && !known.fits(&identity)
        {
            tracker.renumber_box(Moment::now());
            described.id = tracker.record.facts.box_count;
        }
        self.last_read = Some((described.id, identity));
        Some(described)
    }

    pub(super) fn answer_task(&mut self, answer: Answer) -> Result<AnswerTask, String> {
        answer.check().map_err(|error| error.to_string())?;
        let Some(style) = self.box_style() else {
            return Err("vord does not know the keys that answer this agent's boxes".to_owned());
        };
        let open = self.read_box().map(|open| open.id);
        if let (Some(open), Some(meant)) = (open, answer.box_id)
            && open != meant
        {
            return Err(format!(
                "box {meant} is not open: {ANOTHER_BOX}, box {open}"
            ));
        }
        let read = self.last_read.clone();
        let read = read.filter(|(number, _)| Some(*number) == open);
        Ok(AnswerTask::new(answer, style, read))
    }

    /// Once an answer has been typed, its box's number is not good for a second one. The next box
    /// may read the same, and come without any signal.
    pub(super) fn spend_box_number(&mut self, now: Moment) {
        let answered = self.last_read.as_ref().map(|(number, _)| *number);
        if answered == self.parts.tracker.record.facts.box_serial() {
            self.parts.tracker.renumber_box(now);
        }
    }

    /// In a wrapped shell, that of the agent that runs in it.
    fn box_style(&self) -> Option<&'static BoxStyle> {
        let guest = self.parts.tracker.record.about.guest.as_deref();
        let agent = self
            .parts
            .settings
            .agent
            .or(guest.and_then(vord::agents::named));
        agent?.boxes
    }
}
