//! Answers a box: check that it is the one that was read, plan every key, press them one at a time,
//! and wait until the box has gone.

use std::collections::VecDeque;

use super::matching::shows_none;
use super::moves::{Look, Progress};
use super::plan::plan;
use super::shown::Focus;
use super::{BoxStyle, Identity, Menu, Move, ShownBox};
use crate::clock::{Millis, SECOND};
use crate::respond::{Answer, Delivery, Prompt};
use crate::status::Ask;
use crate::typing::{SendTask, Sight, Step, Task};

pub const ANOTHER_BOX: &str = "another box has taken its place";
const NO_BOX: &str = "no box is open";
const STILL_OPEN: &str = "the box is still open";
/// The signal that lists the questions may come this long after their box.
const SUBJECT_COMES_WITHIN: Millis = SECOND / 2;

/// An answered box may stay on the screen for this long, while the next already takes the keys.
const REDRAWN_WITHIN: Millis = 2 * SECOND;

/// One answer, from its first check until the box has gone.
pub struct AnswerTask {
    answer: Answer,
    style: &'static BoxStyle,
    /// The box's serial number.
    serial: Option<u64>,
    identity: Option<Identity>,
    ask: Option<Ask>,
    moves: VecDeque<Move>,
    /// A reason that follows as a prompt.
    prompt: Option<String>,
    /// The key that was last asked for, which may not have been pressed.
    asked: Option<Key>,
    /// The last key that was pressed.
    pressed: Option<Key>,
    /// That key belongs to the move in hand.
    has_typed: bool,
    /// The task that gives the prompt, and the number of writes that came before its own.
    sending: Option<(SendTask, usize)>,
}

/// The box at the moment of one key.
struct Key {
    /// The number of writes before it.
    writes: usize,
    ends_move: bool,
    is_paste: bool,
    menu: Menu,
}

impl Task for AnswerTask {
    fn next(&mut self, sight: &Sight) -> Step {
        if self.sending.is_some() {
            return self.send_reason(sight);
        }
        if let Some(key) = self.asked.take_if(|key| sight.writes > key.writes) {
            self.has_typed = !key.ends_move;
            if key.ends_move {
                self.moves.pop_front();
            }
            self.pressed = Some(key);
            // Any key gives one of two identical boxes the next number, and so has this one.
            if sight.subjects.has_twins() {
                self.serial = self.serial.map(|serial| serial + 1);
            }
        }
        let shown = self.shown(sight);
        if sight.writes == 0
            && let Err(step) = self.begin(shown.as_ref(), sight)
        {
            return step;
        }
        self.go_on(shown.as_ref(), sight)
    }
}

impl AnswerTask {
    /// `read` is the open box at the time of the order: its serial number, and what it showed.
    pub fn new(answer: Answer, style: &'static BoxStyle, read: Option<(u64, Identity)>) -> Self {
        let (serial, identity) = read.unzip();
        Self {
            serial: answer.box_id.or(serial),
            answer,
            style,
            identity,
            ask: None,
            moves: VecDeque::new(),
            prompt: None,
            asked: None,
            pressed: None,
            has_typed: false,
            sending: None,
        }
    }

