//! A conversation as Markdown. Messages are Markdown already, and stay as they are, but none may
//! pass for another speaker or swallow those after it.

use std::io::{self, Write};

use vord::record::Record;

use super::{Block, Speaker};

const MIN_FENCE: usize = 3;
/// A line that is indented further is code, and opens nothing.
const MAX_INDENT: usize = 3;

pub fn write(
    out: &mut impl Write,
    blocks: impl Iterator<Item = Block>,
    record: &Record,
) -> io::Result<()> {
    let names = [Speaker::User, Speaker::Agent].map(|speaker| speaker.name(record));
    let mut speaker: Option<Speaker> = None;
    let mut follows_tool = false;
    for (index, block) in blocks.enumerate() {
        let is_tool = matches!(block, Block::Tool(_));
        if index > 0 && !(is_tool && follows_tool) {
            writeln!(out)?;
        }
        follows_tool = is_tool;
        if let Some(next) = block.speaker()
            && speaker != Some(next)
        {
            writeln!(out, "## {}\n", next.name(record))?;
        }
        speaker = block.speaker();
        match &block {
            Block::Message { text, .. } => write_message(out, text, &names)?,
            Block::Tool(call) => writeln!(out, "- {}", code_span(call))?,
            Block::Event(event) => writeln!(out, "> {}", code_span(event))?,
        }
    }
    Ok(())
}

fn write_message(out: &mut impl Write, text: &str, names: &[String]) -> io::Result<()> {
    // The line that opened the block of code, up to the end of its fence.
    let mut opening: Option<&str> = None;
    for line in text.lines() {
        let content = line.trim_start_matches(' ');
        let indent = &line[..line.len() - content.len()];
        let fence = fence_of(content);
        let mut escape = "";
        match opening {
            Some(open) => {
                let is_bare = fence.is_some_and(|fence| fence == content.trim_end());
                if is_bare && content.starts_with(open.trim_start()) {
                    opening = None;
                }
            }
            None if indent.len() > MAX_INDENT => {}
            None => match fence {
                Some(fence) => opening = Some(&line[..indent.len() + fence.len()]),
                // A block of HTML can hide all that follows it.
                None if content.starts_with('<') || is_heading_of(content, names) => escape = "\\",
                None => {}
            },
        }
        writeln!(out, "{indent}{escape}{content}")?;
    }
    match opening {
        Some(open) => writeln!(out, "{open}"),
        None => Ok(()),
    }
}

/// The backticks or tildes with which a line opens or closes a block of code.
fn fence_of(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    let fence = &line[..line.len() - rest.len()];
    let is_inline_code = mark == '`' && rest.contains('`');
    (fence.len() >= MIN_FENCE && !is_inline_code).then_some(fence)
}

fn is_heading_of(line: &str, names: &[String]) -> bool {
    let title = line.trim_matches(['#', ' ', '\t']);
    line.starts_with('#') && names.iter().any(|name| name.eq_ignore_ascii_case(title))
}

/// Between more backticks than it holds in a row, nothing in a line has a meaning.
fn code_span(line: &str) -> String {
    let longest_run = line.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let ticks = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 { " " } else { "" };
    format!("{ticks}{padding}{line}{padding}{ticks}")
}
