//! Notes this session's edits, and objects once to an edit of a file that another session is
//! working on, or whose result the user has not seen.

use std::collections::{HashMap, VecDeque};
use std::path::{Component, Path, PathBuf};

use vord::agents::notes::{EditCall, Objection, Stage};
use vord::clock::{Moment, span};
use vord::config::teamwork::Guard as Mode;
use vord::record::{Edit, Record, Refusal};
use vord::store::{Session, Store};
use vord::teamwork;

use super::blocks::{MAX_NAME_CHARS, MAX_PEER_TITLE_CHARS, quoted, quoted_path};
use super::situation::{Peer, Sections};

const MAX_EDITS: usize = 200;
const MAX_REFUSALS: usize = 8;
const MAX_OPEN_CALLS: usize = 64;
/// How many files an objection names.
const MAX_NAMED: usize = 8;
const MAX_PATH_BYTES: usize = 4096;
const MAX_SHOWN_PATH_CHARS: usize = 200;

/// A peer's recent edit of a file that this session is about to change.
pub struct Collision {
    peer: Peer,
    /// The peer's turn is still open.
    is_in_mid_turn: bool,
    edit: Edit,
}

/// The guard's objection to a proposed edit.
pub struct Warning {
    pub objection: Objection,
    pub reason: String,
    /// What counts as [refused](Guard::refused) once the agent has got the objection.
    pub settles: Vec<Collision>,
}

/// A call that was let through, and has not been reported as applied.
struct OpenCall {
    id: Option<String>,
    paths: Vec<String>,
    /// The record's earlier entries for these files, which come back if the call fails.
    displaced: Vec<Edit>,
    /// What the user was asked about. Only their yes settles it.
    asked: Vec<Collision>,
}

/// One file in one other session.
#[derive(PartialEq, Eq, Hash)]
struct PeerFile {
    session: String,
    path: String,
}

/// Guards the edits of one session.
#[derive(Default)]
pub struct Guard {
    /// The serial numbers of the peers' edits that have been objected to.
    settled: HashMap<PeerFile, u32>,
    open: VecDeque<OpenCall>,
}

impl Guard {
    /// Judges an edit before it is made. `can_ask` says that the agent can put it to the user.
    pub fn propose(
        &mut self,
        call: &EditCall,
        can_ask: bool,
        record: &mut Record,
        store: &Store,
        now: Moment,
    ) -> Option<Warning> {
        let paths = real_paths(call, record);
        // Nearly always no one else knows the file, and the reply need not wait for the config.
        let mode = if store.others_mention(&record.id, &paths) {
            Sections::read().teamwork.guard
        } else {
            Mode::Off
        };
        let mut collisions = Vec::new();
        if mode != Mode::Off {
            let others = teamwork::wrapped_others(store, &record.id, now).sessions;
            self.forget_lapsed(&others, now);
            collisions = self.collisions(&paths, record, &others, now);
        }
        if collisions.is_empty() {
            self.let_through(call, paths, Vec::new(), record, now);
            return None;
        }
        if mode == Mode::Ask && can_ask {
            let reason = reason(&collisions, Objection::Ask, now);
            self.let_through(call, paths, collisions, record, now);
            return Some(Warning {
                objection: Objection::Ask,
                reason,
                settles: Vec::new(),
            });
        }
        Some(Warning {
            objection: Objection::Deny,
            reason: reason(&collisions, Objection::Deny, now),
            settles: collisions,
        })
    }

    /// An edit was applied, or has failed.
    pub fn conclude(&mut self, call: &EditCall, record: &mut Record, now: Moment) {
        let paths = real_paths(call, record);
        let edits = &mut record.teamwork.edits;
        let (concluded, open): (VecDeque<OpenCall>, _) = std::mem::take(&mut self.open)
            .into_iter()
            .partition(|open| open.id == call.id && open.paths == paths);
        self.open = open;
        if call.stage != Stage::Applied {
            return undo(concluded, edits);
        }
        for path in &paths {
            // A proposed edit keeps its number, so that no peer is warned of it twice.
            let serial = match edits.iter().find(|edit| edit.path == *path) {
                Some(proposed) if !concluded.is_empty() => proposed.serial,
                _ => fastrand::u32(..),
            };
            note_edit(edits, path, serial, now);
        }
        for call in concluded {
            self.settle(call.asked);
        }
    }

    /// No edit that was only proposed will be made.
    pub fn cancel_turn(&mut self, record: &mut Record) {
        undo(std::mem::take(&mut self.open), &mut record.teamwork.edits);
    }

    /// Every edit that was proposed stays noted.
    pub fn finish_turn(&mut self) {
        self.open.clear();
    }

    /// The agent has got a refusal, which the user can now see too.
    pub fn refused(&mut self, collisions: Vec<Collision>, record: &mut Record, now: Moment) {
        let refusals = &mut record.teamwork.refusals;
        refusals.extend(collisions.iter().map(|collision| Refusal {
            path: collision.edit.path.clone(),
            editor: collision.peer.id.clone(),
            at: now,
        }));
        refusals.drain(..refusals.len().saturating_sub(MAX_REFUSALS));
        self.settle(collisions);
    }

