//! A live thread, as its lock and the two ends of its rollout tell of it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::codex::signals::{Owner, owner};
use crate::agents::files::{file_name, modified};
use crate::agents::unwrapped::{Activity, Search};
use crate::clock::{Millis, SECOND};
use crate::json::{self, Lines, holding, records};
use crate::os::Process;
use crate::status::Ask;

/// The folder in the account directory that holds a lock for each live thread.
pub const LOCKS: &str = "thread-writer-locks";

/// An open approval leaves no record, so a call that is silent for this long may be one.
const SILENT_CALL: Millis = 10 * SECOND;
/// The ends of a rollout in which the start or the end of its last turn is looked for, in turn.
const TURN_TAILS: [u64; 4] = [32 << 10, 256 << 10, 2 << 20, 16 << 20];
/// The end in which an open call is looked for.
const CALL_TAIL: u64 = 256 << 10;
/// A rollout's first line is complete by then.
const FIRST_LINE_DUE: Millis = 2 * SECOND;

/// A thread that some process holds. Its times are on the wall clock.
pub struct Thread {
    pub id: String,
    pub holder: Process,
    pub loaded_at: Millis,
    /// There is none before the first prompt.
    pub rollout: Option<Rollout>,
    pub progress: Progress,
}

/// What the first line of a rollout tells.
pub struct Rollout {
    pub path: PathBuf,
    pub cwd: PathBuf,
    role: Role,
}

enum Role {
    /// A conversation that began in a TUI.
    Tui,
    /// A conversation of an IDE's or the like.
    OtherApp,
    /// With the id of the conversation that it works for.
    Subagent(String),
    /// A print run, a side chat or a reviewer.
    Hidden,
}

/// What the last lines of a rollout tell.
#[derive(Clone)]
pub struct Progress {
    pub activity: Activity,
    pub since: Millis,
    pub has_silent_call: bool,
}

impl Thread {
    /// The threads with these ids. `files` are those that their holder has open.
    pub fn read_all(
        ids: &[&str],
        files: &[PathBuf],
        holder: &Process,
        search: &mut Search,
    ) -> Vec<Self> {
        let read = |id: &&str| Self::read(id, files, holder, search);
        ids.iter().filter_map(read).collect()
    }

    fn read(id: &str, files: &[PathBuf], holder: &Process, search: &mut Search) -> Option<Self> {
        let locked_at = modified(&search.account.join(format!("{LOCKS}/{id}.lock")))?;
        // A lock that a killed process has left is taken as it is. The second allows for the
        // rounding of a process's start.

        let is_leftover = locked_at + SECOND < holder.started_at;
        let loaded_at = if is_leftover {
            holder.started_at
        } else {
            locked_at
        };
        let mut thread = Self {
            id: id.to_owned(),
            holder: holder.clone(),
            loaded_at,
            rollout: None,
            progress: Progress::new(Activity::Resting, loaded_at),
        };
        let suffix = format!("{id}.jsonl");
        let is_rollout = |path: &&PathBuf| file_name(path).is_some_and(|it| it.ends_with(&suffix));
        let Some(path) = files.iter().find(is_rollout) else {
            return Some(thread);
        };
        thread.rollout = Rollout::read(path);
        if thread.rollout.is_some() {
            thread.progress = Progress::read(path, loaded_at, search.now.wall);
        } else if modified(path)? + FIRST_LINE_DUE < search.now.wall {
            search.warn(path, "its first line is damaged or of an unknown form");
            return None;
        }
        Some(thread)
    }

    pub fn is_busy(&self) -> bool {
        self.progress.activity != Activity::Resting
    }

    pub fn is_of_another_app(&self) -> bool {
        matches!(self.role(), Some(Role::OtherApp))
    }

    /// Of a TUI's threads, the one on show has the most.
    pub fn liveliness(&self) -> (bool, Millis) {
        (self.is_busy(), self.progress.since)
    }

    fn role(&self) -> Option<&Role> {
        Some(&self.rollout.as_ref()?.role)
    }
}

