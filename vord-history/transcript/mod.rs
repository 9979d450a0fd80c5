//! A session's conversations as the user and the agent had them, for the pager or as Markdown.

mod markdown;

use anyhow::{Result, ensure};
use ratatui::style::Style;
use vord::agents::dialogue::{Step, ToolCall, TurnEnd};
use vord::answers::Archive;
use vord::record::{Record, Recording};
use vord::store::Session;
use vord::text::{clean, clean_lines};

pub use markdown::write as write_markdown;

use crate::replay::Line;

const USER: &str = "You";
const TAB: &str = "    ";

/// One thing to show. Its text is clean.
pub enum Block {
    Message {
        by: Speaker,
        text: String,
    },
    /// One line.
    Tool(String),
    /// One line on what happened between the messages.
    Event(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Speaker {
    User,
    Agent,
}

/// What a private session said is not shown once it has ended, as it is not searched.
pub fn ensure_readable(session: &Session) -> Result<()> {
    let record = &session.record;
    ensure!(
        session.alive || record.launch.recording != Recording::Refused,
        "session {} was private: recording was turned off; resume it to read it",
        record.id
    );
    Ok(())
}

/// Read as they are asked for. The error says why the session has no transcript.
pub fn blocks(session: &Session) -> Result<impl Iterator<Item = Block> + use<>> {
    ensure_readable(session)?;
    let archive = Archive::of(&session.record)?;
    let mut conversations = Vec::new();
    for (index, transcript) in archive.transcripts.iter().enumerate() {
        let start = (index > 0).then(|| Block::Event("Another conversation".to_owned()));
        let steps = archive.entries(transcript)?;
        conversations.push(
            start
                .into_iter()
                .chain(steps.filter_map(|entry| block(entry.step))),
        );
    }
    Ok(conversations.into_iter().flatten())
}

/// For the pager, which wraps the prose.
pub fn lines(blocks: impl Iterator<Item = Block>, record: &Record) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let mut speaker: Option<Speaker> = None;
    let mut follows_tool = false;
    for block in blocks {
        let is_tool = matches!(block, Block::Tool(_));
        let needs_gap = !(is_tool && follows_tool);
        if needs_gap && !lines.is_empty() {
            lines.push(Line::default());
        }
        follows_tool = is_tool;
        if let Some(next) = block.speaker()
            && speaker != Some(next)
        {
            let heading = format!("── {} ──", next.name(record));
            lines.push(Line::styled(&heading, next.style().bold()));
        }
        speaker = block.speaker();
        match block {
            Block::Message { by, text } => {
                let prose = |line: &str| Line::prose(&line.replace('\t', TAB), by.style());
                lines.extend(text.lines().map(prose));
            }
            Block::Tool(call) => lines.push(Line::styled(&format!("• {call}"), Style::new().dim())),
            Block::Event(event) => {
                lines.push(Line::prose(&format!("[{event}]"), Style::new().italic()));
            }
        }
    }
    lines
}

fn block(step: Step) -> Option<Block> {
    let message = |by: Speaker, text: &str| Block::Message {
        by,
        text: clean_lines(text)
            .trim_start_matches('\n')
            .trim_end()
            .to_owned(),
    };
    let block = match step {
        Step::Prompt(text) | Step::Input(text) => message(Speaker::User, &text),
        Step::Said(text) => message(Speaker::Agent, &text),
        Step::Tool(call) => Block::Tool(tool_line(call)),
        Step::Compacted => Block::Event("The context was compacted".to_owned()),
        Step::TurnEnded(TurnEnd::Interrupted) => Block::Event("Interrupted".to_owned()),
        Step::TurnEnded(TurnEnd::Failed(cause)) => Block::Event(clean(&format!("Failed: {cause}"))),
        Step::TurnBegan | Step::TurnEnded(TurnEnd::Finished) => return None,
    };
    Some(block)
}

fn tool_line(call: ToolCall) -> String {
    let detail = if call.edited.is_empty() {
        call.detail
    } else {
        Some(call.edited.join(", "))
    };
    match detail {
        Some(detail) => clean(&format!("{}: {detail}", call.name)),
        None => clean(&call.name),
    }
}

impl Block {
    pub fn text(&self) -> &str {
        let (Self::Message { text, .. } | Self::Tool(text) | Self::Event(text)) = self;
        text
    }

    fn speaker(&self) -> Option<Speaker> {
        match self {
            Self::Message { by, .. } => Some(*by),
            Self::Tool(_) => Some(Speaker::Agent),
            Self::Event(_) => None,
        }
    }
}

impl Speaker {
    fn name(self, record: &Record) -> String {
        match self {
            Self::User => USER.to_owned(),
            Self::Agent => clean(record.agent()),
        }
    }

    fn style(self) -> Style {
        match self {
            Self::User => Style::new().cyan(),
            Self::Agent => Style::new(),
        }
    }
}
