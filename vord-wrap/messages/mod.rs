//! The messages that wait for this session, and the reports that it owes to its parent.
//!
//! A message is **given** in the reply to a hook, or typed. It is **delivered** once the agent's
//! transcript holds it. Until then it stays in the inbox, so that a crash cannot lose it.

mod children;
mod pending;
mod reports;
mod writer;

use std::collections::{BTreeMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::time::SystemTime;

use vord::agents;
use vord::answers::Archive;
use vord::clock::{Millis, Moment, SECOND};
use vord::config::Config;
use vord::config::teamwork::{Reach, Teamwork};
use vord::logging::OrLog;
use vord::messages::{self, frame, wake};
use vord::record::{Freedom, Record};
use vord::store::Store;
use vord::store::inbox::{Inbox, Message};

pub use children::Children;
use pending::{Evidence, Fate, Given, Pending};
pub use reports::Reports;
use writer::Writer;

use crate::warnings::warn;

const FIRST_CHECK: Millis = 50;
/// At rest, a wake-up may be waiting for the result.
const RESTING_CHECK: Millis = 300;
const SLOWEST_CHECK: Millis = 5 * SECOND;
/// Two agents could keep each other at work within one turn each, and never need waking.
const MAX_BATCHES_IN_A_TURN: u32 = 20;

/// The wrapper's side of its inbox.
pub struct Messages {
    store: Store,
    /// Oldest first.
    pending: Vec<Pending>,
    /// The ids that no longer wait, though the file may not say so yet.
    settled: HashSet<String>,
    written_to: BTreeMap<String, Millis>,
    /// Tells one version of the file from the next.
    stamp: Option<(u64, u64, SystemTime)>,
    /// Only while there are messages, with the time at which it was read.
    config: Option<(Teamwork, Moment)>,
    /// The transcript has been searched for what an earlier run gave.
    has_recalled: bool,
    next_check: Moment,
    /// A turn's serial number, and how many batches it has had.
    batches: (u64, u32),
    writer: Writer,
}

impl Messages {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            pending: Vec::new(),
            settled: HashSet::new(),
            written_to: BTreeMap::new(),
            stamp: None,
            config: None,
            has_recalled: false,
            next_check: Moment::default(),
            batches: (0, 0),
            writer: Writer::default(),
        }
    }

    /// How many messages the agent has not been given.
    pub fn waiting(&self) -> usize {
        self.pending.iter().filter(|it| it.given.is_none()).count()
    }

    pub fn is_waiting(&self, id: &str) -> bool {
        let mut pending = self.pending.iter();
        pending.any(|it| it.message.id == id && it.given.is_none())
    }

    /// Whether a message may have to be given again, and so must not be overtaken by a wake-up.
    pub fn has_unproven(&self) -> bool {
        self.pending.iter().any(|it| it.given.is_some())
    }

    /// Takes up new messages and settles those that were given. Returns how soon to call it again.
    pub fn follow(&mut self, record: &Record, now: Moment) -> Option<Millis> {
        self.read_inbox(record);
        self.read_config(now);
        let is_first = !std::mem::replace(&mut self.has_recalled, true);
        if record.facts.turn.is_none() && self.next_check.since(now) > RESTING_CHECK {
            self.next_check = now + RESTING_CHECK;
        }
        if is_first || self.has_unproven() && now.since(self.next_check) >= 0 {
            self.check(record, now);
        }
        self.has_unproven().then(|| self.next_check.since(now))
    }

    /// Whether any waiting message is a reason to wake the session. The error says why none is.
    pub fn call_for_waking(&self, record: &Record) -> Result<(), &'static str> {
        let admitted: Vec<&Message> = self.admitted(record).collect();
        let (Some((config, _)), false) = (&self.config, admitted.is_empty()) else {
            return Err("it may be running without permission checks, or messages are off");
        };
        let calls = |message: &&Message| {
            let written = self.written_to.get(&message.from.id).copied();
            wake::calls_for(message, &record.facts, written, config.wake)
        };
        if admitted.iter().any(calls) {
            Ok(())
        } else {
            Err("it rests, and gets the message with its next prompt")
        }
    }

    /// The session whose message is the next.
    pub fn next_sender(&self, record: &Record) -> Option<String> {
        Some(self.admitted(record).next()?.from.id.clone())
    }

    /// The next messages, for as long as `fits` holds of their frames.
    pub fn next_batch(&self, record: &Record, fits: impl Fn(&str) -> bool) -> Option<Batch> {
        let mut given = self.pending.iter().filter_map(|it| it.given.as_ref());
        if given.any(|given| given.receipt.is_some()) {
            return None;
        }
        let mut batch: Option<Batch> = None;
        for message in self.admitted(record) {
            let frame = frame::framed(message);
            let text = match &batch {
                Some(batch) => format!("{}\n\n{frame}", batch.text),
                None => frame,
            };
            if !fits(&text) {
                break;
            }
            let batch = batch.get_or_insert_default();
            batch.text = text;
            batch.ids.push(message.id.clone());
        }
        batch
    }

    /// Gives the next messages in the reply to a hook, which will come back with `receipt`.
    pub fn give_by_hook(
        &mut self,
        record: &Record,
        receipt: &str,
        fits: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let turn = record.facts.turn_count;
        let (counted_turn, count) = self.batches;
        let is_same_turn = counted_turn == turn && record.facts.turn.is_some();
        let count = if is_same_turn { count } else { 0 };
        if count >= MAX_BATCHES_IN_A_TURN {
            return None;
        }
        let batch = self.next_batch(record, fits)?;
        self.batches = (turn, count + 1);
        self.note_given(&batch, Some(receipt), Moment::now());
        Some(batch.text)
    }

    pub fn note_given(&mut self, batch: &Batch, receipt: Option<&str>, now: Moment) {
        for pending in &mut self.pending {
            if batch.ids.contains(&pending.message.id) {
                let receipt = receipt.map(str::to_owned);
                pending.given = Some(Given { at: now, receipt });
                pending.givings += 1;
            }
        }
        self.next_check = now + FIRST_CHECK;
    }

    pub fn take_receipt(&mut self, receipt: &str) {
        for given in self.pending.iter_mut().filter_map(|it| it.given.as_mut()) {
            given.receipt.take_if(|awaited| awaited == receipt);
        }
    }

    /// Settles what can be settled, now that the agent has ended.
    pub fn close(&mut self, record: &Record, now: Moment) {
        if self.has_unproven() {
            self.check(record, now);
        }
        self.writer.finish();
    }

    /// The waiting messages that may reach the agent in the mode that it is in now.
    fn admitted(&self, record: &Record) -> impl Iterator<Item = &Message> {
        let freedom = messages::freedom(record).unwrap_or(Freedom::Unchecked);
        let admits = move |message: &&Message| {
            let from = &message.from;
            let is_stranger = from.kinship.is_none() && !self.written_to.contains_key(&from.id);
            self.config.as_ref().is_some_and(|(config, _)| {
                let is_shielded = is_stranger && messages::shields(freedom, from.freedom, config);
                config.messages != Reach::Off && !is_shielded
            })
        };
        let waiting = self.pending.iter().filter(|it| it.given.is_none());
        waiting.map(|it| &it.message).filter(admits)
    }

    fn read_inbox(&mut self, record: &Record) {
        let file = self.store.inbox_file(&record.id).metadata().ok();
        let stamp = file.and_then(|file| Some((file.ino(), file.len(), file.modified().ok()?)));
        if std::mem::replace(&mut self.stamp, stamp) == stamp {
            return;
        }
        let inbox = match Inbox::read(&self.store, &record.id) {
            Ok(inbox) => inbox,
            Err(error) => return warn(format!("{error:#}")),
        };
        self.settled
            .retain(|id| inbox.waiting().any(|message| message.id == *id));
        for message in inbox.waiting() {
            let is_pending = self.pending.iter().any(|it| it.message.id == message.id);
            if !is_pending && !self.settled.contains(&message.id) {
                self.pending.push(Pending {
                    message: message.clone(),
                    given: None,
                    givings: 0,
                });
            }
        }
        self.written_to = inbox.written_to;
    }

    /// A message can wait for hours, and the user may turn waking off meanwhile.
    fn read_config(&mut self, now: Moment) {
        let is_fresh = |(_, read_at): &(Teamwork, Moment)| now.since(*read_at) < SECOND;
        if self.pending.is_empty() {
            self.config = None;
        } else if !self.config.as_ref().is_some_and(is_fresh) {
            self.config = Some((Config::load().0.teamwork, now));
        }
    }

    /// Looks for the pending messages in the transcript.
    fn check(&mut self, record: &Record, now: Moment) {
        let evidence = self.evidence(record);
        let mut delivered: Vec<String> = Vec::new();
        let mut renamed: Vec<(String, String)> = Vec::new();
        for (pending, evidence) in self.pending.iter_mut().zip(evidence) {
            match pending.fate(evidence, &record.facts, now) {
                Fate::Undecided => {}
                Fate::Delivered => delivered.push(pending.message.id.clone()),
                Fate::Astray => pending.given = None,
                Fate::TakenBack => {
                    pending.given = None;
                    let old_id = std::mem::replace(&mut pending.message.id, messages::new_id());
                    renamed.push((old_id, pending.message.id.clone()));
                }
            }
        }
        self.pending
            .retain(|it| !delivered.contains(&it.message.id));
        let given = self.pending.iter().filter_map(|it| it.given.as_ref());
        let age = given.map(|given| now.since(given.at)).min().unwrap_or(0);
        self.next_check = now + (age / 2).clamp(FIRST_CHECK, SLOWEST_CHECK);
        if !delivered.is_empty() || !renamed.is_empty() {
            self.settled.extend(delivered);
            self.store_changes(&record.id, renamed, now);
        }
    }

    fn store_changes(&mut self, id: &str, renamed: Vec<(String, String)>, now: Moment) {
        // All of them, in case an earlier write has failed.
        let delivered: Vec<String> = self.settled.iter().cloned().collect();
        self.settled
            .extend(renamed.iter().map(|(old_id, _)| old_id.clone()));
        let (store, id) = (self.store.clone(), id.to_owned());
        self.writer.run(move || {
            Inbox::change(&store, &id, |inbox| {
                for (old_id, new_id) in renamed {
                    inbox.rename(&old_id, new_id);
                }
                inbox.mark_delivered(&delivered, now.wall);
                Ok(())
            })
        });
    }

    /// One for each pending message.
    fn evidence(&self, record: &Record) -> Vec<Evidence> {
        let messages = self.pending.iter().map(|it| &it.message);
        let Some(since) = messages.clone().map(|message| message.sent).min() else {
            return Vec::new();
        };
        if !Archive::is_at_hand_for(record) {
            return vec![Evidence::Impossible; self.pending.len()];
        }
        let headings: Vec<String> = messages.map(frame::heading).collect();
        let headings: Vec<&str> = headings.iter().map(String::as_str).collect();
        let found = Archive::of(record).and_then(|it| it.mentioned_since(since, &headings));
        let Some(found) = found.or_log("look for messages in a transcript") else {
            return vec![Evidence::NoTranscript; self.pending.len()];
        };
        let notes = agents::named(record.agent()).and_then(|agent| agent.notes);
        let takes_back = notes.is_some_and(|notes| notes.takes_back_stopped_prompt());
        let mentions = headings.iter().map(|heading| found.get(*heading).copied());
        mentions.map(|it| Evidence::of(it, takes_back)).collect()
    }
}

/// Messages that go to the agent together.
#[derive(Default)]
pub struct Batch {
    ids: Vec<String>,
    pub text: String,
}
