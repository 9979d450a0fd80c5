//! `vord-peers board`: the to-dos and questions of the project that it runs in.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use serde::Serialize;
use vord::clock::{Moment, UnixTime};
use vord::config::teamwork::limited;
use vord::record::Recording;
use vord::store::Store;
use vord::store::board::{Assignee, Board, Item, MAX_TITLE_CHARS};
use vord::summary::{JSON_VERSION, Summary};
use vord::text::{clean, excerpt};

use crate::options::{BoardAction, NewItem};
use crate::{PROGRAM, config_file, peers};

const MAX_WHY_CHARS: usize = 1000;
const MAX_NAME_CHARS: usize = 60;

/// What `--json` prints.
#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    project: &'a str,
    items: Vec<Row<'a>>,
}

/// An open item in its public form.
#[derive(Serialize)]
struct Row<'a> {
    number: u64,
    kind: &'static str,
    title: &'a str,
    why: Option<&'a str>,
    assignee: Option<&'a Assignee>,
    created_at: UnixTime,
}

/// Where the board of the working directory's project is kept.
struct Location {
    store: Store,
    project: String,
}

pub fn run(action: Option<BoardAction>, as_json: bool) -> Result<()> {
    let reply = match action {
        None => return list(as_json),
        Some(BoardAction::On) => set_enabled(true)?,
        Some(BoardAction::Off) => set_enabled(false)?,
        Some(BoardAction::Add(new)) => add(&new)?,
        Some(BoardAction::Done { number }) => finish(number)?,
        Some(BoardAction::Assign { number, who }) => assign(number, &who)?,
    };
    Ok(writeln!(io::stdout(), "{reply}")?)
}

impl Location {
    fn find() -> Result<Self> {
        ensure!(
            vord::cli::load_config(PROGRAM).board.enabled,
            "the board is off; `vord-peers board on` sets board.enabled"
        );
        Ok(Self {
            store: Store::locate()?,
            project: peers::here()?.project,
        })
    }

    fn change<T>(&self, change: impl FnOnce(&mut Board) -> Result<T>) -> Result<T> {
        Board::change(&self.store, &self.project, change)
    }
}

fn set_enabled(enabled: bool) -> Result<String> {
    config_file::change("board", |board| {
        config_file::set(board, "enabled", enabled.into());
        Ok(())
    })?;
    let state = if enabled { "on" } else { "off" };
    Ok(format!("The board is {state}."))
}

fn add(new: &NewItem) -> Result<String> {
    let location = Location::find()?;
    let title = limited("the title", &new.title, MAX_TITLE_CHARS)?;
    ensure!(!title.is_empty(), "the title is empty");
    let mut item = Item {
        title,
        is_question: new.question,
        created_at: Moment::now().unix_time(),
        ..Item::default()
    };
    if let Some(why) = &new.why {
        let why = limited("the why", why, MAX_WHY_CHARS)?;
        item.why = (!why.is_empty()).then_some(why);
    }
    if let Some(who) = &new.assign {
        item.assignee = assignee(&location.store, who)?;
    }
    let number = location.change(|board| board.add(item))?;
    Ok(number.to_string())
}

fn finish(number: u64) -> Result<String> {
    Location::find()?.change(|board| board.amend(number, |item| item.is_done = true))?;
    Ok(format!("Item {number} is done."))
}

fn assign(number: u64, who: &str) -> Result<String> {
    let location = Location::find()?;
    let assignee = assignee(&location.store, who)?;
    let name = assignee.as_ref().map_or("nobody", |who| &who.name);
    let reply = format!("Item {number} belongs to {name}.");
    location.change(|board| board.amend(number, |item| item.assignee = assignee))?;
    Ok(reply)
}

/// Outside a wrapped session, `me` is the user.
fn assignee(store: &Store, who: &str) -> Result<Option<Assignee>> {
    let own = vord::env::own_session();
    let query = match (who, own.as_deref()) {
        ("nobody", _) => return Ok(None),
        ("user", _) | ("me", None) => {
            return Ok(Some(Assignee {
                session: None,
                name: "the user".to_owned(),
            }));
        }
        ("me", Some(own)) => own,
        (query, _) => query,
    };
    let session = store.find(Some(query))?;
    let mut summary = Summary::of(&session);
    // The board outlives the session, whose title may be its first prompt.
    if session.record.launch.recording == Recording::Refused {
        summary.redact();
    }
    let title = summary
        .title
        .and_then(|title| excerpt(&title, MAX_NAME_CHARS));
    Ok(Some(Assignee {
        name: title.unwrap_or_else(|| summary.id.clone()),
        session: Some(summary.id),
    }))
}

fn list(as_json: bool) -> Result<()> {
    let location = Location::find()?;
    let board = Board::read(&location.store, &location.project)?;
    let items: Vec<Row> = board.open().map(Row::of).collect();
    if as_json {
        return vord::cli::print_json(&Document {
            version: JSON_VERSION,
            project: &board.project,
            items,
        });
    }
    let mut out = io::stdout().lock();
    if items.is_empty() {
        writeln!(
            out,
            "The board is empty. Add a to-do, or a question that can wait: \
             `vord-peers board add TITLE`."
        )?;
    }
    for row in &items {
        row.write(&mut out)?;
    }
    Ok(())
}

impl<'a> Row<'a> {
    fn of(item: &'a Item) -> Self {
        Self {
            number: item.number,
            kind: if item.is_question { "question" } else { "todo" },
            title: &item.title,
            why: item.why.as_deref(),
            assignee: item.assignee.as_ref(),
            created_at: item.created_at,
        }
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let title = clean(self.title);
        write!(out, "{:>3}  {:<8}  {title}", self.number, self.kind)?;
        if let Some(assignee) = self.assignee {
            write!(out, "  ({})", describe(assignee))?;
        }
        writeln!(out)?;
        if let Some(why) = self.why {
            writeln!(out, "{:15}why: {}", "", clean(why))?;
        }
        Ok(())
    }
}

fn describe(assignee: &Assignee) -> String {
    let name = clean(&assignee.name);
    match &assignee.session {
        None => name,
        Some(_) if assignee.session == vord::env::own_session() => "yours".to_owned(),
        Some(id) => format!("{name}, {}", clean(id)),
    }
}
