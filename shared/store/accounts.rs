//! The account directories that ended sessions have used, apart from the usual ones. Agents without
//! a wrapper are looked for there too, and a listing cannot afford to read the archive.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::disk;
use crate::logging::OrLog;
use crate::record::{Record, fingerprint};

/// One file, which is written once and never changed.
#[derive(Serialize, Deserialize)]
pub struct UsedAccount {
    version: u32,
    pub agent: String,
    pub directory: PathBuf,
}

impl Store {
    /// A file that is damaged is left out.
    pub fn used_accounts(&self) -> Vec<UsedAccount> {
        let entries = disk::entries(&self.accounts_directory());
        entries.filter_map(|entry| read(&entry.path())).collect()
    }

    /// Notes the account of a session, unless it is the usual one or gone.
    pub fn note_account(&self, record: &Record) -> Result<()> {
        let Some(account) = &record.launch.account else {
            return Ok(());
        };
        let directory = Path::new(&account.directory);
        let is_usual = !account.named && directory.parent() == std::env::home_dir().as_deref();
        if is_usual || !directory.is_dir() {
            return Ok(());
        }
        let checksum = fingerprint(&format!("{} {}", record.command, account.directory));
        let path = self
            .accounts_directory()
            .join(format!("{checksum:08x}.json"));
        if read(&path).is_some() {
            return Ok(());
        }
        let used = UsedAccount {
            version: 1,
            agent: record.command.clone(),
            directory: directory.to_owned(),
        };
        disk::replace(&path, &serde_json::to_vec(&used)?)
    }

    /// Keeps the accounts of these sessions, and forgets all others. It also catches up with the
    /// sessions of the first release, which noted none.
    pub fn keep_accounts<'a>(&self, records: impl Iterator<Item = &'a Record>) {
        let mut kept: Vec<&str> = Vec::new();
        for record in records {
            if let Some(account) = &record.launch.account
                && !kept.contains(&account.directory.as_str())
            {
                kept.push(&account.directory);
                self.note_account(record).or_log("note an account");
            }
        }
        for entry in disk::entries(&self.accounts_directory()) {
            let is_kept = read(&entry.path()).is_some_and(|used| {
                let mut directories = kept.iter().map(Path::new);
                used.directory.is_dir() && directories.any(|it| it == used.directory)
            });
            if !is_kept {
                disk::remove(&entry.path()).or_log("forget an account");
            }
        }
    }
}

fn read(path: &Path) -> Option<UsedAccount> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}
