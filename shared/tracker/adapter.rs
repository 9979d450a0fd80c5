//! What an agent's adapter is asked, and what it must answer.

use std::path::Path;

use serde_json::Value;

use super::context::{Context, Line};
use crate::report::Report;
use crate::screen::View;
use crate::status::{Ask, WorkerKind};

/// Turns one agent's signals into events. It does no I/O.
pub trait Adapter: Send {
    /// An OSC 7501 report in the agent's output.
    fn report(&mut self, _report: &Report, _context: &mut Context) {}

    /// A new window title in the agent's output.
    fn title(&mut self, _title: &str, _context: &mut Context) {}

    fn hook(&mut self, _payload: &Value, _context: &mut Context) {}

    /// One record of a file that the agent appends to.
    fn line(&mut self, _line: &Line, _context: &mut Context) {}

    /// The new content of a file that the agent rewrites whole.
    fn document(&mut self, _path: &Path, _content: &Value, _context: &mut Context) {}

    /// The screen, once it has settled. The state is for the rules to read there.
    fn screen(&mut self, _view: &View, _context: &mut Context) {}

    /// What the signals that have come so far leave to the screen.
    fn screen_role(&self) -> ScreenRole;

    /// The job that the agent has moved the session's conversation to, if any.
    fn job(&self) -> Option<&Job> {
        None
    }

    /// Whether a hook from another process is this session's all the same.
    fn claims(&self, _payload: &Value) -> bool {
        false
    }

    /// Something that the user should be told once.
    fn advice(&self) -> Option<&'static str> {
        None
    }
}

/// A process of the agent's own daemon that runs a conversation. It is no child of the wrapper and
/// does not have its variables, although the wrapper's terminal shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    /// The agent's id for it, which is safe as a file name.
    pub id: String,
    pub pid: Option<u32>,
    /// This terminal shows it now.
    pub is_on_show: bool,
}

/// The facts that the screen may speak for, because no signal does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScreenRole {
    pub turns: TurnRole,
    /// The kinds of box that it may open.
    pub boxes: &'static [Ask],
    /// It tells that a stated box was answered.
    pub closes_boxes: bool,
    pub workers: &'static [WorkerKind],
    /// It tells why a turn failed.
    pub causes: bool,
}

/// How far the screen may speak for turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnRole {
    Never,
    /// It may begin a turn, and end it unless a signal has confirmed it.
    Gaps,
    /// It may begin a turn, and end any turn that it has shown.
    Whole,
}

impl ScreenRole {
    pub const EVERYTHING: Self = Self {
        turns: TurnRole::Whole,
        boxes: &[Ask::Permission, Ask::Question, Ask::Plan, Ask::Dialog],
        closes_boxes: true,
        workers: &[WorkerKind::Subagent, WorkerKind::Command],
        causes: true,
    };
    /// No agent signals all of its dialogs.
    pub const DIALOGS: Self = Self {
        boxes: &[Ask::Dialog],
        ..Self::NOTHING
    };
    pub const NOTHING: Self = Self {
        turns: TurnRole::Never,
        boxes: &[],
        closes_boxes: false,
        workers: &[],
        causes: false,
    };
}
