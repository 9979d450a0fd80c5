//! Choosing the session to resume: by the command line, or in the picker.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use vord::sources::local;
use vord::store::{Session, Store};
use vord::summary::Summary;

use crate::entry::{Match, entries};
use crate::options::{Filter, ResumeArgs};
use crate::phrase::Phrase;
use crate::rows::{rows, rows_within};
use crate::search::Searcher;
use crate::tui::{self, Choice, Picker, Rows};
use crate::{catalog, resume, view};

/// `vord-history resume`.
pub fn run(store: &Store, args: &ResumeArgs) -> Result<()> {
    // The session that this runs in is alive, so someone at its terminal means another.
    let means_own = vord::env::own_session().is_some() && !tui::is_possible();
    if args.session.is_some() || means_own {
        return resume::session(store, local::find(store, args.session.as_deref())?, args);
    }
    ensure!(
        tui::is_possible(),
        "name a session; `vord-history list` shows them"
    );
    let sessions = catalog::ended(store, &Filter::default())?;
    ensure!(!sessions.is_empty(), "no session has ended yet");
    among(store, &sessions, args)
}

/// Lets the user find and read sessions, and resume one.
pub fn among(store: &Store, sessions: &[Session], args: &ResumeArgs) -> Result<()> {
    let entries = entries(sessions);
    let searcher = LazyLock::new(|| Searcher::new(store, sessions));
    let search =
        |index: usize, words: &[&Phrase]| match searcher.find(index, words.iter().copied())? {
            Match::Excerpt(excerpt) => Some(excerpt),
            Match::InTitle => entries[index].summary.title.clone(),
        };
    let searchable = rows(&entries).into_iter().zip(&entries);
    let searchable = searchable.map(|(row, entry)| format!("{row} {}", uncut_text(&entry.summary)));
    let offered = Rows {
        layout: &|columns| rows_within(&entries, columns),
        searchable: searchable.collect(),
        search: Some(&search),
    };
    let mut picker = Picker::new(
        "enter resume · tab view · ^T transcript · esc quit",
        offered,
    );
    let preview = |index: usize| view::preview(store, &sessions[index].record);
    loop {
        match picker.run(Some(&preview))? {
            Choice::Cancel => return Ok(()),
            Choice::Look(index, Some(phrase)) => view::browse_hit(store, &sessions[index], phrase)?,
            Choice::Look(index, None) => {
                view::browse(preview(index), &sessions[index].record, None)?;
            }
            Choice::Read(index) => {
                let session = &sessions[index];
                view::browse(view::conversation(session), &session.record, None)?;
            }
            Choice::Take(index) => {
                // It may have changed while the picker was open.
                let session = store.find(Some(&sessions[index].record.id))?;
                return resume::session(store, session, args);
            }
        }
    }
}

/// What a row shows cut, or not at all.
fn uncut_text(summary: &Summary) -> String {
    let mut parts = vec![summary.cwd.as_str()];
    parts.extend(summary.title.as_deref());
    parts.extend(summary.branch.as_deref());
    parts.join(" ")
}
