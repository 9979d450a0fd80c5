//! What each row of the table says, before it is cut to size. An empty cell is an empty string.

use vord::clock::Moment;
use vord::summary::{Summary, Worker};

use crate::labels;
use crate::marks::Marks;
use crate::overview::{Group, Overview};
use crate::style::Symbols;

const MAX_WORKERS: usize = 5;
const MAX_DEPTH: usize = 4;
pub const MIN_ID_LENGTH: usize = 4;

/// The text of one row.
#[derive(Default)]
pub struct Cells<'a> {
    /// Only in a session's own row.
    pub session: Option<&'a Summary>,
    pub state: String,
    pub time: String,
    /// The indent, the marks and the host that stand before the title.
    pub prefix: String,
    pub title: &'a str,
    pub detail: &'a str,
    pub names: Names<&'a str>,
}

/// A value for each of the columns that a narrow table can do without.
#[derive(Clone, Copy, Default)]
pub struct Names<T> {
    pub agent: T,
    pub project: T,
    pub branch: T,
    pub id: T,
}

/// How fully the first column is worded.
#[derive(Clone, Copy)]
pub enum Wording {
    /// `needs you: permission  waiting 4m`
    Full,
    /// `permission  4m`
    Short,
}

struct Writer<'a> {
    marks: &'a Marks,
    wording: Wording,
    symbols: Symbols,
    id_length: usize,
    now: Moment,
}

/// The rows of each group.
pub fn write(overview: &Overview, wording: Wording, symbols: Symbols) -> Vec<Vec<Cells<'_>>> {
    let writer = Writer {
        marks: &overview.marks,
        wording,
        symbols,
        id_length: id_length(overview),
        now: overview.now,
    };
    let groups = overview.groups.iter();
    groups.map(|group| writer.group(group)).collect()
}

/// Enough of an id to tell the sessions apart.
fn id_length(overview: &Overview) -> usize {
    let mut ids: Vec<&str> = overview.sessions().map(|session| &*session.id).collect();
    ids.sort_unstable();
    ids.dedup();
    let mut length = MIN_ID_LENGTH;
    for pair in ids.windows(2) {
        let bytes = pair[0].bytes().zip(pair[1].bytes());
        let shared = bytes.take_while(|(a, b)| a == b).count();
        length = length.max(shared + 1);
    }
    length
}

impl Cells<'_> {
    pub fn heading() -> Self {
        Self {
            state: "STATE".to_owned(),
            title: "TITLE",
            names: Names {
                agent: "AGENT",
                project: "PROJECT",
                branch: "BRANCH",
                id: "ID",
            },
            ..Self::default()
        }
    }
}

impl<'a> Writer<'a> {
    fn group(&self, group: &'a Group) -> Vec<Cells<'a>> {
        let mut rows = Vec::new();
        for node in group.tree() {
            rows.push(self.session(node.session, node.depth));
            let workers = &node.session.workers;
            for worker in workers.iter().take(MAX_WORKERS) {
                rows.push(self.worker(worker, node.depth + 1));
            }
            if workers.len() > MAX_WORKERS {
                let more = workers.len() - MAX_WORKERS;
                rows.push(Cells {
                    prefix: format!("{}{more} more", self.indent(node.depth + 1)),
                    ..Cells::default()
                });
            }
        }
        rows
    }

    fn session(&self, session: &'a Summary, depth: usize) -> Cells<'a> {
        let mut prefix = self.indent(depth);
        let mut detail = session.detail.as_deref();
        if let Some(flag) = &session.flag
            && session.is_alive()
        {
            prefix += self.symbols.or_ascii("● ", "+ ");
            detail = detail.or(Some(flag));
        }
        if !session.wrapped {
            prefix += labels::UNWRAPPED_MARK;
        }
        if session.question_pending {
            prefix += "? ";
        }
        if session.queued > 0 {
            prefix += self.symbols.or_ascii("» ", "^ ");
        }
        if session.messages > 0 {
            prefix += self.symbols.or_ascii("✉ ", "@ ");
        }
        if let Some(refusal) = self.marks.refusals(session).last() {
            prefix += self.symbols.or_ascii("⊘ ", "! ");
            detail = detail.or(Some(&refusal.sentence));
        }
        if self.marks.shares_checkout(session) {
            prefix += self.symbols.or_ascii("⇄ ", "& ");
        }
        if !self.marks.questions(session).is_empty() {
            prefix += self.symbols.or_ascii("⚑ ", "# ");
        }
        prefix += &labels::with_host(session, "");
        let (state, time) = self.state_and_time(session);
        Cells {
            session: Some(session),
            state,
            time,
            prefix,
            title: labels::title(session),
            detail: detail.unwrap_or_default(),
            names: Names {
                agent: &session.agent,
                project: session.project_name(),
                branch: session.branch.as_deref().unwrap_or_default(),
                id: session.id.get(..self.id_length).unwrap_or(&session.id),
            },
        }
    }

    fn state_and_time(&self, session: &Summary) -> (String, String) {
        let limit = match self.wording {
            Wording::Full => labels::limit(session, self.now),
            Wording::Short => labels::short_limit(session, self.now),
        };
        match (limit, self.wording) {
            (Some(limit), _) => (limit, String::new()),
            (None, Wording::Full) => (labels::state(session), labels::time(session, self.now)),
            (None, Wording::Short) => (
                labels::short_state(session),
                labels::age(session.since, self.now),
            ),
        }
    }

    fn worker(&self, worker: &'a Worker, depth: usize) -> Cells<'a> {
        Cells {
            state: if worker.responding {
                worker.kind.to_string()
            } else {
                "not responding".to_owned()
            },
            time: labels::age(worker.started_at, self.now),
            prefix: self.indent(depth),
            title: worker.title.as_deref().unwrap_or(&worker.id),
            ..Cells::default()
        }
    }

    fn indent(&self, depth: usize) -> String {
        match depth {
            0 => String::new(),
            _ => "  ".repeat(depth.min(MAX_DEPTH) - 1) + self.symbols.or_ascii("└ ", "- "),
        }
    }
}
