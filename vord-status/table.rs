//! The table, as tinted rows that fit a width. The plain output and the live view both draw these.

use vord::clock::span;
use vord::status::{Light, Worker};
use vord::store::{Session, overall_light};
use vord::text::{fit, pad, width};

use crate::labels;
use crate::selection::{Group, Overview};
use crate::style::{Span, Symbols, Tint};

const GAP: usize = 2;
const WORKERS_SHOWN: usize = 5;
const MAX_TITLE_CHARS: usize = 60;

/// What is given up, step by step, to leave the title some room.
struct Layout {
    state: fn(&Session) -> String,
    time: fn(&Session) -> String,
    /// The most columns for the agent, project, branch and id.
    limits: [usize; 4],
    title_needs: usize,
}

const LAYOUTS: [Layout; 7] = [
    Layout {
        state: labels::state,
        time: labels::time,
        limits: [12, 24, 32, 10],
        title_needs: 40,
    },
    Layout {
        state: labels::state,
        time: labels::time,
        limits: [8, 12, 16, 10],
        title_needs: 24,
    },
    Layout {
        state: labels::short_state,
        time: labels::time,
        limits: [8, 12, 14, 10],
        title_needs: 24,
    },
    Layout {
        state: labels::short_state,
        time: labels::time,
        limits: [6, 8, 10, 0],
        title_needs: 18,
    },
    Layout {
        state: labels::short_state,
        time: labels::short_time,
        limits: [6, 8, 0, 0],
        title_needs: 18,
    },
    Layout {
        state: labels::short_state,
        time: labels::short_time,
        limits: [6, 0, 0, 0],
        title_needs: 18,
    },
    Layout {
        state: labels::short_state,
        time: labels::short_time,
        limits: [0, 0, 0, 0],
        title_needs: 0,
    },
];

#[derive(Clone, PartialEq)]
pub struct Row {
    /// The id of the session whose own row this is.
    pub session: Option<String>,
    pub spans: Vec<Span>,
}

/// A row before it is cut to size.
#[derive(Default)]
struct Cells<'a> {
    session: Option<&'a Session>,
    state: String,
    time: String,
    /// The indent and marks, which stand before the title.
    lead: String,
    title: &'a str,
    detail: &'a str,
    /// The agent, project, branch and id.
    others: [&'a str; 4],
}

struct Widths {
    status: usize,
    title: usize,
    others: [usize; 4],
}

/// The heading, then the groups. `columns` is `None` in a pipe.
pub fn rows(overview: &Overview, symbols: Symbols, columns: Option<usize>) -> Vec<Row> {
    let heading = Cells {
        state: "STATE".to_owned(),
        title: "TITLE",
        others: ["AGENT", "PROJECT", "BRANCH", "ID"],
        ..Cells::default()
    };
    let room = columns
        .unwrap_or(usize::MAX)
        .saturating_sub(width(symbols.of(Tint::Plain)) + 1);
    let id_length = id_length(overview);
    let mut attempts = LAYOUTS.iter().map(|layout| {
        let groups: Vec<Vec<Cells>> = overview
            .groups
            .iter()
            .map(|group| cells(group, layout, symbols, id_length))
            .collect();
        let (widths, fits) = measure(&groups, &heading, layout, room);
        (groups, widths, fits)
    });
    let Some((groups, widths, _)) = attempts
        .find(|(.., fits)| *fits)
        .filter(|_| !overview.is_empty())
    else {
        return Vec::new();
    };
    let mut rows = vec![heading.cut(&widths, symbols)];
    for (group, cells) in overview.groups.iter().zip(groups) {
        if let Some(name) = &group.name {
            let tint = Tint::Light(overall_light(&group.sessions));
            let spans = vec![
                tint.on(format!("{} ", symbols.of(tint))),
                Tint::Bold.on(fit(name, room)),
            ];
            rows.extend((rows.len() > 1).then(|| Row {
                session: None,
                spans: Vec::new(),
            }));
            rows.push(Row {
                session: None,
                spans,
            });
        }
        rows.extend(cells.iter().map(|cells| cells.cut(&widths, symbols)));
    }
    rows
}

/// Enough of an id to tell the sessions apart.
fn id_length(overview: &Overview) -> usize {
    let mut ids: Vec<&str> = overview
        .sessions()
        .map(|session| &*session.record.id)
        .collect();
    ids.sort_unstable();
    let shared = |pair: &[&str]| {
        pair[0]
            .bytes()
            .zip(pair[1].bytes())
            .take_while(|(a, b)| a == b)
            .count()
    };
    ids.windows(2)
        .map(|pair| shared(pair) + 1)
        .fold(4, usize::max)
}

