//! Reads a TOML file of the user's, skipping what is wrong and naming its file, line and key.

use std::collections::HashMap;
use std::io::{ErrorKind, Read};
use std::path::Path;

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde_json::Value;
use serde_path_to_error::Segment;
use toml_edit::{Document, Item};

const SIZE_LIMIT: u64 = 1024 * 1024;
/// Each fault costs another pass over the file.
const FAULT_LIMIT: usize = 50;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Step {
    Key(String),
    Index(usize),
}

/// The items dropped from each list, to find an item's place in the file again.
type Dropped = HashMap<Vec<Step>, Vec<usize>>;

/// Something in a file that had to be skipped.
#[derive(Debug)]
pub struct Fault {
    pub message: String,
    /// The names on the way to what was skipped, and inside it. `None` if it could be anything.
    names: Option<Vec<String>>,
}

impl Fault {
    fn of_file(message: String) -> Self {
        Self {
            message: format!("{message}; the file is ignored"),
            names: None,
        }
    }

    /// Whether a table or key of one of these names may have been skipped with it.
    pub fn may_hide(&self, wanted: &[&str]) -> bool {
        self.names
            .as_ref()
            .is_none_or(|names| names.iter().any(|name| wanted.contains(&name.as_str())))
    }
}

pub fn read<T: DeserializeOwned + Default>(path: &Path) -> (T, Vec<Fault>) {
    let mut text = String::new();
    let problem = match std::fs::File::open(path)
        .and_then(|file| file.take(SIZE_LIMIT + 1).read_to_string(&mut text))
    {
        Err(error) if error.kind() == ErrorKind::NotFound && has_broken_link(path) => {
            "a symlink on its path leads nowhere".to_owned()
        }
        Err(error) if error.kind() == ErrorKind::NotFound => return (T::default(), Vec::new()),
        Err(error) => error.to_string(),
        Ok(size) if size as u64 > SIZE_LIMIT => "it is larger than 1 MiB".to_owned(),
        Ok(_) => return parse(&text, &path.display().to_string()),
    };
    (
        T::default(),
        vec![Fault::of_file(format!("{}: {problem}", path.display()))],
    )
}

/// A config that is linked to a disk which is not mounted is unreadable, and not absent.
fn has_broken_link(path: &Path) -> bool {
    path.ancestors()
        .any(|part| part.is_symlink() && !part.exists())
}

pub fn parse<T: DeserializeOwned + Default>(text: &str, file: &str) -> (T, Vec<Fault>) {
    let line = |offset: usize| {
        text.bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
            + 1
    };
    let document = match Document::parse(text.to_owned()) {
        Ok(document) => document,
        Err(error) => {
            let number = line(error.span().map_or(0, |span| span.start));
            let content = crate::text::fit(text.lines().nth(number - 1).unwrap_or_default(), 60);
            return (
                T::default(),
                vec![Fault::of_file(format!(
                    "{file}:{number}: {} in `{content}`",
                    error.message()
                ))],
            );
        }
    };
    let mut tree: Value =
        serde::Deserialize::deserialize(document.clone().into_deserializer()).unwrap_or_default();
    let (mut problems, mut dropped) = (Vec::<Fault>::new(), Dropped::new());
    let mut report = |steps: &[Step], dropped: &Dropped, problem: &str| {
        let (item, offset) = locate(&document, steps, dropped);
        let mut names = key_names(steps);
        let message = format!("{file}:{}: {}: {problem}", line(offset), names.join("."));
        if let Some(table) = item.as_table_like() {
            names.extend(table.iter().map(|(name, _)| name.to_owned()));
        }
        problems.push(Fault {
            message,
            names: Some(names),
        });
    };
    for _ in 0..FAULT_LIMIT {
        let mut unknown: Vec<Vec<Step>> = Vec::new();
        let mut note = |path: serde_ignored::Path| unknown.push(ignored_steps(&path));
        match serde_path_to_error::deserialize(serde_ignored::Deserializer::new(&tree, &mut note)) {
            Ok(value) => {
                unknown
                    .iter()
                    .take(FAULT_LIMIT)
                    .for_each(|steps| report(steps, &dropped, "unknown key"));
                if unknown.len() > FAULT_LIMIT {
                    problems.push(Fault {
                        message: format!("{file}: more unknown keys follow"),
                        names: None,
                    });
                }
                return (value, problems);
            }
            Err(error) => {
                let steps: Vec<Step> = error.path().iter().filter_map(fault_step).collect();
                report(&steps, &dropped, &format!("{}; skipped", error.inner()));
                if !drop_fault(&mut tree, steps, &mut dropped) {
                    break;
                }
            }
        }
    }
    problems.push(Fault::of_file(format!("{file}: too many faults")));
    (T::default(), problems)
}

