//! Leads the hooks of an agent's background job to this session.
//!
//! The job has the variables of whichever launch started the agent's daemon. So the wrapper that
//! shows the job writes its own to a file, which the job's hook command reads as shell code.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use vord::disk;
use vord::env::{self, HOOK_VARIABLE, SESSION_VARIABLE, SOCKET_VARIABLE};
use vord::logging::OrLog;
use vord::record::Record;
use vord::store::Store;
use vord::tracker::Job;

/// The route to this session, for as long as it has a job.
#[derive(Default)]
pub struct Route {
    job: Option<Job>,
    file: Option<RouteFile>,
}

impl Route {
    /// Several terminals can open one job in turn. The last to show it gets its hooks.
    pub fn follow(&mut self, job: Option<&Job>, record: &Record, store: &Store) {
        if self.job.as_ref() == job {
            return;
        }
        let before = std::mem::replace(&mut self.job, job.cloned());
        let is_other_job = before.map(|job| job.id).as_ref() != job.map(|job| &job.id);
        if is_other_job {
            self.file = None;
        }
        let Some(job) = job else {
            return;
        };
        if self.file.is_none() {
            self.file = RouteFile::new(job, record, store).or_log("make a route");
        }
        if let Some(file) = &self.file
            && (is_other_job || job.is_on_show)
        {
            disk::ensure(&file.path, file.text.as_bytes()).or_log("write a route");
        }
    }
}

/// It is removed when dropped, unless another session has written its own route there.
struct RouteFile {
    path: PathBuf,
    text: String,
}

impl RouteFile {
    fn new(job: &Job, record: &Record, store: &Store) -> Result<Self> {
        let hook = env::sibling("vord-hook")?;
        let variables = [
            (SESSION_VARIABLE, record.id.as_str()),
            (
                SOCKET_VARIABLE,
                record.socket.as_deref().context("there is no socket")?,
            ),
            (
                HOOK_VARIABLE,
                hook.to_str().context("vord-hook's path is not UTF-8")?,
            ),
        ];
        let mut text = String::new();
        for (name, value) in variables {
            text += &format!("export {name}={}\n", shlex::try_quote(value)?);
        }
        let path = store.route_file(&job.id);
        Ok(Self { path, text })
    }
}

impl Drop for RouteFile {
    fn drop(&mut self) {
        if fs::read_to_string(&self.path).is_ok_and(|text| text == self.text) {
            disk::remove(&self.path).or_log("remove a route");
        }
    }
}
