//! Decides what a resume would start, and where. It changes nothing.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use vord::agents::conversations::{Conversations, Resumption, Transcript};
use vord::agents::flags::Grammar;
use vord::agents::{self, Agent};
use vord::config::Config;
use vord::record::{Flag, Kind, Record};
use vord::store::{Session, Store};
use vord::text::{is_identifier, show_path};

use super::conversation::{Finder, Found, Question, was_in};
use crate::options::ResumeArgs;
use crate::transcripts::Transcripts;

/// Plans resumes, and lists each account's conversations only once for all of them.
pub struct Planner<'a> {
    store: &'a Store,
    config: &'a Config,
    transcripts: Transcripts,
}

/// What a resume does next.
pub enum Step {
    Start(Plan),
    /// Another session has the conversation open.
    Jump(Box<Session>),
    Ask(Question),
}

/// The command that vord-wrap is to run.
#[derive(Default)]
pub struct Plan {
    pub directory: PathBuf,
    pub account: Option<AccountVariable>,
    /// The command and its arguments.
    pub words: Vec<OsString>,
    pub conversation: Option<String>,
    /// The session was never in this conversation, so the record's mode is not its mode.
    pub is_foreign: bool,
    /// What the last launch had that is neither stored nor given again.
    pub missing: Vec<String>,
}

/// The variable that leads an agent to the session's account.
pub struct AccountVariable {
    pub name: &'static str,
    /// `None` if it must be unset.
    pub value: Option<String>,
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
        if record.kind != Kind::Agent {
            return restart(record, args, picked).map(Step::Start);
        }
        let id = picked.or(record.about.conversation.as_deref());
        if let Some(id) = id {
            ensure!(is_identifier(id), "'{id}' is no conversation id");
        }
        let agent = agents::named(&record.command);
        let conversations = agent.and_then(|agent| agent.conversations);
        let (Some(agent), Some(conversations), Some(held)) =
            (agent, conversations, self.transcripts.of(record))
        else {
            return self.configured(record, args, id).map(Step::Start);
        };
        let finder = Finder {
            store: self.store,
            conversations,
            record,
            account: &agent.account.directory_of(record),
            held,
        };
        Ok(match finder.find(picked)? {
            Found::One(found) => Step::Start(bundled(agent, conversations, &found, record, args)?),
            Found::Open(holder) => Step::Jump(holder),
            Found::Unclear(question) => Step::Ask(question),
        })
    }

    /// An agent whose `resume` command is in the config.
    fn configured(&self, record: &Record, args: &ResumeArgs, id: Option<&str>) -> Result<Plan> {
        let name = &record.command;
        let settings = self.config.agents.get(name);
        let (program, template) = settings
            .and_then(|settings| settings.resume.split_first())
            .filter(|(_, template)| template.iter().any(|word| word.contains("{id}")))
            .with_context(|| {
                format!("the config has no `resume` command with {{id}} under [agents.{name}]")
            })?;
        let id =
            id.context("its conversation's id was never seen; give it with --conversation ID")?;
        let program = if program == name {
            own_program(record)
        } else {
            program
        };
        let arguments = template.iter().map(|word| word.replace("{id}", id));
        Ok(Plan {
            directory: directory(record, args, None)?,
            words: words(program, arguments.collect(), args),
            missing: missing(record, &Grammar::EMPTY.parse(&args.flags)),
            conversation: Some(id.to_owned()),
            ..Plan::default()
        })
    }
}

/// A shell or a connection starts afresh.
fn restart(record: &Record, args: &ResumeArgs, picked: Option<&str>) -> Result<Plan> {
    let Some(arguments) = record.launch.restart.clone() else {
        bail!(
            "it ran a command, which is never run again; `vord-history view {}` replays it",
            record.id
        );
    };
    let command = &record.command;
    ensure!(picked.is_none(), "{command} holds no conversations");
    Ok(Plan {
        directory: directory(record, args, None)?,
        words: words(own_program(record), arguments, args),
        ..Plan::default()
    })
}

/// A bundled agent says itself how a conversation is continued.
fn bundled(
    agent: &Agent,
    conversations: &dyn Conversations,
    transcript: &Transcript,
    record: &Record,
    args: &ResumeArgs,
) -> Result<Plan> {
    let given = agent.grammar.parse(&args.flags);
    let is_replaced = |flag: &Flag| {
        !agent.grammar.accumulates(&flag.name) && given.iter().any(|new| new.name == flag.name)
    };
    let mut flags = record.launch.flags.clone();
    flags.retain(|flag| !is_replaced(flag));
    let is_foreign = record.about.conversation.is_some() && !was_in(record, &transcript.id);
    let directory = directory(record, args, conversations.workplace(transcript))?;
    let arguments = conversations.resume(Resumption {
        transcript,
        account: &agent.account.directory_of(record),
        mode: record.about.mode.as_deref(),
        is_foreign,
        flags,
        given: &given,
        elsewhere: args.directory.is_some().then_some(&directory),
    })?;
    Ok(Plan {
        directory,
        account: account_variable(agent, record),
        words: words(own_program(record), arguments, args),
        missing: missing(record, &given),
        conversation: Some(transcript.id.clone()),
        is_foreign,
    })
}

fn account_variable(agent: &Agent, record: &Record) -> Option<AccountVariable> {
    let account = record.launch.account.as_ref()?;
    Some(AccountVariable {
        name: agent.account.variable,
        value: account.named.then(|| account.directory.clone()),
    })
}

/// An update can move a program that was named by its path. It is then looked for on PATH.
fn own_program(record: &Record) -> &str {
    match &record.launch.program {
        Some(path) if Path::new(path).exists() => path,
        _ => &record.command,
    }
}

/// The whole command, with the flags that the user adds.
fn words(program: &str, arguments: Vec<String>, args: &ResumeArgs) -> Vec<OsString> {
    let mut words = vec![OsString::from(program)];
    words.extend(arguments.into_iter().map(OsString::from));
    words.extend(args.flags.iter().cloned());
    words
}

fn missing(record: &Record, given: &[Flag]) -> Vec<String> {
    let mut missing = record.launch.withheld.clone();
    missing.retain(|name| given.iter().all(|flag| flag.name != *name));
    missing
}

/// Where to start. `workplace` is the directory that the conversation itself names.
fn directory(record: &Record, args: &ResumeArgs, workplace: Option<String>) -> Result<PathBuf> {
    if let Some(chosen) = &args.directory {
        let real = real_directory(chosen);
        return real.with_context(|| format!("{} is no directory", show_path(chosen)));
    }
    let recorded = workplace.as_ref().unwrap_or(&record.place.cwd);
    let shown = show_path(recorded);
    let Some(real) = real_directory(Path::new(recorded)) else {
        bail!(Unrestorable(format!("its directory {shown} is gone")));
    };
    // The record holds real paths, so one that now leads to another was replaced by a symlink.
    let flagged = &record.launch.workplace;
    let mut known = [recorded, &record.place.cwd].into_iter().chain(flagged);
    if known.any(|known| real == Path::new(known)) {
        return Ok(real);
    }
    bail!(Unrestorable(format!(
        "its directory {shown} now leads to {} through a symlink",
        show_path(&real)
    )))
}

fn real_directory(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|real| real.is_dir())
}
