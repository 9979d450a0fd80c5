//! Decides what a resume would start, and where. It changes nothing.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use vord::agents::conversations::{Conversations, Resumption, Transcript};
use vord::agents::flags::Grammar;
use vord::agents::{self, Agent};
use vord::answers::{Exports, Held};
use vord::config::Config;
use vord::record::{Flag, Kind, Record};
use vord::store::{Session, Store};
use vord::text::is_identifier;

use super::conversation::{Finder, Found, Question, was_in};
use super::directory::directory;
use super::modes::Modes;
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
pub struct Plan {
    pub directory: PathBuf,
    pub account: Option<AccountVariable>,
    /// The agent that the command starts, if the command is a launcher.
    pub launched: Option<String>,
    /// The command and its arguments.
    pub words: Vec<OsString>,
    pub conversation: Option<String>,
    /// The session was never in this conversation, so the record's mode is not its mode.
    pub is_foreign: bool,
    /// What the last launch had that is neither stored nor given again.
    pub missing: Vec<String>,
}

impl Plan {
    /// Runs what the session ran, with other arguments.
    fn new(record: &Record, directory: PathBuf, arguments: Vec<String>, args: &ResumeArgs) -> Self {
        let has_launcher = !record.launch.launcher.is_empty();
        Self {
            directory,
            account: account_variable(record),
            launched: has_launcher.then(|| record.command.clone()),
            words: words(record.own_command(), arguments, args),
            conversation: None,
            is_foreign: false,
            missing: Vec::new(),
        }
    }
}

/// The variable that leads an agent to the session's account.
pub struct AccountVariable {
    pub name: &'static str,
    /// `None` if it must be unset.
    pub value: Option<String>,
}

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
        if self.config.has_resume_for(&record.command) {
            return self.configured(record, args, id).map(Step::Start);
        }
        let agent = agents::named(&record.command);
        let conversations = agent.and_then(|agent| agent.conversations);
        let exports = Exports::of(record)?;
        let exported = exports.as_ref().map(|it| exported(it, record, id));
        let exported = exported.transpose()?;
        let held = exported.as_ref().or(self.transcripts.of(record));
        let (Some(agent), Some(conversations), Some(held)) = (agent, conversations, held) else {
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
            Found::Running { id, arguments } => Step::Start(attach(id, arguments, record, args)?),
            Found::Open(holder) => Step::Jump(holder),
            Found::Unclear(question) => Step::Ask(question),
        })
    }

    /// An agent whose `resume` command is in the config.
    fn configured(&self, record: &Record, args: &ResumeArgs, id: Option<&str>) -> Result<Plan> {
        let name = &record.command;
        let settings = self.config.agents.get(name).cloned().unwrap_or_default();
        let (program, template) = settings
            .resume
            .split_first()
            .filter(|(_, template)| template.iter().any(|word| word.contains("{id}")))
            .with_context(|| {
                format!("the config has no `resume` command with {{id}} under [agents.{name}]")
            })?;
        let id =
            id.context("its conversation's id was never seen; give it with --conversation ID")?;
        let mut arguments: Vec<String> = template
            .iter()
            .map(|word| word.replace("{id}", id))
            .collect();
        let is_foreign = is_foreign(record, id);
        let mode = record.about.mode.as_deref().filter(|_| !is_foreign);
        let modes = Modes(&settings.modes);
        arguments.extend(modes.arguments(mode, args)?);
        let mut plan = Plan::new(
            record,
            directory(record, args, None)?,
            arguments.clone(),
            args,
        );
        if program != name {
            plan.launched = None;
            plan.words = words(vec![program.clone()], arguments, args);
        }
        let supplied = [Grammar::EMPTY.parse(&args.flags), modes.flags()].concat();
        plan.missing = missing(record, &supplied);
        // Flags were stored if the session began before the config had this command.
        let stored = record.launch.flags.iter().map(|flag| flag.name.clone());
        plan.missing
            .extend(stored.filter(|name| !plan.words.contains(&name.into())));
        plan.is_foreign = is_foreign;
        plan.conversation = Some(id.to_owned());
        Ok(plan)
    }
}

/// The conversation with this id, or else those that the session could have had.
fn exported(exports: &Exports, record: &Record, id: Option<&str>) -> Result<Held> {
    let transcripts = match id {
        Some(id) => vec![exports.export(record, id)?],
        None if record.facts.had_turn => exports.candidates(record)?,
        None => Vec::new(),
    };
    let by_id = transcripts.into_iter().map(|it| (it.id.clone(), it));
    Ok(by_id.collect())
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
    let directory = directory(record, args, None)?;
    Ok(Plan::new(record, directory, arguments, args))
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
    let is_foreign = is_foreign(record, &transcript.id);
    let directory = directory(record, args, conversations.workplace(transcript))?;
    let arguments = conversations.resume(Resumption {
        transcript,
        mode: record.about.mode.as_deref(),
        is_foreign,
        flags: flags_that_stay(agent.grammar, record, &given),
        given: &given,
        elsewhere: args.directory.is_some().then_some(&directory),
    })?;
    Ok(Plan {
        conversation: Some(transcript.id.clone()),
        is_foreign,
        missing: missing(record, &given),
        ..Plan::new(record, directory, arguments, args)
    })
}

/// A conversation that runs on has its flags still, so none is missing and none can be added.
fn attach(id: String, arguments: Vec<String>, record: &Record, args: &ResumeArgs) -> Result<Plan> {
    ensure!(
        args.flags.is_empty(),
        "{} still runs its conversation in the background, so no flag can be added",
        record.command
    );
    Ok(Plan {
        is_foreign: is_foreign(record, &id),
        conversation: Some(id),
        ..Plan::new(record, directory(record, args, None)?, arguments, args)
    })
}

/// Whether the session is known to have had only other conversations.
fn is_foreign(record: &Record, id: &str) -> bool {
    record.about.conversation.is_some() && !was_in(record, id)
}

/// The stored flags that the `given` ones do not replace.
fn flags_that_stay(grammar: Grammar, record: &Record, given: &[Flag]) -> Vec<Flag> {
    let is_given = |flag: &Flag| given.iter().any(|new| new.name == flag.name);
    let mut flags = record.launch.flags.clone();
    flags.retain(|flag| grammar.accumulates(&flag.name) || !is_given(flag));
    flags
}

fn account_variable(record: &Record) -> Option<AccountVariable> {
    let account = record.launch.account.as_ref()?;
    Some(AccountVariable {
        name: agents::named(&record.command)?.account.variable,
        value: account.named.then(|| account.directory.clone()),
    })
}

/// The whole command line, with the flags that the user adds.
fn words(command: Vec<String>, arguments: Vec<String>, args: &ResumeArgs) -> Vec<OsString> {
    let own = command.into_iter().chain(arguments).map(OsString::from);
    own.chain(args.flags.iter().cloned()).collect()
}

/// What was withheld, and is neither among the `given` flags nor a variable that the agent will
/// inherit.
fn missing(record: &Record, given: &[Flag]) -> Vec<String> {
    let inherits = record.launch.env.first().is_none_or(|word| word != "-i");
    let is_supplied = |name: &String| {
        let is_inherited = inherits && vord::env::variable(name).is_some();
        is_inherited || given.iter().any(|flag| flag.name == *name)
    };
    let mut missing = record.launch.withheld.clone();
    missing.retain(|name| !is_supplied(name));
    missing
}
