//! The list of ended sessions: as rows, as JSON, or in the picker.

use std::cmp::Reverse;
use std::io::{self, BufWriter, Write};

use anyhow::Result;
use vord::clock::{Millis, Moment};
use vord::git::Place;
use vord::parallel;
use vord::record::{Record, Recording};
use vord::store::{Session, Store};

use crate::options::{Filter, ResumeArgs};
use crate::rows::{is_replay_only, rows};
use crate::transcripts::Transcripts;
use crate::tui::{self, Choice, Picker};
use crate::{PROGRAM, replay, resume};

pub fn run(store: &Store, filter: &Filter) -> Result<()> {
    let mut sessions = sessions(store, filter);
    sessions.retain(is_history);
    let nothing = match filter.project {
        Some(_) => "No session of this project has ended yet.",
        None => "No session has ended yet.",
    };
    // The process ends next, and freeing thousands of records would only delay that.
    show(store, sessions.leak(), &[], filter, nothing)
}

pub fn is_history(session: &Session) -> bool {
    !session.alive || session.record.marked_done
}

/// All sessions of the filter's project, live ones too, newest first.
pub fn sessions(store: &Store, filter: &Filter) -> Vec<Session> {
    // A killed wrapper could not scrub its record, and what it was told not to keep must not be shown.
    let is_unscrubbed =
        |session: &Session| !session.alive && session.record.launch.recording == Recording::Refused;
    if store
        .unarchived(Moment::now())
        .sessions
        .iter()
        .any(is_unscrubbed)
    {
        let _ = store.lock_archive().map(|_archive| store.sweep_locked());
    }
    let listing = store.everything(Moment::now());
    vord::logging::OrLog::or_log(store.repair(&listing.damaged), "repair a record");
    let mut sessions = vord::cli::sessions(PROGRAM, listing);
    if let Some(directory) = &filter.project {
        let project = Place::of(&std::path::absolute(directory).unwrap_or_default()).project;
        sessions.retain(|session| session.record.place.project == project);
    }
    sessions
        .sort_by_cached_key(|session| (Reverse(last_active(session)), session.record.id.clone()));
    sessions
}

pub fn last_active(session: &Session) -> Millis {
    session.ended_at().unwrap_or(session.record.refreshed).wall
}

/// `matches` is empty, or holds for each session the words around what a search found.
pub fn show(
    store: &Store,
    sessions: &[Session],
    matches: &[String],
    filter: &Filter,
    nothing: &str,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 * 1024, io::stdout());
    if filter.json {
        write_json(&mut out, sessions, matches)?;
    } else if sessions.is_empty() {
        writeln!(out, "{nothing}")?;
    } else if matches.is_empty() && tui::is_possible() {
        return pick(store, sessions, &ResumeArgs::default());
    } else {
        let own_line = if vord::cli::columns().is_some() {
            "\n    "
        } else {
            "  "
        };
        for (index, row) in rows(sessions).iter().enumerate() {
            match matches.get(index).filter(|found| !found.is_empty()) {
                Some(found) => writeln!(out, "{row}{own_line}{found}")?,
                None => writeln!(out, "{row}")?,
            }
        }
    }
    Ok(out.flush()?)
}

/// Lets the user replay sessions, and resume one.
pub fn pick(store: &Store, sessions: &[Session], args: &ResumeArgs) -> Result<()> {
    let mut picker = Picker::new("enter resume · tab replay · esc quit", rows(sessions));
    picker.also_filter_by(sessions.iter().map(|session| {
        let Record { place, .. } = &session.record;
        format!(
            "{} {} {}",
            session.record.title().unwrap_or_default(),
            place.cwd,
            place.branch.as_deref().unwrap_or("")
        )
    }));
    let preview = |index: usize| replay::preview(store, &sessions[index].record);
    loop {
        match picker.run(Some(&preview))? {
            Choice::Cancel => return Ok(()),
            Choice::Look(index) => tui::browse(&preview(index), &sessions[index].record)?,
            // It may have changed while the picker was open.
            Choice::Take(index) => {
                return resume::session(store, store.find(Some(&sessions[index].record.id))?, args);
            }
        }
    }
}

fn write_json(out: &mut impl Write, sessions: &[Session], matches: &[String]) -> Result<()> {
    let mut transcripts = Transcripts::default();
    let replay_only: Vec<bool> = sessions
        .iter()
        .map(|session| is_replay_only(session, &mut transcripts))
        .collect();
    let text = |index: usize| {
        let (session, mut json) = (
            &sessions[index],
            serde_json::json!(vord::summary::Summary::of(&sessions[index])),
        );
        let record = &session.record;
        json["marked_done"] = record.marked_done.into();
        json["earlier_conversations"] = record.about.earlier.clone().into();
        json["replay_only"] = replay_only[index].into();
        json["unrestorable"] = record.launch.unrestorable.clone().into();
        if let Some(found) = matches.get(index) {
            json["match"] = (!found.is_empty()).then_some(found.as_str()).into();
        }
        serde_json::to_string(&json)
    };
    write!(out, "{{\"version\":1,\"sessions\":[")?;
    for (index, text) in parallel::map(sessions.len(), text).into_iter().enumerate() {
        write!(out, "{}{}", if index == 0 { "" } else { "," }, text?)?;
    }
    Ok(writeln!(out, "]}}")?)
}
