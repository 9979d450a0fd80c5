//! `--watch`: a live view for a person, or a stream for a bar.

mod feed;
mod scene;
mod view;

use std::io::{self, IsTerminal};

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{FileType, fstat};
use vord::store::Store;

use crate::formats::Format;
use crate::options::OutputArgs;
use crate::selection::{Overview, Selection};
use feed::{Feed, PERIOD};

pub fn run(store: &Store, selection: &Selection, output: &OutputArgs) -> Result<()> {
    let wants_table =
        output.format().is_none_or(|format| format == Format::Table) && output.template.is_none();
    if wants_table && io::stdout().is_terminal() {
        return view::run(
            store,
            Feed::new(store, selection),
            output.symbols,
            selection.why_empty(),
        );
    }
    let format = output.format().unwrap_or(Format::Line);
    let separator = match format {
        Format::Swiftbar => "~~~\n",
        Format::Table => "\n",
        _ => "",
    };
    let mut before = "";
    follow(
        store,
        selection,
        |overview| format.render(overview, output),
        |frame| {
            crate::print(&format!(
                "{}{frame}",
                std::mem::replace(&mut before, separator)
            ))
        },
    )
}

/// Shows the sessions at once, and again whenever they look different. It ends when the reader of stdout
/// does, also while there is nothing to write.
pub fn follow<T: PartialEq>(
    store: &Store,
    selection: &Selection,
    render: impl Fn(&Overview) -> T,
    mut show: impl FnMut(&T) -> Result<()>,
) -> Result<()> {
    let stdout = io::stdout();
    let is_pipe = matches!(
        FileType::from_raw_mode(fstat(&stdout)?.st_mode),
        FileType::Fifo | FileType::Socket
    );
    let (mut feed, mut shown) = (Feed::new(store, selection), None::<T>);
    loop {
        let frame = feed
            .poll(|warning| vord::cli::warn(crate::PROGRAM, warning))
            .as_ref()
            .map(&render);
        if let Some(frame) = frame.filter(|frame| shown.as_ref() != Some(frame)) {
            show(shown.insert(frame))?;
        }
        // Linux reports a lost reader unasked; macOS only when asked for the hang-up.
        let mut reader = [PollFd::new(&stdout, PollFlags::HUP)];
        if !is_pipe {
            std::thread::sleep(PERIOD);
        } else if poll(&mut reader, Some(&PERIOD.try_into()?)) == Ok(1) {
            return Ok(());
        }
    }
}
