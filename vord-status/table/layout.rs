//! How wide each column is, and what a narrow table gives up to leave room for the title and
//! the command.

use vord::text::width;

use super::cells::{self, Cells, Names, Wording};
use crate::overview::Overview;
use crate::style::Symbols;

/// The space between two columns.
pub const GAP: usize = 2;
/// The mark between a title and its detail, with a space on each side.
pub const SEPARATOR_WIDTH: usize = 3;
const MAX_TITLE_WIDTH: usize = 80;

/// From the widest to the narrowest. The first that fits is taken.
const LAYOUTS: [Layout; 6] = [
    Layout {
        wording: Wording::Full,
        max_widths: Names {
            agent: 12,
            project: 24,
            branch: 32,
            id: 10,
        },
        min_title_width: 64,
    },
    Layout {
        wording: Wording::Full,
        max_widths: Names {
            agent: 8,
            project: 12,
            branch: 16,
            id: 10,
        },
        min_title_width: 56,
    },
    Layout {
        wording: Wording::Short,
        max_widths: Names {
            agent: 8,
            project: 12,
            branch: 14,
            id: 10,
        },
        min_title_width: 48,
    },
    Layout {
        wording: Wording::Short,
        max_widths: Names {
            agent: 6,
            project: 8,
            branch: 10,
            id: 0,
        },
        min_title_width: 40,
    },
    Layout {
        wording: Wording::Short,
        max_widths: Names {
            agent: 6,
            project: 8,
            branch: 0,
            id: 0,
        },
        min_title_width: 32,
    },
    Layout {
        wording: Wording::Short,
        max_widths: Names {
            agent: 6,
            project: 0,
            branch: 0,
            id: 0,
        },
        min_title_width: 24,
    },
];

/// For a window in which none of those fits.
const LAST_RESORT: Layout = Layout {
    wording: Wording::Short,
    max_widths: Names {
        agent: 0,
        project: 0,
        branch: 0,
        id: 0,
    },
    min_title_width: 0,
};

struct Layout {
    wording: Wording,
    max_widths: Names<usize>,
    /// It fits if this much is left for the titles and details, or as much as the longest needs.
    min_title_width: usize,
}

/// The rows of each group, with the widths to cut them to.
pub struct Table<'a> {
    pub groups: Vec<Vec<Cells<'a>>>,
    pub widths: Widths,
    has_room_for_titles: bool,
}

/// The width of each column. One of 0 is left out.
pub struct Widths {
    /// The state and the time.
    pub status: usize,
    /// The title and the detail.
    pub title: usize,
    pub names: Names<usize>,
}

pub fn choose(overview: &Overview, symbols: Symbols, room: usize) -> Table<'_> {
    for layout in &LAYOUTS {
        let table = layout.apply(overview, symbols, room);
        if table.has_room_for_titles {
            return table;
        }
    }
    LAST_RESORT.apply(overview, symbols, room)
}

impl Layout {
    fn apply<'a>(&self, overview: &'a Overview, symbols: Symbols, room: usize) -> Table<'a> {
        let groups = cells::write(overview, self.wording, symbols);
        let status = widest(&groups, status_width).min(room);
        let max = self.max_widths;
        let names = Names {
            agent: widest(&groups, |row| width(row.names.agent)).min(max.agent),
            project: widest(&groups, |row| width(row.names.project)).min(max.project),
            branch: widest(&groups, |row| width(row.names.branch)).min(max.branch),
            id: widest(&groups, |row| width(row.names.id)).min(max.id),
        };
        let mut left = room.saturating_sub(status + GAP);
        for column in [names.agent, names.project, names.branch, names.id] {
            if column > 0 {
                left = left.saturating_sub(column + GAP);
            }
        }
        let wanted = widest(&groups, title_and_detail_width).min(MAX_TITLE_WIDTH);
        let needed = wanted.min(self.min_title_width);
        Table {
            groups,
            widths: Widths {
                status,
                title: wanted.min(left),
                names,
            },
            has_room_for_titles: left >= needed,
        }
    }
}

/// The widest cell of a column, with its heading. A column that is empty needs no heading.
fn widest(groups: &[Vec<Cells>], measure: fn(&Cells) -> usize) -> usize {
    match groups.iter().flatten().map(measure).max() {
        None | Some(0) => 0,
        Some(widest) => widest.max(measure(&Cells::heading())),
    }
}

fn status_width(row: &Cells) -> usize {
    match width(&row.time) {
        0 => width(&row.state),
        time => width(&row.state) + 1 + time,
    }
}

fn title_width(row: &Cells) -> usize {
    width(&row.prefix) + width(row.title)
}

fn title_and_detail_width(row: &Cells) -> usize {
    match width(row.detail) {
        0 => title_width(row),
        detail => title_width(row) + SEPARATOR_WIDTH + detail,
    }
}
