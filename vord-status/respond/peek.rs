//! `peek`: a session's screen as it is now, and its open box in full.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use vord::respond::{self, OpenBox};
use vord::sources::local;
use vord::status::Ask;
use vord::store::Store;
use vord::summary::JSON_VERSION;
use vord::text::clean;

/// The arguments of `peek`.
#[derive(Args)]
#[group(id = "peek")]
pub struct Options {
    /// Without one, the session that this runs in
    pub session: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    screen: &'a [String],
    draft: bool,
    #[serde(rename = "box")]
    open_box: Option<&'a OpenBox>,
}

pub fn run(store: &Store, options: &Options) -> Result<ExitCode> {
    let session = local::find(store, options.session.as_deref())?;
    let peek = respond::peek(&session, vord::caller::current(store))?;
    let mut text = String::new();
    if options.json {
        text = crate::json_line(&Document {
            version: JSON_VERSION,
            screen: &peek.screen,
            draft: peek.draft,
            open_box: peek.open_box.as_ref(),
        })?;
    } else {
        for row in &peek.screen {
            text += &format!("{}\n", clean(row));
        }
        if let Some(open_box) = &peek.open_box {
            text += &format!("\n{}", describe(open_box));
        }
    }
    crate::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn describe(open_box: &OpenBox) -> String {
    let kind = match open_box.kind {
        Ask::Permission => "permission",
        Ask::Question => "question",
        Ask::Plan => "plan",
        Ask::Dialog => "dialog",
    };
    let source = if open_box.complete {
        "in full"
    } else {
        "as on the screen, which may have cut it"
    };
    let lines = open_box.lines().join("\n");
    format!("Box {} ({kind}), {source}:\n{lines}\n", open_box.id)
}
