//! Files with one JSON value on each line, which may be huge, damaged or still being written.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take};
use std::path::Path;

use memchr::memmem::Finder;
use serde_json::Value;

use crate::logging::OrLog;

/// A longer line holds a file or an image, and is skipped.
pub const MAX_LINE_BYTES: u64 = 8 * 1024 * 1024;
const BUFFER_BYTES: usize = 64 * 1024;

/// Picks lines by their bytes, which is far cheaper than parsing them all.
pub type LineFilter<'a> = dyn Fn(&[u8]) -> bool + 'a;

/// How far a file has been read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub offset: u64,
    /// The offset is inside a line, whose rest is to be skipped.
    pub is_mid_line: bool,
}

/// Reads a stretch of a file, line by line.
pub struct Lines {
    reader: BufReader<Take<File>>,
    position: Position,
    line: Vec<u8>,
    parse: fn(&[u8]) -> Option<Value>,
}

impl Lines {
    /// From `start` up to the offset `end`.
    pub fn open(path: &Path, start: Position, end: u64) -> io::Result<Self> {
        // Opening a named pipe would wait for its writer.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is no regular file"));
        }
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(start.offset))?;
        let stretch = file.take(end.saturating_sub(start.offset));
        Ok(Self {
            reader: BufReader::with_capacity(BUFFER_BYTES, stretch),
            position: start,
            line: Vec::new(),
            parse: super::parse,
        })
    }

    /// The lines in the last `length` bytes before `end`, which is the file's if not given.
    pub fn last(path: &Path, length: u64, end: Option<u64>) -> io::Result<Self> {
        let end = match end {
            Some(end) => end,
            None => fs::metadata(path)?.len(),
        };
        let offset = end.saturating_sub(length);
        let start = Position {
            offset,
            is_mid_line: offset > 0,
        };
        Self::open(path, start, end)
    }

    /// Keeps the large arrays that would otherwise read as null.
    pub fn whole(mut self) -> Self {
        self.parse = super::parse_whole;
        self
    }

    /// Where a later reader goes on, once the file has grown.
    pub fn position(&self) -> Position {
        self.position
    }

    /// The next line that `filter` picks and that parses.
    pub fn next_record(&mut self, filter: &LineFilter) -> Option<Value> {
        loop {
            let was_mid_line = self.position.is_mid_line;
            self.line.clear();
            let mut bounded = self.reader.by_ref().take(MAX_LINE_BYTES);
            let read = bounded.read_until(b'\n', &mut self.line);
            let length = read.or_log("read a line")? as u64;
            let is_whole = self.line.ends_with(b"\n");
            if !is_whole && length < MAX_LINE_BYTES {
                return self.unfinished_record(filter);
            }
            self.position.offset += length;
            self.position.is_mid_line = !is_whole;
            if is_whole
                && !was_mid_line
                && filter(&self.line)
                && let Some(record) = (self.parse)(&self.line)
            {
                return Some(record);
            }
        }
    }

    pub fn records(mut self, filter: impl Fn(&[u8]) -> bool) -> impl Iterator<Item = Value> {
        std::iter::from_fn(move || self.next_record(&filter))
    }

    /// A last line without its newline counts if it is a whole object. Any other is left for a
    /// later reader, since its writer may be in the middle of it.
    fn unfinished_record(&mut self, filter: &LineFilter) -> Option<Value> {
        let may_be_whole = !self.position.is_mid_line && self.line.trim_ascii_end().ends_with(b"}");
        if !may_be_whole || !filter(&self.line) {
            return None;
        }
        let record = (self.parse)(&self.line)?;
        self.position.offset += self.line.len() as u64;
        Some(record)
    }
}

/// The records of a whole file that `filter` picks. A file that cannot be read has none.
pub fn records<F: Fn(&[u8]) -> bool>(
    path: &Path,
    filter: F,
) -> impl Iterator<Item = Value> + use<F> {
    let mut lines = Lines::open(path, Position::default(), u64::MAX).or_log("open a transcript");
    std::iter::from_fn(move || lines.as_mut()?.next_record(&filter))
}

/// A filter for the lines that hold one of these texts.
pub fn holding(texts: &[&str]) -> impl Fn(&[u8]) -> bool + use<> {
    let finders: Vec<Finder> = texts
        .iter()
        .map(|text| Finder::new(text).into_owned())
        .collect();
    move |line| finders.iter().any(|finder| finder.find(line).is_some())
}
