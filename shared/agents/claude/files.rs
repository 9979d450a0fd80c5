//! The files that tell of a running Claude.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::files::{Clues, SessionFile, walk};
use crate::{json, os};

/// The conversation's transcript, the process's status file, and any jobs' and team's files.
pub fn find(clues: &Clues) -> Vec<SessionFile> {
    let mut files = Vec::new();
    if let Some(id) = clues.conversation {
        let transcript = clues.locate("projects", &format!("{id}.jsonl"));
        files.extend(transcript.map(SessionFile::Lines));
    }
    let own = clues.account.join(format!("sessions/{}.json", clues.pid));
    // `claude attach` has no status file.
    let may_show_job = json::read(&own).is_none_or(|file| file["parkedJobId"].is_string());
    files.push(SessionFile::Document(own));
    if may_show_job {
        files.extend(job_files(clues.account).map(SessionFile::Document));
    }
    files.extend(team_file(clues).map(SessionFile::Document));
    files
}

/// The status files of the daemon's jobs. A job that is killed leaves its file behind.
pub fn job_files(account: &Path) -> impl Iterator<Item = PathBuf> {
    let is_live_job = |file: Value| {
        let pid = file["pid"].as_u64().and_then(|pid| pid.try_into().ok());
        file["kind"] == "bg" && pid.and_then(os::process_group).is_some()
    };
    walk(&account.join("sessions"), 1).filter(move |path| {
        path.extension().is_some_and(|it| it == "json") && json::read(path).is_some_and(is_live_job)
    })
}

/// The file of the team that this session leads.
fn team_file(clues: &Clues) -> Option<PathBuf> {
    let is_own = |team: Value| {
        team["leadProcess"]["pid"] == clues.pid
            || clues
                .conversation
                .is_some_and(|id| team["leadSessionId"] == id)
    };
    let teams = walk(&clues.account.join("teams"), 1);
    let mut files = teams.map(|team| team.join("config.json"));
    files.find(|path| json::read(path).is_some_and(is_own))
}
