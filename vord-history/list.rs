//! The list of ended sessions: as rows, as JSON, or in the picker.

use anyhow::Result;
use vord::store::Store;

use crate::entry::entries;
use crate::options::{Filter, ResumeArgs};
use crate::{catalog, output, pick, tui};

pub fn run(store: &Store, filter: &Filter) -> Result<()> {
    // The process ends next, and freeing thousands of records would only delay that.
    let sessions = catalog::ended(store, filter)?.leak();
    if !filter.json && !sessions.is_empty() && tui::is_possible() {
        return pick::among(store, sessions, &ResumeArgs::default());
    }
    let if_empty = match filter.project {
        Some(_) => "No session of this project has ended yet.",
        None => "No session has ended yet.",
    };
    output::print(entries(sessions).leak(), filter, if_empty)
}
