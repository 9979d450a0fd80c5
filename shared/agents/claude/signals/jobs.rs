//! The jobs of Claude's daemon, and which of them is this session's.
//!
//! The Left arrow forks the conversation into a job and opens the agents view. From there the user
//! can return to that job or open any other. No signal names the job that a terminal shows, but
//! its name becomes the window's title, and its status file stops saying `unwatched`.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::text::is_identifier;
use crate::tracker::Job;

/// Bounds the memory, whatever the account directory holds.
const MAX_JOBS: usize = 500;

/// The jobs that are known.
#[derive(Default)]
pub struct Jobs {
    /// The latest status file of each job, by its id.
    files: BTreeMap<String, Value>,
    /// The job that the wrapped process has forked its conversation into.
    parked: Option<String>,
    current: Option<Job>,
    title: Option<String>,
}

impl Jobs {
    /// The job that holds the session's conversation: the last one that this terminal showed.
    pub fn current(&self) -> Option<&Job> {
        self.current.as_ref()
    }

    pub fn current_file(&self) -> Option<&Value> {
        self.files.get(&self.current.as_ref()?.id)
    }

    /// Whether the session's job runs behind the agents view.
    pub fn is_out_of_sight(&self) -> bool {
        self.current.as_ref().is_some_and(|job| !job.is_on_show)
    }

    /// Whether the session's job runs this conversation. A job's id is the start of its first one.
    pub fn runs(&self, conversation: &str) -> bool {
        match (self.current_file(), &self.current) {
            (Some(file), _) => file["sessionId"] == conversation,
            (None, Some(job)) => conversation.starts_with(&job.id),
            (None, None) => false,
        }
    }

    /// Takes `parkedJobId` from the wrapped process's file. Tells whether it has changed.
    pub fn park(&mut self, id: Option<&str>) -> bool {
        let id = id.filter(|id| is_identifier(id));
        if self.parked.as_deref() == id {
            return false;
        }
        self.parked = id.map(str::to_owned);
        self.current = id.map(|id| self.describe(id));
        true
    }

    /// Takes a job's status file. Tells whether it is that of the session's job.
    pub fn update(&mut self, file: &Value) -> bool {
        let Some(id) = file["jobId"].as_str().filter(|id| is_identifier(id)) else {
            return false;
        };
        let is_current = self.current.as_ref().is_some_and(|job| job.id == id);
        if is_current || self.files.len() < MAX_JOBS || self.files.contains_key(id) {
            self.files.insert(id.to_owned(), file.clone());
        }
        self.refresh();
        is_current
    }

    pub fn set_title(&mut self, title: &str) {
        self.title = Some(title.to_owned());
        self.refresh();
    }

    /// Makes the job on show the session's, if that is another one. Tells whether it was.
    pub fn switch_to_shown(&mut self) -> bool {
        if self.current_file().is_some_and(|file| self.shows(file)) {
            return false;
        }
        let mut shown = self.files.iter().filter(|(_, file)| self.shows(file));
        // Of two jobs with one name, neither is guessed.
        let (Some((id, _)), None) = (shown.next(), shown.next()) else {
            return false;
        };
        self.current = Some(self.describe(id));
        true
    }

    fn refresh(&mut self) {
        self.current = self.current.as_ref().map(|job| self.describe(&job.id));
    }

    fn describe(&self, id: &str) -> Job {
        let file = self.files.get(id).unwrap_or(&Value::Null);
        // The user can turn titles off.
        let is_on_show = match self.title {
            Some(_) => self.shows(file),
            None => is_watched(file),
        };
        Job {
            id: id.to_owned(),
            pid: file["pid"].as_u64().and_then(|pid| pid.try_into().ok()),
            is_on_show,
        }
    }

    fn shows(&self, file: &Value) -> bool {
        let (Some(title), Some(name)) = (&self.title, file["name"].as_str()) else {
            return false;
        };
        is_watched(file) && (title == name || without_mark(title) == Some(name))
    }
}

/// Whether some terminal shows the job.
fn is_watched(file: &Value) -> bool {
    file["status"].is_string() && file["unwatched"] != true
}

/// Where Claude sends no reports, its title starts with a spinner or a star.
fn without_mark(title: &str) -> Option<&str> {
    let rest = title.strip_prefix(|mark: char| !mark.is_alphanumeric())?;
    rest.strip_prefix(' ')
}
