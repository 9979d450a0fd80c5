//! The Claudes that no wrapper speaks for. Each process keeps a status file, `sessions/PID.json`,
//! and leaves it behind if it is killed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::agents::files::modified;
use crate::agents::unwrapped::{Activity, Search, Sighting};
use crate::clock::{Millis, SECOND};
use crate::os::{self, Process};
use crate::status::Ask;
use crate::text::{fit, is_identifier};
use crate::{disk, json};

/// Claude empties the file and then fills it, so a reader can come in between.
const REWRITE_TRIES: usize = 20;
const REWRITE_PAUSE: Duration = Duration::from_millis(5);
/// A file that is older than this is not being rewritten.
const REWRITTEN_WITHIN: Duration = Duration::from_secs(2);
/// A Claude that has come up tells its status by then.
const STATUS_DUE: Millis = 10 * SECOND;

/// The status file of a Claude that runs.
struct Running {
    path: PathBuf,
    file: Value,
    process: Process,
}

pub fn search(search: &mut Search) {
    let is_launched = |pid: &u32| search.wrapped.iter().any(|it| it.pid == Some(*pid));
    let names = disk::ids(&search.account.join("sessions"), ".json");
    let pids = names.filter_map(|name| name.parse().ok());
    let (launched, others): (Vec<u32>, Vec<u32>) = pids.partition(is_launched);

    let mut running = read_all(&others, search);
    // A wrapped Claude's file matters only for the job that it may have handed its conversation to.
    if running.iter().any(|claude| claude.job().is_some()) {
        let own_files = launched.iter().map(|&pid| Running::read(pid, search));
        running.extend(own_files.flatten().flatten());
    }
    for claude in running.iter().filter(|claude| claude.is_session()) {
        let parker = claude.job().and_then(|job| {
            let mut all = running.iter();
            all.find(|other| other.file["parkedJobId"] == job)
        });
        if launched.contains(&claude.process.pid) || claude.is_wrappers(parker, search) {
            continue;
        }
        match claude.sighting(parker, search) {
            Ok(sighting) => search.found.push(sighting),
            Err(problem) => search.warn(&claude.path, &problem),
        }
    }
}

fn read_all(pids: &[u32], search: &mut Search) -> Vec<Running> {
    let mut running = Vec::new();
    for &pid in pids {
        match Running::read(pid, search) {
            Ok(claude) => running.extend(claude),
            Err(problem) => search.warn(&path_of(pid, search), problem),
        }
    }
    running
}

fn path_of(pid: u32, search: &Search) -> PathBuf {
    search.account.join(format!("sessions/{pid}.json"))
}

