//! How an agent is given vord's tools.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use super::wiring::Start;
use crate::store::Store;

/// The capability to start vord's MCP server. `server` is always the path of vord-peers.
pub trait Tools: Sync {
    /// Whether it gets them where the config does not say.
    fn are_usual(&self) -> bool;

    /// Whether they come the same way as the hooks, so that a launch without those has neither.
    fn need_hooks(&self) -> bool;

    /// Writes the files that name the server. It runs when [`Wiring::install`] does.
    ///
    /// [`Wiring::install`]: super::wiring::Wiring::install
    fn install(&self, _store: &Store, _account: &Path, _server: &Path) -> Result<()> {
        Ok(())
    }

    /// Undoes what `install` has done to an account, before a launch that is to have no tools.
    fn withdraw(&self, _account: &Path) -> Result<()> {
        Ok(())
    }

    /// The arguments that start the server, and allow its tools and no others. They go before the
    /// user's.
    fn arguments(&self, _start: &Start, _server: &Path) -> Vec<OsString> {
        Vec::new()
    }

    /// Whether the server's own process was started by a job of the agent's daemon. A job has the
    /// variables of some other launch, and belongs to whichever session shows it.
    fn serves_job(&self) -> bool {
        false
    }
}
