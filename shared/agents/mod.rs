//! All that vord knows of each bundled agent. Nothing outside an agent's folder matches on its name.

pub mod arguments;
pub mod conversations;
mod follower;
pub mod notes;
mod profiles;

mod claude;
mod codex;
mod kimi;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub use follower::Follower;
pub use profiles::{guest_profiles, profile};

use crate::store::Store;
use crate::tracker::Adapter;

pub static ALL: &[&dyn Agent] = &[&claude::Claude, &codex::Codex, &kimi::Kimi];

/// The hook, as shell code. It is silent outside vord-wrap and once the binaries have moved,
/// and `exec` keeps the agent as the hook's parent.
const HOOK_SCRIPT: &str = r#"[ ! -x "$VORD_HOOK" ] || exec "$VORD_HOOK""#;

pub fn named(name: &str) -> Option<&'static dyn Agent> {
    ALL.iter().copied().find(|agent| agent.name() == name)
}

pub trait Agent: Sync + conversations::Conversations + notes::Notes {
    /// The name of its command.
    fn name(&self) -> &'static str;

    /// The name that it gives in OSC 7501.
    fn app(&self) -> &'static str {
        self.name()
    }

    fn install_hint(&self) -> &'static str;

    /// The variable that moves its account directory, and that directory's usual place under the home.
    fn account(&self) -> (&'static str, &'static str);

    fn account_directory(&self) -> PathBuf {
        let (variable, usual) = self.account();
        let home = || std::env::home_dir().unwrap_or_default().join(usual);
        let directory = crate::env::variable(variable).map_or_else(home, PathBuf::from);
        std::path::absolute(&directory).unwrap_or(directory)
    }

    /// Its screen rules and wordings, as TOML.
    fn rules(&self) -> &'static str;

    fn adapter(&self) -> Box<dyn Adapter>;

    fn invocation(&self, arguments: &[OsString]) -> Invocation;

    /// Puts in place what its hooks need, and returns the arguments that go before the user's.
    fn wire(&self, wiring: &Wiring) -> Result<Vec<OsString>>;

    /// Writes its plugin again after the state directory was deleted.
    fn write_plugin(&self, _store: &Store) -> Result<()> {
        Ok(())
    }

    /// Removes what `wire` added to the agent, and names each thing removed.
    fn uninstall(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Variables that an interactive session must not inherit.
    fn harmful_variables(&self) -> &'static [&'static str] {
        &[]
    }

    /// The marks for work and for rest that it drops from its title once its OSC 7501 query is answered.
    fn title_marks(&self) -> Option<[&'static str; 2]> {
        None
    }

    /// The files that tell of the running session.
    fn files(&self, trail: &Trail) -> Vec<File>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invocation {
    Interactive,
    /// A conversation without a screen.
    Print,
    /// It starts no conversation.
    Unrelated,
}

pub struct Wiring<'a> {
    pub program: &'a Path,
    pub arguments: &'a [OsString],
    pub store: &'a Store,
    pub hooks: bool,
    /// Where vord's binaries are.
    pub binaries: &'a Path,
    /// The environment in which `program` may be run for a probe.
    pub environment: &'a [(&'static str, OsString)],
}

/// The clues to a session's files.
pub struct Trail<'a> {
    pub account: &'a Path,
    pub pid: u32,
    pub conversation: Option<&'a str>,
    /// The files that were found before.
    pub known: &'a [PathBuf],
}

impl Trail<'_> {
    /// `ACCOUNT/folder/*/name`, without a search if a known file lies there.
    fn locate(&self, folder: &str, name: &str) -> Option<PathBuf> {
        let known = self
            .known
            .iter()
            .flat_map(|path| path.ancestors())
            .find(|path| path.ends_with(name));
        known.map(Path::to_owned).or_else(|| {
            let places = std::fs::read_dir(self.account.join(folder)).ok()?.flatten();
            places
                .map(|place| place.path().join(name))
                .find(|path| path.exists())
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum File {
    /// JSON lines, appended.
    Lines(PathBuf),
    /// One JSON value, rewritten.
    Document(PathBuf),
}

fn plugin_directory(store: &Store, agent: &str) -> PathBuf {
    store.plugins_directory().join(agent)
}
