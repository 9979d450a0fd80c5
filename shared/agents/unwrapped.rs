//! How an agent's own files tell of the sessions that run without a wrapper. A search starts no
//! process, and writes and locks nothing.

use std::path::{Path, PathBuf};

use crate::clock::{Millis, Moment};
use crate::os::{self, Process};
use crate::record::Record;
use crate::status::Ask;
use crate::store::Store;
use crate::text::show_path;

/// No agent is nested deeper than this under its wrapper.
const MAX_ANCESTORS: usize = 32;

/// The search of one account directory, and what it has found.
pub struct Search<'a> {
    pub account: &'a Path,
    pub store: &'a Store,
    /// The live sessions that have a wrapper. What is theirs must not be found.
    pub wrapped: &'a [&'a Record],
    pub now: Moment,
    pub found: Vec<Sighting>,
    pub warnings: Vec<String>,
}

/// A session that runs, as far as its files prove. Its times are on the wall clock.
pub struct Sighting {
    /// The same in every listing, and no other session's.
    pub key: String,
    /// The process that runs the conversation.
    pub process: Process,
    /// The process in whose terminal the user sees it.
    pub shown_by: Option<u32>,
    /// The agent's arguments that show it in another terminal.
    pub attach: Option<Vec<String>>,
    pub conversation: Option<String>,
    pub title: Option<String>,
    pub cwd: PathBuf,
    pub started_at: Millis,
    pub activity: Activity,
    pub since: Millis,
    /// The activity may have changed without a trace in the file.
    pub is_doubtful: bool,
    /// The file that tells of the activity.
    pub file: Option<PathBuf>,
}

/// What a session is doing.
#[derive(Clone, Debug, PartialEq)]
pub enum Activity {
    Resting,
    Turn,
    /// The turn is over, and these run on.
    Subagents,
    /// The turn is over, and a command that it started runs on.
    Background,
    /// A box is open, with this text if the file has it.
    Blocked(Ask, Option<String>),
    /// A dialog is open, which the user has most likely opened.
    InDialog,
}

impl Search<'_> {
    /// Whether a wrapper is in this conversation.
    pub(super) fn is_wrapped_conversation(&self, id: &str) -> bool {
        let mut abouts = self.wrapped.iter().map(|record| &record.about);
        abouts.any(|about| about.conversation.as_deref() == Some(id))
    }

    /// Notes a running session's file that could not be understood.
    pub(super) fn warn(&mut self, path: &Path, problem: &str) {
        let path = show_path(path);
        let warning = format!("{path}: {problem}, so its session is not listed");
        self.warnings.push(warning);
    }
}

/// Whether a vord-wrap of this store runs above it. That holds from its first moment, before any
/// record tells of it, and also behind a launcher, in a wrapped shell and under any release.
pub fn is_under_wrapper(process: &Process, store: &Store) -> bool {
    let parent = |child: &Process| (child.parent > 1).then(|| os::process(child.parent))?;
    let ancestors = std::iter::successors(parent(process), parent);
    ancestors
        .take(MAX_ANCESTORS)
        .any(|ancestor| ancestor.name == "vord-wrap" && store.is_used_by(ancestor.pid))
}
