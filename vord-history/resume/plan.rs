//! Decides what a resume would start, and where. It changes nothing.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use vord::agents::conversations::{Grammar, Resumption};
use vord::agents::{self, Agent};
use vord::config::Config;
use vord::record::{Flag, Kind, Record};
use vord::store::{Session, Store};
use vord::text::is_identifier;

use super::conversation::{Finder, Found};
use crate::options::ResumeArgs;
use crate::transcripts::Transcripts;

pub struct Planner<'a> {
    store: &'a Store,
    config: &'a Config,
    transcripts: Transcripts,
}

pub enum Step {
    Start(Plan),
    /// Another session has the conversation open.
    Jump(Box<Session>),
    /// What is unclear, and the id and row of each conversation to choose from.
    Ask(String, Vec<(String, String)>),
}

#[derive(Default)]
pub struct Plan {
    pub directory: PathBuf,
    /// The agent's account variable, and its value unless it must be unset.
    pub account: Option<(&'static str, Option<String>)>,
    pub words: Vec<OsString>,
    pub conversation: Option<String>,
    /// The conversation is not known to be the one whose mode the record holds.
    pub is_foreign: bool,
    /// Flags of the last launch that are neither stored nor given again.
    pub missing: Vec<String>,
}

/// The session's directory is not what it was.
#[derive(Debug)]
pub struct Unrestorable(String);

impl fmt::Display for Unrestorable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}; name another with --in DIR", self.0)
    }
}

impl std::error::Error for Unrestorable {}

impl<'a> Planner<'a> {
    pub fn new(store: &'a Store, config: &'a Config) -> Self {
        Self {
            store,
            config,
            transcripts: Transcripts::default(),
        }
    }

    /// `picked` is the conversation that the user has chosen.
    pub fn plan(
        &mut self,
        record: &Record,
        args: &ResumeArgs,
        picked: Option<&str>,
    ) -> Result<Step> {
        let id = picked.or(record.about.conversation.as_deref());
        if let Some(id) = id.filter(|id| record.kind == Kind::Agent && !is_identifier(id)) {
            bail!("'{id}' is no conversation id");
        }
        let mut plan = match (agents::named(&record.command), record.kind) {
            (Some(agent), _) => match self.bundled(agent, record, args, picked)? {
                Step::Start(plan) => plan,
                other => return Ok(other),
            },
            (_, Kind::Agent) => self.configured(record, args, id)?,
            _ => {
                let replay_only = || {
                    format!(
                        "it ran a command, which is never run again; `vord-history view {}` replays it",
                        record.id
                    )
                };
                let arguments = record.launch.restart.clone().with_context(replay_only)?;
                ensure!(
                    picked.is_none(),
                    "{} holds no conversations",
                    record.command
                );
                Plan {
                    directory: directory(record, args, None)?,
                    words: words(record, arguments),
                    ..Plan::default()
                }
            }
        };
        plan.words.extend(args.flags.iter().cloned());
        Ok(Step::Start(plan))
    }

    fn bundled(
        &mut self,
        agent: &dyn Agent,
        record: &Record,
        args: &ResumeArgs,
        picked: Option<&str>,
    ) -> Result<Step> {
        let held = self
            .transcripts
            .of(record)
            .context("its agent is not known")?;
        let (id, transcript) = match (Finder {
            store: self.store,
            agent,
            record,
            held,
        })
        .find(picked)?
        {
            Found::One(id, transcript) => (id, transcript),
            Found::Open(holder) => return Ok(Step::Jump(holder)),
            Found::Unclear(doubt, choices) => return Ok(Step::Ask(doubt, choices)),
        };
        let grammar = agent.grammar();
        let given = grammar.parse(&args.flags);
        let mut flags = record.launch.flags.clone();
        flags.retain(|flag| {
            grammar.accumulates(flag.name()) || given.iter().all(|new| new.name() != flag.name())
        });
        let is_foreign = picked.is_some()
            && record
                .about
                .conversation
                .as_ref()
                .is_some_and(|own| *own != id)
            && !record.about.earlier.contains(&id);
        let mode = record
            .about
            .mode
            .as_deref()
            .filter(|mode| !is_foreign || *mode == "plan");
        let elsewhere = args
            .directory
            .as_ref()
            .map(|_| directory(record, args, None))
            .transpose()?;
        let resumption = Resumption {
            id: &id,
            transcript: &transcript,
            mode,
            flags,
            given: &given,
            elsewhere: elsewhere.as_deref(),
        };
        let named = |kept: &vord::record::Account| {
            (
                agent.account().0,
                kept.named.then(|| kept.directory.clone()),
            )
        };
        Ok(Step::Start(Plan {
            directory: directory(record, args, agent.workplace(&transcript))?,
            account: record.launch.account.as_ref().map(named),
            words: words(record, agent.resume(resumption)?),
            missing: missing(record, &given),
            conversation: Some(id),
            is_foreign,
        }))
    }

    fn configured(&self, record: &Record, args: &ResumeArgs, id: Option<&str>) -> Result<Plan> {
        let name = &record.command;
        let template = self
            .config
            .agents
            .get(name)
            .and_then(|agent| agent.resume.split_first());
        let (program, arguments) = template
            .filter(|(_, arguments)| arguments.iter().any(|word| word.contains("{id}")))
            .with_context(|| {
                format!("the config has no `resume` command with {{id}} under [agents.{name}]")
            })?;
        let id =
            id.context("its conversation's id was never seen; give it with --conversation ID")?;
        let mut words = words(
            record,
            arguments
                .iter()
                .map(|word| word.replace("{id}", id))
                .collect(),
        );
        if program != name {
            words[0] = program.into();
        }
        let (directory, missing) = (
            directory(record, args, None)?,
            missing(record, &Grammar(&[]).parse(&args.flags)),
        );
        Ok(Plan {
            directory,
            words,
            missing,
            conversation: Some(id.to_owned()),
            ..Plan::default()
        })
    }
}

/// An update can move a program that was named by its path.
fn words(record: &Record, arguments: Vec<String>) -> Vec<OsString> {
    let program = record
        .launch
        .program
        .as_ref()
        .filter(|path| Path::new(path).exists())
        .unwrap_or(&record.command);
    [program.clone()]
        .into_iter()
        .chain(arguments)
        .map(OsString::from)
        .collect()
}

fn missing(record: &Record, given: &[Flag]) -> Vec<String> {
    record
        .launch
        .withheld
        .iter()
        .filter(|name| given.iter().all(|flag| flag.name() != *name))
        .cloned()
        .collect()
}

/// The record holds real paths, so one that now resolves to another was replaced by a symlink.
fn directory(record: &Record, args: &ResumeArgs, workplace: Option<String>) -> Result<PathBuf> {
    let real = |path: &Path| path.canonicalize().ok().filter(|real| real.is_dir());
    if let Some(chosen) = &args.directory {
        return real(chosen).with_context(|| format!("{} is no directory", chosen.display()));
    }
    let recorded = workplace.as_ref().unwrap_or(&record.place.cwd);
    let known = [
        Some(recorded),
        Some(&record.place.cwd),
        record.launch.workplace.as_ref(),
    ];
    match real(Path::new(recorded)) {
        Some(real)
            if known
                .into_iter()
                .flatten()
                .any(|known| real == Path::new(known)) =>
        {
            Ok(real)
        }
        Some(real) => bail!(Unrestorable(format!(
            "its directory {recorded} now leads to {} through a symlink",
            real.display()
        ))),
        None => bail!(Unrestorable(format!("its directory {recorded} is gone"))),
    }
}
