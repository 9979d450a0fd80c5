//! A frame for each change, for as long as someone reads stdout.

use std::io::{self, IsTerminal};

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, fstat};
use vord::store::Store;

use super::feed::{Feed, PERIOD};
use crate::labels;
use crate::overview::Overview;
use crate::selection::Selection;

/// What stdout leads to.
#[derive(Clone, Copy)]
enum Reader {
    Terminal,
    PipeOrSocket,
    File,
}

/// Shows the sessions at once, and again whenever they look different. It ends when the reader of
/// stdout does, also while there is nothing to write.
pub fn follow<Frame: PartialEq>(
    store: &Store,
    selection: &Selection,
    render: impl Fn(&Overview) -> Result<Frame>,
    mut show: impl FnMut(&Frame) -> Result<()>,
) -> Result<()> {
    let reader = Reader::of_stdout()?;
    let own_thread = std::thread::current();
    let mut feed = Feed::new(store, selection, move || own_thread.unpark());
    let mut shown: Option<Frame> = None;
    let mut warned: Vec<String> = Vec::new();
    while !reader.is_gone() {
        if let Some(overview) = feed.poll() {
            let problems = labels::problems(&overview);
            for warning in &problems {
                if !warned.contains(warning) {
                    crate::warn(warning);
                }
            }
            let frame = render(&overview)?;
            if shown.as_ref() != Some(&frame) {
                show(&frame)?;
                shown = Some(frame);
            }
            warned = problems;
        }
        std::thread::park_timeout(PERIOD);
    }
    Ok(())
}

impl Reader {
    fn of_stdout() -> Result<Self> {
        let stdout = io::stdout();
        Ok(match FileType::from_raw_mode(fstat(&stdout)?.st_mode) {
            FileType::Fifo | FileType::Socket => Self::PipeOrSocket,
            _ if stdout.is_terminal() => Self::Terminal,
            _ => Self::File,
        })
    }

    fn is_gone(self) -> bool {
        match self {
            Self::Terminal => vord::tui::has_terminal_closed(),
            Self::PipeOrSocket => has_pipe_closed(),
            Self::File => false,
        }
    }
}

/// Asks only about writing. tmux shuts its own sending side of a job's socket, and macOS reports
/// that as a hang-up to a poll that asks about reading or about hang-ups.
fn has_pipe_closed() -> bool {
    let stdout = io::stdout();
    let mut polled = [PollFd::new(&stdout, PollFlags::OUT)];
    let closed = PollFlags::HUP | PollFlags::ERR;
    poll(&mut polled, Some(&Timespec::default())).is_ok() && polled[0].revents().intersects(closed)
}
