//! `send`: gives an agent a prompt.

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Args;
use vord::clock::Moment;
use vord::respond::{Action, Delivery, Failure, MAX_PROMPT_BYTES, Prompt, Reply, STILL_STARTING};
use vord::sources::local;
use vord::store::{Session, Store};

use super::EXIT_CODES;
use super::turn::{self, Sent};
use crate::deadline::{Deadline, parse_duration, timed_out};

/// How long a session may take to start.
const START_TIMEOUT: Duration = Duration::from_secs(60);

const EXAMPLES: &str = "Examples:
  vord-status send api 'Run the tests again'
  git diff | vord-status send api -
  vord-status send api --queue 'Then write the changelog'
  vord-status send api --now 'Leave the migrations alone'
  vord-status send api --command /compact
  vord-status send api --wait --timeout 10m 'List the slow tests' > slow.txt

With --wait it exits 0 only if the turn finished, and 124 on time-out.";

/// The arguments of `send`.
#[derive(Args)]
#[command(after_help = format!("{EXAMPLES}\n\n{EXIT_CODES}"))]
#[group(id = "send")]
pub struct Options {
    /// An id, the start of one, or a name
    pub session: String,
    /// The prompt, or - to read it from stdin. Put -- before one that starts with a dash
    #[arg(required_unless_present = "cancel")]
    text: Option<OsString>,
    /// Leave the prompt with the wrapper until the agent can take it
    #[arg(long, conflicts_with = "now")]
    queue: bool,
    /// Put the prompt into the turn that runs
    #[arg(long)]
    now: bool,
    /// Drop the queued prompts
    #[arg(long, conflicts_with_all = ["text", "queue", "now", "command"])]
    pub cancel: bool,
    /// TEXT is one of the agent's own commands, such as /compact
    #[arg(long, conflicts_with = "now")]
    command: bool,
    /// Wait for the turn that the prompt begins, and print its whole answer
    #[arg(long, conflicts_with = "cancel")]
    pub wait: bool,
    /// Stop waiting after this long, such as 30s or 10m. The turn goes on
    #[arg(long, requires = "wait", value_parser = parse_duration, value_name = "TIME")]
    timeout: Option<Duration>,
    /// Stands for stdin, in a command that has come from another machine.
    #[arg(skip)]
    pub input: Option<String>,
}

impl Options {
    /// The prompt, if it is to be read from stdin.
    pub fn read_input(&self) -> Result<Option<String>> {
        match &self.text {
            Some(text) if text == "-" => read_text(text.clone(), None).map(Some),
            _ => Ok(None),
        }
    }
}

pub fn run(store: &Store, options: Options) -> Result<ExitCode> {
    let session = local::find(store, Some(&options.session))?;
    let Some(text) = options.text else {
        if let Reply::Cancelled { count: 0 } = super::order(store, &session, Action::Cancel)? {
            anyhow::bail!("no prompt is queued for session {}", session.record.id);
        }
        return Ok(ExitCode::SUCCESS);
    };
    let delivery = if options.queue {
        Delivery::Queued
    } else if options.now {
        Delivery::Steering
    } else {
        Delivery::AtRest
    };
    let prompt = Prompt {
        text: read_text(text, options.input)?,
        delivery,
        is_command: options.command,
    };
    prompt.check()?;
    let deadline = Deadline::after(options.timeout);
    let ordered = Moment::now().wall;
    let sent = match give(store, &session, &prompt, &deadline) {
        Err(Failure::Refused(reason)) if reason == STILL_STARTING && deadline.has_passed() => {
            return Ok(timed_out(
                "the session is still starting, and nothing has reached it",
            ));
        }
        Err(failure) => return Err(failure.into()),
        Ok(_) if !options.wait => return Ok(ExitCode::SUCCESS),
        Ok(Reply::Queued { ticket }) => Sent::Queued { ticket },
        Ok(Reply::Done { turn }) => Sent::Taken { ordered, turn },
        Ok(_) => anyhow::bail!("the wrapper did not say what became of the prompt"),
    };
    turn::wait(store, &session.record.id, sent, &deadline)
}

fn read_text(argument: OsString, input: Option<String>) -> Result<String> {
    let bytes = match input {
        Some(input) if argument == "-" => input.into_bytes(),
        _ => vord::cli::argument_or_stdin(argument, MAX_PROMPT_BYTES)?,
    };
    Prompt::check_length(bytes.len())?;
    String::from_utf8(bytes).context("the prompt is not UTF-8")
}

/// The wait for a session to start is made of short orders, so that a command that is killed
/// meanwhile leaves none behind.
fn give(
    store: &Store,
    session: &Session,
    prompt: &Prompt,
    deadline: &Deadline,
) -> Result<Reply, Failure> {
    let began = Instant::now();
    loop {
        let current = store.session(&session.record.id);
        let current = current.as_ref().unwrap_or(session);
        match super::order(store, current, Action::Send(prompt.clone())) {
            Err(Failure::Refused(reason))
                if reason == STILL_STARTING
                    && began.elapsed() < START_TIMEOUT
                    && !deadline.has_passed() => {}
            outcome => return outcome,
        }
    }
}
