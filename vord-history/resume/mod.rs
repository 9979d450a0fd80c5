//! Continues a session under vord-wrap: the same conversation, directory, account and record, or nothing.

mod command;
mod conversation;
mod plan;

use std::io::{self, IsTerminal, Write};
use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use vord::store::{Session, Store};
use vord::text::{clean, show_path};

pub use command::quote;
use conversation::Question;
pub use plan::Planner;
use plan::{Plan, Step, Unrestorable};

use crate::options::ResumeArgs;
use crate::tui::{self, Choice, Picker};
use crate::{PROGRAM, warn};

/// How long the winner of a race may take from its lock to its first record.
const STARTING: Duration = Duration::from_secs(10);

pub fn session(store: &Store, session: Session, args: &ResumeArgs) -> Result<()> {
    let (session, config) = (settled(store, session), vord::cli::load_config(PROGRAM));
    if session.alive {
        return jump(&session, args);
    }
    let (record, mut planner) = (&session.record, Planner::new(store, &config));
    let mut picked: Option<String> = args.conversation.clone();
    loop {
        match planner.plan(record, args, picked.as_deref()) {
            Ok(Step::Start(plan)) => return start(store, &session, plan, args),
            Ok(Step::Jump(holder)) => return jump(&holder, args),
            Ok(Step::Ask(question)) => match ask(question)? {
                Some(id) => picked = Some(id),
                None => return Ok(()),
            },
            Err(error) => {
                if error.is::<Unrestorable>() && !args.print {
                    let _ = store.amend(&record.id, |record| {
                        record.launch.unrestorable = Some(error.to_string());
                        Ok(())
                    });
                }
                return Err(error.context(format!("cannot resume session {}", record.id)));
            }
        }
    }
}

/// A session that is locked but not alive is about to start or to end.
fn settled(store: &Store, mut session: Session) -> Session {
    let began = Instant::now();
    while !session.alive && store.is_locked(&session.record.id) && began.elapsed() < STARTING {
        std::thread::sleep(Duration::from_millis(20));
        session = store.session(&session.record.id).unwrap_or(session);
    }
    session
}

fn jump(session: &Session, args: &ResumeArgs) -> Result<()> {
    let id = &session.record.id;
    if args.print {
        warn(&format!("session {id} is still running"));
        return Ok(writeln!(io::stdout(), "vord-status jump {id}")?);
    }
    let went =
        vord::jump::jump(session).with_context(|| format!("session {id} is still running"))?;
    warn(&format!(
        "session {id} is still running, so it was not started again"
    ));
    if let Some(sentence) = went.message() {
        warn(&sentence);
    }
    Ok(())
}

fn ask(Question { doubt, offers }: Question) -> Result<Option<String>> {
    let offers = offers
        .into_iter()
        .map(|offer| (offer.id, offer.description));
    let (mut ids, rows): (Vec<String>, Vec<String>) = offers.unzip();
    if !tui::is_possible() {
        for (id, row) in ids.iter().zip(&rows) {
            writeln!(io::stdout(), "{id}  {row}")?;
        }
        bail!("{doubt}; pick one with --conversation ID");
    }
    let mut picker = Picker::new(&format!("enter resume · esc cancel · {doubt}"), rows);
    picker.also_filter_by(ids.iter().cloned());
    Ok(match picker.run(None)? {
        Choice::Take(index) => Some(ids.swap_remove(index)),
        _ => None,
    })
}

fn start(store: &Store, session: &Session, plan: Plan, args: &ResumeArgs) -> Result<()> {
    let record = &session.record;
    if !plan.missing.is_empty() {
        let flags = clean(&plan.missing.join(", "));
        let lack = format!(
            "session {} ran with {flags}, which could not be stored and may have restricted it",
            record.id
        );
        if args.yes {
            warn(&lack);
        } else {
            let remedy = "give it again after `--`, or go on without it with --yes";
            ensure!(
                io::stdin().is_terminal() && io::stderr().is_terminal(),
                "{lack}; {remedy}"
            );
            write!(
                io::stderr(),
                "{PROGRAM}: {lack}.\nYou can give it again after `--`. Resume without it? [y/N] "
            )?;
            let mut answer = String::new();
            io::stdin().read_line(&mut answer)?;
            ensure!(
                matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"),
                "nothing was started"
            );
        }
    }
    if args.print {
        return Ok(writeln!(io::stdout(), "{}", plan.as_shell(record))?);
    }
    if let Some(id) = plan
        .conversation
        .as_ref()
        .filter(|id| record.about.conversation.as_ref() != Some(id))
    {
        store.amend(&record.id, |record| {
            record.about.enter(id);
            record.about.mode.take_if(|_| plan.is_foreign);
            Ok(())
        })?;
    }
    let error = plan.command(record)?.exec();
    Err(error).with_context(|| format!("cannot start vord-wrap in {}", show_path(&plan.directory)))
}
