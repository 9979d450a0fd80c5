//! Keeps all recordings together under their cap. The oldest output goes first, and each session's
//! last screen stays.

use std::collections::HashSet;

use anyhow::Result;
use vord::disk;
use vord::recording::{self, LAST_SCREEN, Segment};
use vord::store::Store;

use crate::replay::Replay;

/// The last screen is drawn in so many last segments, which therefore go together.
const ENDING_SEGMENTS: usize = 2;

/// A part of a recording that goes as a whole.
enum Piece {
    /// It is removed.
    Output(Segment),
    /// It gives way to the last screen.
    Ending { id: String, segments: Vec<Segment> },
}

/// Returns how many bytes went. The recordings of `removed_ids` do not count.
pub fn run(
    store: &Store,
    max_bytes: u64,
    removed_ids: &HashSet<String>,
    dry_run: bool,
) -> Result<u64> {
    let pieces = oldest_first(store, removed_ids);
    let total: u64 = pieces.iter().map(Piece::bytes).sum();
    let mut freed = 0;
    for piece in &pieces {
        if total - freed <= max_bytes {
            break;
        }
        match piece {
            Piece::Output(segment) => {
                if !dry_run {
                    disk::remove(&segment.path)?;
                }
                freed += segment.bytes;
            }
            Piece::Ending { id, segments } => {
                if let Some(left) = keep_last_screen(store, id, segments, dry_run)? {
                    freed += piece.bytes().saturating_sub(left);
                }
            }
        }
    }
    Ok(freed)
}

fn oldest_first(store: &Store, removed_ids: &HashSet<String>) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for id in store.recorded_ids().filter(|id| !removed_ids.contains(id)) {
        let mut output = recording::segments(&store.recording_folder(&id));
        let segments = output.split_off(output.len().saturating_sub(ENDING_SEGMENTS));
        pieces.extend(output.into_iter().map(Piece::Output));
        pieces.push(Piece::Ending { id, segments });
    }
    pieces.sort_by_key(|piece| {
        let last = piece.segments().last()?;
        Some((last.modified, last.number))
    });
    pieces
}

impl Piece {
    fn segments(&self) -> &[Segment] {
        match self {
            Self::Output(segment) => std::slice::from_ref(segment),
            Self::Ending { segments, .. } => segments,
        }
    }

    fn bytes(&self) -> u64 {
        self.segments().iter().map(|segment| segment.bytes).sum()
    }
}

/// Replaces the ending of a session that is over by its last screen, and returns the size of that.
/// `None` if the ending stays as it is.
fn keep_last_screen(
    store: &Store,
    id: &str,
    ending: &[Segment],
    dry_run: bool,
) -> Result<Option<u64>> {
    let Some(last) = ending.last() else {
        return Ok(None);
    };
    let target = last.path.with_extension(LAST_SCREEN);
    if last.path == target {
        return Ok(None);
    }
    // The lock keeps the session from being resumed meanwhile.
    let _archive = if dry_run {
        None
    } else {
        Some(store.lock_archive()?)
    };
    let Some(screen) = last_screen(store, id, ending) else {
        return Ok(None);
    };
    if !dry_run {
        disk::replace(&target, &screen)?;
        for segment in ending.iter().filter(|segment| segment.path != target) {
            disk::remove(&segment.path)?;
        }
    }
    Ok(Some(screen.len() as u64))
}

fn last_screen(store: &Store, id: &str, ending: &[Segment]) -> Option<Vec<u8>> {
    if store.is_locked(id) {
        return None;
    }
    let kind = store.session(id)?.record.kind;
    Replay::of(ending, kind).ok()?.last_screen
}
