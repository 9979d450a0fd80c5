//! Gives the agent its hooks and tools, and the variables that lead them back here.
//!
//! A policy can make an agent refuse to start with hooks. That shows only as a launch that fails at
//! once. The agent is then asked for the cause, and a marker has later launches ask first.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use vord::agents::wiring::{Start, Wiring};
use vord::disk;
use vord::env::{HOOK_VARIABLE, SOCKET_VARIABLE, sibling};
use vord::logging::OrLog;
use vord::record::fingerprint;
use vord::store::Store;
use vord::text::show_path;
use vord::tools::tool_server;

use super::target::Target;
use crate::child::Child;
use crate::settings::Settings;
use crate::warnings::warn;

/// Set while an agent is only asked something. A shim or launcher may then lead to another
/// vord-wrap, which must open no session, or that one could ask in its turn without end.
pub const PROBE_VARIABLE: &str = "VORD_PROBE";

/// `socket` is where the session's server listens, if it has one.
pub fn wire(
    child: &mut Child,
    target: &Target,
    settings: &Settings,
    socket: Option<&Path>,
) -> Result<()> {
    // An outer session's hooks must not be called from in here.
    child.unset(SOCKET_VARIABLE);
    child.unset(HOOK_VARIABLE);
    let hook = sibling("vord-hook")?;
    if let Some(path) = hook
        .parent()
        .and_then(|binaries| path_with(binaries, target))
    {
        child.set("PATH", path);
    }
    let Some(agent) = AgentLaunch::of(target, &settings.store) else {
        return Ok(());
    };
    let mut connected = Ok(());
    if settings.hooks {
        connected = agent.connect(child, &hook, socket);
    }
    // Some additions are needed even when the hooks have failed.
    let hooks = settings.hooks && connected.is_ok();
    let mut additions = agent.ask(child, hooks, |start| agent.wiring.wire(start));
    // What has stopped the hooks would stop the tools, and is reported once.
    if connected.is_ok() {
        match agent.connect_tools(child, settings, socket) {
            Ok(arguments) => additions.arguments.extend(arguments),
            Err(error) => warn(format!(
                "{error:#}; {} runs without vord's tools",
                target.name
            )),
        }
    }
    let at = target.command.len();
    // A print run would take longer with them.
    let source = target.agent.and_then(|agent| agent.quota.as_ref());
    if let Some(source) = source
        && hooks
        && settings.quota
        && settings.on_terminal
    {
        let arguments = (source.arguments)(&settings.store);
        child.words.splice(at..at, arguments);
    }
    child.words.splice(at..at, additions.arguments);
    for (name, value) in additions.variables {
        child.set(name, value);
    }
    connected
}

/// Whether the agent has refused hooks before, and still does. The user is told.
pub fn is_still_refused(child: &Child, target: &Target, store: &Store) -> bool {
    let Some(agent) = AgentLaunch::of(target, store) else {
        return false;
    };
    agent.refusal_marker().exists() && agent.check_refusal(child)
}

/// Whether the launch has turned off permission checks in a way that the agent does not tell of.
pub fn skips_checks(child: &Child, target: &Target, store: &Store) -> bool {
    AgentLaunch::of(target, store)
        .is_some_and(|agent| agent.ask(child, false, |start| agent.wiring.skips_checks(start)))
}

/// Whether the hooks are why the agent did not start. The user is told.
pub fn was_refused(child: &Child, target: &Target, store: &Store) -> bool {
    AgentLaunch::of(target, store).is_some_and(|agent| agent.check_refusal(child))
}

/// The launch of an agent that can take hooks.
struct AgentLaunch<'a> {
    wiring: &'static dyn Wiring,
    target: &'a Target,
    store: &'a Store,
    account: PathBuf,
}

impl<'a> AgentLaunch<'a> {
    fn of(target: &'a Target, store: &'a Store) -> Option<Self> {
        Some(Self {
            wiring: target.agent?.wiring?,
            target,
            store,
            account: target.account()?.directory.into(),
        })
    }

    /// Installs the hooks, and leads them to the socket.
    fn connect(&self, child: &mut Child, hook: &Path, socket: Option<&Path>) -> Result<()> {
        ensure!(hook.exists(), "{} is missing", show_path(hook));
        let socket = socket.context("there is no socket")?;
        self.wiring.install(self.store, &self.account)?;
        child.set(SOCKET_VARIABLE, socket);
        child.set(HOOK_VARIABLE, hook);
        Ok(())
    }

    /// Installs the tools and leads them to the socket, or else withdraws them. Returns the
    /// arguments for the agent.
    fn connect_tools(
        &self,
        child: &mut Child,
        settings: &Settings,
        socket: Option<&Path>,
    ) -> Result<Vec<OsString>> {
        let Some(tools) = self.target.agent.and_then(|agent| agent.tools) else {
            return Ok(Vec::new());
        };
        if !settings.tools {
            // A launch without hooks leaves the agent's files alone.
            if settings.hooks {
                tools.withdraw(&self.account)?;
            }
            return Ok(Vec::new());
        }
        let server = tool_server()?;
        let socket = socket.context("there is no socket")?;
        tools.install(self.store, &self.account, &server)?;
        child.set(SOCKET_VARIABLE, socket);
        Ok(self.ask(child, settings.hooks, |start| {
            tools.arguments(start, &server)
        }))
    }

    /// Puts a question about this launch to the agent's folder.
    fn ask<T>(&self, child: &Child, hooks: bool, question: impl FnOnce(&Start) -> T) -> T {
        let command = || {
            let mut command = Command::new(&child.program);
            command.args(&self.target.command[1..]);
            child.pass_environment(&mut command);
            command.env(PROBE_VARIABLE, "1");
            command
        };
        question(&Start {
            command: &command,
            arguments: &self.target.arguments,
            account: &self.account,
            store: self.store,
            hooks,
        })
    }

    /// Asks the agent, and keeps the marker up to date.
    fn check_refusal(&self, child: &Child) -> bool {
        let marker = self.refusal_marker();
        let Some(cause) = self.ask(child, true, |start| self.wiring.refusal(start)) else {
            disk::remove(&marker).or_log("forget a refusal of the hooks");
            return false;
        };
        disk::open(&marker).or_log("note a refusal of the hooks");
        let name = &self.target.name;
        let section = self.target.program_name();
        warn(format!(
            "{name} runs without vord's hooks, because {cause}; \
             `hooks = false` under [agents.{section}] in the config ends this notice"
        ));
        true
    }

    /// A policy may come with the account, which a launcher may choose.
    fn refusal_marker(&self) -> PathBuf {
        let launch = format!("{} {}", self.target.program_name(), self.account.display());
        let key = format!("refuses-hooks-{:08x}", fingerprint(&launch));
        self.store.probe_file(&self.target.name, &key)
    }
}

/// The command's PATH with vord's binaries, unless it has them. They go at the end, so that they
/// hide nothing of the user's.
fn path_with(binaries: &Path, target: &Target) -> Option<OsString> {
    let mut path: Vec<PathBuf> = std::env::split_paths(&target.env.variable("PATH")?).collect();
    if path.iter().any(|directory| directory == binaries) {
        return None;
    }
    path.push(binaries.to_owned());
    std::env::join_paths(path).ok()
}
