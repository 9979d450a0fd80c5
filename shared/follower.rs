//! Reads an agent's own files as they grow, and gives them to the tracker. They change when
//! something else happens too, so they are read often just after any activity, and ever less often
//! after that.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;

use crate::agents::Agent;
use crate::agents::files::{Clues, SessionFile};
use crate::clock::{Millis, Moment, SECOND};
use crate::json::{self, Lines, Position};
use crate::logging::OrLog;
use crate::record::Record;
use crate::tracker::{Line, Tracker};

const MIN_INTERVAL: Millis = 15;
/// While the agent works or waits at a box.
const MAX_BUSY_INTERVAL: Millis = SECOND + 100;
/// At rest, reading stops once the interval has grown to this.
const MAX_RESTING_INTERVAL: Millis = SECOND;
const SEARCH_INTERVAL: Millis = 250;
/// Of a file that is long when it is found, only the first line and this much of the end are read.
const MAX_BACKLOG_BYTES: u64 = 512 * 1024;

/// Follows the files of one session.
pub struct Follower {
    agent: Option<&'static Agent>,
    current: Vec<SessionFile>,
    searched: Moment,
    /// The process whose account is settled.
    account_known_of: Option<u32>,
    /// Kept after a file is left, so that coming back to a conversation replays nothing.
    tails: HashMap<PathBuf, Tail>,
    /// Each document as the tracker last got it.
    documents: HashMap<PathBuf, Value>,
}

impl Follower {
    pub fn new(agent: Option<&'static Agent>) -> Self {
        Self {
            agent,
            current: Vec::new(),
            searched: Moment::default(),
            account_known_of: None,
            tails: HashMap::new(),
            documents: HashMap::new(),
        }
    }

    /// How long until the next read, if one is needed without further activity.
    pub fn due(&self, record: &Record, now: Moment) -> Option<Millis> {
        self.agent?;
        let facts = &record.facts;
        // A print run has no screen, and without hooks nothing else tells that it has begun.
        let awaits_turn = record.launch.piped && facts.turn_count == 0;
        let interval = (now.since(facts.last_activity()) / 2).max(MIN_INTERVAL);
        if awaits_turn || facts.is_busy() || facts.open_box().is_some() {
            Some(interval.min(MAX_BUSY_INTERVAL))
        } else if interval < MAX_RESTING_INTERVAL {
            Some(interval)
        } else {
            None
        }
    }

    /// `has_news` says that a hook has come, which may have changed the files to follow.
    pub fn read(&mut self, tracker: &mut Tracker, pid: u32, has_news: bool) {
        let Some(agent) = self.agent else {
            return;
        };
        let now = Moment::now();
        let before = self.current.clone();
        if has_news || now.since(self.searched) >= SEARCH_INTERVAL {
            self.learn_account(agent, &mut tracker.record, pid);
            self.current = self.search(agent, &tracker.record, pid);
            self.searched = now;
        }
        // A file that the agent has just closed may have a last line.
        let left = before.iter().filter(|file| !self.current.contains(file));
        let files: Vec<SessionFile> = left.chain(&self.current).cloned().collect();
        for file in &files {
            match file {
                SessionFile::Lines(path) => self.read_lines(path, before.contains(file), tracker),
                SessionFile::Document(path) => self.read_document(path, tracker),
            }
        }
    }

    /// A launcher may have given the agent another account than the wrapper's variables name.
    fn learn_account(&mut self, agent: &Agent, record: &mut Record, pid: u32) {
        if self.account_known_of == Some(pid) {
            return;
        }
        let Some(account) = agent.account.of_process(pid) else {
            return;
        };
        record.launch.account = Some(account);
        // Before a turn, the process may still be a launcher that is about to exec.
        if record.facts.turn.is_some() {
            self.account_known_of = Some(pid);
        }
    }

