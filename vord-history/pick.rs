//! Choosing the session to resume: by the command line, or in the picker.

use anyhow::{Result, ensure};
use vord::store::{Session, Store};
use vord::summary::Summary;

use crate::entry::entries;
use crate::options::{Filter, ResumeArgs};
use crate::rows::rows;
use crate::tui::{self, Choice, Picker};
use crate::{catalog, resume, view};

/// `vord-history resume`.
pub fn run(store: &Store, args: &ResumeArgs) -> Result<()> {
    // The session that this runs in is alive, so someone at its terminal means another.
    let means_own = vord::env::own_session().is_some() && !tui::is_possible();
    if args.session.is_some() || means_own {
        return resume::session(store, store.find(args.session.as_deref())?, args);
    }
    ensure!(
        tui::is_possible(),
        "name a session; `vord-history list` shows them"
    );
    let sessions = catalog::ended(store, &Filter::default())?;
    ensure!(!sessions.is_empty(), "no session has ended yet");
    among(store, &sessions, args)
}

/// Lets the user replay sessions, and resume one.
pub fn among(store: &Store, sessions: &[Session], args: &ResumeArgs) -> Result<()> {
    let entries = entries(sessions);
    let mut picker = Picker::new("enter resume · tab replay · esc quit", rows(&entries));
    picker.also_filter_by(entries.iter().map(|entry| uncut_text(&entry.summary)));
    let preview = |index: usize| view::preview(store, &sessions[index].record);
    loop {
        match picker.run(Some(&preview))? {
            Choice::Cancel => return Ok(()),
            Choice::Look(index) => view::browse(&preview(index), &sessions[index].record)?,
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
