//! The Codexes that no wrapper speaks for. A thread is live while some process holds
//! `thread-writer-locks/ID.lock`: its own TUI, or a server. A server is the daemon that plain
//! `codex` starts, or an IDE's.

mod pairing;
mod thread;

use std::collections::HashSet;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use super::conversations::CodexConversations;
use super::flags::GRAMMAR;
use crate::agents::conversations::{Conversations, Transcript};
use crate::agents::files::{file_name, walk};
use crate::agents::flags::Invocation;
use crate::agents::unwrapped::{Search, Sighting};
use crate::disk;
use crate::os::{self, Process};
use pairing::Client;
use thread::{LOCKS, Thread};

const PROGRAM: &str = "codex";

pub fn search(search: &mut Search) {
    let mut locks: Vec<DirEntry> = disk::entries(&search.account.join(LOCKS)).collect();
    let ids = locks.iter().filter_map(|lock| disk::id_of(lock, ".lock"));
    let ids: HashSet<String> = ids.collect();
    if are_all_wrapped(&ids, search) {
        return;
    }
    let process_locks = process_locks(search.account);
    let process_folders: HashSet<String> = process_locks.iter().filter_map(folder_of).collect();
    locks.extend(process_locks);

    let mut served: Vec<Thread> = Vec::new();
    let mut clients: Vec<Client> = Vec::new();
    for process in os::lock_holders(&locks, PROGRAM) {
        let Some(process) = os::process(process) else {
            continue;
        };
        let invocation = GRAMMAR.invocation(&os::arguments(process.pid));
        if invocation == Invocation::Print {
            continue;
        }
        let is_tui = invocation == Invocation::Interactive && process.has_terminal;
        let files = os::open_files(process.pid);
        let held: Vec<&str> = held_ids(&files).filter(|id| ids.contains(*id)).collect();
        if !is_tui {
            served.extend(Thread::read_all(&held, &files, &process, search));
        } else if held.is_empty() {
            let mut folders = files.iter().filter_map(|path| file_name(path.parent()?));
            if folders.any(|folder| process_folders.contains(folder)) {
                clients.extend(Client::of(process));
            }
        } else if !search.ancestors.have_wrapper(&process) {
            let threads = Thread::read_all(&held, &files, &process, search);
            list_tui(&process, threads, search);
        }
    }
    list_served(served, clients, search);
}

/// Spares the system's table of locks, which is slow to read.
fn are_all_wrapped(ids: &HashSet<String>, search: &Search) -> bool {
    let mut open: HashSet<&str> = ids.iter().map(String::as_str).collect();
    open.retain(|id| !search.is_wrapped_conversation(id));
    // A record names neither a subagent's thread, nor one that has had no prompt.
    let wrapped = search.wrapped.iter().filter(|it| it.command == PROGRAM);
    for pid in wrapped.filter_map(|record| record.pid) {
        if open.is_empty() {
            break;
        }
        let files = super::open_files(pid, |path| lock_id(path).is_some());
        for id in held_ids(&files) {
            open.remove(id);
        }
    }
    open.is_empty()
}

/// Every process of the account holds one of these, `tmp/arg0*/RANDOM/.lock`. Nothing else leads to
/// the daemon's clients.
fn process_locks(account: &Path) -> Vec<DirEntry> {
    let entries = walk(&account.join("tmp"), 2).flat_map(|folder| disk::entries(&folder));
    entries.filter(|it| it.file_name() == ".lock").collect()
}

fn folder_of(entry: &DirEntry) -> Option<String> {
    Some(file_name(entry.path().parent()?)?.to_owned())
}

fn held_ids(files: &[PathBuf]) -> impl Iterator<Item = &str> {
    files.iter().filter_map(|path| lock_id(path))
}

fn lock_id(path: &Path) -> Option<&str> {
    let id = file_name(path)?.strip_suffix(".lock")?;
    path.parent()?.ends_with(LOCKS).then_some(id)
}

/// A TUI that runs its own threads is one session. It keeps a thread for a minute after `/clear`.
fn list_tui(process: &Process, threads: Vec<Thread>, search: &mut Search) {
    let conversations = thread::conversations(threads);
    let Some(thread) = conversations.iter().max_by_key(|it| it.liveliness()) else {
        return;
    };
    let key = format!("{} {}", process.pid, process.start_stamp);
    let sighting = sighting(key, thread, Some(process), search);
    search.found.extend(sighting);
}

/// The daemon keeps a thread for a minute after its client has left, and finishes its turn.
fn list_served(threads: Vec<Thread>, clients: Vec<Client>, search: &mut Search) {
    for (thread, client) in pairing::pair(thread::conversations(threads), clients) {
        let client = client.map(|client| client.process);
        let is_session = match &client {
            Some(client) => !search.ancestors.have_wrapper(client),
            None => thread.is_busy() || thread.is_of_another_app(),
        };
        if !is_session || search.is_wrapped_conversation(&thread.id) {
            continue;
        }
        if let Some(mut sighting) = sighting(thread.id.clone(), &thread, client.as_ref(), search) {
            if client.is_none() {
                sighting.attach = Some(vec!["resume".to_owned(), thread.id]);
            }
            search.found.push(sighting);
        }
    }
}

/// `None` if the TUI has just ended.
fn sighting(
    key: String,
    thread: &Thread,
    tui: Option<&Process>,
    search: &Search,
) -> Option<Sighting> {
    let rollout = thread.rollout.as_ref();
    let cwd = match rollout {
        Some(rollout) => rollout.cwd.clone(),
        None => os::working_directory(tui?.pid)?,
    };
    let transcript = rollout.map(|rollout| Transcript {
        id: thread.id.clone(),
        path: rollout.path.clone(),
    });
    let title = |transcript| CodexConversations.title(search.account, transcript);
    Some(Sighting {
        key,
        process: tui.unwrap_or(&thread.holder).clone(),
        shown_by: tui.map(|tui| tui.pid),
        attach: None,
        conversation: Some(thread.id.clone()),
        title: transcript.as_ref().and_then(title),
        cwd,
        started_at: thread.loaded_at,
        activity: thread.progress.activity.clone(),
        since: thread.progress.since,
        is_doubtful: thread.progress.has_silent_call,
        file: transcript.map(|transcript| transcript.path),
    })
}
