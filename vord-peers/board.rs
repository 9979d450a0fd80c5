//! `vord-peers board`: the to-dos and questions of the project that it runs in.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use vord::clock::Moment;
use vord::config::teamwork::limited;
use vord::store::Store;
use vord::store::board::{Assignee, Board, Item, MAX_TITLE_CHARS};
use vord::text::{clean, excerpt};

use crate::options::BoardAction;
use crate::{PROGRAM, config_file, peers};

const MAX_WHY_CHARS: usize = 1000;

pub fn run(action: Option<BoardAction>, as_json: bool) -> Result<()> {
    let line = match action {
        None => {
            let (store, project) = locate()?;
            return list(&Board::read(&store, &project)?, as_json);
        }
        Some(BoardAction::On) => switch(true)?,
        Some(BoardAction::Off) => switch(false)?,
        Some(BoardAction::Add {
            title,
            question,
            why,
            assign,
        }) => {
            let (store, project) = locate()?;
            let item = Item {
                title: limited("the title", &title, MAX_TITLE_CHARS)?,
                why: Some(limited("the why", &why.unwrap_or_default(), MAX_WHY_CHARS)?)
                    .filter(|why| !why.is_empty()),
                assignee: assignee(&store, assign.as_deref().unwrap_or("nobody"))?,
                is_question: question,
                created_at: Moment::now().unix_time(),
                ..Item::default()
            };
            ensure!(!item.title.is_empty(), "the title is empty");
            Board::change(&store, &project, |board| board.add(item))?.to_string()
        }
        Some(BoardAction::Done { number }) => {
            let (store, project) = locate()?;
            Board::change(&store, &project, |board| {
                board.amend(number, |item| item.is_done = true)
            })?;
            format!("Item {number} is done.")
        }
        Some(BoardAction::Assign { number, who }) => {
            let (store, project) = locate()?;
            let assignee = assignee(&store, &who)?;
            let line = format!(
                "Item {number} belongs to {}.",
                assignee.as_ref().map_or("nobody", |who| &who.name)
            );
            Board::change(&store, &project, |board| {
                board.amend(number, |item| item.assignee = assignee)
            })?;
            line
        }
    };
    Ok(writeln!(io::stdout(), "{line}")?)
}

fn locate() -> Result<(Store, String)> {
    ensure!(
        vord::cli::load_config(PROGRAM).board.enabled,
        "the board is off; `vord-peers board on` sets board.enabled"
    );
    Ok((Store::locate()?, peers::here()?.project))
}

fn switch(on: bool) -> Result<String> {
    config_file::change("board", |board| {
        config_file::set(board, "enabled", on.into());
        Ok(format!("The board is {}.", if on { "on" } else { "off" }))
    })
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
    let record = store.find(Some(query))?.record;
    let name = record
        .title()
        .and_then(|title| excerpt(title, 60))
        .unwrap_or_else(|| record.id.clone());
    Ok(Some(Assignee {
        session: Some(record.id),
        name,
    }))
}

fn list(board: &Board, as_json: bool) -> Result<()> {
    let kind = |item: &Item| if item.is_question { "question" } else { "todo" };
    let mut out = io::stdout().lock();
    if as_json {
        let row = |item: &Item| {
            json!({
                "number": item.number,
                "kind": kind(item),
                "title": item.title,
                "why": item.why,
                "assignee": item.assignee,
                "created_at": item.created_at,
            })
        };
        let items: Value = board.open().map(row).collect();
        return Ok(writeln!(
            out,
            "{}",
            json!({"version": 1, "project": board.project, "items": items})
        )?);
    }
    if board.open().next().is_none() {
        writeln!(
            out,
            "The board is empty. Add a to-do, or a question that can wait: `vord-peers board add TITLE`."
        )?;
    }
    let own = vord::env::own_session();
    for item in board.open() {
        let whose = item.assignee.as_ref().map(|who| match &who.session {
            Some(_) if who.session == own => "  (yours)".to_owned(),
            Some(id) => format!("  ({}, {})", clean(&who.name), clean(id)),
            None => format!("  ({})", clean(&who.name)),
        });
        writeln!(
            out,
            "{:>3}  {:<8}  {}{}",
            item.number,
            kind(item),
            clean(&item.title),
            whose.unwrap_or_default()
        )?;
        item.why
            .iter()
            .try_for_each(|why| writeln!(out, "{:15}why: {}", "", clean(why)))?;
    }
    Ok(())
}
