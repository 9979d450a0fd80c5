//! The command line.

use anyhow::{Result, bail};
use clap::{Parser, Subcommand};
use vord::sources::hosts::SERVE_COMMAND;

use crate::actions::Targets;
use crate::formats::Output;
use crate::requests::RELAYED_COMMAND;
use crate::selection::Scope;
use crate::{actions, explain, hosts, init, quota, respond, tmux, wait};

const EXAMPLES: &str = "Examples:
  vord-status                             who needs me?
  vord-status --watch                     the same, live, with keys to jump and peek
  vord-status --project --group branch    this repository, with a light for each branch
  vord-status --format line --template '{counts} {title:20}'
  vord-status jump                        go to the agent that has waited longest
  vord-status wait api --until done,needs_you --timeout 10m
  vord-status quota                       how much of each plan is used
  vord-status --watch --host build        also the agents on that host, over ssh
  vord-status answer build:api yes        a session on it
  vord-status --watch --alerts --hosts    alerts for those, and for agents that have no wrapper
  vord-status init tmux                   the lines for tmux.conf

SESSION is an id, the start of one, or a name; HOST:SESSION is one on another host. Inside a wrapped
session it defaults to that session.";

const INIT_EXAMPLES: &str = r#"Examples:
  vord-status init tmux >> ~/.tmux.conf
  eval "$(vord-status init zsh)"          in ~/.zshrc; the same for bash
  vord-status init fish | source          in config.fish

Each snippet starts with a comment that says where it goes."#;

/// Shows which of your coding agents needs you
#[derive(Default, Parser)]
#[command(name = "vord-status", version, after_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Options {
    #[command(subcommand)]
    pub action: Option<Action>,
    /// Keep showing changes: a live view on a terminal, else a line for each
    #[arg(short, long)]
    pub watch: bool,
    /// Alert for the sessions that no wrapper here does: unwrapped agents, and those on other hosts
    #[arg(long, requires = "watch")]
    pub alerts: bool,
    #[command(flatten)]
    pub scope: Scope,
    #[command(flatten)]
    pub output: Output,
}

/// A subcommand.
#[derive(Subcommand)]
pub enum Action {
    /// Print a session's screen, and its open box in full
    Peek(respond::peek::Options),
    /// Answer a session's open box
    Answer(respond::answer::Options),
    /// Give a session a prompt
    Send(respond::send::Options),
    /// Interrupt a session's turn
    #[command(after_help = respond::EXIT_CODES)]
    Stop {
        /// An id, the start of one, or a name
        session: String,
    },
    /// Wait until a session no longer works, or is in one of some states
    Wait(wait::Options),
    /// Go to a session's terminal
    Jump {
        /// Without one, the next session that is owed attention
        session: Option<String>,
        /// Exit 1 unless a session has been brought to the front
        #[arg(long)]
        strict: bool,
        #[command(flatten)]
        hosts: hosts::Options,
    },
    /// Show why a session has its state, or how an error text is read
    Explain(explain::Options),
    /// Show how much of each account's quota is used
    Quota(quota::command::Options),
    /// Declare what a session is doing; meant for the agent itself
    Set(actions::Declare),
    /// Mark a session's result and flag as seen
    Seen {
        #[command(flatten)]
        targets: Targets,
        /// Every live session
        #[arg(long, conflicts_with = "sessions")]
        all: bool,
    },
    /// Set a session aside: it turns grey and silent
    Park(Targets),
    /// Bring a parked session back
    Unpark(Targets),
    /// Wave away a result, an error or a crash
    Dismiss(Targets),
    /// Name a session
    #[command(allow_missing_positional = true)]
    Rename {
        /// Without one, the session that this runs in
        session: Option<String>,
        /// An empty name gives the title back to the agent
        name: String,
    },
    /// Print the snippet that puts the light in a bar or a prompt
    #[command(after_help = INIT_EXAMPLES)]
    Init {
        /// The bar or prompt
        #[arg(value_enum)]
        target: init::Target,
    },
    /// Check the installation, and name the remedy for each fault
    Doctor {
        /// Also send a test alert on each channel that is on
        #[arg(long)]
        alert: bool,
    },
    /// The jobs that the tmux snippet runs
    #[command(subcommand, hide = true)]
    Tmux(tmux::Job),
    /// Answer the requests of a vord-status on another machine
    #[command(name = SERVE_COMMAND, hide = true)]
    Serve,
    /// Carry out one of them
    #[command(name = RELAYED_COMMAND, hide = true)]
    Relayed,
}

/// Where a command keeps its SESSION arguments.
enum Slot<'a> {
    One(&'a mut String),
    Optional(&'a mut Option<String>),
    Many(&'a mut Vec<String>),
}

impl Action {
    /// The sessions that it names, to be relayed if they are on another host. A jump also has
    /// work to do here, so it sees to that itself.
    pub fn sessions(&mut self) -> Vec<String> {
        if matches!(self, Self::Jump { .. }) {
            return Vec::new();
        }
        match self.slot() {
            Some(Slot::One(session)) => vec![session.clone()],
            Some(Slot::Optional(session)) => Vec::from_iter(session.clone()),
            Some(Slot::Many(sessions)) => sessions.clone(),
            None => Vec::new(),
        }
    }

    /// Makes it act on these sessions alone. `is_partial` says that it named others too.
    pub fn confine(&mut self, sessions: Vec<String>, is_partial: bool) -> Result<()> {
        if let Self::Wait(options) = self {
            options.is_partial = is_partial;
        }
        match (self.slot(), &sessions[..]) {
            (Some(Slot::One(slot)), [only]) => slot.clone_from(only),
            (Some(Slot::Optional(slot)), [only]) => *slot = Some(only.clone()),
            (Some(Slot::Many(slot)), [_, ..]) => *slot = sessions,
            _ => bail!("the command does not take these sessions"),
        }
        Ok(())
    }

    fn slot(&mut self) -> Option<Slot<'_>> {
        Some(match self {
            Self::Answer(options) => Slot::One(&mut options.session),
            Self::Send(options) => Slot::One(&mut options.session),
            Self::Stop { session } => Slot::One(session),
            Self::Peek(options) => Slot::Optional(&mut options.session),
            Self::Explain(options) => Slot::Optional(&mut options.session),
            Self::Set(options) => Slot::Optional(&mut options.session),
            Self::Jump { session, .. } | Self::Rename { session, .. } => Slot::Optional(session),
            Self::Wait(options) => Slot::Many(&mut options.sessions),
            Self::Seen { targets, .. }
            | Self::Park(targets)
            | Self::Unpark(targets)
            | Self::Dismiss(targets) => Slot::Many(&mut targets.sessions),
            _ => return None,
        })
    }
}
