//! Reads a TOML file of the user's, skipping what is wrong and naming its file, line and key.

use std::collections::HashMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde_json::Value;
use serde_path_to_error::Segment;
use toml_edit::Document;

use crate::text::{fit, show_path, spell_out};

const MAX_FILE_BYTES: u64 = 1024 * 1024;
/// Each fault costs another pass over the file.
const MAX_FAULTS: usize = 50;
/// A name this close to a known one is taken for a misspelling of it.
const MAX_TYPOS: usize = 2;

/// Something in a file that had to be skipped.
#[derive(Debug)]
pub struct Fault {
    pub message: String,
    /// The keys on the way to it. None if the rest of the file was skipped with it.
    keys: Vec<String>,
    /// The keys inside what was skipped, at any depth.
    inner_keys: Vec<String>,
}

impl Fault {
    fn of_file(message: String) -> Self {
        Self {
            message,
            keys: Vec::new(),
            inner_keys: Vec::new(),
        }
    }

    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    /// Whether a table or key of one of these names may have been skipped with it, even misspelled.
    pub fn may_hide(&self, names: &[&str]) -> bool {
        let resembles_one = |key: &String| {
            let key = key.to_lowercase();
            let mut distances = names.iter().map(|name| strsim::osa_distance(&key, name));
            distances.any(|distance| distance <= MAX_TYPOS)
        };
        self.keys.is_empty() || self.keys.iter().chain(&self.inner_keys).any(resembles_one)
    }
}

/// A file that does not exist gives the defaults, and no fault.
pub fn read<T: DeserializeOwned + Default>(path: &Path) -> (T, Vec<Fault>) {
    let file = show_path(path);
    match read_text(path) {
        Ok(Some(text)) => parse(&text, &file),
        Ok(None) => (T::default(), Vec::new()),
        Err(error) => (T::default(), vec![ignored(&format!("{file}: {error}"))]),
    }
}

/// The text of a small file of the user's. `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            // A file that is linked to a disk which is not mounted is unreadable, and not absent.
            let is_broken_link = |part: &Path| part.is_symlink() && !part.exists();
            ensure!(
                !path.ancestors().any(is_broken_link),
                "a symlink on its path leads nowhere"
            );
            return Ok(None);
        }
        file => file?,
    };
    let mut bytes: Vec<u8> = Vec::new();
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "it is larger than 1 MiB"
    );
    match String::from_utf8(bytes) {
        Ok(text) => Ok(Some(text)),
        Err(error) => {
            let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
            anyhow::bail!("line {line} is not UTF-8, so save it as that")
        }
    }
}

/// `file` names the text in messages.
pub fn parse<T: DeserializeOwned + Default>(text: &str, file: &str) -> (T, Vec<Fault>) {
    // The parser would leave the carriage returns in a pattern or command of several lines.
    let text = text.replace("\r\n", "\n");
    match Document::parse(text.clone()) {
        Ok(document) => Reader::new(file, document).read(),
        Err(error) => {
            let line = line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
            let content = text.lines().nth(line - 1).unwrap_or_default();
            // Text from a web page can have no-break spaces, which look like plain ones.
            let content = fit(&content.replace('\u{a0}', "<no-break space>"), 60);
            let problem = format!("{file}:{line}: {} in `{content}`", error.message());
            (T::default(), vec![ignored(&problem)])
        }
    }
}

fn ignored(problem: &str) -> Fault {
    Fault::of_file(format!("{problem}; the file is ignored"))
}

fn line_at(text: &[u8], offset: usize) -> usize {
    let before = text.iter().take(offset);
    before.filter(|&&byte| byte == b'\n').count() + 1
}

/// One step of the way from a document's root to a value.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Step {
    Key(String),
    Index(usize),
}

/// Removes one fault after another from a document, until the rest can be read.
struct Reader<'a> {
    file: &'a str,
    /// As it was written, for line numbers.
    document: Document<String>,
    /// What is left of it.
    tree: Value,
    /// The indices removed from each list, to find an item's place in the file again.
    removed: HashMap<Vec<Step>, Vec<usize>>,
    faults: Vec<Fault>,
}

impl<'a> Reader<'a> {
    fn new(file: &'a str, document: Document<String>) -> Self {
        let tree = Value::deserialize(document.clone().into_deserializer());
        Self {
            file,
            document,
            tree: tree.unwrap_or_default(),
            removed: HashMap::new(),
            faults: Vec::new(),
        }
    }

