//! Notes this session's edits, and objects once to an edit of a file that another session is working on.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use serde_json::Value;
use vord::agents::Agent;
use vord::agents::notes::Stage;
use vord::clock::{Moment, span};
use vord::config::teamwork::Guard as Mode;
use vord::json::text;
use vord::record::{Edit, Record};
use vord::store::{Session, Store};
use vord::teamwork;

use super::blocks::{path_end, quoted};
use super::situation::{Peer, Sections};

const MAX_EDITS: usize = 200;
const MAX_OPEN_CALLS: usize = 64;
const MAX_NAMED: usize = 8;
const MAX_PATH_BYTES: usize = 4096;

#[derive(Clone)]
pub struct Collision {
    pub peer: Peer,
    pub edit: Edit,
}

/// A call that was let through, and has not been reported as applied.
struct Call {
    id: String,
    /// Each file, with the entry that the call displaced.
    files: Vec<(String, Option<Edit>)>,
    /// What the user was asked about. Only their yes settles it.
    asked: Vec<Collision>,
}

#[derive(Default)]
pub struct Guard {
    /// The edits that have been objected to, by session and path.
    settled: HashMap<(String, String), Edit>,
    open: Vec<Call>,
}

impl Guard {
    /// The reply that objects to the hook's edit, if any, and what is settled once that has been printed.
    pub fn follow(
        &mut self,
        agent: &dyn Agent,
        hook: &Value,
        record: &mut Record,
        store: &Store,
        now: Moment,
    ) -> Option<(String, Vec<Collision>)> {
        record.teamwork.edits.retain(|edit| edit.is_recent(now));
        let (stage, id) = (agent.stage(hook)?, agent.call_id(hook));
        if stage == Stage::Over {
            self.open.clear();
        }
        let directory = Path::new(&record.place.cwd).join(text(hook, "cwd"));
        let written = agent
            .edited_files(hook)
            .into_iter()
            .filter(|file| (1..=MAX_PATH_BYTES).contains(&file.len()));
        let mut paths: Vec<String> = written
            .take(MAX_EDITS)
            .map(|file| resolve(&directory.join(file)))
            .collect();
        paths.sort();
        paths.dedup();
        if paths.is_empty() && stage != Stage::Abandoned {
            return None;
        }
        if stage != Stage::Proposed {
            self.close(stage, id, &paths, &mut record.teamwork.edits, now);
            return None;
        }
        // Nearly always no one else knows the file, and the reply need not wait for more.
        let mode = if store.others_mention(&record.id, &paths) {
            Sections::read().teamwork.guard
        } else {
            Mode::Off
        };
        let collisions = match mode {
            Mode::Off => Vec::new(),
            _ => self.collisions(
                &paths,
                record,
                &teamwork::others(store, Some(&record.id), now).sessions,
                now,
            ),
        };
        let asks = mode == Mode::Ask && agent.channel().can_ask;
        let objection = (!collisions.is_empty())
            .then(|| agent.objection(&reason(&collisions, asks, now), asks));
        if objection.is_some() && !asks {
            return objection.zip(Some(collisions));
        }
        // Noted now, because a peer may be a moment behind, and some agents lose the hook that follows an edit.
        let files = paths.iter().map(|path| {
            (
                path.clone(),
                note(&mut record.teamwork.edits, path, None, now),
            )
        });
        self.open
            .drain(..self.open.len().saturating_sub(MAX_OPEN_CALLS));
        self.open.push(Call {
            id: id.to_owned(),
            files: files.collect(),
            asked: collisions,
        });
        objection.zip(Some(Vec::new()))
    }

    pub fn settle(&mut self, collisions: Vec<Collision>) {
        self.settled.extend(
            collisions
                .into_iter()
                .map(|Collision { peer, edit }| ((peer.id, edit.path.clone()), edit)),
        );
    }

