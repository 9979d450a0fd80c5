//! The list of peers. It only reads files, so it works inside an agent's sandbox.

use std::io::{self, Write};

use anyhow::{Context, Result};
use serde::Serialize;
use vord::clock::Moment;
use vord::config::Config;
use vord::git::Place;
use vord::messages;
use vord::record::Record;
use vord::status::State;
use vord::store::inbox::Kinship;
use vord::store::{Session, Store};
use vord::summary::{JSON_VERSION, Summary};
use vord::teamwork;
use vord::text::{Target, clean, escape, fit};

use crate::PROGRAM;
use crate::options::ListArgs;

/// How many edited files a row names.
const MAX_FILES: usize = 8;

/// Another session, as seen from the working directory.
#[derive(Serialize)]
struct Peer {
    #[serde(flatten)]
    summary: Summary,
    /// It is in the same project.
    relevant: bool,
    same_checkout: bool,
    /// What it has edited lately, the latest first.
    files: Vec<String>,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Document {
    version: u32,
    peers: Vec<Peer>,
}

/// The working directory, with its project and checkout.
pub fn here() -> Result<Place> {
    let cwd = std::env::current_dir().context("cannot tell the working directory")?;
    Ok(Place::of(&cwd))
}

pub fn list(args: &ListArgs) -> Result<()> {
    let here = here()?;
    let own = vord::env::own_session();
    let others = teamwork::others(&Store::locate()?, own.as_deref(), Moment::now());
    let others = vord::cli::sessions(PROGRAM, others);
    let (relevant, background) = by_project(&others, &here, args.waiting);
    if args.json {
        let mut peers = relevant;
        if args.all {
            peers.extend(background);
        }
        let version = JSON_VERSION;
        return vord::cli::print_json(&Document { version, peers });
    }
    let mut out = io::stdout().lock();
    if args.all {
        write_all_projects(&mut out, &relevant, &background)?;
    } else {
        write_this_project(&mut out, &relevant, background.len())?;
    }
    Ok(())
}

/// The list as the session `own` would get it, and then the other sessions that it can write to.
pub fn describe(store: &Store, own: &Session) -> Result<String> {
    let record = &own.record;
    let others = teamwork::others(store, Some(&record.id), Moment::now()).sessions;
    let (relevant, background) = by_project(&others, &record.place, false);
    let mut text = Vec::new();
    write_this_project(&mut text, &relevant, background.len())?;
    let (config, _) = Config::load();
    let mut heading = Some("These can be written to as well:");
    for other in &others {
        let is_listed = relevant
            .iter()
            .any(|peer| peer.summary.id == other.record.id);
        if is_listed || messages::may_write(store, record, &other.record, &config).is_err() {
            continue;
        }
        if let Some(heading) = heading.take() {
            writeln!(text, "{heading}")?;
        }
        write_receiver(&mut text, other, record)?;
    }
    Ok(String::from_utf8(text)?)
}

fn write_receiver(out: &mut impl Write, other: &Session, own: &Record) -> io::Result<()> {
    let record = &other.record;
    let kinship = match messages::kinship(record, own) {
        Some(Kinship::Parent) => ", your parent",
        Some(Kinship::Child) => ", your child",
        None => "",
    };
    write_heading(out, &record.id, record.title())?;
    let agent = fit(record.agent(), 20);
    let state = other.status.state.label();
    writeln!(
        out,
        "    {agent}, {state}, {}{kinship}",
        clean(&record.place.cwd)
    )
}

fn write_heading(out: &mut impl Write, id: &str, title: Option<&str>) -> io::Result<()> {
    let title = fit(title.unwrap_or("untitled"), 64);
    // A model reads this too.
    writeln!(out, "{id}  {}", escape(&title, Target::Model))
}

/// The peers in this project, and those in others.
fn by_project(others: &[Session], here: &Place, with_blocked: bool) -> (Vec<Peer>, Vec<Peer>) {
    others
        .iter()
        .filter(|other| teamwork::is_peer(other) || (with_blocked && is_blocked(other)))
        .map(|other| Peer::new(other, here))
        .partition(|peer| peer.relevant)
}

fn is_blocked(session: &Session) -> bool {
    session.record.starter().is_none() && teamwork::is_in_mid_turn(session)
}

fn write_this_project(out: &mut impl Write, peers: &[Peer], elsewhere: usize) -> io::Result<()> {
    if peers.is_empty() {
        writeln!(out, "No other agent is working in this project.")?;
    }
    write_peers(out, peers)?;
    let hint = "see `vord-peers --all`";
    match elsewhere {
        0 => Ok(()),
        1 => writeln!(out, "1 agent works in another project: {hint}."),
        count => writeln!(out, "{count} agents work in other projects: {hint}."),
    }
}

fn write_all_projects(
    out: &mut impl Write,
    relevant: &[Peer],
    background: &[Peer],
) -> io::Result<()> {
    if relevant.is_empty() && background.is_empty() {
        return writeln!(out, "No other agent is working.");
    }
    if !relevant.is_empty() {
        writeln!(out, "Relevant (this project):")?;
    }
    write_this_project(out, relevant, 0)?;
    if !background.is_empty() {
        writeln!(out, "\nBackground (other projects):")?;
    }
    write_peers(out, background)
}

fn write_peers(out: &mut impl Write, peers: &[Peer]) -> io::Result<()> {
    for peer in peers {
        write_heading(out, &peer.summary.id, peer.summary.title.as_deref())?;
        writeln!(out, "    {}", peer.details().join(", "))?;
        if !peer.files.is_empty() {
            writeln!(out, "    edited {}", peer.file_names().join(", "))?;
        }
    }
    Ok(())
}

impl Peer {
    fn new(session: &Session, here: &Place) -> Self {
        let place = &session.record.place;
        let edits = session.record.teamwork.recent_edits(session.read_at).rev();
        let files = edits.map(|edit| place.relative(&edit.path));
        Self {
            summary: Summary::of(session),
            relevant: place.project == here.project,
            same_checkout: place.checkout == here.checkout,
            files: files.collect(),
        }
    }

    fn details(&self) -> Vec<String> {
        let summary = &self.summary;
        let mut details = vec![fit(&summary.agent, 20)];
        if let Some(branch) = &summary.branch {
            details.push(format!("branch {}", fit(branch, 60)));
        }
        details.push(clean(&summary.cwd));
        if self.same_checkout {
            details.push("same checkout".to_owned());
        }
        if summary.state != State::Working {
            details.push(match &summary.reason {
                Some(reason) => format!("waiting: {reason}"),
                None => format!("waiting: {}", summary.state),
            });
        }
        details
    }

    fn file_names(&self) -> Vec<String> {
        let shown = self.files.iter().take(MAX_FILES);
        let mut names: Vec<String> = shown.map(|file| clean(file)).collect();
        if self.files.len() > MAX_FILES {
            names.push(format!("and {} more", self.files.len() - MAX_FILES));
        }
        names
    }
}
