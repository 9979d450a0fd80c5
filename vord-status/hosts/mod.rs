//! Other hosts, as the commands see them: which are asked, and how their sessions are named.

pub mod jump;
mod wrappers;

use anyhow::{Result, bail};
use clap::Args;
use vord::config::Config;
use vord::destination::Destination;
use vord::sources::local;
use vord::store::Store;
use vord::summary::Summary;

pub use wrappers::{Access, Wrappers};

/// The options that add other hosts.
#[derive(Default, Args)]
#[group(id = "other_hosts")]
pub struct Options {
    /// Add the sessions of this ssh destination; may be repeated
    #[arg(long, value_name = "DEST")]
    host: Vec<Destination>,
    /// Add those of each host under [status] hosts in the config
    #[arg(long)]
    hosts: bool,
}

/// A SESSION of the form `HOST:SESSION`.
#[derive(Clone)]
pub struct FarQuery {
    pub host: Destination,
    pub session: String,
}

impl Options {
    pub fn destinations(&self) -> Vec<Destination> {
        let mut destinations = self.host.clone();
        if self.hosts {
            let configured = vord::cli::load_config(crate::PROGRAM).status.hosts;
            if configured.is_empty() {
                let path = vord::text::show_path(Config::path());
                crate::warn(&format!("--hosts: {path} has no hosts under [status]"));
            }
            destinations.extend(configured);
        }
        destinations
    }
}

impl FarQuery {
    /// `None` for a session of this machine, whose name may hold a colon too.
    pub fn parse(store: &Store, query: &str) -> Option<Self> {
        let (host, session) = Destination::split(query)?;
        if local::knows(store, query) {
            return None;
        }
        let session = session.to_owned();
        Some(Self { host, session })
    }

    /// Keeps the sessions that it may mean. An id or a name comes before the start of an id and
    /// before a title, as it does here.
    pub fn narrow(&self, sessions: &mut Vec<Summary>) {
        let query = self.session.as_str();
        let is_called = |it: &Summary| it.id == query || it.name.as_deref() == Some(query);
        sessions.retain(|it| it.host.as_deref() == Some(self.host.as_str()));
        if sessions.iter().any(is_called) {
            sessions.retain(is_called);
        } else {
            sessions.retain(|it| it.id.starts_with(query) || it.title.as_deref() == Some(query));
        }
    }

    /// The one session among those that [`Self::narrow`] has kept.
    pub fn only<'a>(&self, sessions: &[&'a Summary]) -> Result<&'a Summary> {
        let Self { host, session } = self;
        match sessions {
            [only] => Ok(only),
            [] => bail!("no session on {host} is called '{session}'"),
            _ => bail!("'{session}' fits several sessions on {host}"),
        }
    }
}
