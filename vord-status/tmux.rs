//! The two jobs behind install/tmux.conf.
//!
//! tmux redraws for a `#()` job at most once a second, so a quick second change would wait for `status-interval`,
//! and a light for each window would take a process each. So one job pushes everything into options.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use clap::Subcommand;
use vord::jump::tmux_socket;
use vord::process::Subprocess;
use vord::store::{Session, Store};
use vord::text::{Target, escape};

use crate::formats::Format;
use crate::options::OutputArgs;
use crate::selection::{Overview, Scope, Selection};
use crate::style::{Symbols, Tint};

#[derive(Subcommand)]
pub enum Job {
    /// Keep the options @vord_counts and @vord_lights up to date
    Feed {
        #[command(flatten)]
        scope: Scope,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Jump, with any message shown in the status line
    Jump,
}

pub fn run(store: &Store, job: Job) -> Result<()> {
    let Job::Feed { scope, output } = job else {
        let message = match crate::actions::jump(store, None) {
            Ok(outcome) => outcome.message().unwrap_or_default(),
            Err(error) => format!("{error:#}"),
        };
        // A message also goes through strftime.
        let shown = format!(
            "vord: {} ",
            escape(&message, Target::Tmux).replace('%', "%%")
        );
        return if message.is_empty() {
            Ok(())
        } else {
            tmux(&["display-message", &shown])
        };
    };
    // Until a job has printed a line, tmux shows that it is "not ready".
    crate::print("\n")?;
    let render = |overview: &Overview| {
        // The space also keeps a title's last `;` from ending the command.
        let counts = Format::Tmux.render(overview, &output).replace('\n', " ");
        [
            if counts == " " { String::new() } else { counts },
            window_light(overview, output.symbols),
        ]
    };
    crate::watch::follow(
        store,
        &Selection::new(scope, store)?,
        render,
        |[counts, lights]| {
            tmux(&[
                "set",
                "-g",
                "@vord_counts",
                counts,
                ";",
                "set",
                "-g",
                "@vord_lights",
                lights,
            ])
        },
    )
}

/// A tmux format that gives the light of a window's most urgent pane. It names panes, so it stays right when one
/// moves to another window; without their `%`, which strftime would read.
fn window_light(overview: &Overview, symbols: Symbols) -> String {
    let server = tmux_socket();
    let is_here = |session: &&Session| {
        session.record.terminal.is_tmux() && session.record.terminal.socket == server
    };
    let mut sessions: Vec<&Session> = overview.sessions().filter(is_here).collect();
    sessions.sort_by(|a, b| a.by_urgency(b));
    let number = |session: &&Session| {
        let number: u32 = session
            .record
            .terminal
            .pane
            .as_ref()?
            .strip_prefix('%')?
            .parse()
            .ok()?;
        Some(number.to_string())
    };
    sessions
        .chunk_by(|a, b| Tint::of(a) == Tint::of(b))
        .rfold(String::new(), |otherwise, alike| {
            let panes = alike
                .iter()
                .filter_map(number)
                .collect::<Vec<String>>()
                .join("|");
            let symbol = symbols.of(Tint::of(alike[0]));
            format!("#{{?#{{m/r:[^0-9]({panes}) ,#{{P:#{{pane_id}} }}}},{symbol} ,{otherwise}}}")
        })
}

fn tmux(words: &[&str]) -> Result<()> {
    Subprocess::start(Command::new("tmux").args(words), b"")?.finish(Duration::from_secs(5))?;
    Ok(())
}
