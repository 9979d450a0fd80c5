//! When this session tells its parent how it stands.

use vord::clock::{Millis, Moment, SECOND};
use vord::logging::OrLog;
use vord::messages;
use vord::record::{Caller, Record};
use vord::respond::{self, Action};
use vord::status::{Ending, Outcome};
use vord::store::{Session, Store};

use super::Writer;

/// The cause of a failure and the last answer come to light within this time of a turn's end.
const END_STANDS: Millis = SECOND / 2;
/// What no signal has confirmed may still prove to be no turn.
const DOUBTFUL_END_STANDS: Millis = 3 * SECOND;
/// A box that the user answers at once is no news.
const BOX_STANDS: Millis = 2 * SECOND;

/// What the parent has been told.
#[derive(Default)]
pub struct Reports {
    /// The parent's turn that started this session.
    started_in: Option<u64>,
    /// The parent's wrapper has been asked to watch this one.
    is_adopted: bool,
    /// The serial number of the last turn that was reported.
    turn: u64,
    /// When the last box that was reported had opened.
    open_box: Option<Moment>,
    writer: Writer,
}

impl Reports {
    pub fn new(store: &Store, record: &Record) -> Self {
        let parent = record.parent.as_ref().and_then(|id| store.session(id));
        Self {
            started_in: parent.and_then(|parent| parent.record.facts.turn_serial()),
            ..Self::default()
        }
    }

    /// Sends a report if one is due. Returns how soon one may be.
    pub fn follow(&mut self, store: &Store, record: &Record, now: Moment) -> Option<Millis> {
        let parent = record.parent.as_ref()?;
        if !std::mem::replace(&mut self.is_adopted, true) {
            self.ask_to_be_watched(store, parent, &record.id);
        }
        // A print run ends right after its turn, and reports once, then.
        if record.launch.piped {
            return None;
        }
        let dues = [self.end_is_due(record, now), self.box_is_due(record, now)];
        let due = dues.into_iter().flatten().min()?;
        if due > 0 {
            return Some(due);
        }
        self.send(store, record, now);
        None
    }

    /// Reports the session's end, unless the user has merely quit after a turn that was reported.
    pub fn close(&mut self, store: &Store, record: &Record, now: Moment) {
        let facts = &record.facts;
        let has_quit = facts
            .end
            .as_ref()
            .is_some_and(|end| end.what == Ending::Quit);
        let is_told = self.turn > 0 && self.turn == facts.turn_count;
        if record.parent.is_some() && !(has_quit && is_told) {
            self.send(store, record, now);
        }
        self.writer.finish();
    }

    fn end_is_due(&self, record: &Record, now: Moment) -> Option<Millis> {
        let facts = &record.facts;
        let mut turns = facts.turns.iter().rev();
        let turn = turns.find(|turn| turn.outcome.is_some() && turn.serial > self.turn)?;
        let is_doubtful = turn.outcome == Some(Outcome::Finished) && facts.can_retract_turn(now);
        let wait = if is_doubtful {
            DOUBTFUL_END_STANDS
        } else {
            END_STANDS
        };
        // The wall clock may have been set back.
        Some((turn.ended? + wait - now.wall).min(wait))
    }

    fn box_is_due(&self, record: &Record, now: Moment) -> Option<Millis> {
        let opened = record.facts.agents_box()?.at;
        (self.open_box != Some(opened)).then(|| (opened + BOX_STANDS).since(now))
    }

    /// One report tells of the turn and the box alike.
    fn send(&mut self, store: &Store, record: &Record, now: Moment) {
        let facts = &record.facts;
        self.turn = facts.turn_count - u64::from(facts.turn.is_some());
        self.open_box = facts.agents_box().map(|open| open.at);
        let session = Session::new(record.clone(), true, now);
        let (store, started_in) = (store.clone(), self.started_in);
        self.writer
            .run(move || messages::report(&store, &session, started_in));
    }

    fn ask_to_be_watched(&mut self, store: &Store, parent: &str, own_id: &str) {
        let Some(parent) = store.session(parent) else {
            return;
        };
        let caller = Caller::Agent(Some(own_id.to_owned()));
        self.writer.run(move || {
            respond::ask(&parent, Action::Adopt, caller).or_log("call the parent's wrapper");
            Ok(())
        });
    }
}