    fn collisions(
        &mut self,
        paths: &[String],
        own: &Record,
        others: &[Session],
        now: Moment,
    ) -> Vec<Collision> {
        self.settled.retain(|(id, path), _| {
            let session = others.iter().find(|other| other.record.id == *id);
            session.is_some_and(|other| {
                other
                    .record
                    .teamwork
                    .recent_edits(now)
                    .any(|edit| edit.path == *path)
            })
        });
        let mut found: Vec<Collision> = Vec::new();
        for other in others
            .iter()
            .filter(|other| teamwork::is_in_mid_turn(other))
            .map(|other| &other.record)
        {
            if descends(own, &other.id, others) || descends(other, &own.id, others) {
                continue;
            }
            for edit in other
                .teamwork
                .recent_edits(now)
                .filter(|edit| paths.contains(&edit.path))
            {
                let settled = self.settled.get(&(other.id.clone(), edit.path.clone()));
                if settled.is_none_or(|settled| settled.serial != edit.serial) {
                    found.push(Collision {
                        peer: Peer::of(other),
                        edit: edit.clone(),
                    });
                }
            }
        }
        found
    }

    fn close(
        &mut self,
        stage: Stage,
        id: &str,
        paths: &[String],
        edits: &mut Vec<Edit>,
        now: Moment,
    ) {
        let is_meant = |call: &mut Call| {
            stage == Stage::Abandoned
                || call.id == id && call.files.iter().map(|(path, _)| path).eq(paths)
        };
        let calls: Vec<Call> = self.open.extract_if(.., is_meant).collect();
        if stage == Stage::Applied {
            for path in paths {
                // Still the edit that was proposed, so whoever has been warned of it is not warned again.
                let proposed = edits
                    .iter()
                    .find(|edit| edit.path == *path)
                    .filter(|_| !calls.is_empty());
                note(edits, path, proposed.map(|edit| edit.serial), now);
            }
            return calls.into_iter().for_each(|call| self.settle(call.asked));
        }
        for (path, displaced) in calls.into_iter().rev().flat_map(|call| call.files) {
            edits.retain(|edit| edit.path != path);
            edits.extend(displaced);
        }
    }
}

/// Returns the file's earlier entry.
fn note(edits: &mut Vec<Edit>, path: &str, serial: Option<u32>, now: Moment) -> Option<Edit> {
    let displaced = edits.extract_if(.., |edit| edit.path == path).last();
    edits.push(Edit {
        path: path.to_owned(),
        serial: serial.unwrap_or_else(|| fastrand::u32(..)),
        at: now,
    });
    edits.drain(..edits.len().saturating_sub(MAX_EDITS));
    displaced
}

fn descends(record: &Record, ancestor: &str, others: &[Session]) -> bool {
    let parent = |id: &&str| {
        others
            .iter()
            .find(|other| other.record.id == *id)?
            .record
            .parent
            .as_deref()
    };
    std::iter::successors(record.parent.as_deref(), parent)
        .take(others.len() + 1)
        .any(|id| id == ancestor)
}

/// One name for a file however it is reached. It need not exist yet, nor its directory.
fn resolve(path: &Path) -> String {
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

fn reason(collisions: &[Collision], asks: bool, now: Moment) -> String {
    let sentence = |Collision { peer, edit }: &Collision| {
        let (file, ago) = (
            quoted(&path_end(&edit.path, 200), 200),
            span(now.wall.saturating_sub(edit.at.wall)),
        );
        let (agent, title) = (quoted(&peer.agent, 24), quoted(&peer.title, 48));
        format!(
            "{file} was edited {ago} ago by {agent} (session {}), which is still at work on {title}. ",
            peer.id
        )
    };
    let more = (collisions.len() > MAX_NAMED)
        .then(|| format!("So were {} more files. ", collisions.len() - MAX_NAMED));
    let facts: String = collisions
        .iter()
        .take(MAX_NAMED)
        .map(sentence)
        .chain(more)
        .collect();
    let advice = if asks {
        "This edit may undo that work."
    } else {
        "Nothing was changed. Re-read the file and keep that work, then edit again: a retry will pass."
    };
    format!("[vord] {facts}{advice}")
}