impl Running {
    /// `None` if the process that wrote the file has ended.
    fn read(pid: u32, search: &Search) -> Result<Option<Self>, &'static str> {
        // Far cheaper than the next call, and files of the dead can be many.
        let process = os::process_group(pid).and_then(|_| os::process(pid));
        let Some(process) = process else {
            return Ok(None);
        };
        let path = path_of(pid, search);
        let file = read_whole(&path).unwrap_or_default();
        if let Some(stamp) = file["procStart"].as_str().and_then(start_stamp) {
            let is_writer = stamp == process.start_stamp;
            return Ok(is_writer.then_some(Self {
                path,
                file,
                process,
            }));
        }
        // A file that is older than the process is not its own, whatever it held.
        let may_be_own = modified(&path).is_some_and(|at| at + SECOND >= process.started_at);
        if !may_be_own || search.ancestors.have_wrapper(&process) {
            Ok(None)
        } else if file.is_object() {
            Err("it does not tell when its process started")
        } else {
            Err("it is damaged or cannot be read")
        }
    }

    /// Its id among the jobs of Claude's daemon, if it is one.
    fn job(&self) -> Option<&str> {
        self.file["jobId"].as_str().filter(|id| is_identifier(id))
    }

    /// A spare is a job that the daemon keeps ready. A process that has parked its conversation in
    /// a job only shows that job.
    fn is_session(&self) -> bool {
        let is_print_run = self.file["entrypoint"] == "sdk-cli";
        !is_print_run && self.file["spare"] != true && !self.file["parkedJobId"].is_string()
    }

    /// `parker` is the process that has handed its conversation to this job.
    fn is_wrappers(&self, parker: Option<&Self>, search: &Search) -> bool {
        // The daemon runs the jobs of every terminal, whichever of them has started it.
        if self.job().is_none() {
            return search.ancestors.have_wrapper(&self.process);
        }
        let Some(conversation) = self.file["sessionId"].as_str() else {
            return false;
        };
        // A wrapper learns of its job a moment late, and one of the first release never does.
        let mut left = search.wrapped.iter().flat_map(|it| &it.about.earlier);
        let was_left = left.any(|id| id == conversation);
        let is_parked_by_wrapped =
            parker.is_some_and(|parker| search.ancestors.have_wrapper(&parker.process));
        search.is_wrapped_conversation(conversation) || is_parked_by_wrapped && !was_left
    }

    fn sighting(&self, parker: Option<&Self>, search: &Search) -> Result<Sighting, String> {
        let Self { file, process, .. } = self;
        let text = |field: &str| file[field].as_str().map(str::to_owned);
        let started_at = file["startedAt"].as_i64().unwrap_or(process.started_at);
        let viewer = match self.job() {
            Some(_) => parker.map(|parker| &parker.process),
            None => Some(process),
        };
        let viewer = viewer.filter(|viewer| viewer.has_terminal);
        let is_status_overdue = search.now.wall.saturating_sub(started_at) >= STATUS_DUE;
        Ok(Sighting {
            // The conversation's id would change with `/clear`.
            key: match self.job() {
                Some(job) => job.to_owned(),
                None => format!("{} {}", process.pid, process.start_stamp),
            },
            process: process.clone(),
            shown_by: viewer.map(|viewer| viewer.pid),
            attach: self.job().map(|job| vec!["attach".into(), job.into()]),
            conversation: text("sessionId"),
            // A derived name is the folder's, with two characters more.
            title: text("name").filter(|_| file["nameSource"] != "derived"),
            cwd: text("cwd").ok_or("it names no directory")?.into(),
            started_at,
            activity: self.activity()?,
            since: file["statusUpdatedAt"].as_i64().unwrap_or(started_at),
            is_doubtful: file["status"].is_null() && is_status_overdue,
            file: Some(self.path.clone()),
        })
    }

    fn activity(&self) -> Result<Activity, String> {
        let status = &self.file["status"];
        Ok(match status.as_str() {
            Some("idle") => Activity::Resting,
            Some("busy") => Activity::Turn,
            Some("shell") => Activity::Background,
            Some("waiting") => match self.file["waitingFor"].as_str() {
                Some("permission prompt") => Activity::Blocked(Ask::Permission, None),
                Some("input needed") => Activity::Blocked(Ask::Question, None),
                // Nobody opens a dialog in a job that no terminal shows.
                Some("dialog open") if self.file["unwatched"] != true => Activity::InDialog,
                other => Activity::Blocked(Ask::Dialog, other.map(str::to_owned)),
            },
            None if status.is_null() => Activity::Resting,
            _ => {
                return Err(format!(
                    "its status {} is unknown",
                    fit(&status.to_string(), 40)
                ));
            }
        })
    }
}

fn read_whole(path: &Path) -> Option<Value> {
    for _ in 0..REWRITE_TRIES {
        if let Some(file) = json::read(path) {
            return Some(file);
        }
        if disk::age(path).is_none_or(|age| age > REWRITTEN_WITHIN) {
            break;
        }
        std::thread::sleep(REWRITE_PAUSE);
    }
    // It may have been filled between the read and the look at its age.
    json::read(path)
}

/// `procStart` as [`Process::start_stamp`] has it. On Linux it is that number, and on macOS what
/// `ps -o lstart=` prints in UTC.
fn start_stamp(text: &str) -> Option<u64> {
    if let Ok(ticks) = text.parse() {
        return Some(ticks);
    }
    let words: Vec<&str> = text.split_whitespace().collect();
    let time = jiff::fmt::strtime::parse("%a %b %d %H:%M:%S %Y %z", words.join(" ") + " +0000");
    time.ok()?.to_timestamp().ok()?.as_second().try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_start_of_a_process_is_read_in_the_forms_of_both_systems() {
        assert_eq!(start_stamp("358338"), Some(358_338));
        assert_eq!(start_stamp("Sun Sep  6 08:51:47 2026"), Some(1_788_684_707));
        assert_eq!(start_stamp("soon"), None);
    }
}
