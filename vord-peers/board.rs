//! `vord-peers board`: the to-dos and questions of the project that it runs in.

use std::io::{self, Write};

use anyhow::{Error, Result, ensure};
use serde::Serialize;
use vord::clock::{Moment, UnixTime};
use vord::config::teamwork::limited;
use vord::git::Place;
use vord::record::Recording;
use vord::sources::local;
use vord::store::Store;
use vord::store::board::{Assignee, Board, Item, MAX_TITLE_CHARS};
use vord::summary::{JSON_VERSION, Summary};
use vord::text::{clean, excerpt};
use vord::tools::Tool;

use crate::options::{BoardAction, NewItem};
use crate::{PROGRAM, config_file, peers};

const MAX_WHY_CHARS: usize = 1000;
const MAX_NAME_CHARS: usize = 60;
const EMPTY: &str =
    "The board is empty. Add a to-do, or a question that can wait: `vord-peers board add TITLE`.";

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

/// One project's board, and who is at it.
pub struct Location {
    store: Store,
    project: String,
    /// The caller's session. Without one the caller is the user.
    own: Option<String>,
}

pub fn run(action: Option<BoardAction>, as_json: bool) -> Result<()> {
    let here = || Location::new(&Store::locate()?, &peers::here()?, vord::env::own_session());
    let reply = match action {
        None if as_json => return here()?.print_json(),
        None => here()?.list()?,
        Some(BoardAction::On) => set_enabled(true)?,
        Some(BoardAction::Off) => set_enabled(false)?,
        Some(BoardAction::Add(new)) => here()?.add(&new).map_err(suggest_tool)?,
        Some(BoardAction::Done { number }) => here()?.finish(number).map_err(suggest_tool)?,
        Some(BoardAction::Assign { number, who }) => {
            here()?.assign(number, &who).map_err(suggest_tool)?
        }
    };
    Ok(writeln!(io::stdout(), "{reply}")?)
}

fn suggest_tool(error: Error) -> Error {
    Tool::Board.suggest(error)
}

fn set_enabled(enabled: bool) -> Result<String> {
    config_file::change("board", |board| {
        config_file::set(board, "enabled", enabled.into());
        Ok(())
    })?;
    let state = if enabled { "on" } else { "off" };
    Ok(format!("The board is {state}."))
}

/// Each action returns its reply.
impl Location {
    pub fn new(store: &Store, place: &Place, own: Option<String>) -> Result<Self> {
        ensure!(
            vord::cli::load_config(PROGRAM).board.enabled,
            "the board is off; `vord-peers board on` sets board.enabled"
        );
        Ok(Self {
            store: store.clone(),
            project: place.project.clone(),
            own,
        })
    }

    pub fn add(&self, new: &NewItem) -> Result<String> {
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
            item.assignee = self.assignee(who)?;
        }
        let number = self.change(|board| board.add(item))?;
        Ok(number.to_string())
    }

    pub fn finish(&self, number: u64) -> Result<String> {
        self.change(|board| board.amend(number, |item| item.is_done = true))?;
        Ok(format!("Item {number} is done."))
    }

    pub fn assign(&self, number: u64, who: &str) -> Result<String> {
        let assignee = self.assignee(who)?;
        let name = assignee.as_ref().map_or("nobody", |who| &who.name);
        let reply = format!("Item {number} belongs to {name}.");
        self.change(|board| board.amend(number, |item| item.assignee = assignee))?;
        Ok(reply)
    }

    pub fn list(&self) -> Result<String> {
        let board = Board::read(&self.store, &self.project)?;
        let rows = board.open().map(Row::of);
        let rows: Vec<String> = rows.map(|row| row.text(self.own.as_deref())).collect();
        if rows.is_empty() {
            return Ok(EMPTY.to_owned());
        }
        Ok(rows.join("\n"))
    }

    fn print_json(&self) -> Result<()> {
        let board = Board::read(&self.store, &self.project)?;
        vord::cli::print_json(&Document {
            version: JSON_VERSION,
            project: &board.project,
            items: board.open().map(Row::of).collect(),
        })
    }

    fn change<T>(&self, change: impl FnOnce(&mut Board) -> Result<T>) -> Result<T> {
        Board::change(&self.store, &self.project, change)
    }

    /// Outside a wrapped session, `me` is the user.
    fn assignee(&self, who: &str) -> Result<Option<Assignee>> {
        let query = match (who, self.own.as_deref()) {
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
        let session = local::find(&self.store, Some(query))?;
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

    fn text(&self, own: Option<&str>) -> String {
        let title = clean(self.title);
        let mut text = format!("{:>3}  {:<8}  {title}", self.number, self.kind);
        if let Some(assignee) = self.assignee {
            text += &format!("  ({})", describe(assignee, own));
        }
        if let Some(why) = self.why {
            text += &format!("\n{:15}why: {}", "", clean(why));
        }
        text
    }
}

fn describe(assignee: &Assignee, own: Option<&str>) -> String {
    let name = clean(&assignee.name);
    match assignee.session.as_deref() {
        None => name,
        Some(id) if Some(id) == own => "yours".to_owned(),
        Some(id) => format!("{name}, {}", clean(id)),
    }
}