    fn search(&self, agent: &Agent, record: &Record, pid: u32) -> Vec<SessionFile> {
        let known: Vec<PathBuf> = self.tails.keys().cloned().collect();
        (agent.files)(&Clues {
            account: &agent.account.directory_of(record),
            pid,
            conversation: record.about.conversation.as_deref(),
            record,
            known: &known,
        })
    }

    fn read_lines(&mut self, path: &Path, was_followed: bool, tracker: &mut Tracker) {
        let Ok(file) = fs::metadata(path) else {
            return;
        };
        let backlog = !was_followed || !self.tails.contains_key(path);
        let tail = self.tails.entry(path.to_owned()).or_default();
        let read = tail.read(path, file.len(), |record| {
            let line = Line {
                path,
                record: &record,
                backlog,
            };
            tracker.line(&line, Moment::now());
        });
        read.or_log("follow an agent's file");
    }

    fn read_document(&mut self, path: &Path, tracker: &mut Tracker) {
        let Some(content) = json::read(path) else {
            return;
        };
        if self.documents.get(path) != Some(&content) {
            tracker.document(path, &content, Moment::now());
            self.documents.insert(path.to_owned(), content);
        }
    }
}

/// How much of one growing file has been read.
#[derive(Default)]
struct Tail {
    position: Position,
    /// The file's length at the last read.
    length: u64,
}

impl Tail {
    /// Calls `each` with the records that were added. `length` is the file's present one.
    fn read(&mut self, path: &Path, length: u64, mut each: impl FnMut(Value)) -> io::Result<()> {
        let before = std::mem::replace(&mut self.length, length);
        if length < before {
            // It was rewritten, and what it still holds has been read.
            self.position = Position {
                offset: length,
                is_mid_line: false,
            };
        }
        if length <= before {
            return Ok(());
        }
        let mut lines = Lines::open(path, self.position, length)?;
        if self.position.offset == 0 {
            if let Some(first) = lines.next_record(&|_| true) {
                each(first);
            }
            if lines.position().offset + MAX_BACKLOG_BYTES < length {
                lines = Lines::last(path, MAX_BACKLOG_BYTES, Some(length))?;
            }
        }
        while let Some(record) = lines.next_record(&|_| true) {
            each(record);
        }
        self.position = lines.position();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use serde_json::json;
    use tempfile::NamedTempFile;

    use super::*;

    struct GrowingFile {
        file: NamedTempFile,
        tail: Tail,
    }

    impl GrowingFile {
        fn new() -> Self {
            Self {
                file: NamedTempFile::new().unwrap(),
                tail: Tail::default(),
            }
        }

        /// The records that the tail finds after `text` was added.
        fn append(&mut self, text: &str) -> Vec<Value> {
            self.file.write_all(text.as_bytes()).unwrap();
            let length = self.file.as_file().metadata().unwrap().len();
            let mut records = Vec::new();
            let keep = |record| records.push(record);
            self.tail.read(self.file.path(), length, keep).unwrap();
            records
        }
    }

    #[test]
    fn a_half_written_line_waits_for_its_end_and_a_bad_one_costs_only_itself() {
        let mut file = GrowingFile::new();
        assert_eq!(file.append("\u{feff}1\n{oops\n\n2"), [1]);
        assert_eq!(file.append("3\r\n"), [23]);
        let huge = " ".repeat(json::MAX_LINE_BYTES as usize);
        assert_eq!(file.append(&format!("{huge}5\n6\n")), [6]);
    }

    #[test]
    fn a_whole_object_counts_before_its_newline_and_only_once() {
        let mut file = GrowingFile::new();
        assert!(file.append(r#"{"a": {}"#).is_empty());
        assert_eq!(file.append("}"), [json!({"a": {}})]);
        assert_eq!(file.append("\n7\n"), [7]);
    }

    #[test]
    fn of_a_long_backlog_only_the_first_line_and_the_end_are_read() {
        let filler = " ".repeat(MAX_BACKLOG_BYTES as usize);
        let records = GrowingFile::new().append(&format!("1\n2\n{filler}3\n4\n"));
        assert_eq!(records, [1, 4]);
    }
}