    fn read<T: DeserializeOwned + Default>(mut self) -> (T, Vec<Fault>) {
        for _ in 0..MAX_FAULTS {
            let mut unknown: Vec<Vec<Step>> = Vec::new();
            let mut note = |path: serde_ignored::Path| unknown.push(ignored_steps(&path));
            let deserializer = serde_ignored::Deserializer::new(&self.tree, &mut note);
            let error = match serde_path_to_error::deserialize(deserializer) {
                Ok(value) => {
                    self.report_unknown(&unknown);
                    return (value, self.faults);
                }
                Err(error) => error,
            };
            let steps: Vec<Step> = error.path().iter().filter_map(error_step).collect();
            let line = self.line_of(&steps);
            let skipped = self.remove(&steps);
            let problem = format!("{}; skipped", error.inner());
            self.report(line, &steps, skipped.as_ref(), &problem);
            if skipped.is_none() {
                break;
            }
        }
        self.faults
            .push(ignored(&format!("{}: too many faults", self.file)));
        (T::default(), self.faults)
    }

    fn report_unknown(&mut self, unknown: &[Vec<Step>]) {
        for steps in unknown.iter().take(MAX_FAULTS) {
            let skipped = node(&mut self.tree, steps).cloned();
            self.report(self.line_of(steps), steps, skipped.as_ref(), "unknown key");
        }
        if unknown.len() > MAX_FAULTS {
            let message = format!("{}: more unknown keys follow", self.file);
            self.faults.push(Fault::of_file(message));
        }
    }

    fn report(&mut self, line: usize, steps: &[Step], skipped: Option<&Value>, problem: &str) {
        let mut keys: Vec<String> = Vec::new();
        for step in steps {
            if let Step::Key(key) = step {
                keys.push(key.clone());
            }
        }
        let what = spell_out(&format!("{}: {problem}", keys.join(".")));
        self.faults.push(Fault {
            message: format!("{}:{line}: {what}", self.file),
            keys,
            inner_keys: skipped.map(keys_inside).unwrap_or_default(),
        });
    }

    /// Removes and returns the faulty value at `steps`. A table in a list goes whole, and so does a
    /// list of plain values: half a rule or half a command would mean something else.
    fn remove(&mut self, mut steps: &[Step]) -> Option<Value> {
        if let Some(list) = steps.iter().position(|step| matches!(step, Step::Index(_))) {
            let item = &steps[..=list];
            let is_table = node(&mut self.tree, item)?.is_object();
            steps = if is_table { item } else { &steps[..list] };
        }
        let (last, parent) = steps.split_last()?;
        match (node(&mut self.tree, parent)?, last) {
            (Value::Object(table), Step::Key(key)) => table.shift_remove(key),
            (Value::Array(list), Step::Index(index)) => {
                let removed = self.removed.entry(parent.to_vec()).or_default();
                removed.push(*index);
                Some(list.remove(*index))
            }
            _ => None,
        }
    }

    /// The line of the value at `steps`, or else of the nearest thing that holds it.
    fn line_of(&self, steps: &[Step]) -> usize {
        let mut item = self.document.as_item();
        let mut offset = 0;
        for (depth, step) in steps.iter().enumerate() {
            let next = match step {
                Step::Key(key) => item.get(key),
                Step::Index(index) => item.get(self.written_index(&steps[..depth], *index)),
            };
            let Some(next) = next else { break };
            item = next;
            if let Some(span) = item.span() {
                offset = span.start;
            }
        }
        line_at(self.document.raw().as_bytes(), offset)
    }

    /// The index that an item had before any was removed from its list.
    fn written_index(&self, list: &[Step], index: usize) -> usize {
        let removed = self.removed.get(list).into_iter().flatten();
        index + removed.filter(|&&gone| gone <= index).count()
    }
}

fn node<'a>(tree: &'a mut Value, steps: &[Step]) -> Option<&'a mut Value> {
    steps.iter().try_fold(tree, |node, step| match step {
        Step::Key(key) => node.get_mut(key),
        Step::Index(index) => node.get_mut(index),
    })
}

fn keys_inside(value: &Value) -> Vec<String> {
    match value {
        Value::Object(table) => {
            let deeper = table.values().flat_map(keys_inside);
            table.keys().cloned().chain(deeper).collect()
        }
        Value::Array(list) => list.iter().flat_map(keys_inside).collect(),
        _ => Vec::new(),
    }
}

fn error_step(segment: &Segment) -> Option<Step> {
    match segment {
        Segment::Map { key } => Some(Step::Key(key.clone())),
        Segment::Seq { index } => Some(Step::Index(*index)),
        Segment::Enum { .. } | Segment::Unknown => None,
    }
}

fn ignored_steps(path: &serde_ignored::Path) -> Vec<Step> {
    use serde_ignored::Path;
    let (parent, step) = match path {
        Path::Root => return Vec::new(),
        Path::Map { parent, key } => (parent, Some(Step::Key(key.clone()))),
        Path::Seq { parent, index } => (parent, Some(Step::Index(*index))),
        Path::Some { parent }
        | Path::NewtypeStruct { parent }
        | Path::NewtypeVariant { parent } => (parent, None),
    };
    let mut steps = ignored_steps(parent);
    steps.extend(step);
    steps
}
