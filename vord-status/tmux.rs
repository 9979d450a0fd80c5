//! The jobs behind install/tmux.conf.
//!
//! tmux redraws for a `#()` job at most once a second, so a quick second change would wait for
//! `status-interval`, and a light for each window would take a process each. So one job pushes
//! everything into options.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use clap::Subcommand;
use vord::jump::tmux_socket;
use vord::process::Subprocess;
use vord::store::Store;
use vord::summary::{Summary, Terminal};
use vord::text::{Target, escape};

use crate::formats::{Format, Output};
use crate::overview::Overview;
use crate::selection::{Scope, Selection};
use crate::style::{Symbols, Tint};
use crate::{actions, hosts, watch};

const TIMEOUT: Duration = Duration::from_secs(5);

/// A job that the tmux snippet runs
#[derive(Subcommand)]
pub enum Job {
    /// Keep the options @vord_counts and @vord_lights up to date
    Feed {
        #[command(flatten)]
        scope: Scope,
        #[command(flatten)]
        output: Output,
    },
    /// Show the live view, and end it after a jump
    Popup {
        #[command(flatten)]
        scope: Scope,
        #[command(flatten)]
        output: Output,
    },
    /// Jump, with any message shown in the status line. Of the options, only the hosts count
    Jump {
        #[command(flatten)]
        scope: Scope,
        #[command(flatten)]
        output: Output,
    },
}

/// The values of `@vord_counts` and `@vord_lights`.
#[derive(PartialEq)]
struct Frame {
    counts: String,
    lights: String,
}

pub fn run(store: &Store, job: Job) -> Result<()> {
    match job {
        Job::Feed { scope, output } => feed(store, scope, &output),
        Job::Popup { scope, output } => {
            let selection = Selection::new(scope, store)?.for_table();
            watch::view::run(
                store,
                &selection,
                output.symbols,
                watch::view::Container::Popup,
            )
        }
        Job::Jump { scope, .. } => jump(store, scope.hosts),
    }
}

fn jump(store: &Store, hosts: hosts::Options) -> Result<()> {
    let message = match actions::jump(store, None, hosts) {
        Ok(None) => return Ok(()),
        Ok(Some(message)) => message,
        Err(error) => format!("{error:#}"),
    };
    // A message also goes through strftime.
    let message = escape(&message, Target::Tmux).replace('%', "%%");
    tmux(&["display-message", &format!("vord: {message} ")])
}

fn feed(store: &Store, scope: Scope, output: &Output) -> Result<()> {
    // Until a job has printed a line, tmux shows that it is "not ready".
    crate::print("\n")?;
    let render = |overview: &Overview| {
        let mut counts = Format::Tmux.line(overview, output);
        if !counts.is_empty() {
            // The space also keeps a title's last `;` from ending the command.
            counts.push(' ');
        }
        let lights = window_light(overview, output.symbols);
        Ok(Frame { counts, lights })
    };
    let show = |frame: &Frame| {
        let counts = ["set", "-g", "@vord_counts", &frame.counts];
        let lights = ["set", "-g", "@vord_lights", &frame.lights];
        tmux(&[counts, lights].join(&";"))
    };
    watch::follow(store, &Selection::new(scope, store)?, render, show)
}

/// A tmux format that gives the light of a window's most urgent pane. It names panes, so it stays
/// right when one moves to another window.
fn window_light(overview: &Overview, symbols: Symbols) -> String {
    let server = tmux_socket();
    let is_here = |terminal: &Terminal| terminal.is_tmux() && terminal.socket == server;
    let mut sessions: Vec<&Summary> = overview
        .sessions()
        .filter(|session| session.local_terminal().is_some_and(is_here))
        .collect();
    sessions.sort_by(|a, b| a.by_urgency(b));
    // Each condition wraps those of the less urgent lights, so those are built first.
    let mut format = String::new();
    for alike in sessions.chunk_by(|a, b| Tint::of(a) == Tint::of(b)).rev() {
        let panes: Vec<&str> = alike.iter().copied().filter_map(pane_number).collect();
        let holds_one = format!("#{{m/r:[^0-9]({}) ,#{{P:#{{pane_id}} }}}}", panes.join("|"));
        let symbol = symbols.of(Tint::of(alike[0]));
        format = format!("#{{?{holds_one},{symbol} ,{format}}}");
    }
    format
}

/// The pane's id without its `%`, which strftime would read.
fn pane_number(session: &Summary) -> Option<&str> {
    let number = session.local_terminal()?.pane.as_ref()?.strip_prefix('%')?;
    let is_number = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then_some(number)
}

fn tmux(arguments: &[&str]) -> Result<()> {
    Subprocess::start(Command::new("tmux").args(arguments), b"")?.finish(TIMEOUT)?;
    Ok(())
}
