//! Sessions as aligned lines of text, id first.

use std::collections::HashMap;

use vord::clock::span;
use vord::record::Kind;
use vord::status::Ending;
use vord::store::Session;
use vord::text::{clean, fit, pad, width};

use crate::list::last_active;
use crate::transcripts::Transcripts;

/// Room for the title, the agent, the project and the branch.
const WIDEST: [usize; 4] = [44, 10, 20, 24];

pub fn rows(sessions: &[Session]) -> Vec<String> {
    let cells = |Session { record, .. }: &Session| {
        let title = format!(
            "{}{}",
            if record.parent.is_some() { "↳ " } else { "" },
            record.title().unwrap_or("-")
        );
        let texts = [
            &title,
            record.agent(),
            record.place.project_name(),
            record.place.branch.as_deref().unwrap_or("-"),
        ];
        std::array::from_fn(|column| fit(texts[column], WIDEST[column]))
    };
    let table: Vec<[String; 4]> = sessions.iter().map(cells).collect();
    let widths: [usize; 4] = std::array::from_fn(|column| {
        table
            .iter()
            .map(|row| width(&row[column]))
            .max()
            .unwrap_or(0)
    });
    let titles: HashMap<&str, Option<&str>> = sessions
        .iter()
        .map(|session| (session.record.id.as_str(), session.record.title()))
        .collect();
    let mut transcripts = Transcripts::default();
    let row = |(session, cells): (&Session, &[String; 4])| {
        let (record, age) = (
            &session.record,
            span(session.read_at.wall.saturating_sub(last_active(session))),
        );
        let mut row = record.id.clone();
        for (cell, room) in cells.iter().zip(widths) {
            row.extend(
                ["  ", cell]
                    .into_iter()
                    .chain(std::iter::repeat_n(" ", room - width(cell))),
            );
        }
        row += &format!("  {}  {}", pad(&format!("{age} ago"), 11), ending(session));
        let marks = [
            (record.marked_done, ", done"),
            (is_replay_only(session, &mut transcripts), ", replay only"),
            (record.launch.unrestorable.is_some(), ", unrestorable"),
        ];
        row.extend(
            marks
                .into_iter()
                .filter(|(holds, _)| *holds)
                .map(|(_, mark)| mark),
        );
        if let Some(parent) = &record.parent {
            let title = titles
                .get(parent.as_str())
                .copied()
                .flatten()
                .map(|title| format!(" ({})", fit(title, 30)));
            row += &format!(", child of {}{}", clean(parent), title.unwrap_or_default());
        }
        row
    };
    sessions.iter().zip(&table).map(row).collect()
}

fn ending(session: &Session) -> String {
    let facts = &session.record.facts;
    match (facts.end.as_ref().map(|end| end.what), facts.exit_code) {
        _ if session.record.placeholder => "record lost".to_owned(),
        (None, _) => "running".to_owned(),
        (Some(Ending::Interrupted), _) => "interrupted".to_owned(),
        (Some(Ending::Crashed), code) => {
            code.map_or("crashed".to_owned(), |code| format!("crashed ({code})"))
        }
        (Some(Ending::Quit), None | Some(0)) => "exited".to_owned(),
        (Some(Ending::Quit), Some(code)) => format!("exited ({code})"),
    }
}

pub fn is_replay_only(session: &Session, transcripts: &mut Transcripts) -> bool {
    let record = &session.record;
    match (record.kind, &record.about.conversation) {
        _ if session.alive => false,
        (Kind::Agent, Some(id)) => transcripts.of(record).is_some_and(|held| {
            let is_unused = record.about.first_prompt.is_none() && !record.about.earlier.is_empty();
            !(held.contains_key(id)
                || is_unused && record.about.earlier.iter().any(|id| held.contains_key(id)))
        }),
        (Kind::Agent, None) => !record.facts.had_turn,
        _ => record.launch.restart.is_none(),
    }
}
