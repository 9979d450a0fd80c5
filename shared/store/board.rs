//! One project's list of to-dos and of questions that can wait.

use std::io::ErrorKind;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::Store;
use super::compatible::{self, Format};
use crate::clock::UnixTime;
use crate::disk;
use crate::text::show_path;

const FORMAT: u32 = 1;
/// Each prompt of each session reads the board.
const MAX_OPEN: usize = 500;
/// Finished items stay so that sessions can hear of them.
const MAX_DONE: usize = 200;
pub const MAX_TITLE_CHARS: usize = 120;

/// A project's board, as it is stored.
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

/// A to-do or a question.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    pub number: u64,
    pub is_question: bool,
    pub title: String,
    pub why: Option<String>,
    pub assignee: Option<Assignee>,
    pub is_done: bool,
    pub created_at: UnixTime,
    /// The revision that added it.
    pub added: u64,
    /// The revision that last changed it.
    pub changed: u64,
}

/// Whose an item is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignee {
    /// `None` stands for the user.
    pub session: Option<String>,
    pub name: String,
}

impl Format for Board {}

impl Item {
    pub fn is_question_for_user(&self) -> bool {
        let assignee = self.assignee.as_ref();
        self.is_question && assignee.is_some_and(|who| who.session.is_none())
    }
}

impl Board {
    /// Takes no lock and writes nothing.
    pub fn read(store: &Store, project: &str) -> Result<Self> {
        let (board, _text) = Self::read_with_text(store, project)?;
        Ok(board)
    }

    /// Stores the change only if it succeeds. A board that cannot be read is left as it is.
    pub fn change<T>(
        store: &Store,
        project: &str,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let lock_path = store.board_lock_file(project);
        let lock_file = disk::open(&lock_path).context(
            "the board cannot be changed from here; \
             if this is a sandbox, run the command outside it",
        )?;
        let _lock = disk::wait_for_lock(lock_file, &lock_path, disk::LOCK_TIMEOUT)?;
        let (mut board, old_text) = Self::read_with_text(store, project)?;
        let outcome = change(&mut board)?;
        let content = match old_text {
            Some(old_text) => compatible::rewrite(&old_text, &board)?,
            None => serde_json::to_vec(&board)?,
        };
        disk::replace_durably(&store.board_file(project), &content)?;
        Ok(outcome)
    }

    /// The board, and the text of its file if it has one.
    fn read_with_text(store: &Store, project: &str) -> Result<(Self, Option<String>)> {
        let path = store.board_file(project);
        let unreadable = || format!("cannot read the board {}", show_path(&path));
        let text = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok((Self::new(project), None));
            }
            text => text.with_context(unreadable)?,
        };
        // A power cut can leave an empty file, which holds nothing that a new board could destroy.
        if text.is_empty() {
            return Ok((Self::new(project), None));
        }
        let board = Self::parse(&text, project).with_context(unreadable)?;
        Ok((board, Some(text)))
    }

    fn new(project: &str) -> Self {
        Self {
            version: FORMAT,
            project: project.to_owned(),
            ..Self::default()
        }
    }

    fn parse(text: &str, project: &str) -> Result<Self> {
        let board: Self = compatible::parse(text)?.value;
        ensure!(
            board.version <= FORMAT,
            "its format {} needs a newer vord",
            board.version
        );
        ensure!(
            board.project == project,
            "it belongs to {}",
            show_path(&board.project)
        );
        Ok(board)
    }

    /// The items that are not done.
    pub fn open(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| !item.is_done)
    }

    /// Returns the item's number.
    pub fn add(&mut self, item: Item) -> Result<u64> {
        ensure!(
            self.open().count() < MAX_OPEN,
            "the board holds {MAX_OPEN} open items at most; finish some first"
        );
        self.revision += 1;
        self.last_number += 1;
        self.items.push(Item {
            number: self.last_number,
            added: self.revision,
            changed: self.revision,
            ..item
        });
        Ok(self.last_number)
    }

    /// Changes an open item.
    pub fn amend(&mut self, number: u64, change: impl FnOnce(&mut Item)) -> Result<()> {
        let mut items = self.items.iter_mut();
        let item = items.find(|item| item.number == number && !item.is_done);
        let item = item.with_context(|| {
            format!("no open item has the number {number}; `vord-peers board` lists them")
        })?;
        change(item);
        self.revision += 1;
        item.changed = self.revision;
        self.forget_oldest_done();
        Ok(())
    }

    fn forget_oldest_done(&mut self) {
        let done = self.items.iter().filter(|item| item.is_done);
        if done.clone().count() > MAX_DONE
            && let Some(oldest) = done.map(|item| item.changed).min()
        {
            self.items.retain(|item| item.changed != oldest);
            self.forgotten = oldest;
        }
    }
}
