//! The list of peers. It only reads files, so it works inside an agent's sandbox.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use vord::clock::Moment;
use vord::git::Place;
use vord::store::{Session, Store};
use vord::teamwork;
use vord::text::{clean, fit};

use crate::PROGRAM;
use crate::options::Listing;

const MAX_FILES: usize = 8;

pub fn here() -> Result<Place> {
    Ok(Place::of(
        &std::env::current_dir().context("cannot tell the working directory")?,
    ))
}

pub fn list(options: &Listing) -> Result<()> {
    let (here, own) = (here()?, vord::env::own_session());
    let mut others = vord::cli::sessions(
        PROGRAM,
        teamwork::others(&Store::locate()?, own.as_deref(), Moment::now()),
    );
    others.retain(|other| teamwork::is_peer(other) || options.waiting && is_blocked(other));
    let (relevant, background): (Vec<Session>, Vec<Session>) = others
        .into_iter()
        .partition(|other| other.record.place.project == here.project);
    let mut out = io::stdout().lock();
    if options.json {
        let shown = relevant
            .iter()
            .chain(background.iter().filter(|_| options.all));
        let peers: Vec<Value> = shown.map(|peer| to_json(peer, &here)).collect();
        return Ok(writeln!(out, "{}", json!({"version": 1, "peers": peers}))?);
    }
    if relevant.is_empty() {
        let nowhere = options.all && background.is_empty();
        writeln!(
            out,
            "No other agent is working{}.",
            if nowhere { "" } else { " in this project" }
        )?;
    } else if options.all {
        writeln!(out, "Relevant (this project):")?;
    }
    relevant
        .iter()
        .try_for_each(|peer| write!(out, "{}", describe(peer, &here)))?;
    match background.len() {
        0 => {}
        _ if options.all => {
            writeln!(out, "\nBackground (other projects):")?;
            background
                .iter()
                .try_for_each(|peer| write!(out, "{}", describe(peer, &here)))?;
        }
        1 => writeln!(
            out,
            "1 agent works in another project: see `vord-peers --all`."
        )?,
        count => writeln!(
            out,
            "{count} agents work in other projects: see `vord-peers --all`."
        )?,
    }
    Ok(())
}

fn is_blocked(session: &Session) -> bool {
    session.record.parent.is_none() && teamwork::is_in_mid_turn(session)
}

/// The latest first; relative to the session's checkout where they lie in it.
fn files(session: &Session) -> Vec<&str> {
    let edits = session.record.teamwork.recent_edits(session.read_at).rev();
    let checkout = &session.record.place.checkout;
    edits
        .map(|edit| {
            Path::new(&edit.path)
                .strip_prefix(checkout)
                .ok()
                .and_then(Path::to_str)
                .unwrap_or(&edit.path)
        })
        .collect()
}

fn to_json(session: &Session, here: &Place) -> Value {
    let (mut row, place) = (
        json!(vord::summary::Summary::of(session)),
        &session.record.place,
    );
    row["relevant"] = json!(place.project == here.project);
    row["same_checkout"] = json!(place.checkout == here.checkout);
    row["files"] = json!(files(session));
    row
}

fn describe(session: &Session, here: &Place) -> String {
    let (record, status) = (&session.record, &session.status);
    let blocked = || {
        format!(
            "waiting: {}",
            json!(status.reason)
                .as_str()
                .or(json!(status.state).as_str())
                .unwrap_or_default()
        )
    };
    let parts = [
        Some(fit(record.agent(), 20)),
        record
            .place
            .branch
            .as_ref()
            .map(|branch| format!("branch {}", fit(branch, 60))),
        Some(clean(&record.place.cwd)),
        (record.place.checkout == here.checkout).then(|| "same checkout".to_owned()),
        (!teamwork::is_peer(session)).then(blocked),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    // Quoted, because a model reads this too.
    let title = json!(fit(record.title().unwrap_or("untitled"), 64));
    let mut text = format!("{}  {title}\n    {}\n", record.id, parts.join(", "));
    let files = files(session);
    if !files.is_empty() {
        let more =
            (files.len() > MAX_FILES).then(|| format!("and {} more", files.len() - MAX_FILES));
        let names: Vec<String> = files
            .into_iter()
            .take(MAX_FILES)
            .map(clean)
            .chain(more)
            .collect();
        text += &format!("    edited {}\n", names.join(", "));
    }
    text
}
