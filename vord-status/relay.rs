//! `HOST:SESSION` in any command. Each host that is named gets the same command line, with only its
//! own sessions, and its output and exit code come back.

use std::process::ExitCode;
use std::sync::mpsc::channel;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clap::Parser;
use serde_json::Value;
use vord::destination::{Destination, address};
use vord::logging::OrLog;
use vord::process::spawn_thread;
use vord::respond::Failure;
use vord::sources::hosts;
use vord::store::Store;
use vord::text::clean_lines;

use crate::hosts::{Access, FarQuery};
use crate::options::{Action, Options};
use crate::requests::{Invocation, Ran, Request};

/// Carries out a command on this machine.
pub type Act = fn(&Store, Action) -> Result<ExitCode>;

/// The sessions that a command names on one host.
struct Share {
    host: Destination,
    sessions: Vec<String>,
}

/// How one machine's part of a command has ended.
enum Part {
    Local(Result<ExitCode>),
    Far(Destination, Result<Ran, Failure>),
}

/// What must be known of a command to run it in parts.
struct Plan {
    access: Access,
    /// `None` for one that waits.
    timeout: Option<Duration>,
    ending: Ending,
    /// Each line of its output begins with an id.
    prints_ids: bool,
}

/// Which part ends the whole, before the others have.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Last,
    FirstFailure,
    FirstSuccess,
}

pub fn run(store: &Store, mut action: Action, act: Act) -> Result<ExitCode> {
    let (local, shares) = divide(store, action.sessions());
    if shares.is_empty() {
        return act(store, action);
    }
    let is_partial = !local.is_empty() || shares.len() > 1;
    let plan = Plan::of(&action);
    plan.access.check(&vord::caller::current(store))?;
    let invocation = Invocation {
        arguments: own_arguments()?,
        sessions: Vec::new(),
        is_partial,
        input: match &action {
            Action::Send(options) => options.read_input()?,
            _ => None,
        },
    };
    let (sender, parts) = channel();
    for Share { host, sessions } in shares {
        let request = Request::Command(Invocation {
            sessions,
            ..invocation.clone()
        });
        let sender = sender.clone();
        spawn_thread("host", move || {
            let ran = hosts::ask(&host, &request, plan.timeout);
            sender
                .send(Part::Far(host, ran))
                .or_log("hand over a result");
        })?;
    }
    if !local.is_empty() {
        action.confine(local, is_partial)?;
        let (store, sender) = (store.clone(), sender.clone());
        spawn_thread("local", move || {
            let part = Part::Local(act(&store, action));
            sender.send(part).or_log("hand over a result");
        })?;
    }
    drop(sender);
    plan.gather(parts.into_iter())
}

/// The far side of [`run`]: the command that came on stdin.
pub fn receive() -> Result<Action> {
    let invocation = Invocation::receive()?;
    let program = crate::PROGRAM.to_owned();
    let options = Options::parse_from(std::iter::once(program).chain(invocation.arguments));
    let mut action = options.action.context("only a command can be relayed")?;
    action.confine(invocation.sessions, invocation.is_partial)?;
    if let Action::Send(options) = &mut action {
        options.input = Some(invocation.input.unwrap_or_default());
    }
    Ok(action)
}

/// The queries for this machine, and those for each host.
fn divide(store: &Store, queries: Vec<String>) -> (Vec<String>, Vec<Share>) {
    let mut local = Vec::new();
    let mut shares: Vec<Share> = Vec::new();
    for query in queries {
        let Some(FarQuery { host, session }) = FarQuery::parse(store, &query) else {
            local.push(query);
            continue;
        };
        match shares.iter_mut().find(|share| share.host == host) {
            Some(share) => share.sessions.push(session),
            None => shares.push(Share {
                host,
                sessions: vec![session],
            }),
        }
    }
    (local, shares)
}

fn own_arguments() -> Result<Vec<String>> {
    let arguments = std::env::args_os().skip(1);
    let texts: Result<_, _> = arguments.map(|word| word.into_string()).collect();
    texts.map_err(|_| anyhow!("an argument is not UTF-8"))
}

impl Plan {
    fn of(action: &Action) -> Self {
        let access = match action {
            Action::Send(options) if options.cancel => Access::WithoutKeys,
            Action::Peek(_) => Access::WithoutKeys,
            Action::Send(_) | Action::Answer(_) | Action::Stop { .. } => Access::Types,
            _ => Access::Nothing,
        };
        let mut plan = Self {
            access,
            timeout: Some(access.timeout()),
            ending: Ending::Last,
            prints_ids: false,
        };
        match action {
            Action::Send(options) if options.wait => plan.timeout = None,
            Action::Wait(options) => {
                plan.timeout = None;
                plan.prints_ids = options.prints_ids();
                plan.ending = if options.any {
                    Ending::FirstSuccess
                } else {
                    Ending::FirstFailure
                };
            }
            _ => {}
        }
        plan
    }

    /// Shows each part as it ends. The exit code is that of the first failure.
    fn gather(&self, parts: impl Iterator<Item = Part>) -> Result<ExitCode> {
        let mut first_failure = None;
        for part in parts {
            let result = match part {
                Part::Local(result) => result,
                Part::Far(host, ran) => self.show(&host, ran),
            };
            let code = vord::cli::finish(crate::PROGRAM, crate::respond::finish(result));
            match (code == ExitCode::SUCCESS, self.ending) {
                (true, Ending::FirstSuccess) | (false, Ending::FirstFailure) => return Ok(code),
                (true, _) => {}
                (false, _) => first_failure = first_failure.or(Some(code)),
            }
        }
        Ok(first_failure.unwrap_or(ExitCode::SUCCESS))
    }

    fn show(&self, host: &Destination, ran: Result<Ran, Failure>) -> Result<ExitCode> {
        let ran = match ran {
            Ok(ran) => ran,
            // Only the commands that reach an agent have the exit code for a refusal.
            Err(failure) if self.access == Access::Nothing => bail!("{failure}"),
            Err(failure) => return Err(failure.into()),
        };
        if !ran.stderr.is_empty() {
            let messages = ran.stderr.replace(&format!("{}: ", crate::PROGRAM), "");
            crate::warn(&format!("{host}: {messages}"));
        }
        let mut text = harmless(&ran.stdout)?;
        if self.prints_ids {
            let with_host = |line: &str| address(host.as_str(), line) + "\n";
            text = text.lines().map(with_host).collect();
        }
        crate::print(&text)?;
        Ok(ExitCode::from(ran.code))
    }
}

/// JSON keeps its strings whole, as it does here. Other text loses what could act on a terminal.
fn harmless(output: &str) -> Result<String> {
    match serde_json::from_str::<Value>(output) {
        Ok(document) if output.starts_with("{\"version\":") => crate::json_line(&document),
        _ => Ok(clean_lines(output)),
    }
}
