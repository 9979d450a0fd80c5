//! Reads the agent's own files as they grow. They change when something else happens too,
//! so they are read often just after any activity, and ever less often after that.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::{Agent, File, Trail};
use crate::clock::{Millis, Moment, SECOND};
use crate::status::Facts;
use crate::tracker::{Line, Tracker};
use serde_json::Value;

const SOONEST: Millis = 15;
const SEARCH_EVERY: Millis = 250;
/// Of a file that is already long when it is found, only the first line and this much of the end are read.
const BACKLOG: u64 = 512 * 1024;
/// Longer lines hold a tool's output or a whole request, and never a change of state.
const MAX_LINE_BYTES: u64 = 4 * 1024 * 1024;

pub struct Follower {
    agent: Option<(&'static dyn Agent, PathBuf)>,
    current: Vec<File>,
    searched: Moment,
    /// Kept after a file is left, so that coming back to a conversation replays nothing.
    tails: HashMap<PathBuf, Tail>,
    documents: HashMap<PathBuf, Vec<u8>>,
}

#[derive(Default)]
struct Tail {
    /// The start of the next line.
    offset: u64,
    /// The file's length at the last read.
    length: u64,
    /// The offset is inside a line, whose rest is to be skipped.
    skips: bool,
}

impl Follower {
    pub fn new(agent: Option<&'static dyn Agent>) -> Self {
        let agent = agent.map(|agent| (agent, agent.account_directory()));
        Self {
            agent,
            current: Vec::new(),
            searched: Moment::default(),
            tails: HashMap::new(),
            documents: HashMap::new(),
        }
    }

    pub fn due(&self, facts: &Facts, now: Moment) -> Option<Millis> {
        let wait = (now.since(facts.last_activity()) / 2).max(SOONEST);
        let expects_more = facts.is_busy() || facts.open_box().is_some();
        self.agent.as_ref().and(if expects_more {
            Some(wait.min(SECOND + 100))
        } else {
            (wait < SECOND).then_some(wait)
        })
    }

    pub fn read(&mut self, tracker: &mut Tracker, pid: u32, has_news: bool) {
        let Some((agent, account)) = &self.agent else {
            return;
        };
        let now = Moment::now();
        let before = self.current.clone();
        if has_news || now.since(self.searched) >= SEARCH_EVERY {
            let conversation = tracker.record.about.conversation.clone();

            let known: Vec<PathBuf> = self.tails.keys().cloned().collect();
            self.current = agent.files(&Trail {
                account,
                pid,
                conversation: conversation.as_deref(),
                known: &known,
            });
            self.searched = now;
        }
        // A file that the agent has just closed may hold last words.
        let left = before.iter().filter(|file| !self.current.contains(file));
        for file in left.chain(&self.current) {
            match file {
                File::Lines(path) => {
                    let Ok(length) = fs::metadata(path).map(|file| file.len()) else {
                        continue;
                    };
                    let backlog = !self.tails.contains_key(path) || !before.contains(file);
                    let each = |record: Value| {
                        tracker.line(
                            &Line {
                                path,
                                record: &record,
                                backlog,
                            },
                            Moment::now(),
                        )
                    };
                    let _ = self
                        .tails
                        .entry(path.clone())
                        .or_default()
                        .read(path, length, each);
                }
                File::Document(path) => {
                    let mut content: Vec<u8> = Vec::new();
                    let _ = fs::File::open(path)
                        .and_then(|file| file.take(MAX_LINE_BYTES).read_to_end(&mut content));
                    if self.documents.get(path) != Some(&content)
                        && let Some(value) = crate::json::parse(&content)
                    {
                        tracker.document(path, &value, Moment::now());
                        self.documents.insert(path.clone(), content);
                    }
                }
            }
        }
    }
}

impl Tail {
    fn read(
        &mut self,
        path: &Path,
        length: u64,
        mut each: impl FnMut(Value),
    ) -> std::io::Result<()> {
        match std::mem::replace(&mut self.length, length) {
            before if before == length => return Ok(()),
            // Rewritten, not appended to: what it holds has been told already.
            before if before > length => (self.offset, self.skips) = (length, false),
            _ => {}
        }
        let is_new = self.offset == 0;
        let mut reader = BufReader::new(fs::File::open(path)?);
        reader.seek(SeekFrom::Start(self.offset))?;
        let mut line: Vec<u8> = Vec::new();
        while self.offset < length {
            line.clear();
            let size = reader
                .by_ref()
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut line)? as u64;
            let is_whole = line.ends_with(b"\n");
            if !is_whole && size < MAX_LINE_BYTES {
                break;
            }
            self.offset += size;
            if !std::mem::replace(&mut self.skips, !is_whole) && is_whole {
                crate::json::parse(&line).map(&mut each);
            }
            if is_new && self.offset + BACKLOG < length {
                (self.offset, self.skips) = (reader.seek(SeekFrom::Start(length - BACKLOG))?, true);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn append(tail: &mut Tail, file: &mut tempfile::NamedTempFile, text: &str) -> Vec<Value> {
        file.write_all(text.as_bytes()).unwrap();
        let mut records = Vec::new();
        tail.read(
            file.path(),
            file.as_file().metadata().unwrap().len(),
            |record| records.push(record),
        )
        .unwrap();
        records
    }

    #[test]
    fn a_half_written_line_waits_for_its_end_and_a_bad_one_costs_only_itself() {
        let (mut tail, mut file) = (Tail::default(), tempfile::NamedTempFile::new().unwrap());
        assert_eq!(append(&mut tail, &mut file, "1\n{oops\n\n2"), [1]);
        assert_eq!(append(&mut tail, &mut file, "3\r\n"), [23]);
        assert_eq!(
            append(
                &mut tail,
                &mut file,
                &format!("{}5\n6\n", " ".repeat(MAX_LINE_BYTES as usize))
            ),
            [6]
        );
    }

    #[test]
    fn of_a_long_backlog_only_the_first_line_and_the_end_are_read() {
        let (mut tail, mut file) = (Tail::default(), tempfile::NamedTempFile::new().unwrap());
        assert_eq!(
            append(
                &mut tail,
                &mut file,
                &format!("1\n2\n{}3\n4\n", " ".repeat(BACKLOG as usize))
            ),
            [1, 4]
        );
    }
}
