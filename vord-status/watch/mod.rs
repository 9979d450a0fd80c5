//! `--watch`: a live view for a person, or a stream for a bar.

mod feed;

use std::io;

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{FileType, fstat};
use vord::store::Store;

use crate::formats::Format;
use crate::options::Look;
use crate::selection::Selection;
use feed::{Feed, PERIOD};

pub fn run(store: &Store, selection: &Selection, look: &Look) -> Result<()> {
    stream(Feed::new(store, selection), look.format().unwrap_or(Format::Line), look)
}

/// Ends when its reader does, also while there is nothing to write.
fn stream(mut feed: Feed, format: Format, look: &Look) -> Result<()> {
    let stdout = io::stdout();
    let is_pipe =
        matches!(FileType::from_raw_mode(fstat(&stdout)?.st_mode), FileType::Fifo | FileType::Socket);
    let separator = match format {
        Format::Swiftbar => "~~~\n",
        Format::Table => "\n",
        _ => "",
    };
    let mut shown: Option<String> = None;
    loop {
        let frame = feed
            .poll(|warning| vord::cli::warn(crate::PROGRAM, warning))
            .map(|all| format.render(&all, look));
        if let Some(frame) = frame.filter(|frame| shown.as_ref() != Some(frame)) {
            crate::print(&format!("{}{frame}", if shown.is_some() { separator } else { "" }))?;
            shown = Some(frame);
        }
        if !is_pipe {
            std::thread::sleep(PERIOD);
        // Linux reports a lost reader unasked; macOS only when asked for the hang-up.
        } else if poll(&mut [PollFd::new(&stdout, PollFlags::HUP)], Some(&PERIOD.try_into()?)) == Ok(1) {
            return Ok(());
        }
    }
}
