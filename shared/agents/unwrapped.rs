//! How an agent's own files tell of the sessions that run without a wrapper. A search starts no
//! process, and writes and locks nothing.

use std::cell::RefCell;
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
    pub ancestors: Ancestors<'a>,
    /// The live sessions that have a wrapper. What is theirs must not be found.
    pub wrapped: &'a [&'a Record],
    pub now: Moment,
    pub found: Vec<Sighting>,
    pub warnings: Vec<String>,
}

/// Looks for a wrapper above processes.
pub struct Ancestors<'a> {
    store: &'a Store,
    /// Those with none at or above them. Agents share most of their ancestors.
    clear: RefCell<Vec<u32>>,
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

impl<'a> Ancestors<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self {
            store,
            clear: RefCell::default(),
        }
    }

    /// Whether a vord-wrap of this store runs above it. That holds from its first moment, before
    /// any record tells of it, and also behind a launcher, in a wrapped shell and under any release.
    pub fn have_wrapper(&self, process: &Process) -> bool {
        let mut clear = self.clear.borrow_mut();
        let mut passed: Vec<u32> = Vec::new();
        let mut pid = process.parent;
        while pid > 1 && !clear.contains(&pid) && passed.len() < MAX_ANCESTORS {
            let Some(ancestor) = os::process(pid) else {
                break;
            };
            if ancestor.name == "vord-wrap" && self.store.is_used_by(pid) {
                return true;
            }
            passed.push(pid);
            pid = ancestor.parent;
        }
        clear.append(&mut passed);
        false
    }
}
