//! What the command line runs: which agent, behind which launcher, and with which arguments.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Result, ensure};
use vord::agents::flags::{Grammar, Invocation, Takes};
use vord::agents::{self, Agent};
use vord::config::{AgentConfig, Config};
use vord::process::is_shell;
use vord::record::{Account, Kind};

use super::env_prefix::EnvPrefix;
use super::options::Options;
use crate::warnings::warn;

const REMOTES: [&str; 4] = ["ssh", "autossh", "mosh", "et"];

/// The command line, taken apart.
pub struct Target {
    /// The agent's name, or else the command's.
    pub name: String,
    pub kind: Kind,
    /// `None` unless it is a bundled agent.
    pub agent: Option<&'static Agent>,
    pub env: EnvPrefix,
    /// The program as it was typed. A launcher's own arguments follow it.
    pub command: Vec<OsString>,
    /// The agent's own.
    pub arguments: Vec<OsString>,
}

impl Target {
    pub fn of(options: &Options, config: &Config) -> Result<Self> {
        let named = options.agent.as_deref();
        if let Some(name) = named {
            ensure!(is_agent(name, config), "--as {}", unknown_agent(name));
        }
        if let Some((env, words)) = EnvPrefix::split(&options.command) {
            let target = Self::new(words, named, config);
            if target.kind == Kind::Agent {
                return Ok(Self { env, ..target });
            }
        }
        Ok(Self::new(&options.command, named, config))
    }

    /// `words` is not empty.
    fn new(words: &[OsString], named: Option<&str>, config: &Config) -> Self {
        let typed = base_name(&words[0]);
        let name = named.or_else(|| configured_agent(&typed, config));
        let name = name.unwrap_or(&typed).to_owned();
        let agent = agents::named(&name);
        let length = if name == typed {
            1
        } else {
            launcher_length(words, &name, agent)
        };
        let (command, arguments) = words.split_at(length);
        Self {
            kind: kind(&name, config),
            name,
            agent,
            env: EnvPrefix::default(),
            command: command.to_vec(),
            arguments: arguments.to_vec(),
        }
    }

    /// The name of the program that is run, without its directory.
    pub fn program_name(&self) -> String {
        base_name(&self.command[0])
    }

    pub fn has_launcher(&self) -> bool {
        self.program_name() != self.name
    }

    pub fn grammar(&self) -> Grammar {
        self.agent.map_or(Grammar::EMPTY, |agent| agent.grammar)
    }

    pub fn invocation(&self) -> Invocation {
        self.grammar().invocation(&self.arguments)
    }

    /// The account that the agent gets, unless a launcher moves it.
    pub fn account(&self) -> Option<Account> {
        let cwd = std::env::current_dir().unwrap_or_default();
        let place = &self.agent?.account;
        Some(place.resolve(&cwd, |name| self.env.variable(name)))
    }

    /// Whether the config allows quota readings.
    pub fn allows_quota(&self, config: &Config) -> bool {
        self.switch(config, |agent| agent.quota).unwrap_or(true)
    }

    /// Whether the config allows hooks.
    pub fn allows_hooks(&self, config: &Config) -> bool {
        let wiring = self.agent.and_then(|agent| agent.wiring);
        let wanted = self.switch(config, |agent| agent.hooks);
        wanted.unwrap_or(wiring.is_none_or(|wiring| wiring.is_usual()))
    }

    /// Whether a launch with or without `hooks` is to have vord's tools.
    pub fn gets_tools(&self, config: &Config, hooks: bool) -> bool {
        let Some(tools) = self.agent.and_then(|agent| agent.tools) else {
            return false;
        };
        let wanted = self.switch(config, |agent| agent.tools);
        wanted.unwrap_or(tools.are_usual()) && (hooks || !tools.need_hooks())
    }

    /// A key of `[agents.NAME]`. A launcher's own comes before its agent's.
    fn switch(&self, config: &Config, key: fn(&AgentConfig) -> Option<bool>) -> Option<bool> {
        let setting = |name: &str| key(config.agents.get(name)?);
        setting(&self.program_name()).or_else(|| setting(&self.name))
    }
}

fn base_name(word: &OsStr) -> String {
    let name = Path::new(word).file_name().unwrap_or(word);
    name.to_string_lossy().into_owned()
}

fn is_agent(name: &str, config: &Config) -> bool {
    agents::named(name).is_some() || config.agents.contains_key(name)
}

fn unknown_agent(name: &str) -> String {
    let bundled: Vec<&str> = agents::ALL.iter().map(|agent| agent.name).collect();
    let bundled = bundled.join(", ");
    format!("'{name}' is no known agent; name one of {bundled}, or one from the config")
}

/// The agent that the config's `as` names for a command.
fn configured_agent<'a>(command: &str, config: &'a Config) -> Option<&'a str> {
    let name = config.agents.get(command)?.launches.as_deref()?;
    if !is_agent(name, config) {
        warn(format!("agents.{command}.as: {}", unknown_agent(name)));
        return None;
    }
    Some(name)
}

fn kind(name: &str, config: &Config) -> Kind {
    if is_shell(name) {
        Kind::Shell
    } else if REMOTES.contains(&name) {
        Kind::Remote
    } else if is_agent(name, config) {
        Kind::Agent
    } else {
        Kind::Command
    }
}

/// How many of the words are the launcher's. They reach up to one that names the agent, as in
/// `direnv exec . AGENT`. Without such a word the launcher is the first, or a shell and its script.
fn launcher_length(words: &[OsString], name: &str, agent: Option<&Agent>) -> usize {
    let grammar = agent.map_or(Grammar::EMPTY, |agent| agent.grammar);
    for index in 1..words.len() {
        let flag = grammar.takes(&words[index - 1].to_string_lossy());
        let is_value = flag.is_some_and(|takes| takes != Takes::Nothing);
        if !is_value && names_agent(&words[index], name, agent) {
            return index + 1;
        }
    }
    let runs_script = words.len() > 1 && is_shell(&base_name(&words[0]));
    if runs_script { 2 } else { 1 }
}

/// Whether a word is the agent's command or its package, with or without a version.
fn names_agent(word: &OsStr, name: &str, agent: Option<&Agent>) -> bool {
    let Some(word) = word.to_str() else {
        return false;
    };
    // A prompt may end in a path of that name.
    if word.contains(char::is_whitespace) {
        return false;
    }
    let package = match word.rsplit_once('@') {
        Some((package, _version)) if !package.is_empty() => package,
        _ => word,
    };
    base_name(word.as_ref()) == name || agent.is_some_and(|agent| agent.package == package)
}
