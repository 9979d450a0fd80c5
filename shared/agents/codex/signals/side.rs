//! Side chats: the threads that `/side` opens next to the main one. They change neither the
//! session's conversation nor its turn, but a box in one waits for the user like any other.

use std::collections::HashSet;

use crate::status::{Ask, Event};
use crate::tracker::Context;

/// The side chats of this process.
#[derive(Default)]
pub struct SideChats {
    ids: HashSet<String>,
    /// A side chat's hook has announced a box, so the next one that is reported is not the main
    /// thread's.
    side_asks: bool,
    main_box: Option<MainBox>,
}

/// A box of the main thread. While a side chat has the focus, it is neither drawn nor reported.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MainBox {
    Hidden,
    Shown,
}

impl SideChats {
    pub fn exist(&self) -> bool {
        !self.ids.is_empty()
    }

    pub fn add(&mut self, id: &str) {
        self.ids.insert(id.to_owned());
    }

    pub fn contains(&self, id: &str) -> bool {
        self.ids.contains(id)
    }

    pub fn note_side_hook(&mut self, opens_box: bool) {
        self.side_asks = opens_box;
    }

    pub fn open_main_box(
        &mut self,
        ask: Ask,
        subject: Option<String>,
        rule: &str,
        context: &mut Context,
    ) {
        self.main_box = Some(MainBox::Hidden);
        context.emit(rule, Event::BoxOpened(ask, subject));
    }

    /// The main thread has moved on.
    pub fn close_main_box(&mut self, rule: &str, context: &mut Context) {
        if self.main_box.take().is_some() {
            context.emit(rule, Event::BoxClosed);
        }
    }

    pub fn note_box_shown(&mut self) {
        if self.main_box.is_some() && !self.side_asks {
            self.main_box = Some(MainBox::Shown);
        }
    }

    /// Takes a report that the thread in focus has no box.
    pub fn follow_report(&mut self, state: &str, context: &mut Context) {
        self.side_asks = false;
        match self.main_box {
            None => context.emit(state, Event::BoxClosed),
            // Any answer to a box is followed by `working`.
            Some(MainBox::Shown) if state == "working" => self.close_main_box(state, context),
            Some(_) => self.main_box = Some(MainBox::Hidden),
        }
    }
}