/// The threads that are a user's conversations. One that rests takes on its subagents' work.
pub fn conversations(threads: Vec<Thread>) -> Vec<Thread> {
    let is_conversation =
        |it: &Thread| matches!(it.role(), None | Some(Role::Tui | Role::OtherApp));
    let (mut conversations, others): (Vec<Thread>, Vec<Thread>) =
        threads.into_iter().partition(is_conversation);
    for worker in others.iter().filter(|thread| thread.is_busy()) {
        let Some(Role::Subagent(owner)) = worker.role() else {
            continue;
        };
        let Some(owner) = conversations.iter_mut().find(|it| it.id == *owner) else {
            continue;
        };
        if !owner.is_busy() {
            owner.progress.activity = Activity::Subagents;
        }
        owner.progress.has_silent_call |= worker.progress.has_silent_call;
    }
    conversations
}

impl Rollout {
    fn read(path: &Path) -> Option<Self> {
        let first = records(path, |_| true).next()?;
        if first["type"] != "session_meta" {
            return None;
        }
        let meta = &first["payload"];
        let role = match owner(meta) {
            Owner::Main(_) if meta["source"] == "exec" => Role::Hidden,
            // Through the daemon, a TUI's source is an IDE's.
            Owner::Main(_) if meta["originator"] == "codex-tui" => Role::Tui,
            Owner::Main(_) => Role::OtherApp,
            Owner::Subagent { .. } => Role::Subagent(meta["session_id"].as_str()?.to_owned()),
            Owner::Side(_) | Owner::Hidden => Role::Hidden,
        };
        Some(Self {
            path: path.to_owned(),
            cwd: meta["cwd"].as_str()?.into(),
            role,
        })
    }
}

impl Progress {
    fn new(activity: Activity, since: Millis) -> Self {
        Self {
            activity,
            since,
            has_silent_call: false,
        }
    }

    fn read(path: &Path, loaded_at: Millis, now: Millis) -> Self {
        let began = match last_turn_event(path) {
            Some(event) => {
                let at = json::time(&event["timestamp"]).unwrap_or(loaded_at);
                // A turn from before the thread was loaded has died with an earlier process.
                if event["payload"]["type"] != "task_started" || at < loaded_at {
                    return Self::new(Activity::Resting, at.max(loaded_at));
                }
                at
            }
            None if is_longer_than_tails(path) => loaded_at,
            None => return Self::new(Activity::Resting, loaded_at),
        };
        let Some(call) = open_call(path, began) else {
            return Self::new(Activity::Turn, began);
        };
        let called_at = json::time(&call["timestamp"]).unwrap_or(began);
        if call["payload"]["name"] == "request_user_input" {
            let question = question(&call["payload"]);
            return Self::new(Activity::Blocked(Ask::Question, question), called_at);
        }
        Self {
            has_silent_call: now.saturating_sub(called_at) >= SILENT_CALL,
            ..Self::new(Activity::Turn, began)
        }
    }
}

fn last_turn_event(path: &Path) -> Option<Value> {
    let kinds = ["task_started", "task_complete", "turn_aborted"];
    let is_turn_event = |it: &Value| kinds.iter().any(|kind| it["payload"]["type"] == *kind);
    TURN_TAILS.into_iter().find_map(|length| {
        let lines = Lines::last(path, length, None).ok()?;
        lines.records(holding(&kinds)).filter(is_turn_event).last()
    })
}

/// Only a turn that is still running writes so much after its start.
fn is_longer_than_tails(path: &Path) -> bool {
    let size = path.metadata().map_or(0, |file| file.len());
    TURN_TAILS.iter().all(|&length| size > length)
}

/// The latest call since `began` that has no output yet.
fn open_call(path: &Path, began: Millis) -> Option<Value> {
    let mut open: Vec<Value> = Vec::new();
    let lines = Lines::last(path, CALL_TAIL, None).ok()?;
    for record in lines.records(holding(&["\"call_id\""])) {
        let payload = &record["payload"];
        match payload["type"].as_str() {
            _ if json::time(&record["timestamp"]) < Some(began) => {}
            Some("function_call" | "custom_tool_call") => open.push(record),
            Some("function_call_output" | "custom_tool_call_output") => {
                open.retain(|call| call["payload"]["call_id"] != payload["call_id"]);
            }
            _ => {}
        }
    }
    open.pop()
}

fn question(call: &Value) -> Option<String> {
    let arguments = json::parse(call["arguments"].as_str()?.as_bytes())?;
    let text = arguments["questions"][0]["question"].as_str()?;
    Some(text.to_owned())
}
