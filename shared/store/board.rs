//! One project's list of to-dos and of questions that can wait.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::clock::UnixTime;
use crate::disk;
use crate::record::fingerprint;
use crate::store::Store;

const FORMAT: u32 = 1;
/// Each prompt of each session reads the board.
const MAX_OPEN: usize = 500;
/// Finished items stay so that sessions can hear of them.
const MAX_DONE: usize = 200;
pub const MAX_TITLE_CHARS: usize = 120;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Board {
    pub version: u32,
    pub project: String,
    /// Counts the changes.
    pub revision: u64,
    /// The latest change to an item that has since been dropped.
    pub forgotten: u64,
    pub last_number: u64,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    pub number: u64,
    pub is_question: bool,
    pub title: String,
    pub why: Option<String>,
    pub assignee: Option<Assignee>,
    pub is_done: bool,
    /// Unix seconds.
    pub created_at: UnixTime,
    /// The revisions that added it and last changed it.
    pub added: u64,
    pub changed: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignee {
    /// `None` stands for the user.
    pub session: Option<String>,
    pub name: String,
}

impl Board {
    /// Takes no lock and writes nothing.
    pub fn read(store: &Store, project: &str) -> Result<Self> {
        let path = file(store, project);
        let load = || -> Result<Self> {
            let board: Self = match std::fs::read_to_string(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    return Ok(Self {
                        version: FORMAT,
                        project: project.to_owned(),
                        ..Self::default()
                    });
                }
                text => serde_json::from_str(&text?)?,
            };
            ensure!(
                board.version <= FORMAT,
                "its format {} needs a newer vord",
                board.version
            );
            ensure!(board.project == project, "it belongs to {}", board.project);
            Ok(board)
        };
        load().with_context(|| format!("cannot read the board {}", path.display()))
    }

    /// Stores the change only if it succeeds. A board that cannot be read is left as it is.
    pub fn change<T>(
        store: &Store,
        project: &str,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let path = file(store, project);
        let _lock = disk::lock(&path.with_extension("lock")).context(
            "the board cannot be changed from here; if this is a sandbox, run the command outside it",
        )?;
        let mut board = Self::read(store, project)?;
        let outcome = change(&mut board)?;
        disk::replace(&path, &serde_json::to_vec(&board)?)?;
        Ok(outcome)
    }

    pub fn open(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| !item.is_done)
    }

    /// Returns the item's number.
    pub fn add(&mut self, item: Item) -> Result<u64> {
        ensure!(
            self.open().count() < MAX_OPEN,
            "the board holds {MAX_OPEN} open items at most; finish some first"
        );
        (self.revision, self.last_number) = (self.revision + 1, self.last_number + 1);
        self.items.push(Item {
            number: self.last_number,
            added: self.revision,
            changed: self.revision,
            ..item
        });
        Ok(self.last_number)
    }

    pub fn amend(&mut self, number: u64, change: impl FnOnce(&mut Item)) -> Result<()> {
        let item = self
            .items
            .iter_mut()
            .find(|item| item.number == number && !item.is_done);
        let item = item.with_context(|| {
            format!("no open item has the number {number}; `vord-peers board` lists them")
        })?;
        change(item);
        self.revision += 1;
        item.changed = self.revision;
        let done = || {
            self.items
                .iter()
                .filter(|item| item.is_done)
                .map(|item| item.changed)
        };
        if let Some(oldest) = done().min().filter(|_| done().count() > MAX_DONE) {
            self.items.retain(|item| item.changed != oldest);
            self.forgotten = oldest;
        }
        Ok(())
    }
}

fn file(store: &Store, project: &str) -> PathBuf {
    let name: String = project
        .rsplit('/')
        .take(1)
        .flat_map(str::chars)
        .filter(char::is_ascii_alphanumeric)
        .take(40)
        .collect();
    store
        .root()
        .join(format!("boards/{name}-{:08x}.json", fingerprint(project)))
}
