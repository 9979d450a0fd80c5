//! The directory in which an agent keeps its login, its settings and its conversations.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::os;
use crate::process::is_shell;
use crate::record::{Account, Record};

/// No chain of launcher scripts is longer than this.
const MAX_SCRIPTS: usize = 8;

/// Where an agent looks for its account directory.
pub struct AccountPlace {
    /// The variable that moves it.
    pub variable: &'static str,
    /// Its usual place, under the home.
    pub usual: &'static str,
}

impl AccountPlace {
    /// The account of an agent whose variables `lookup` gives. A relative path starts at `cwd`.
    pub fn resolve(&self, cwd: &Path, lookup: impl Fn(&str) -> Option<OsString>) -> Account {
        let variable = |name: &str| {
            let value = lookup(name).filter(|value| !value.is_empty());
            value.map(PathBuf::from)
        };
        let moved = variable(self.variable);
        let named = moved.is_some();
        let directory = moved.unwrap_or_else(|| {
            let home = variable("HOME").or_else(std::env::home_dir);
            home.unwrap_or_default().join(self.usual)
        });
        Account {
            directory: cwd.join(directory).to_string_lossy().into_owned(),
            named,
        }
    }

    /// The account that this process's environment leads to.
    pub fn current(&self) -> Account {
        let cwd = std::env::current_dir().unwrap_or_default();
        self.resolve(&cwd, crate::env::variable)
    }

    /// Where the account is while the variable is not set.
    pub fn usual_directory(&self) -> PathBuf {
        std::env::home_dir().unwrap_or_default().join(self.usual)
    }

    /// The account of a running agent, which a launcher may have moved. `None` if the system does
    /// not tell, or the directory is not there, as when a sandbox has mounts of its own.
    pub fn of_process(&self, pid: u32) -> Option<Account> {
        // A script's last child may have ended meanwhile.
        let mut innermost_first = through_scripts(pid).into_iter().rev();
        let account = innermost_first.find_map(|pid| self.in_environment_of(pid))?;
        Path::new(&account.directory).is_dir().then_some(account)
    }

    fn in_environment_of(&self, pid: u32) -> Option<Account> {
        let variables = os::environment(pid);
        if variables.is_empty() {
            return None;
        }
        let cwd = os::working_directory(pid)?;
        Some(self.resolve(&cwd, |name| variables.get(name).map(OsString::from)))
    }

    /// The directory that a session uses, or used.
    pub fn directory_of(&self, record: &Record) -> PathBuf {
        match &record.launch.account {
            Some(account) => PathBuf::from(&account.directory),
            None => PathBuf::from(self.current().directory),
        }
    }
}

/// `pid`, and for as long as the last one is a script, the program that it waits for. What a script
/// exports shows only in the programs that it starts. An agent's own children are not looked at,
/// since one of them may be the same agent with another account.
fn through_scripts(pid: u32) -> Vec<u32> {
    let awaited = |&pid: &u32| {
        if !is_shell(&os::executable_name(pid)?) {
            return None;
        }
        // Any older child was put in the background.
        os::children(pid).into_iter().max()
    };
    let chain = std::iter::successors(Some(pid), awaited);
    chain.take(MAX_SCRIPTS).collect()
}
