//! What the table marks that no session's own summary tells.

use std::collections::{HashMap, HashSet};

use vord::config::Config;
use vord::logging::OrLog;
use vord::status::State;
use vord::store::board::{Board, Item};
use vord::store::{Session, Store};
use vord::summary::Summary;

use crate::refusals::{self, Refusal};

/// Facts about several sessions, or about a project.
#[derive(Clone, Default)]
pub struct Marks {
    /// The ids of the sessions that work in the same checkout as another.
    sharing: HashSet<String>,
    /// The open questions for the user, by project.
    questions: HashMap<String, Vec<Item>>,
    /// The recent refusals of an edit, under the ids of both sessions.
    refusals: HashMap<String, Vec<Refusal>>,
}

impl Marks {
    /// Takes all listed sessions, since one that a filter hides still shares its checkout.
    pub fn read(store: &Store, sessions: &[Session]) -> Self {
        Self {
            sharing: sharing(sessions),
            questions: questions(store, sessions),
            refusals: recent_refusals(sessions),
        }
    }

    pub fn shares_checkout(&self, session: &Summary) -> bool {
        session.host.is_none() && self.sharing.contains(&session.id)
    }

    /// Oldest first.
    pub fn refusals(&self, session: &Summary) -> &[Refusal] {
        match self.refusals.get(&session.id) {
            Some(refusals) if session.is_alive() => refusals,
            _ => &[],
        }
    }

    /// What the board of its project asks of the user.
    pub fn questions(&self, session: &Summary) -> &[Item] {
        match self.questions.get(&session.project) {
            Some(items) if session.is_alive() && session.host.is_none() => items,
            _ => &[],
        }
    }
}

/// A session that an agent has started in its own checkout counts as a part of that agent's work.
fn sharing(sessions: &[Session]) -> HashSet<String> {
    let mut by_checkout: HashMap<&str, Vec<&Session>> = HashMap::new();
    for session in sessions {
        if session.status.state == State::Working {
            let checkout = &session.record.place.checkout;
            by_checkout.entry(checkout).or_default().push(session);
        }
    }
    let mut ids = HashSet::new();
    for working in by_checkout.values().filter(|working| working.len() > 1) {
        let is_here = |id: &String| working.iter().any(|other| other.record.id == *id);
        let records = working.iter().map(|session| &session.record);
        let roots = records.filter(|record| !record.parent.as_ref().is_some_and(is_here));
        if roots.clone().count() > 1 {
            ids.extend(roots.map(|record| record.id.clone()));
        }
    }
    ids
}

fn recent_refusals(sessions: &[Session]) -> HashMap<String, Vec<Refusal>> {
    let mut involved: HashSet<&String> = HashSet::new();
    for session in sessions {
        let stored = session.record.teamwork.refusals.iter();
        for refusal in stored.filter(|refusal| refusal.is_recent(session.read_at)) {
            involved.extend([&session.record.id, &refusal.editor]);
        }
    }
    let mut by_session = HashMap::new();
    for session in sessions {
        if involved.contains(&session.record.id) {
            let mut found = refusals::of(session, sessions);
            found.retain(|refusal| refusal.is_recent);
            by_session.insert(session.record.id.clone(), found);
        }
    }
    by_session
}

/// Without boards this costs one system call, and the config is read only if there is a question.
fn questions(store: &Store, sessions: &[Session]) -> HashMap<String, Vec<Item>> {
    let mut questions = HashMap::new();
    if !store.boards_directory().is_dir() {
        return questions;
    }
    let places = sessions.iter().map(|session| &session.record.place);
    let projects: HashSet<&String> = places.map(|place| &place.project).collect();
    for project in projects {
        let Some(board) = Board::read(store, project).or_log("read a board") else {
            continue;
        };
        let asked = board.open().filter(|item| item.is_question_for_user());
        let asked: Vec<Item> = asked.cloned().collect();
        if !asked.is_empty() {
            questions.insert(project.clone(), asked);
        }
    }
    if !questions.is_empty() && !Config::load().0.board.enabled {
        questions.clear();
    }
    questions
}
