//! Keeps all recordings together under their cap. The oldest output goes first, and a last screen stays.

use std::collections::HashSet;

use anyhow::Result;
use vord::disk::{self, ids};
use vord::recording::{self, LAST_SCREEN, Segment};
use vord::store::Store;

use crate::replay::Replay;

/// The last screen is drawn in these last segments, which therefore go together.
const ENDING: usize = 2;

/// Returns how many bytes went. The recordings in `gone` do not count.
pub fn run(store: &Store, cap: u64, gone: &[String], dry_run: bool) -> Result<u64> {
    let (directory, gone): (_, HashSet<&String>) =
        (store.recordings_directory(), gone.iter().collect());
    // Each piece is one segment, or with its session's id, an ending.
    let mut pieces: Vec<(Vec<Segment>, Option<String>)> = Vec::new();
    for id in ids(&directory, "").filter(|id| !gone.contains(id)) {
        let mut segments = recording::segments(&directory.join(&id));
        let ending = segments.split_off(segments.len().saturating_sub(ENDING));
        pieces.extend(
            segments
                .into_iter()
                .map(|segment| (vec![segment], None))
                .chain([(ending, Some(id))]),
        );
    }
    pieces.sort_by_key(|(segments, _)| segments.last().map(|last| (last.modified, last.number)));
    let size = |segments: &[Segment]| segments.iter().map(|segment| segment.bytes).sum::<u64>();
    let (total, mut freed): (u64, u64) =
        (pieces.iter().map(|(segments, _)| size(segments)).sum(), 0);
    for (segments, id) in &pieces {
        if total - freed <= cap {
            break;
        }
        let left = match id {
            Some(id) => reduce(store, id, segments, dry_run)?,
            None if dry_run => Some(0),
            None => disk::remove(&segments[0].path).map(|()| Some(0))?,
        };
        freed += left.map_or(0, |left| size(segments).saturating_sub(left));
    }
    Ok(freed)
}

/// Replaces the ending of a session that is over by its last screen. Returns the size of that.
fn reduce(store: &Store, id: &str, ending: &[Segment], dry_run: bool) -> Result<Option<u64>> {
    let Some(last) = ending
        .last()
        .filter(|last| last.path.extension().is_some_and(|end| end != LAST_SCREEN))
    else {
        return Ok(None);
    };
    let _archive = (!dry_run).then(|| store.lock_archive()).transpose()?;
    let session = store.session(id).filter(|_| !store.is_locked(id));
    let replay = session.and_then(|session| Replay::of(ending, session.record.kind).ok());
    let Some(Replay { ending: screen, .. }) = replay.filter(|replay| !replay.ending.is_empty())
    else {
        return Ok(None);
    };
    if !dry_run {
        disk::replace(&last.path.with_extension(LAST_SCREEN), &screen)?;
        ending
            .iter()
            .filter(|segment| segment.path != last.path.with_extension(LAST_SCREEN))
            .try_for_each(|segment| disk::remove(&segment.path))?;
    }
    Ok(Some(screen.len() as u64))
}
