//! Finds which of the pending subjects is that of the box on the screen. In doubt, none is: to show
//! one command at the box of another would get the wrong one approved.

use super::{Menu, essence};
use crate::status::Ask;
use crate::tracker::{Mark, Pending, Subjects};

/// A box that cuts a long mark still shows this many characters of its start or its end.
const MARK_END_CHARS: usize = 40;

pub(super) fn find_subject<'a>(
    subjects: &'a Subjects,
    ask: Ask,
    menu: &Menu,
) -> Option<&'a Pending> {
    let pending = subjects.pending().iter();
    let candidates: Vec<&Pending> = pending.filter(|it| it.subject.ask == ask).collect();
    if let [only] = candidates[..] {
        let mark = only.subject.mark.as_ref();
        // The first question is not on every page.
        let fits = ask == Ask::Question || mark.is_none_or(|mark| shows(menu, mark));
        return fits.then_some(only);
    }
    let mut shown: Vec<(&Pending, String)> = Vec::new();
    for candidate in candidates {
        if let Some(mark) = &candidate.subject.mark
            && shows(menu, mark)
        {
            shown.push((candidate, essence(mark.text())));
        }
    }
    // One command may be a part of another.
    let body = essence(&menu.body);
    let explains_all = |(one, mark): &&(&Pending, String)| {
        shown.iter().all(|(other, part)| {
            let is_part = part.len() < mark.len() && mark.contains(part) && body.contains(mark);
            other.subject == one.subject || is_part
        })
    };
    shown.iter().find(explains_all).map(|(pending, _)| *pending)
}

/// Whether subjects of this kind wait, and the screen shows none of them.
pub(super) fn shows_none(subjects: &Subjects, ask: Ask, menu: &Menu) -> bool {
    let pending = subjects.pending().iter().map(|it| &it.subject);
    let mut marks = pending
        .filter(|it| it.ask == ask)
        .map(|it| &it.mark)
        .peekable();
    let is_absent = |mark: &Option<Mark>| mark.as_ref().is_some_and(|it| !shows(menu, it));
    marks.peek().is_some() && marks.all(is_absent)
}

fn shows(menu: &Menu, mark: &Mark) -> bool {
    let rows: Vec<String> = menu.body.lines().map(essence).collect();
    let body = rows.concat();
    let text = essence(mark.text());
    let is_whole = match mark {
        Mark::Command(_) => (0..rows.len()).any(|first| fills_rows(&text, &rows[first..])),
        Mark::Words(_) => body.contains(&text),
    };
    let characters: Vec<char> = text.chars().collect();
    if is_whole || characters.len() < MARK_END_CHARS {
        return is_whole;
    }
    let start = String::from_iter(&characters[..MARK_END_CHARS]);
    let end = String::from_iter(&characters[characters.len() - MARK_END_CHARS..]);
    let is_cut_short = menu.body.contains('…') && body.contains(&start);
    is_cut_short || !menu.has_top && body.contains(&end)
}

/// Whether the first of these rows hold the command and nothing else, but for a shell's `$`.
fn fills_rows(command: &str, rows: &[String]) -> bool {
    let mut joined = String::new();
    for row in rows {
        joined += row;
        if joined == command || joined.strip_prefix('$') == Some(command) {
            return true;
        }
        if joined.len() > command.len() {
            break;
        }
    }
    false
}
