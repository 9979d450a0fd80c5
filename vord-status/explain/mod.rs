//! `explain`: the evidence behind a session's state, or the reading of an error text.

mod evidence;
mod message;
mod session;
mod typed;

use anyhow::Result;
use clap::Args;
use vord::sources::local;
use vord::store::Store;

const EXAMPLES: &str = "Examples:
  vord-status explain api
  vord-status explain --agent claude --message 'Weekly limit reached, resets 3pm'";

/// The arguments of `explain`.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[group(id = "explain")]
pub struct Options {
    /// Without one, the session that this runs in
    #[arg(conflicts_with = "message")]
    pub session: Option<String>,
    /// The agent whose rules read the message
    #[arg(long, requires = "message")]
    agent: Option<String>,
    /// An error text, to learn whether it counts as a usage limit
    #[arg(
        long,
        requires = "agent",
        value_name = "TEXT",
        allow_hyphen_values = true
    )]
    message: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(store: &Store, options: &Options) -> Result<()> {
    let output = if let (Some(agent), Some(message)) = (&options.agent, &options.message) {
        let reading = message::read(agent, message)?;
        if options.json {
            reading.json()?
        } else {
            reading.text()
        }
    } else {
        let session = local::find(store, options.session.as_deref())?;
        let others = store.listed(false, session.read_at).sessions;
        let refusals = crate::refusals::of(&session, &others);
        if options.json {
            session::json(&session, refusals)?
        } else {
            session::text(&session, &refusals)
        }
    };
    crate::print(&output)
}
