//! How an agent is given vord's hooks.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::store::Store;

/// The hook, as shell code. It is silent outside vord-wrap and once the binaries have moved, and
/// `exec` keeps the agent as the hook's parent.
pub(super) const HOOK_SCRIPT: &str = r#"[ ! -x "$VORD_HOOK" ] || exec "$VORD_HOOK""#;

/// The capability to take hooks.
pub trait Wiring: Sync {
    /// False if its hooks would leave a mark on the agent, so that the user must ask for them.
    fn is_usual(&self) -> bool {
        true
    }

    /// Writes the files that its hooks need. It runs before a launch with hooks, and again when
    /// the state directory was deleted or the account turns out to be another.
    fn install(&self, _store: &Store, _account: &Path) -> Result<()> {
        Ok(())
    }

    /// What to add to one launch.
    fn wire(&self, _start: &Start) -> Additions {
        Additions::default()
    }

    /// Whether this launch acts without permission checks, whichever mode it tells of.
    fn skips_checks(&self, _start: &Start) -> bool {
        false
    }

    /// Asks the agent whether it refuses to start with the hooks, and returns the cause. It is
    /// called only after a launch that failed at once, and while the refusal lasts.
    fn refusal(&self, _start: &Start) -> Option<&'static str> {
        None
    }

    /// Removes what vord has added to an account, and names each thing removed.
    fn uninstall(&self, _account: &Path) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

/// An agent that is about to start.
pub struct Start<'a> {
    /// Makes the command that runs it, with its launcher and environment and no arguments.
    pub command: &'a dyn Fn() -> Command,
    /// The user's arguments.
    pub arguments: &'a [OsString],
    pub account: &'a Path,
    pub store: &'a Store,
    /// Whether it is to have hooks. Some agents need additions even without.
    pub hooks: bool,
}

impl Start<'_> {
    /// A variable as the agent would get it.
    pub fn variable(&self, name: &str) -> Option<OsString> {
        let command = (self.command)();
        match command.get_envs().find(|(changed, _)| *changed == name) {
            Some((_, value)) => value.map(OsString::from),
            None => crate::env::variable(name),
        }
    }
}

/// What vord adds to a launch.
#[derive(Default)]
pub struct Additions {
    /// They go before the user's.
    pub arguments: Vec<OsString>,
    pub variables: Vec<(&'static str, OsString)>,
}
