//! An agent's saved conversations, and how one is continued. vord only ever reads these files.

mod flags;
mod secrets;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

pub use flags::{Grammar, Keep, Lasting, Takes};
pub use secrets::may_hold_secret;

use crate::clock::Millis;
use crate::record::Flag;

/// Longer lines hold files and images, not what someone said.
const MAX_LINE_BYTES: u64 = 8 << 20;

pub trait Conversations {
    fn grammar(&self) -> Grammar;

    /// The id and the transcript of each conversation in an account directory. It opens no file.
    fn transcripts(&self, account: &Path) -> Vec<(String, PathBuf)>;

    /// `None` for a conversation that no person held, such as a subagent's.
    fn origin(&self, transcript: &Path) -> Option<Origin>;

    fn title(&self, account: &Path, id: &str, transcript: &Path) -> Option<String>;

    /// What the user or the agent says in one record of a transcript.
    fn speech(&self, record: &Value) -> Option<Speech>;

    /// The directory to continue in, where that need not be the one that the agent's process was last in.
    fn workplace(&self, transcript: &Path) -> Option<String>;

    /// The arguments that continue a conversation, in the mode that it last had.
    fn resume(&self, resumption: Resumption) -> Result<Vec<String>>;
}

pub struct Origin {
    pub directory: String,
    pub created: Option<Millis>,
}

pub enum Speech {
    User(String),
    Agent(String),
}

pub struct Resumption<'a> {
    pub id: &'a str,
    pub transcript: &'a Path,
    /// The mode that vord last saw.
    pub mode: Option<&'a str>,
    /// The lasting flags of the last launch, without those that `given` replaces.
    pub flags: Vec<Flag>,
    /// The flags that the user adds. The caller puts them after these arguments.
    pub given: &'a [Flag],
    /// The directory that the user has named in place of the conversation's own.
    pub elsewhere: Option<&'a Path>,
}

impl Resumption<'_> {
    pub fn is_given(&self, names: &[&str]) -> bool {
        self.given.iter().any(|flag| names.contains(&flag.name()))
    }
}

/// The JSON lines of a file that `is_wanted` picks by their bytes, which is far cheaper than parsing all.
pub fn records<F: Fn(&[u8]) -> bool>(
    path: &Path,
    is_wanted: F,
) -> impl Iterator<Item = Value> + use<F> {
    let mut reader = File::open(path)
        .ok()
        .map(|file| BufReader::with_capacity(64 * 1024, file));
    let mut line: Vec<u8> = Vec::new();
    std::iter::from_fn(move || {
        loop {
            line.clear();
            reader
                .as_mut()?
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut line)
                .ok()
                .filter(|&read| read > 0)?;
            if let Some(record) = is_wanted(&line)
                .then(|| crate::json::parse(&line))
                .flatten()
            {
                return Some(record);
            }
        }
    })
}

/// The JSON lines that hold one of these words.
pub fn records_with(path: &Path, words: &'static [&str]) -> impl Iterator<Item = Value> + use<> {
    records(path, move |line| {
        words
            .iter()
            .any(|word| memchr::memmem::find(line, word.as_bytes()).is_some())
    })
}

/// The names and paths of what lies `depth` folders below `directory`.
pub(super) fn entries(directory: &Path, depth: usize) -> Vec<(String, PathBuf)> {
    let here = fs::read_dir(directory).into_iter().flatten().flatten();
    match depth {
        0 => here
            .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path())))
            .collect(),
        _ => here
            .flat_map(|entry| entries(&entry.path(), depth - 1))
            .collect(),
    }
}
