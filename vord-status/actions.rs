//! The commands that change a session, or go to one.

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use vord::clock::Moment;
use vord::control::Request;
use vord::sources::hosts::Hosts;
use vord::sources::local;
use vord::status::Declaration;
use vord::store::{Session, Store};
use vord::summary::Summary;
use vord::tools::Tool;

use crate::hosts::{self, FarQuery};
use crate::labels;
use crate::selection::{Scope, Selection};

const SET_EXAMPLES: &str = "Examples:
  vord-status set blocked 'Which database should I use?'
  vord-status set waiting 'CI run 4812'
  vord-status set show 'The report is in out/report.html'";

/// The sessions that a command is for.
#[derive(Args)]
pub struct Targets {
    /// Without one, the session that this runs in
    #[arg(value_name = "SESSION")]
    pub sessions: Vec<String>,
}

/// The arguments of `set`.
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
    pub session: Option<String>,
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

pub fn declare(store: &Store, options: Declare) -> Result<()> {
    let text = (!options.text.is_empty()).then(|| options.text.join(" "));
    let request = match options.what {
        What::Working => Request::Declare(Declaration::Working, None),
        What::Blocked => Request::Declare(Declaration::Blocked, text),
        What::Waiting => Request::Declare(Declaration::Waiting, text),
        What::Done => Request::Declare(Declaration::Done, None),
        What::Idle => Request::Declare(Declaration::Idle, None),
        What::Show => Request::Flag(text.unwrap_or_default()),
    };
    let sent = request.send(store, &local::find(store, options.session.as_deref())?);
    match (options.what, options.session) {
        (What::Blocked | What::Waiting, None) => {
            sent.map_err(|error| Tool::SetStatus.suggest(error))
        }
        (What::Show, None) => sent.map_err(|error| Tool::ShowToUser.suggest(error)),
        _ => sent,
    }
}

/// Every name is looked up first, so a typo changes nothing.
pub fn send(store: &Store, targets: &Targets, request: &Request) -> Result<()> {
    let mut sessions = Vec::new();
    for query in &targets.sessions {
        sessions.push(local::find_wrapped(store, Some(query))?);
    }
    if sessions.is_empty() {
        sessions.push(local::find(store, None)?);
    }
    for session in &sessions {
        request.clone().send(store, session)?;
    }
    Ok(())
}

/// A session that cannot be reached does not keep the others unread.
pub fn see_all(store: &Store) -> Result<()> {
    let listing = store.live(Moment::now());
    let mut missed = 0;
    for session in vord::cli::sessions(crate::PROGRAM, listing) {
        let has_news = session.status.unread || session.record.facts.flag.is_some();
        if has_news && let Err(error) = Request::Seen.send(store, &session) {
            crate::warn(&format!("{error:#}"));
            missed += 1;
        }
    }
    ensure!(missed == 0, "{missed} session(s) could not be marked");
    Ok(())
}

pub fn rename(store: &Store, query: Option<&str>, name: String) -> Result<()> {
    Request::Rename(Some(name)).send(store, &local::find(store, query)?)
}

/// Goes to the session, or without one to the next that is owed attention. Returns what to tell
/// the user, if anything.
pub fn jump(store: &Store, query: Option<String>, hosts: hosts::Options) -> Result<Option<String>> {
    let far_query = query.as_ref().and_then(|it| FarQuery::parse(store, it));
    if query.is_some() && far_query.is_none() {
        return focus(&local::find(store, query.as_deref())?);
    }
    let selection = Selection::new(Scope::of_hosts(hosts, query), store)?;
    selection.hosts.list();
    let overview = selection.read(store);
    if let Some(far_query) = far_query {
        let sessions: Vec<&Summary> = overview.sessions().collect();
        if sessions.is_empty()
            && let Some(problem) = labels::unreachable_hosts(&overview).first()
        {
            bail!("{problem}");
        }
        return jump_to(store, &selection.hosts, far_query.only(&sessions)?);
    }
    for problem in labels::problems(&overview) {
        crate::warn(&problem);
    }
    let owed: Vec<&Summary> = overview
        .sessions()
        .filter(|session| session.is_owed_attention())
        .collect();
    match (next_in_line(&owed), labels::caveat(&overview)) {
        (Some(session), _) => jump_to(store, &selection.hosts, session),
        (None, Some(caveat)) => Ok(Some(format!("no session is known to need you {caveat}"))),
        (None, None) => Ok(Some("no session needs you".to_owned())),
    }
}

/// Goes to a session that a view shows.
pub fn jump_to(store: &Store, hosts: &Hosts, shown: &Summary) -> Result<Option<String>> {
    if shown.host.is_some() {
        return hosts::jump::jump(store, hosts, shown);
    }
    let session = local::session(store, &shown.id);
    focus(&session.with_context(|| format!("session {} is gone", shown.id))?)
}

fn focus(session: &Session) -> Result<Option<String>> {
    Ok(vord::jump::jump(session)?.message())
}

/// The first in line. From a pane that is itself in line it is the one after that, so that one key
/// visits them all.
fn next_in_line<'a>(owed: &[&'a Summary]) -> Option<&'a Summary> {
    let here = vord::jump::current_terminal();
    let is_here = |session: &Summary| {
        session.local_terminal().is_some_and(|there| {
            here.pane.is_some() && here.pane == there.pane && here.socket == there.socket
        })
    };
    let start = owed.iter().position(|session| is_here(session));
    let (before, after) = owed.split_at(start.unwrap_or(0));
    let elsewhere = after.iter().chain(before).find(|session| !is_here(session));
    elsewhere.or(owed.first()).copied()
}
