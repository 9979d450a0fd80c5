//! Gemini keeps each conversation in `tmp/PROJECT/chats/session-TIME-ID.jsonl`, where ID is only
//! the start of its id. Its subagents' files lie beside it, in a folder with the whole id.
//!
//! The first record is a heading with the whole id. A Gemini that starts deletes the files of others
//! that have had no prompt yet. Those go on in a file without a heading, which Gemini cannot resume.

use std::path::{Path, PathBuf};

use super::DATA;
use crate::agents::files::{Clues, SessionFile, modified, walk};
use crate::clock::{MINUTE, Millis, Moment, SECOND};
use crate::json;
use crate::record::Record;
use crate::text::is_identifier;

/// A prompt is written down only once a model has been chosen for it, which takes a request.
const WRITTEN_WITHIN: Millis = MINUTE;
/// On a busy machine, a turn can show this long after its prompt was written down.
pub const SHOWN_WITHIN: Millis = 3 * SECOND;

/// Every conversation's file in an account.
pub fn all(account: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let projects = walk(&account.join(DATA).join("tmp"), 1);
    projects.flat_map(|project| conversations_in(&project.join("chats")))
}

/// The start of the id, from the name of a conversation's file.
pub fn short_id(chat: &Path) -> Option<&str> {
    let stem = chat.file_stem()?.to_str()?.strip_prefix("session-")?;
    stem.rsplit('-').next().filter(|id| is_identifier(id))
}

pub fn is_named_for(chat: &Path, id: &str) -> bool {
    short_id(chat).is_some_and(|start| id.starts_with(start))
}

/// The directory that a conversation's file belongs to.
pub fn directory_of(chat: &Path) -> Option<String> {
    let project = chat.parent()?.parent()?;
    std::fs::read_to_string(project.join(".project_root")).ok()
}

/// The files of the conversation and its subagents, and any other that may have taken its place.
pub fn to_follow(clues: &Clues) -> Vec<SessionFile> {
    let Some(folder) = folder_for(clues.account, &clues.record.place.cwd) else {
        return Vec::new();
    };
    let id = clues.conversation;
    let is_own = |path: &Path| id.is_some_and(|id| is_named_for(path, id));
    let prompted = awaited_prompt(clues.record);
    let mut paths: Vec<PathBuf> = conversations_in(&folder).collect();
    paths.retain(|path| is_own(path) || prompted.is_some_and(|at| has_changed_since(path, at)));
    if let (Some(id), Some(turn)) = (id, &clues.record.facts.turn) {
        let subagents = walk(&folder.join(id), 1);
        paths.extend(subagents.filter(|path| has_changed_since(path, turn.at.wall)));
    }
    paths.into_iter().map(SessionFile::Lines).collect()
}

/// The earliest time of the session's latest prompt, for as long as that may be yet to be read.
fn awaited_prompt(record: &Record) -> Option<Millis> {
    let facts = &record.facts;
    let now = Moment::now().wall;
    let began = match facts.turns.last() {
        _ if record.launch.piped => facts.started.wall,
        Some(turn) if turn.ended.is_none_or(|ended| now < ended + SHOWN_WITHIN) => turn.began,
        _ => return None,
    };
    (now < began + WRITTEN_WITHIN).then_some(began - SHOWN_WITHIN)
}

fn has_changed_since(path: &Path, time: Millis) -> bool {
    modified(path).is_some_and(|changed| changed >= time)
}

fn folder_for(account: &Path, directory: &str) -> Option<PathBuf> {
    let data = account.join(DATA);
    let registry = json::read(&data.join("projects.json"))?;
    let project = registry["projects"][directory].as_str()?;
    Some(data.join("tmp").join(project).join("chats"))
}

fn conversations_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    walk(folder, 1).filter(|path| path.extension().is_some_and(|it| it == "jsonl"))
}