    /// These edits of the peers are not objected to again.
    fn settle(&mut self, collisions: Vec<Collision>) {
        for Collision { peer, edit, .. } in collisions {
            let file = PeerFile {
                session: peer.id,
                path: edit.path,
            };
            self.settled.insert(file, edit.serial);
        }
    }

    /// The edit is noted before it is made, because a peer may be a moment behind, and some agents
    /// lose the hook that follows an edit.
    fn let_through(
        &mut self,
        call: &EditCall,
        paths: Vec<String>,
        asked: Vec<Collision>,
        record: &mut Record,
        now: Moment,
    ) {
        let edits = &mut record.teamwork.edits;
        let mut displaced = Vec::new();
        for path in &paths {
            displaced.extend(note_edit(edits, path, fastrand::u32(..), now));
        }
        if self.open.len() >= MAX_OPEN_CALLS {
            self.open.pop_front();
        }
        self.open.push_back(OpenCall {
            id: call.id.clone(),
            paths,
            displaced,
            asked,
        });
    }

    fn forget_lapsed(&mut self, others: &[Session], now: Moment) {
        self.settled.retain(|file, _| {
            let Some(other) = find(others, &file.session) else {
                return false;
            };
            let mut edits = other.teamwork.recent_edits(now);
            edits.any(|edit| edit.path == file.path)
        });
    }

    fn collisions(
        &self,
        paths: &[String],
        own: &Record,
        others: &[Session],
        now: Moment,
    ) -> Vec<Collision> {
        let mut found: Vec<Collision> = Vec::new();
        for session in others {
            let other = &session.record;
            let is_kin = descends(own, &other.id, others) || descends(other, &own.id, others);
            if is_kin || !teamwork::guards_edits(session) {
                continue;
            }
            for edit in other.teamwork.recent_edits(now) {
                if paths.contains(&edit.path) && !self.is_settled(other, edit) {
                    found.push(Collision {
                        peer: Peer::of(other),
                        is_in_mid_turn: teamwork::is_in_mid_turn(session),
                        edit: edit.clone(),
                    });
                }
            }
        }
        found
    }

    fn is_settled(&self, other: &Record, edit: &Edit) -> bool {
        let file = PeerFile {
            session: other.id.clone(),
            path: edit.path.clone(),
        };
        self.settled.get(&file) == Some(&edit.serial)
    }
}

/// Takes back what was noted of calls that changed nothing.
fn undo(calls: VecDeque<OpenCall>, edits: &mut Vec<Edit>) {
    for call in calls.into_iter().rev() {
        edits.retain(|edit| !call.paths.contains(&edit.path));
        edits.extend(call.displaced);
    }
}

/// Returns the file's earlier entry.
fn note_edit(edits: &mut Vec<Edit>, path: &str, serial: u32, now: Moment) -> Option<Edit> {
    let displaced = edits.extract_if(.., |edit| edit.path == path).last();
    edits.push(Edit {
        path: path.to_owned(),
        serial,
        at: now,
    });
    edits.drain(..edits.len().saturating_sub(MAX_EDITS));
    displaced
}

fn find<'a>(sessions: &'a [Session], id: &str) -> Option<&'a Record> {
    let mut records = sessions.iter().map(|session| &*session.record);
    records.find(|record| record.id == id)
}

fn descends(record: &Record, ancestor: &str, others: &[Session]) -> bool {
    let parent_of = |id: &&str| find(others, id)?.parent.as_deref();
    // The bound ends a cycle of parents in damaged records.
    std::iter::successors(record.parent.as_deref(), parent_of)
        .take(others.len() + 1)
        .any(|id| id == ancestor)
}

/// The call's files, sorted and each named once.
fn real_paths(call: &EditCall, record: &Record) -> Vec<String> {
    let directory = Path::new(&record.place.cwd);
    let mut paths: Vec<String> = call
        .files
        .iter()
        .filter(|file| file.as_os_str().len() <= MAX_PATH_BYTES)
        .take(MAX_EDITS)
        .map(|file| real_path(&directory.join(file)))
        .collect();
    paths.sort();
    paths.dedup();
    paths
}

/// One name for a file however it is reached. It need not exist yet, nor its directory.
fn real_path(path: &Path) -> String {
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = real.canonicalize().unwrap_or(real);
        }
    }
    real.to_string_lossy().into_owned()
}

fn reason(collisions: &[Collision], objection: Objection, now: Moment) -> String {
    let mut text = String::from("[vord] ");
    for collision in collisions.iter().take(MAX_NAMED) {
        let Collision { peer, edit, .. } = collision;
        let progress = if collision.is_in_mid_turn {
            "is still at work"
        } else {
            "has just ended a turn"
        };
        text += &format!(
            "{} was edited {} ago by {} (session {}), which {progress} on {}. ",
            quoted_path(&edit.path, MAX_SHOWN_PATH_CHARS),
            span(now.wall.saturating_sub(edit.at.wall)),
            quoted(&peer.agent, MAX_NAME_CHARS),
            peer.id,
            quoted(&peer.title, MAX_PEER_TITLE_CHARS),
        );
    }
    if collisions.len() > MAX_NAMED {
        text += &format!("So were {} more files. ", collisions.len() - MAX_NAMED);
    }
    text += match objection {
        Objection::Ask => "This edit may undo that work.",
        Objection::Deny => {
            "Nothing was changed. Re-read the file and keep that work, then edit again: a retry \
            will pass."
        }
    };
    text
}
