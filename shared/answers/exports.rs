//! Makes transcripts from an agent's export command. They are kept in the session's recording, and
//! go with it. Of a session without one, nothing is kept.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::agents::conversations::{Exporter, Transcript};
use crate::agents::{self, Agent, files};
use crate::clock::Millis;
use crate::disk;
use crate::process::Subprocess;
use crate::record::Record;
use crate::store::Store;
use crate::text::is_identifier;

const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_MEGABYTES: u64 = 512;
/// It is in each file's name, so that a release never reads a form that it does not know.
const VERSION: u32 = 1;
/// Of the conversations that an unknown one could be, only so many of the latest are exported.
const MAX_CANDIDATES: usize = 5;

/// The exports of one session. Its transcripts may last no longer than it does.
pub struct Exports {
    agent: &'static Agent,
    exporter: &'static dyn Exporter,
    folder: Folder,
}

enum Folder {
    Recording(PathBuf),
    Temporary(TempDir),
}

impl Exports {
    /// Whether the session's conversations can be had only through an export.
    pub fn are_needed_for(record: &Record) -> bool {
        exporter_of(record).is_some()
    }

    /// `None` unless they are needed.
    pub fn of(record: &Record) -> Result<Option<Self>> {
        let Some((agent, exporter)) = exporter_of(record) else {
            return Ok(None);
        };
        let recording = Store::locate()?.recording_folder(&record.id);
        let folder = if recording.is_dir() && !recording.is_symlink() {
            Folder::Recording(recording)
        } else {
            Folder::Temporary(tempfile::tempdir().context("cannot make a temporary folder")?)
        };
        Ok(Some(Self {
            agent,
            exporter,
            folder,
        }))
    }

    /// One conversation, as it was when the session last changed, or later.
    pub fn transcript(&self, record: &Record, id: &str) -> Result<Transcript> {
        let kept = self.place(id)?;
        let is_current = |made: Millis| made > record.refreshed.wall;
        let may_grow = record.facts.turn.is_some() && record.facts.end.is_none();
        if !may_grow && files::modified(&kept.path).is_some_and(is_current) {
            return Ok(kept);
        }
        self.export(record, id)
    }

    /// One conversation as it is now, which also proves that the agent still holds it.
    pub fn export(&self, record: &Record, id: &str) -> Result<Transcript> {
        let transcript = self.place(id)?;
        let began = SystemTime::now();
        let export = self
            .run(record, &self.exporter.export_arguments(id))
            .and_then(|output| self.exporter.read_export(&output))
            .with_context(|| format!("cannot export conversation {id}"))?;
        disk::replace(&transcript.path, &export.to_lines()?)?;
        // What the session did meanwhile may be missing from it.
        disk::open(&transcript.path)?.set_modified(began)?;
        Ok(transcript)
    }

    /// The conversations that were in use while the session ran.
    pub fn candidates(&self, record: &Record) -> Result<Vec<Transcript>> {
        let mut listed = self
            .run(record, &self.exporter.list_arguments())
            .and_then(|output| self.exporter.read_list(&output))
            .context("cannot list the conversations")?;
        let facts = &record.facts;
        let ended = facts.end.as_ref().map_or(Millis::MAX, |end| end.at.wall);
        listed.retain(|it| it.updated >= facts.started.wall && it.created <= ended);
        listed.sort_by_key(|it| std::cmp::Reverse(it.created));
        let latest = listed.iter().take(MAX_CANDIDATES);
        latest.map(|it| self.export(record, &it.id)).collect()
    }

    fn place(&self, id: &str) -> Result<Transcript> {
        ensure!(is_identifier(id), "a conversation has an odd id");
        let folder = match &self.folder {
            Folder::Recording(path) => path,
            Folder::Temporary(folder) => folder.path(),
        };
        Ok(Transcript {
            id: id.to_owned(),
            path: folder.join(format!("export-{VERSION}-{id}.jsonl")),
        })
    }

    /// Runs the agent as the session did: behind its launcher, on its account, in its directory.
    fn run(&self, record: &Record, arguments: &[&str]) -> Result<String> {
        let words = record.own_command();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).args(arguments);
        let variable = self.agent.account.variable;
        match &record.launch.account {
            Some(account) if account.named => command.env(variable, &account.directory),
            _ => command.env_remove(variable),
        };
        if Path::new(&record.place.cwd).is_dir() {
            command.current_dir(&record.place.cwd);
        }
        let output = Subprocess::start(&mut command, b"")?.finish_in_file(TIMEOUT)?;
        ensure!(
            output.metadata()?.len() <= MAX_MEGABYTES << 20,
            "{} printed more than {MAX_MEGABYTES} MB",
            self.agent.name
        );
        Ok(io::read_to_string(output)?)
    }
}

/// Not for an agent in a wrapped shell, whose command is not known.
fn exporter_of(record: &Record) -> Option<(&'static Agent, &'static dyn Exporter)> {
    let agent = agents::named(&record.command)?;
    Some((agent, agent.conversations?.exporter()?))
}