fn cells<'a>(
    group: &'a Group,
    layout: &Layout,
    symbols: Symbols,
    id_length: usize,
) -> Vec<Cells<'a>> {
    let indent = |depth: usize| match depth {
        0 => String::new(),
        _ => "  ".repeat(depth.min(4) - 1) + symbols.or_ascii("└ ", "- "),
    };
    let mut rows = Vec::new();
    for (depth, session) in group.tree() {
        let (record, facts) = (&session.record, &session.record.facts);
        let flag = facts.flag.as_deref().filter(|_| session.alive);
        let asks = session.alive && facts.question.is_some();
        let marks = [(flag.is_some(), symbols.or_ascii("● ", "+ ")), (asks, "? ")];
        let (id, branch) = (
            &record.id,
            record.place.branch.as_deref().unwrap_or_default(),
        );
        rows.push(Cells {
            session: Some(session),
            state: (layout.state)(session),
            time: (layout.time)(session),
            lead: marks
                .iter()
                .filter(|(on, _)| *on)
                .fold(indent(depth), |lead, (_, mark)| lead + mark),
            title: labels::title(session),
            detail: session
                .status
                .detail
                .as_deref()
                .or(flag)
                .unwrap_or_default(),
            others: [
                record.agent(),
                record.place.project_name(),
                branch,
                id.get(..id_length).unwrap_or(id),
            ],
        });
        let workers: Vec<&Worker> = facts
            .workers
            .iter()
            .filter(|one| session.alive && one.counts)
            .collect();
        rows.extend(workers.iter().take(WORKERS_SHOWN).map(|worker| {
            let responds = worker.is_responding(session.read_at);
            Cells {
                state: if responds {
                    worker.kind.to_string()
                } else {
                    "not responding".to_owned()
                },
                time: span(session.read_at.wall.saturating_sub(worker.started.wall)),
                lead: indent(depth + 1),
                title: worker.title.as_deref().unwrap_or(&worker.id),
                ..Cells::default()
            }
        }));
        if let more @ 1.. = workers.len().saturating_sub(WORKERS_SHOWN) {
            rows.push(Cells {
                lead: format!("{}{more} more", indent(depth + 1)),
                ..Cells::default()
            });
        }
    }
    rows
}

/// Also tells whether the title gets the room that this layout promises it.
fn measure(groups: &[Vec<Cells>], heading: &Cells, layout: &Layout, room: usize) -> (Widths, bool) {
    let widest = |of: &dyn Fn(&Cells) -> usize| match groups.iter().flatten().map(of).max() {
        None | Some(0) => 0,
        Some(most) => most.max(of(heading)),
    };
    let status = widest(&|row| row.state.len() + 1 + row.time.len()).min(room);
    let others: [usize; 4] = std::array::from_fn(|index| {
        widest(&|row| width(row.others[index])).min(layout.limits[index])
    });
    let taken = others
        .iter()
        .filter(|&&width| width > 0)
        .fold(status + GAP, |sum, width| sum + width + GAP);
    let left = room.saturating_sub(taken);
    let title = |row: &Cells| width(&row.lead) + width(row.title);
    let wanted = widest(&|row| {
        title(row)
            + if row.detail.is_empty() {
                0
            } else {
                GAP + width(row.detail)
            }
    });
    let fits = left >= widest(&title).min(layout.title_needs);
    (
        Widths {
            status,
            title: wanted.min(left).min(MAX_TITLE_CHARS),
            others,
        },
        fits,
    )
}

impl Cells<'_> {
    fn cut(&self, widths: &Widths, symbols: Symbols) -> Row {
        let lively = self.session.filter(|session| !session.is_stale());
        let (tint, plain) = lively.map_or((Tint::Dim, Tint::Dim), |session| {
            (Tint::of(session), Tint::Plain)
        });
        let symbol = match self.session {
            Some(session) => symbols.of(Tint::of(session)).to_owned(),
            None => " ".repeat(width(symbols.of(Tint::Light(Light::Grey)))),
        };
        let status = match widths
            .status
            .checked_sub(self.state.len() + self.time.len())
        {
            Some(fill @ 1..) => format!("{}{:fill$}{}", self.state, "", self.time),
            _ => pad(&self.state, widths.status),
        };
        let gap = " ".repeat(GAP);
        let other = |index: usize| match widths.others[index] {
            0 => String::new(),
            columns => format!("{gap}{}", pad(self.others[index], columns)),
        };
        let lead = if width(&self.lead) <= widths.title {
            &self.lead
        } else {
            ""
        };
        let title = format!("{lead}{}", fit(self.title, widths.title - width(lead)));
        let detail = match widths.title.saturating_sub(width(&title)) {
            left @ ..10 => " ".repeat(left),
            left => format!("{gap}{}", pad(self.detail, left - GAP)),
        };
        let spans = vec![
            tint.on(format!("{symbol} {status}")),
            plain.on(format!(
                "{}{}{title}",
                other(0),
                if widths.title > 0 { &gap } else { "" }
            )),
            Tint::Dim.on(detail),
            plain.on(other(1) + &other(2)),
            Tint::Dim.on(other(3)),
        ];
        Row {
            session: self.session.map(|session| session.record.id.clone()),
            spans,
        }
    }
}
