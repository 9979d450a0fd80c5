//! `vord-history view`: a replay or a transcript, in the pager or printed.

use std::io::{self, BufWriter, Write};

use anyhow::{Result, ensure};
use vord::record::Record;
use vord::store::{Session, Store};
use vord::text::fit;

use crate::options::ViewArgs;
use crate::phrase::Phrase;
use crate::replay::{self, Line, Replay};
use crate::transcript::{self, Block};
use crate::tui;

pub fn run(store: &Store, session: &Session, args: &ViewArgs) -> Result<()> {
    let record = &session.record;
    let phrase = args.find.as_deref().map(Phrase::new).transpose()?;
    let is_paged = !args.text && tui::is_possible();
    if is_paged
        && !args.transcript
        && let Some(phrase) = phrase
    {
        return browse_hit(store, session, phrase);
    }
    let blocks = match &phrase {
        _ if args.transcript => Some(transcript::blocks(session)?),
        Some(_) => transcript::blocks(session).ok(),
        None => None,
    };
    match blocks {
        Some(blocks) if is_paged => browse(transcript::lines(blocks, record), record, phrase),
        Some(blocks) => print_transcript(blocks, record, phrase.as_ref()),
        None if is_paged => browse(play(store, record)?, record, None),
        None => print_replay(&play(store, record)?),
    }
}

/// Opens the pager on the lines of this session, at the phrase if there is one.
pub fn browse(lines: Vec<Line>, record: &Record, phrase: Option<Phrase>) -> Result<()> {
    let title = fit(record.title().unwrap_or(record.agent()), 30);
    tui::browse(lines, &format!("{} {title}", record.id), phrase)
}

/// Opens the pager where `search` looks: in the transcript, or else in the recording.
pub fn browse_hit(store: &Store, session: &Session, phrase: Phrase) -> Result<()> {
    let record = &session.record;
    let mut lines = conversation(session);
    if !tui::holds(&lines, &phrase) {
        let replay = preview(store, record);
        if tui::holds(&replay, &phrase) {
            lines = replay;
        }
    }
    browse(lines, record, Some(phrase))
}

/// The transcript, or the reason why there is none.
pub fn conversation(session: &Session) -> Vec<Line> {
    match transcript::blocks(session) {
        Ok(blocks) => transcript::lines(blocks, &session.record),
        Err(error) => vec![Line::plain(&format!("{error:#}"))],
    }
}

/// With a phrase, from the first message that holds it.
fn print_transcript(
    blocks: impl Iterator<Item = Block>,
    record: &Record,
    phrase: Option<&Phrase>,
) -> Result<()> {
    let is_before = |block: &Block| phrase.is_some_and(|phrase| !phrase.is_in(block.text()));
    let mut blocks = blocks.skip_while(is_before).peekable();
    let lack = match phrase {
        Some(_) => "does not hold that phrase",
        None => "is empty",
    };
    ensure!(
        blocks.peek().is_some(),
        "the transcript of session {} {lack}",
        record.id
    );
    let mut out = BufWriter::new(io::stdout());
    transcript::write_markdown(&mut out, blocks, record)?;
    Ok(out.flush()?)
}

fn print_replay(lines: &[Line]) -> Result<()> {
    let mut out = BufWriter::new(io::stdout());
    for (index, line) in lines.iter().enumerate() {
        let is_continued = line.wraps && index + 1 < lines.len();
        if is_continued {
            write!(out, "{}", line.text)?;
        } else {
            writeln!(out, "{}", line.text.trim_end())?;
        }
    }
    Ok(out.flush()?)
}

/// The replay. If there is none: the reason, the first prompt and the last answer.
pub fn preview(store: &Store, record: &Record) -> Vec<Line> {
    play(store, record).unwrap_or_else(|error| {
        let mut lines = vec![Line::plain(&format!("{error:#}"))];
        lines.extend(record.about.first_prompt.as_deref().map(Line::plain));
        lines.extend(record.about.last_answer.as_deref().map(Line::plain));
        lines
    })
}

fn play(store: &Store, record: &Record) -> Result<Vec<Line>> {
    let segments = replay::segments(store, record)?;
    Ok(Replay::of(&segments, record.kind)?.lines)
}
