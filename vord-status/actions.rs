//! The commands that change a session, or go to one.

use anyhow::Result;
use clap::{Args, ValueEnum};
use vord::clock::Moment;
use vord::control::Request;
use vord::jump::Outcome;
use vord::status::Declaration;
use vord::store::{Session, Store};

use crate::options::SessionArgs;

const SET_EXAMPLES: &str = "Examples:
  vord-status set blocked 'Which database should I use?'
  vord-status set waiting 'CI run 4812'
  vord-status set show 'The report is in out/report.html'";

#[derive(Args)]
#[command(after_help = SET_EXAMPLES)]
pub struct Declare {
    /// What to declare
    #[arg(value_enum)]
    what: What,
    /// For blocked, waiting and show
    text: Vec<String>,
    /// Another session than the one that this runs in
    #[arg(long)]
    session: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum What {
    /// Green; withdraws any other declaration
    Working,
    /// Amber once the turn ends: TEXT is a question for the user
    Blocked,
    /// Handed off: TEXT is the peer or job that the session waits for
    Waiting,
    /// Finished, with a result to see
    Done,
    /// Nothing is going on, and nothing is to be seen
    Idle,
    /// Flags the session until it is seen: TEXT is what to look at
    Show,
}

pub fn declare(
    store: &Store,
    Declare {
        what,
        text,
        session,
    }: Declare,
) -> Result<()> {
    let text = (!text.is_empty()).then(|| text.join(" "));
    let request = match what {
        What::Working => Request::Declare(Declaration::Working, None),
        What::Blocked => Request::Declare(Declaration::Blocked, text),
        What::Waiting => Request::Declare(Declaration::Waiting, text),
        What::Done => Request::Declare(Declaration::Done, None),
        What::Idle => Request::Declare(Declaration::Idle, None),
        What::Show => Request::Flag(text.unwrap_or_default()),
    };
    request.send(store, &store.find(session.as_deref())?)
}

/// Every name is looked up first, so a typo changes nothing.
pub fn ask(store: &Store, sessions: &SessionArgs, request: Request) -> Result<()> {
    let own = sessions.sessions.is_empty().then_some(None);
    let queries = sessions
        .sessions
        .iter()
        .map(|query| Some(query.as_str()))
        .chain(own);
    let sessions: Vec<Session> = queries
        .map(|query| store.find(query))
        .collect::<Result<_>>()?;
    sessions
        .iter()
        .try_for_each(|session| request.clone().send(store, session))
}

pub fn rename(store: &Store, query: Option<&str>, name: String) -> Result<()> {
    Request::Rename(Some(name)).send(store, &store.find(query)?)
}

pub fn jump(store: &Store, query: Option<&str>) -> Result<Outcome> {
    let session = match query {
        Some(_) => store.find(query)?,
        None => {
            let mut owed = vord::cli::sessions(crate::PROGRAM, store.listed(false, Moment::now()));
            owed.retain(Session::is_owed_attention);
            if owed.is_empty() {
                return Ok(Outcome::Stayed("no session needs you".to_owned()));
            }
            owed.swap_remove(next(&owed))
        }
    };
    vord::jump::jump(&session)
}

/// The first in line; from a pane that is itself in line, the one after it, so that one key visits them all.
fn next(owed: &[Session]) -> usize {
    let here = vord::jump::current_terminal();
    let is_here = |session: &Session| {
        let there = &session.record.terminal;
        here.pane.is_some() && (&here.pane, &here.socket) == (&there.pane, &there.socket)
    };
    let from_here = owed
        .iter()
        .enumerate()
        .cycle()
        .skip(owed.iter().position(is_here).unwrap_or(0));
    from_here
        .take(owed.len())
        .find(|(_, session)| !is_here(session))
        .map_or(0, |(index, _)| index)
}