/// Removes the key at `steps`. A table in a list goes whole, and so does a list of plain values:
/// half a rule or half a command would mean something else.
fn drop_fault(tree: &mut Value, mut steps: Vec<Step>, dropped: &mut Dropped) -> bool {
    if let Some(list) = steps.iter().position(|step| matches!(step, Step::Index(_))) {
        let is_table = node(tree, &steps[..=list]).is_some_and(|item| item.is_object());
        steps.truncate(list + usize::from(is_table));
    }
    let Some(last) = steps.pop() else {
        return false;
    };
    match (node(tree, &steps), last) {
        (Some(Value::Object(table)), Step::Key(name)) => table.shift_remove(&name).is_some(),
        (Some(Value::Array(list)), Step::Index(index)) => {
            list.remove(index);
            dropped.entry(steps).or_default().push(index);
            true
        }
        _ => false,
    }
}

fn node<'a>(tree: &'a mut Value, steps: &[Step]) -> Option<&'a mut Value> {
    steps.iter().try_fold(tree, |node, step| match step {
        Step::Key(name) => node.get_mut(name),
        Step::Index(index) => node.get_mut(index),
    })
}

/// The item at `steps`, and its offset in the file.
fn locate<'a>(
    document: &'a Document<String>,
    steps: &[Step],
    dropped: &Dropped,
) -> (&'a Item, usize) {
    let (mut item, mut start) = (document.as_item(), 0);
    for (depth, step) in steps.iter().enumerate() {
        let next = match step {
            Step::Key(name) => item.get(name),
            Step::Index(index) => {
                let before = dropped
                    .get(&steps[..depth])
                    .into_iter()
                    .flatten()
                    .filter(|&gone| gone <= index);
                item.get(index + before.count())
            }
        };
        let Some(next) = next else { break };
        (item, start) = (next, next.span().map_or(start, |span| span.start));
    }
    (item, start)
}

fn key_names(steps: &[Step]) -> Vec<String> {
    let names = steps.iter().filter_map(|step| {
        if let Step::Key(name) = step {
            Some(name.clone())
        } else {
            None
        }
    });
    names.collect()
}

fn fault_step(segment: &Segment) -> Option<Step> {
    match segment {
        Segment::Map { key } => Some(Step::Key(key.clone())),
        Segment::Seq { index } => Some(Step::Index(*index)),
        _ => None,
    }
}

fn ignored_steps(path: &serde_ignored::Path) -> Vec<Step> {
    use serde_ignored::Path::{Map, NewtypeStruct, NewtypeVariant, Root, Seq};
    match path {
        Root => Vec::new(),
        Map { parent, key } => [ignored_steps(parent), vec![Step::Key(key.clone())]].concat(),
        Seq { parent, index } => [ignored_steps(parent), vec![Step::Index(*index)]].concat(),
        serde_ignored::Path::Some { parent }
        | NewtypeStruct { parent }
        | NewtypeVariant { parent } => ignored_steps(parent),
    }
}
