//! `--watch`: a live view for a person, or a stream for a bar.

pub mod alerts;
mod cursor;
mod editor;
mod feed;
mod footer;
mod form;
mod input;
mod keys;
mod orders;
mod pane;
mod peeker;
mod picture;
mod scene;
mod stream;
pub mod view;
mod wrap;

use std::io::{self, IsTerminal};

use anyhow::Result;
use vord::store::Store;
use vord::summary::Document;

pub use stream::follow;

use crate::formats::{self, Format, Output};
use crate::overview::Overview;
use crate::selection::Selection;

pub fn run(store: &Store, selection: &Selection, output: &Output) -> Result<()> {
    if output.allows_table() && io::stdout().is_terminal() {
        return view::run(store, selection, output.symbols, view::Container::Terminal);
    }
    let format = output.format().unwrap_or(Format::Line);
    if format == Format::Json {
        let render = |overview: &Overview| Ok(formats::document(overview));
        let show = |document: &Document| crate::print(&formats::stamped(document.clone())?);
        return follow(store, selection, render, show);
    }
    let mut is_first = true;
    let render = |overview: &Overview| format.render(overview, output);
    let show = |frame: &String| {
        let separator = match format {
            // Before the first frame too: SwiftBar restarts the stream after a wake, and appends
            // what comes without a separator to the menu that it has.
            Format::Swiftbar => "~~~\n",
            Format::Table if !is_first => "\n",
            _ => "",
        };
        is_first = false;
        crate::print(&format!("{separator}{frame}"))
    };
    follow(store, selection, render, show)
}
