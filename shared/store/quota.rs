//! The quota readings: one file for each account, which all its sessions change under a lock.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Store;
use super::compatible::{self, Format};
use crate::clock::Moment;
use crate::disk;
use crate::logging::OrLog;
use crate::quota::Quota;
use crate::text::show_path;

/// The `version` that this release writes, and the latest that it reads.
const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 64 * 1024;
/// A supervisor waits for this lock, and its holder may have been suspended.
const LOCK_TIMEOUT: Duration = Duration::from_millis(100);

impl Format for Quota {}

/// The accounts that have a reading which has not lapsed, in order, and the files that are damaged.
#[derive(Clone, Default)]
pub struct Quotas {
    pub accounts: Vec<Quota>,
    pub warnings: Vec<String>,
}

impl Store {
    pub fn quotas(&self, now: Moment) -> Quotas {
        let mut quotas = Quotas::default();
        for entry in disk::entries(&self.quota_directory()) {
            let path = entry.path();
            if path.extension() != Some("json".as_ref()) {
                continue;
            }
            match read(&path, now) {
                Ok(Some(quota)) if !quota.windows.is_empty() => quotas.accounts.push(quota),
                Ok(_) => {}
                Err(error) => quotas.warnings.push(format!("{error:#}")),
            }
        }
        let accounts = &mut quotas.accounts;
        accounts.sort_by(|a, b| (&a.agent, &a.account).cmp(&(&b.agent, &b.account)));
        quotas.warnings.sort();
        quotas
    }

    /// One account's windows that have not lapsed, if it ever had a reading.
    pub fn quota(&self, agent: &str, account: &Path, now: Moment) -> Result<Option<Quota>> {
        read(&self.quota_file(agent, &name_of(account)), now)
    }

    /// A damaged file is begun again, since the next response tells all that it held. One of a
    /// later release is left alone.
    pub fn change_quota<T>(
        &self,
        agent: &str,
        account: &Path,
        change: impl FnOnce(&mut Quota) -> T,
    ) -> Result<T> {
        let account = name_of(account);
        let path = self.quota_file(agent, &account);
        let _lock = disk::lock_within(&path.with_extension("lock"), LOCK_TIMEOUT)?;
        let mut quota = Quota {
            version: FORMAT,
            agent: agent.to_owned(),
            account,
            windows: Vec::new(),
        };
        let mut old_text = None;
        if let Some(text) = read_text(&path).or_log("read a quota").flatten() {
            check_version(&text)?;
            if let Some(parsed) = compatible::parse(&text).or_log("parse a quota") {
                quota = parsed.value;
                old_text = Some(text);
            }
        }
        let outcome = change(&mut quota);
        let content = match old_text {
            Some(old_text) => compatible::rewrite(&old_text, &quota)?,
            None => serde_json::to_vec(&quota)?,
        };
        disk::replace(&path, &content)?;
        Ok(outcome)
    }
}

/// One spelling for a directory, with or without a slash at its end.
fn name_of(account: &Path) -> String {
    let path: PathBuf = account.components().collect();
    path.to_string_lossy().into_owned()
}

fn read(path: &Path, now: Moment) -> Result<Option<Quota>> {
    let parse = || -> Result<Option<Quota>> {
        let Some(text) = read_text(path)? else {
            return Ok(None);
        };
        check_version(&text)?;
        let mut quota: Quota = compatible::parse(&text)?.value;
        quota.drop_lapsed(now.wall);
        Ok(Some(quota))
    };
    parse().with_context(|| format!("cannot read the quota in {}", show_path(path)))
}

fn read_text(path: &Path) -> Result<Option<String>> {
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        file => file?,
    };
    let mut text = String::new();
    let length = file.take(MAX_BYTES + 1).read_to_string(&mut text)?;
    ensure!(
        length as u64 <= MAX_BYTES,
        "it is longer than {MAX_BYTES} bytes"
    );
    Ok(Some(text.trim_start_matches('\u{feff}').to_owned()))
}

/// A later format need not parse as this one, so only its version is looked at.
fn check_version(text: &str) -> Result<()> {
    let document = crate::json::parse(text.as_bytes()).unwrap_or_default();
    let version = document["version"].as_u64().unwrap_or_default();
    ensure!(
        version <= u64::from(FORMAT),
        "its format {version} needs a newer vord"
    );
    Ok(())
}
