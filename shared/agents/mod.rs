//! All that vord knows of each bundled agent. Nothing outside an agent's folder knows its name, its
//! hook fields or its modes. docs/architecture.md tells how to add one.

mod account;
mod box_queue;
pub mod conversations;
pub mod dialogue;
mod exported;
pub mod files;
pub mod flags;
pub mod notes;
mod patch;
mod profiles;
mod protocol;
pub mod shims;
mod subjects;
pub mod tools;
pub mod unwrapped;
pub mod wiring;

mod claude;
mod codex;
mod copilot;
mod gemini;
mod kimi;
mod opencode;

use std::ffi::OsString;

use anyhow::Result;

pub use account::AccountPlace;
pub use profiles::{guest_profiles, profile};

use crate::record::{Freedom, Record};
use crate::store::Store;
use crate::tools::tool_server;
use crate::tracker::Adapter;
use crate::typing::Keyboard;
use crate::typing::boxes::BoxStyle;
use conversations::Conversations;
use files::{Clues, SessionFile};
use flags::Grammar;
use notes::Notes;
use tools::Tools;
use unwrapped::Search;
use wiring::Wiring;

pub static ALL: &[&Agent] = &[
    &claude::CLAUDE,
    &codex::CODEX,
    &kimi::KIMI,
    &gemini::GEMINI,
    &opencode::OPENCODE,
    &copilot::COPILOT,
];

pub fn named(name: &str) -> Option<&'static Agent> {
    ALL.iter().copied().find(|agent| agent.name == name)
}

/// A bundled agent: the data that gives it a light, then the capabilities that it may lack.
pub struct Agent {
    /// The name of its command.
    pub name: &'static str,
    /// The name that it gives in OSC 7501.
    pub app: &'static str,
    /// The npm package that installs it.
    pub package: &'static str,
    pub account: AccountPlace,
    pub grammar: Grammar,
    /// Its screen rules and wordings, as TOML.
    pub rules: &'static str,
    pub new_adapter: fn() -> Box<dyn Adapter>,
    /// Finds the files that tell of the running session.
    pub files: fn(&Clues) -> Vec<SessionFile>,
    /// Variables that an interactive session must not inherit.
    pub harmful_variables: &'static [&'static str],
    /// The marks for work and for rest that it drops from its title once its OSC 7501 query is
    /// answered.
    pub title_marks: Option<[&'static str; 2]>,
    /// Variables that it sets for the commands that it runs.
    pub tool_variables: &'static [&'static str],
    /// The modes in which it acts without permission checks.
    pub free_modes: &'static [(&'static str, Freedom)],
    /// How vord types into it.
    pub keyboard: Option<Keyboard>,
    /// How its boxes are answered. Without it, they can only be read.
    pub boxes: Option<&'static BoxStyle>,
    /// Finds its sessions that run without a wrapper.
    pub unwrapped: Option<fn(&mut Search)>,
    /// How it is given hooks.
    pub wiring: Option<&'static dyn Wiring>,
    /// How notes reach its model, and how its edits are guarded.
    pub notes: Option<&'static dyn Notes>,
    /// How it is given vord's tools.
    pub tools: Option<&'static dyn Tools>,
    /// How its saved conversations are read and continued.
    pub conversations: Option<&'static dyn Conversations>,
    /// Its adapter passes on how much of the account's quota is used.
    pub quota: Option<QuotaSource>,
}

/// The capability to tell quota.
pub struct QuotaSource {
    /// What a session must have for it, to follow the words "it needs".
    pub needs: &'static str,
    /// What to add to an interactive launch with hooks. The wiring has installed their files.
    pub arguments: fn(&Store) -> Vec<OsString>,
}

impl Agent {
    pub fn install_hint(&self) -> String {
        format!("npm install -g {}", self.package)
    }

    /// Writes the files that its hooks need, for the account that a session uses.
    pub fn install_hooks(&self, store: &Store, record: &Record) -> Result<()> {
        match self.wiring {
            Some(wiring) => wiring.install(store, &self.account.directory_of(record)),
            None => Ok(()),
        }
    }

    /// The same for its tools.
    pub fn install_tools(&self, store: &Store, record: &Record) -> Result<()> {
        match self.tools {
            Some(tools) => {
                tools.install(store, &self.account.directory_of(record), &tool_server()?)
            }
            None => Ok(()),
        }
    }
}
