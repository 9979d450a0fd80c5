//! The directory in which an agent keeps its login, its settings and its conversations.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::record::{Account, Record};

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

    /// The directory that a session uses, or used.
    pub fn directory_of(&self, record: &Record) -> PathBuf {
        match &record.launch.account {
            Some(account) => PathBuf::from(&account.directory),
            None => PathBuf::from(self.current().directory),
        }
    }
}
