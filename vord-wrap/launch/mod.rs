//! From the command line to a running session. Whatever fails of vord's own, the agent still starts.

mod options;
mod program;
mod resumable;
mod session;
mod wiring;

use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use vord::agents::{self, flags::Invocation};
use vord::clock::Moment;
use vord::config::Config;
use vord::env::SESSION_VARIABLE;
use vord::git::Place;
use vord::logging::OrLog;
use vord::record::{Kind, Record};
use vord::store::{Lease, Store};
use vord::text::show_path;

use crate::child::{Child, Variables};
use crate::server::Server;
use crate::settings::Settings;
use crate::supervisor::Inbox;
use crate::warnings::{self, warn};
use crate::{relay, signals};
pub use options::Options;
use program::{Program, TRAIL_VARIABLE};
use session::Session;

const SHELLS: [&str; 13] = [
    "sh", "bash", "zsh", "fish", "dash", "ksh", "mksh", "csh", "tcsh", "nu", "elvish", "xonsh",
    "pwsh",
];
const REMOTES: [&str; 4] = ["ssh", "autossh", "mosh", "et"];

pub fn run(mut options: Options) -> Result<ExitCode> {
    let name = options.command_name();
    let agent = agents::named(&name);
    let Some(program) = Program::find(&options.command[0])? else {
        let hint = agent.map_or_else(
            || "check the name and PATH".to_owned(),
            |agent| format!("install it with `{}`", agent.install_hint()),
        );
        warn(format!(
            "{}: command not found; {hint}",
            show_path(&options.command[0])
        ));
        return Ok(ExitCode::from(127));
    };
    let set = vec![(TRAIL_VARIABLE, program.trail())];
    let mut child = Child {
        program: program.path,
        words: options.command.clone(),
        set,
        unset: Vec::new(),
    };
    let invocation = agent.map_or(Invocation::Interactive, |agent| {
        agent.grammar.invocation(&options.command[1..])
    });
    let store = Store::locate()
        .map_err(|error| warn(format!("{error:#}")))
        .ok();
    let Some(store) = store.filter(|_| invocation != Invocation::Unrelated && !program.is_reentry)
    else {
        return Ok(child.exec().into());
    };
    let on_terminal = invocation == Invocation::Interactive
        && io::stdin().is_terminal()
        && io::stdout().is_terminal();
    if on_terminal {
        options.disguise();
        relay::window::wait_for_foreground();
        child
            .unset
            .extend(agent.map_or(&[][..], |agent| agent.harmful_variables));
    }
    warnings::catch_panics();
    signals::survive_file_size_limit();
    let (config, problems) = Config::load();
    problems.into_iter().for_each(warn);
    let wants_hooks = !options.no_hooks
        && config
            .agents
            .get(&name)
            .and_then(|own| own.hooks)
            .unwrap_or(true);
    let (lease, mut record) = open_record(&options, &config, &store)?;
    resumable::note_launch(&mut record, &options, &config, on_terminal);

    let hooks = agent.is_some() && wants_hooks;
    let settings = Arc::new(Settings {
        config,
        store,
        agent,
        hooks,
        on_terminal,
    });
    child.set.push((SESSION_VARIABLE, record.id.clone().into()));
    let inbox = Inbox::new();
    let server = Server::start(&settings.store, &record.id, inbox.for_server());
    let server = server.inspect_err(|error| warn(format!("{error:#}"))).ok();
    let socket = server.as_ref().map(|server| server.path().to_owned());
    // Half-wired is better than nothing for a new session, but a resume promises the whole.
    if let Err(error) = wiring::wire(&mut child, &settings, agent, socket) {
        if options.continues.is_some() {
            return Err(error.context("nothing was started"));
        }
        warn(format!("{error:#}; {name} runs without vord's hooks"));
    }
    let exit = match Session::open(&settings, lease, record, server, inbox) {
        Ok(session) => session.run(&child),
        Err(error) => session::run_bare(&child, &format!("{error:#}")),
    };
    Ok(exit.into())
}

/// The agent's variables that depend on the session that its leader has opened.
pub fn variables_in_new_session() -> Variables {
    match program::trail_in_new_session().or_log("renew the launch's trail") {
        Some(trail) => vec![(TRAIL_VARIABLE, trail.into())],
        None => Vec::new(),
    }
}

fn open_record(options: &Options, config: &Config, store: &Store) -> Result<(Lease, Record)> {
    let name = options.command_name();
    let kind = match name.as_str() {
        name if agents::named(name).is_some() => Kind::Agent,
        name if SHELLS.contains(&name) => Kind::Shell,
        name if REMOTES.contains(&name) => Kind::Remote,
        name if config.agents.contains_key(name) => Kind::Agent,
        _ => Kind::Command,
    };
    let mut record = Record::new(&name, kind, Moment::now());
    let lease = match &options.continues {
        None => store.lease(&record.id),
        Some(id) => {
            let (lease, before) = store
                .reclaim(id)
                .inspect_err(|_| yield_to_winner(store, id))?;
            resumable::carry_over(&mut record, before);
            lease
        }
    };
    record.name = options
        .name
        .as_deref()
        .and_then(|name| vord::text::excerpt(name, 120))
        .or(record.name);
    record.place = Place::of(&std::env::current_dir().unwrap_or_default());
    record.terminal = vord::jump::current_terminal();
    if let Some(outer) = vord::env::own_session()
        .and_then(|id| store.session(&id))
        .filter(|outer| outer.alive)
    {
        let is_agent = outer.record.kind == Kind::Agent || outer.record.about.guest.is_some();
        if is_agent {
            record.parent = Some(outer.record.id);
        } else {
            (record.parent, record.host) = (outer.record.parent, Some(outer.record.id));
        }
    }
    Ok((lease, record))
}

/// Of two resumes at once, the loser goes to the session that the winner has started.
fn yield_to_winner(store: &Store, id: &str) {
    if store.is_locked(id)
        && let Ok(history) = vord::env::sibling("vord-history")
    {
        let _ = std::process::Command::new(history)
            .args(["resume", id])
            .exec();
    }
}
