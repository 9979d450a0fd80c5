//! From the command line to a running session. Whatever part of vord fails, the agent starts.

mod env_prefix;
mod options;
mod parent;
mod program;
mod restart;
mod resumable;
mod session;
mod target;
mod wiring;

use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::sync::Arc;

use anyhow::{Context, Result};
use vord::agents::flags::Invocation;
use vord::clock::{Millis, Moment, SECOND};
use vord::config::Config;
use vord::env::SESSION_VARIABLE;
use vord::git::Place;
use vord::logging::OrLog;
use vord::record::Record;
use vord::store::{Lease, Store};
use vord::text::{excerpt, show_path};

use crate::child::{Child, Exit, Variables};
use crate::server::Server;
use crate::settings::Settings;
use crate::supervisor::EventQueue;
use crate::warnings::{self, warn};
use crate::{relay, signals};
pub use options::Options;
use program::{Program, TRAIL_VARIABLE};
use session::Session;
use target::Target;

const MAX_NAME_CHARS: usize = 120;
/// An agent that refuses its arguments has done so by now.
const REFUSES_WITHIN: Millis = 15 * SECOND;

pub fn run(options: &Options) -> Result<ExitCode> {
    let (config, problems) = Config::load();
    let target = Target::of(options, &config)?;
    let Some(program) = Program::find(&target)? else {
        return Ok(not_found(&target));
    };
    let words = [&target.command[..], &target.arguments[..]].concat();
    let mut child = Child::new(program.path.clone(), words);
    target.env.apply(&mut child);
    child.set(TRAIL_VARIABLE, program.trail());

    let invocation = match target.invocation() {
        // A resume may attach to a conversation, with a subcommand that starts none.
        Invocation::Unrelated if options.continues.is_some() => Invocation::Interactive,
        invocation => invocation,
    };
    let is_probe = vord::env::variable(wiring::PROBE_VARIABLE).is_some();
    if invocation == Invocation::Unrelated || program.is_reentry || is_probe {
        return Ok(child.exec().into());
    }
    let store = match Store::locate() {
        Ok(store) => store,
        Err(error) => return Ok(session::run_bare(&child, &format!("{error:#}")).into()),
    };
    let on_terminal = invocation == Invocation::Interactive
        && io::stdin().is_terminal()
        && io::stdout().is_terminal();
    if on_terminal {
        options.rename_for_tmux(&target.name);
        relay::window::wait_for_foreground();
        for name in target
            .agent
            .iter()
            .flat_map(|agent| agent.harmful_variables)
        {
            child.unset(name);
        }
    }
    warnings::catch_panics();
    signals::survive_file_size_limit();
    problems.into_iter().for_each(warn);
    let hooks = target.agent.is_some_and(|agent| agent.wiring.is_some())
        && !options.no_hooks
        && target.allows_hooks(&config)
        && !wiring::is_still_refused(&child, &target, &store);
    let quota = target.allows_quota(&config);
    let tools = target.gets_tools(&config, hooks);
    let settings = Arc::new(Settings {
        config,
        store,
        agent: target.agent,
        hooks,
        tools,
        on_terminal,
        quota,
    });
    run_session(options, &target, &settings, child).map(ExitCode::from)
}

fn not_found(target: &Target) -> ExitCode {
    let hint = match target.agent {
        Some(agent) if !target.has_launcher() => {
            format!("install it with `{}`", agent.install_hint())
        }
        _ => "check the name and PATH".to_owned(),
    };
    let command = show_path(&target.command[0]);
    warn(format!("{command}: command not found; {hint}"));
    ExitCode::from(127)
}

fn run_session(
    options: &Options,
    target: &Target,
    settings: &Arc<Settings>,
    mut child: Child,
) -> Result<Exit> {
    let (lease, mut record) = open_record(options, target, settings)?;
    record.launch.skips_checks = wiring::skips_checks(&child, target, &settings.store);
    let id = record.id.clone();
    child.set(SESSION_VARIABLE, &id);
    let queue = EventQueue::new();
    let server = Server::start(&settings.store, &id, queue.for_server());
    let server = server.inspect_err(|error| warn(format!("{error:#}"))).ok();
    let socket = server.as_ref().map(Server::path);
    // Half-wired is better than nothing for a new session, but a resume promises the whole.
    if let Err(error) = wiring::wire(&mut child, target, settings, socket) {
        if options.continues.is_some() {
            return Err(error.context("nothing was started"));
        }
        let name = &target.name;
        warn(format!("{error:#}; {name} runs without vord's hooks"));
    }
    let exit = match Session::open(settings, lease, record, server, queue) {
        Ok(session) => session.run(&child),
        Err(error) => session::run_bare(&child, &format!("{error:#}")),
    };
    if exit == Exit::Code(1)
        && settings.hooks
        && never_came_up(&settings.store, &id)
        && wiring::was_refused(&child, target, &settings.store)
    {
        let mut again = options.clone();
        again.no_hooks = true;
        // The record has it, and the name may mean another session by now.
        again.parent = None;
        again.continues = Some(id);
        again.restart_as(&target.name)?;
    }
    Ok(exit)
}

/// Whether a session that has just ended was short, and its agent gave no sign of life. Nothing is
/// then done twice if it is started again.
fn never_came_up(store: &Store, id: &str) -> bool {
    let Some(session) = store.session(id) else {
        return false;
    };
    let facts = &session.record.facts;
    let was_short = Moment::now().since(facts.started) < REFUSES_WITHIN;
    was_short && facts.ready.is_none()
}

/// The agent's variables that depend on the session that its leader has opened.
pub fn variables_in_new_session() -> Variables {
    match program::trail_in_new_session().or_log("renew the launch's trail") {
        Some(trail) => vec![(TRAIL_VARIABLE, trail.into())],
        None => Vec::new(),
    }
}

fn open_record(options: &Options, target: &Target, settings: &Settings) -> Result<(Lease, Record)> {
    let store = &settings.store;
    let mut record = Record::new(&target.name, target.kind, Moment::now());
    record.launch = resumable::launch(options, target, &settings.config, settings.on_terminal);
    let mut named_parent = None;
    if let Some(query) = &options.parent {
        named_parent = Some(parent::named(store, query).context("--parent")?);
    }
    let lease = match &options.continues {
        None => store.lease(&record.id),
        Some(id) => {
            let (lease, before) = store
                .reclaim(id)
                .inspect_err(|_| yield_to_winner(store, id))?;
            named_parent = named_parent.or_else(|| parent::kept(store, &before));
            resumable::carry_over(&mut record, before, target);
            lease
        }
    };
    if let Some(name) = &options.name {
        record.name = excerpt(name, MAX_NAME_CHARS).or(record.name);
    }
    record.place = Place::of(&std::env::current_dir().unwrap_or_default());
    record.terminal = vord::jump::current_terminal();
    parent::note(&mut record, store, named_parent);
    Ok((lease, record))
}

/// Of two resumes at once, the loser goes to the session that the winner has started.
fn yield_to_winner(store: &Store, id: &str) {
    if store.is_locked(id)
        && let Ok(history) = vord::env::sibling("vord-history")
    {
        let error = Command::new(history).args(["resume", id]).exec();
        log::warn!("cannot start vord-history: {error}");
    }
}
