//! Continues a session under vord-wrap: the same conversation, directory, account and record, or
//! nothing.

mod command;
mod conversation;
mod directory;
mod modes;
mod plan;

use std::io::{self, IsTerminal, Write};
use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use vord::logging::OrLog;
use vord::record::Record;
use vord::store::{Session, Store};
use vord::text::{clean, show_path};

pub use command::quote;
use conversation::{Offer, Question};
use directory::Unrestorable;
pub use plan::Planner;
use plan::{Plan, Step};

use crate::options::ResumeArgs;
use crate::tui::{self, Choice, Picker, Rows};
use crate::{PROGRAM, warn};

/// How long the winner of two resumes may take from its lock to its first record.
const START_TIMEOUT: Duration = Duration::from_secs(10);
const START_CHECK: Duration = Duration::from_millis(20);

pub fn session(store: &Store, session: Session, args: &ResumeArgs) -> Result<()> {
    let session = wait_until_settled(store, session);
    if session.alive {
        return jump(&session, args);
    }
    let record = &session.record;
    let config = vord::cli::load_config(PROGRAM);
    let mut planner = Planner::new(store, &config);
    let mut picked: Option<String> = args.conversation.clone();
    loop {
        let step = planner
            .plan(record, args, picked.as_deref())
            .inspect_err(|error| note_refusal(store, record, error, args))
            .with_context(|| format!("cannot resume session {}", record.id))?;
        match step {
            Step::Start(plan) => return start(store, record, &plan, args),
            Step::Jump(holder) => return jump(&holder, args),
            Step::Ask(question) => match ask(&question)? {
                Some(id) => picked = Some(id),
                None => return Ok(()),
            },
        }
    }
}

/// A session that is locked but not alive is about to start or to end.
fn wait_until_settled(store: &Store, mut session: Session) -> Session {
    let began = Instant::now();
    let id = session.record.id.clone();
    while !session.alive && store.is_locked(&id) && began.elapsed() < START_TIMEOUT {
        std::thread::sleep(START_CHECK);
        session = store.session(&id).unwrap_or(session);
    }
    session
}

/// Lets the list show that the session's directory is gone.
fn note_refusal(store: &Store, record: &Record, error: &anyhow::Error, args: &ResumeArgs) {
    if args.print || !error.is::<Unrestorable>() {
        return;
    }
    let noted = store.amend(&record.id, |record| {
        record.launch.unrestorable = Some(error.to_string());
        Ok(())
    });
    noted.or_log("note that a session cannot be resumed");
}

fn jump(session: &Session, args: &ResumeArgs) -> Result<()> {
    let id = &session.record.id;
    let running = format!("session {id} is still running");
    if args.print {
        warn(&running);
        return Ok(writeln!(io::stdout(), "vord-status jump {id}")?);
    }
    let went = vord::jump::jump(session).context(running.clone())?;
    warn(&format!("{running}, so it was not started again"));
    if let Some(sentence) = went.message() {
        warn(&sentence);
    }
    Ok(())
}

/// The id of the conversation that the user picks, unless they cancel.
fn ask(Question { doubt, offers }: &Question) -> Result<Option<String>> {
    if !tui::is_possible() {
        for Offer { id, description } in offers {
            writeln!(io::stdout(), "{id}  {description}")?;
        }
        bail!("{doubt}; pick one with --conversation ID");
    }
    let descriptions = offers.iter().map(|offer| offer.description.clone());
    let searchable = |offer: &Offer| format!("{} {}", offer.id, offer.description);
    let rows = Rows {
        layout: &|_columns| descriptions.clone().collect(),
        searchable: offers.iter().map(searchable).collect(),
        search: None,
    };
    let heading = format!("enter resume · esc cancel · {doubt}");
    let mut picker = Picker::new(&heading, rows);
    Ok(match picker.run(None)? {
        Choice::Take(index) => Some(offers[index].id.clone()),
        _ => None,
    })
}

fn start(store: &Store, record: &Record, plan: &Plan, args: &ResumeArgs) -> Result<()> {
    if !plan.missing.is_empty() {
        confirm_without(&plan.missing, record, args)?;
    }
    if args.print {
        return Ok(writeln!(io::stdout(), "{}", plan.as_shell(record))?);
    }
    if let Some(id) = &plan.conversation
        && record.about.conversation.as_ref() != Some(id)
    {
        store.amend(&record.id, |record| {
            record.about.enter(id);
            if plan.is_foreign {
                record.about.mode = None;
            }
            Ok(())
        })?;
    }
    let error = plan.command(record)?.exec();
    let directory = show_path(&plan.directory);
    Err(error).with_context(|| format!("cannot start vord-wrap in {directory}"))
}

/// Fails unless the user agrees to go on without what could not be stored.
fn confirm_without(missing: &[String], record: &Record, args: &ResumeArgs) -> Result<()> {
    let lack = format!(
        "session {} ran with {}, which could not be stored and may have restricted it",
        record.id,
        clean(&missing.join(", "))
    );
    if args.yes {
        warn(&lack);
        return Ok(());
    }
    let remedy = if missing.iter().all(|name| name.starts_with('-')) {
        "give it again after `--`"
    } else {
        "set a variable in this shell, and give a flag again after `--`"
    };
    ensure!(
        io::stdin().is_terminal() && io::stderr().is_terminal(),
        "{lack}; {remedy}, or go on without it with --yes"
    );
    write!(
        io::stderr(),
        "{PROGRAM}: {lack}.\nYou can {remedy}. Resume without it? [y/N] "
    )?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    let agrees = matches!(answer.trim().to_lowercase().as_str(), "y" | "yes");
    ensure!(agrees, "nothing was started");
    Ok(())
}