    fn shown<'a>(&self, sight: &Sight<'a>) -> Option<ShownBox<'a>> {
        let ask = sight.facts.open_box()?.what;
        let style = Some(self.style);
        ShownBox::read(sight.screen, sight.reading, ask, sight.subjects, style)
    }

    /// Plans the answer anew, for as long as no key has been pressed.
    fn begin(&mut self, shown: Option<&ShownBox>, sight: &Sight) -> Result<(), Step> {
        let refuse = |reason: &str| Err(Step::Fail(reason.to_owned()));
        let Some(serial) = sight.facts.box_serial() else {
            // A box is drawn a moment before it is signalled.
            if self.serial.is_none() && sight.has_box() {
                return Err(Step::Wait(NO_BOX));
            }
            return refuse(NO_BOX);
        };
        if *self.serial.get_or_insert(serial) != serial {
            return refuse(ANOTHER_BOX);
        }
        let Some(shown) = shown else {
            return Err(Step::Wait("the screen does not show the box"));
        };
        let identity = shown.identity();
        if self.identity.as_ref().is_some_and(|it| !it.fits(&identity)) {
            return refuse(ANOTHER_BOX);
        }
        match shown.focus {
            Focus::Held => {}
            Focus::OnDraft => {
                return refuse("the user has a draft, and the box takes no keys until it is gone");
            }
            Focus::Coming => return Err(Step::Wait("the box takes no keys yet")),
        }
        let awaits_questions = shown.ask == Ask::Question && shown.pending.is_none();
        let age = sight.subjects.age(sight.now);
        if age < self.style.deaf_for || awaits_questions && age < SUBJECT_COMES_WITHIN {
            return Err(Step::Wait("the box takes no keys yet"));
        }
        let may_be_stale =
            shown.pending.is_none() && shows_none(sight.subjects, shown.ask, &shown.menu);
        if may_be_stale && age < REDRAWN_WITHIN {
            return Err(Step::Wait("the screen does not show the box"));
        }
        // A question without options is nothing but its field, which is open from the start.
        let is_bare_field = matches!(&shown.menu.items[..], [only] if only.number == 1 && self.style.is_empty_field(only));
        if (self.style.is_writing)(&shown.menu, sight.screen) && !is_bare_field {
            return refuse("the user is writing in this box");
        }
        let plan = plan(&self.answer, shown, self.style).map_err(Step::Fail)?;
        self.identity = Some(identity);
        self.ask = Some(shown.ask);
        self.moves = plan.moves.into();
        self.prompt = plan.prompt;
        Ok(())
    }

    fn go_on(&mut self, shown: Option<&ShownBox>, sight: &Sight) -> Step {
        loop {
            let is_last = matches!(self.moves.front(), None | Some(Move::Review));
            if is_last && self.has_gone(shown, sight) {
                return self.finish(sight);
            }
            let Some(next) = self.moves.front() else {
                return Step::Wait(STILL_OPEN);
            };
            let Some(menu) = self.own_menu(shown, sight) else {
                return Step::Wait("the box went before the answer was complete");
            };
            let pressed = self.pressed.as_ref();
            // A paste has a check of its own.
            let has_had_effect = |key: &Key| key.is_paste || key.menu != menu;
            let look = Look {
                sight,
                style: self.style,
                menu: &menu,
                has_reacted: pressed.is_none_or(has_had_effect),
                before: pressed.map_or(&menu, |key| &key.menu),
                has_typed: self.has_typed,
            };
            let (bytes, ends_move) = match next.progress(&look) {
                Progress::Needs(bytes) => (bytes, false),
                Progress::EndsWith(bytes) => (bytes, true),
                Progress::Waits(reason) => return Step::Wait(reason),
                Progress::Done => {
                    self.moves.pop_front();
                    self.has_typed = false;
                    continue;
                }
            };
            self.asked = Some(Key {
                writes: sight.writes,
                ends_move,
                is_paste: matches!(next, Move::Write(..)),
                menu,
            });
            return Step::Type(bytes);
        }
    }

    /// The box on the screen, if keys would reach it and it is still the one that is answered.
    fn own_menu(&self, shown: Option<&ShownBox>, sight: &Sight) -> Option<Menu> {
        let own = self.identity.as_ref()?;
        let open = sight.facts.open_box()?;
        let has_subject = own.subject.is_some_and(|it| sight.subjects.is_pending(it));
        let has_serial = sight.facts.box_serial() == self.serial;
        if !has_serial && !has_subject {
            return None;
        }
        let has_pasted = self.pressed.as_ref().is_some_and(|key| key.is_paste);
        match shown {
            Some(shown) if shown.focus != Focus::Held => None,
            Some(shown) if open.what == Ask::Question || own.fits(&shown.identity()) => {
                Some(shown.menu.clone())
            }
            // A long text has pushed the options off the screen.
            _ if has_pasted => {
                let has_left = sight.reading.shows_composer() && shown.is_none()
                    || shown.is_some_and(|shown| shown.menu.has_top);
                (!has_left).then(Menu::default)
            }
            _ => None,
        }
    }

    fn has_gone(&self, shown: Option<&ShownBox>, sight: &Sight) -> bool {
        let (Some(own), Some(key)) = (&self.identity, &self.pressed) else {
            return false;
        };
        let Some(open) = sight.facts.open_box() else {
            return sight.reading.live_box().is_none() || !self.shows(&key.menu, sight);
        };
        // A tool that has been allowed may ask something itself, while its call is still pending.
        let is_other_kind = self.ask == Some(Ask::Permission) && open.what == Ask::Question;
        if is_other_kind && sight.facts.box_serial() != self.serial {
            return true;
        }
        let is_over = match own.subject {
            Some(number) => !sight.subjects.is_pending(number),
            None => sight.facts.box_serial() != self.serial,
        };
        // No signal tells that the next of several boxes has come. Questions have pages, though.
        let shows_next = shown.is_some_and(|shown| {
            let is_page = shown.ask == Ask::Question;
            !is_page && shown.menu.has_top && !own.fits(&shown.identity())
        });
        is_over || shows_next
    }

    fn shows(&self, menu: &Menu, sight: &Sight) -> bool {
        let rows = 0..sight.screen.size().0.get();
        Menu::read(sight.screen, rows, self.style) == *menu
    }

    fn finish(&mut self, sight: &Sight) -> Step {
        let Some(text) = self.prompt.take() else {
            return Step::Done;
        };
        let prompt = Prompt {
            text,
            delivery: Delivery::AtRest,
            is_command: false,
        };
        self.sending = Some((SendTask::new(prompt), sight.writes));
        self.send_reason(sight)
    }

    fn send_reason(&mut self, sight: &Sight) -> Step {
        let Some((task, earlier)) = &mut self.sending else {
            return Step::Done;
        };
        let writes = sight.writes - *earlier;
        if writes == 0 && (sight.turn_runs() || sight.has_box()) {
            return Step::Wait("the box is refused, but the agent went on without the reason");
        }
        match task.next(&Sight { writes, ..*sight }) {
            Step::Fail(cause) => Step::Fail(format!(
                "the box is refused, but the reason was not given: {cause}"
            )),
            step => step,
        }
    }
}
