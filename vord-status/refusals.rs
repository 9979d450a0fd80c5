//! The edits that the guard has refused, as each of the two sessions sees them.

use serde::Serialize;
use vord::store::Session;
use vord::summary::WallTime;
use vord::text::fit;

const MAX_NAME_COLUMNS: usize = 30;

/// One refusal, for one of the two sessions. `explain --json` prints it.
#[derive(Clone, Serialize)]
pub struct Refusal {
    pub at: WallTime,
    path: String,
    /// The id of the session whose edit was refused.
    refused: String,
    /// The id of the session that had edited the file.
    editor: String,
    /// It is untrusted.
    #[serde(skip)]
    pub sentence: String,
    #[serde(skip)]
    pub is_recent: bool,
}

/// Those in which `own` had either part, oldest first. `sessions` may hold it or not.
pub fn of(own: &Session, sessions: &[Session]) -> Vec<Refusal> {
    let record = &own.record;
    let others = sessions.iter().map(|session| &session.record);
    let others = others.filter(|other| other.id != record.id);
    let mut found = Vec::new();
    for refused in others.chain([record]) {
        for stored in &refused.teamwork.refusals {
            let sentence = if refused.id == record.id {
                let editor = name(&stored.editor, sessions);
                format!(
                    "edit refused: {}, which {editor} had edited",
                    record.place.relative(&stored.path)
                )
            } else if stored.editor == record.id {
                let other = name(&refused.id, sessions);
                format!(
                    "edit guarded: {}, which {other} tried to edit",
                    record.place.relative(&stored.path)
                )
            } else {
                continue;
            };
            found.push(Refusal {
                at: stored.at.into(),
                path: stored.path.clone(),
                refused: refused.id.clone(),
                editor: stored.editor.clone(),
                sentence,
                is_recent: stored.is_recent(own.read_at),
            });
        }
    }
    found.sort_by_key(|refusal| refusal.at.0);
    found
}

fn name(id: &str, sessions: &[Session]) -> String {
    let session = sessions.iter().find(|session| session.record.id == id);
    match session.and_then(|session| session.record.title()) {
        Some(title) => format!("'{}'", fit(title, MAX_NAME_COLUMNS)),
        None => format!("session {id}"),
    }
}
